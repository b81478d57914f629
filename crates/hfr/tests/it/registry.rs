//! Methods from outside the crate, and what the matcher interface lets a recipe say.

use std::path::{Path, PathBuf};

use hfr::pipeline::registry::{Kind, add_matcher, add_synthesizer};
use hfr::pipeline::{Batch, Component, Matcher, Needs, SynthesizerParams, Training, TrainingData};
use hfr::{Error, FaceFiles, Model, Reading, Result, Runtime, Side};
use hfr_data::{Canvas, Generator, Image, Look};
use hfr_linalg::{Matrix, dot};
use hfr_store::{Cache, Key};
use serde::{Deserialize, Serialize};

use crate::{AJL, JDL, REGIONAL, faces, recipe, trial};

/// Turns every image into its negative.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Negative {}

impl Component for Negative {
    const NAME: &'static str = "negative";

    fn source() -> Key {
        Key::of("negative")
    }
}

impl SynthesizerParams for Negative {}

impl hfr_synth::Fit for Negative {
    type Model = Self;

    fn fit(&self, _: &hfr_synth::Pairs, _: u64) -> hfr_synth::Result<Self> {
        Ok(Self {})
    }
}

impl hfr_synth::Synthesizer for Negative {
    fn synthesize(&self, inputs: &[&Image]) -> hfr_synth::Result<Vec<Image>> {
        Ok(inputs.iter().map(|image| image.inverted()).collect())
    }
}

/// Learns only how many maps and synthesized images it was shown. `VERSION` stands for its code.
#[derive(Debug, Serialize, Deserialize)]
struct Counter<const VERSION: u8> {}

impl<const VERSION: u8> Component for Counter<VERSION> {
    const NAME: &'static str = "counter";

    fn source() -> Key {
        Key::of(&VERSION)
    }

    fn needs(&self) -> Needs {
        Needs { synthesis: true, all_maps: true, ..Needs::default() }
    }
}

impl<const VERSION: u8> Matcher for Counter<VERSION> {
    type Fitted = (usize, usize);

    fn fit(&self, training: &TrainingData) -> Result<Self::Fitted> {
        Ok((
            training.faces.maps()?.len(),
            training.rows.iter().filter(|row| row.synthesizer.is_some()).count(),
        ))
    }

    fn embed(_: &Self::Fitted, batch: &Batch) -> Result<Matrix> {
        batch.features().cloned()
    }
}

const COUNTED: &str = "
    [[synthesizer]]
    method.negative = {}
    [[branch]]
    features.hog.cell = 16
    matcher.counter = {}
    [[branch]]
    features.sift.cell = 8
    matcher.counter = {}
";

fn register() {
    add_matcher::<Counter<1>>().unwrap();
    add_synthesizer::<Negative>().unwrap();
}

fn twin() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../hfr-features/tests/fixtures/sface-twin.onnx")
}

fn offline() -> Runtime {
    let mut runtime = Runtime::default();
    runtime.weights = hfr_weights::Locator::new(Vec::<PathBuf>::new());
    runtime
}

#[test]
fn outside_methods_get_what_they_declare_and_survive_saving() {
    register();
    let (folder, runtime, set) = (tempfile::tempdir().unwrap(), Runtime::default(), faces(0..10, |n| n));
    let file = folder.path().join("model.hfr");
    let model = Training::on(&set)
        .fit(&runtime, &recipe(&format!("redraw.method.negative = {{}}\n{COUNTED}")))
        .unwrap();
    model.save(&file).unwrap();
    let loaded = Model::load(&file).unwrap();
    assert_eq!(loaded.fitted::<Counter<1>>(), Some(&(2, 20)));
    let embed = |model: &Model, side| model.embed(&runtime, side, &set.references).unwrap();
    assert_eq!(embed(&loaded, Side::Reference), embed(&model, Side::Reference));
    assert_ne!(embed(&loaded, Side::Reference), embed(&loaded, Side::Probe));
}

#[test]
fn a_name_belongs_to_one_type() {
    register();
    assert!(matches!(
        add_matcher::<Counter<2>>(),
        Err(Error::NameTaken { kind: Kind::Matcher, name: "counter" })
    ));
}

#[test]
fn a_method_whose_code_changed_misses_the_cache() {
    register();
    let (trial, mut runtime) = (trial(faces(0..4, |n| n), faces(4..8, |n| n)), Runtime::default());
    runtime.cache = Cache::in_memory(1 << 26);
    let (first, mut second) = (recipe(COUNTED), recipe(COUNTED));
    second
        .branches
        .iter_mut()
        .for_each(|branch| branch.matcher = hfr::pipeline::MatcherParams::new(Counter::<2> {}));
    trial.run(&runtime, std::slice::from_ref(&first)).unwrap();
    assert_eq!([first, second].map(|recipe| trial.unfinished(&runtime, &[recipe], None).unwrap()), [0, 1]);
}

#[test]
fn any_matchers_add_up_by_their_weights() {
    let (runtime, set, test) = (Runtime::default(), faces(0..20, |n| n), faces(20..22, |n| n));
    let score = |text: &str| {
        let model = Training::on(&set).fit(&runtime, &recipe(text)).unwrap();
        let [probes, references] =
            Side::BOTH.map(|side| model.embed(&runtime, side, test.side(side)).unwrap());
        dot(probes.row(0), references.row(0))
    };
    let [once, twice, thrice] = [1, 2, 3].map(|weight| score(&format!("{REGIONAL}{JDL}weight = {weight}")));
    assert!(twice > once + 0.1 && (thrice - 2.0 * twice + once).abs() < 1e-3, "{once} {twice} {thrice}");
    assert!(score(&format!("{AJL}{REGIONAL}")).is_finite());
}

#[test]
fn probes_can_have_an_extractor_of_their_own() {
    let (runtime, set) = (Runtime::default(), faces(0..10, |n| n));
    let half = |left: f32| format!("{{ left = {left}, right = {}, top = 0.25, bottom = 0.75 }}", left + 0.5);
    let embed = |features: String, side| {
        let text = format!("[[branch]]\n{features}\nmatcher.cosine = {{}}");
        Training::on(&set).fit(&runtime, &recipe(&text))?.embed(&runtime, side, &set.probes)
    };
    let both = format!("features.pixels = {}\nprobe-features.pixels = {}", half(0.0), half(0.5));
    for (side, left) in [(Side::Reference, 0.0), (Side::Probe, 0.5)] {
        assert_eq!(
            embed(both.clone(), side).unwrap(),
            embed(format!("features.pixels = {}", half(left)), side).unwrap()
        );
    }
    let unlike = format!("features.pixels = {}\nprobe-features.hog = {{}}", half(0.0));
    assert!(embed(unlike, Side::Probe).unwrap_err().to_string().contains("same shape"));
}

#[test]
fn a_crop_is_cut_from_the_original_and_not_from_the_frame() {
    let (folder, runtime) = (tempfile::tempdir().unwrap(), Runtime::default());
    Generator::new(0).write(folder.path(), 0..10, &[Look::Photo, Look::Sketch], Canvas::Unaligned).unwrap();
    let files = FaceFiles::open(folder.path(), &Reading::default()).unwrap();
    let wide =
        "{ width = 48, height = 48, eyes = { left = { x = 19, y = 22 }, right = { x = 29, y = 22 } } }";
    let branch = "[[branch]]\nfeatures.hog = {}\nmatcher.cosine = {}";
    let [cropped, framed] =
        [format!("{branch}\ncrop = {wide}"), format!("frame = {wide}\n{branch}")].map(|text| {
            let model = files.train(&runtime, &recipe(&text), None, 0).unwrap();
            let entry = &files.data.entries[0];
            let ahead = model.aligner(&runtime, Default::default()).align(entry).unwrap();
            let later = hfr::pipeline::Aligner::new(&runtime, model.alignment(), Default::default())
                .align(entry)
                .unwrap();
            model.embed(&runtime, Side::Reference, &[ahead, later]).unwrap()
        });
    assert!(cropped == framed && cropped.row(0) == cropped.row(1));
}

const EMBEDDING: &str = "
    fallback = 'jdl-paper'
    [[branch]]
    features.face-net.embedding = 'beside'
    maps = [-1]
    crop = 'own'
    matcher.cosine = {}
";

#[test]
fn a_model_remembers_its_network_and_finds_it_among_the_weights_when_it_moves() {
    let (folder, set, mut given) = (tempfile::tempdir().unwrap(), faces(0..10, |n| n), offline());
    let [first, second] = ["first", "second"].map(|name| folder.path().join(name));
    std::fs::create_dir(&first).unwrap();
    std::fs::copy(twin(), first.join("mine.onnx")).unwrap();
    given.face_net = Some(first.join("mine.onnx"));
    let model = Training::on(&set).fit(&given, &recipe(EMBEDDING)).unwrap();
    let embed = |runtime: &Runtime| model.embed(runtime, Side::Probe, &set.probes);
    let expected = embed(&given).unwrap();
    assert!(model.warnings().is_empty() && embed(&offline()).unwrap() == expected);

    std::fs::rename(&first, &second).unwrap();
    assert!(embed(&offline()).unwrap_err().to_string().contains("no longer at"));
    let mut moved = offline();
    moved.weights = hfr_weights::Locator::new([second]);
    assert_eq!(embed(&moved).unwrap(), expected);
}

#[test]
fn without_its_network_a_recipe_falls_back_and_says_so() {
    let (trial, runtime) = (trial(faces(0..10, |n| n), faces(10..12, |n| n)), offline());
    let model = trial.fit(&runtime, &recipe(EMBEDDING)).unwrap();
    assert_eq!(model.recipe().name, "jdl-paper");
    for text in [&model.warnings()[0], &trial.describe(&runtime, &recipe(EMBEDDING)).unwrap()] {
        assert!(text.contains("jdl-paper ran in place of test") && text.contains("--face-net"), "{text}");
    }
}

#[test]
fn a_network_that_is_fed_wrongly_is_refused() {
    let (set, mut runtime) = (faces(0..10, |n| n), offline());
    runtime.face_net = Some(twin());
    let wrong = EMBEDDING.replace("maps = [-1]", "features.face-net.input = 'centred'");
    assert!(matches!(Training::on(&set).fit(&runtime, &recipe(&wrong)), Err(Error::Features(_))));
}
