//! Recipes as people write them.

use hfr::{Model, Recipe, Runtime, Side};
use hfr_synth::{Method, Patches};

use crate::{AJL, REGIONAL, faces, recipe, trial};

#[test]
fn built_in_recipes_survive_being_written_out() {
    for name in Recipe::built_in_names() {
        let recipe = Recipe::open(name).unwrap();
        assert_eq!(Recipe::from_toml("copy", &recipe.to_toml()).unwrap(), recipe);
    }
}

#[test]
fn the_ajl_recipes_use_three_synthesizers_and_one_for_near_infrared() {
    for name in ["ajl-paper", "ajl-standin"] {
        let recipe = Recipe::open(name).unwrap();
        let names =
            |probes| recipe.synthesizers_for(probes).iter().map(ToString::to_string).collect::<Vec<_>>();
        assert_eq!(names("sketches"), ["rslcr", "mwf", "pix2pix"]);
        assert_eq!(names("nir"), ["rslcr"]);
    }
}

#[test]
fn a_misspelt_name_gets_a_suggestion_on_one_line() {
    for (right, wrong, meant) in
        [("pca", "pac", "pca"), ("samples", "sample", "samples"), ("rslcr", "RSCLR", "rslcr")]
    {
        let message = Recipe::from_toml("mine.toml", &AJL.replace(right, wrong)).unwrap_err().to_string();
        assert!(
            message.contains(&format!("did you mean `{meant}`?")) && !message.contains('\n'),
            "{message}"
        );
    }
}

#[test]
fn a_subsets_number_has_the_first_synthesizer_as_its_highest_bit() {
    let folder = tempfile::tempdir().unwrap();
    let trial = trial(faces(0..30, |subject| subject), faces(30..70, |subject| subject));
    // Images of other people, made "elsewhere", teach that identity is mere variation.
    let others = faces(0..30, |subject| (subject + 1) % 30);
    for modality in ["sketches", "photos"] {
        std::fs::create_dir(folder.path().join(modality)).unwrap();
        for face in &others.probes {
            face.image.save(folder.path().join(modality).join(face.entry.path.file_name().unwrap())).unwrap();
        }
    }
    let misleading = format!("[[synthesizer]]\nfolder = '{}'\n{AJL}", folder.path().display());
    let rates = trial.sweep_subsets(&Runtime::default(), &recipe(&misleading)).unwrap();
    assert!(rates.len() == 4 && rates[0b01] > rates[0b10], "{rates:?}");
}

#[test]
fn an_optional_branch_runs_only_if_training_was_given_its_network() {
    let folder = tempfile::tempdir().unwrap();
    let trial = trial(faces(0..10, |subject| subject), faces(10..14, |subject| subject));
    let (without, mut with) = (Runtime::default(), Runtime::default());
    with.face_net = Some(folder.path().join("absent.onnx"));
    let viewed = Recipe::open("viewed").unwrap();
    assert_eq!([&without, &with].map(|runtime| viewed.resolved(runtime).unwrap().0.branches.len()), [2, 3]);

    let recipe = recipe(REGIONAL);
    assert_eq!(trial.describe(&without, &recipe).unwrap(), "sift + sift");
    assert!(trial.fit(&with, &recipe).unwrap_err().to_string().contains("absent.onnx"));
    let (model, file) = (trial.training().fit(&without, &recipe).unwrap(), folder.path().join("model.hfr"));
    model.save(&file).unwrap();
    let embed = |model: &Model, runtime| model.embed(runtime, Side::Probe, &trial.test.faces.probes).unwrap();
    assert_eq!(embed(&Model::load(&file).unwrap(), &with), embed(&model, &without));
    assert!(model.recipe().branches.len() == 2 && model.calibration().is_some());
}

#[test]
fn a_regional_recipe_that_cannot_work_is_refused_with_the_cause() {
    let faults = [
        (REGIONAL.replace("optional = true", "weight = 2"), "the same `weight`"),
        (REGIONAL.replace("template = 200", "template = 0"), "`template` must be"),
        (REGIONAL.replace("template = 200", "rows = 17"), "`rows` must be"),
        (REGIONAL.replace("optional = true", "pca = 9"), "leave out `pca`"),
        (format!("{AJL}optional = true"), "one must always run"),
    ];
    for (text, cause) in faults {
        let message = Recipe::from_toml("mine.toml", &text).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let trial = trial(faces(0..10, |subject| subject), faces(10..14, |subject| subject));
    let pixels = recipe("[[branch]]\nfeatures.pixels = {}\nmatcher.regional = {}");
    assert!(trial.fit(&Runtime::default(), &pixels).unwrap_err().to_string().contains("needs maps"));
}

#[test]
fn one_setting_of_a_first_estimate_leaves_the_methods_own_defaults() {
    let parse = |text: &str| hfr::pipeline::parse_toml::<Method>("test", text).unwrap();
    for name in ["sre", "svr"] {
        let default: Method = name.parse().unwrap();
        assert_eq!(parse(&format!("{name}.first.search.radius = 5")), default);
        let patches = parse(&format!("{name}.first.patches = {{ size = 10, overlap = 5 }}"));
        assert_eq!(patches, default.with_patches(Patches::AJL_PAPER));
    }
}

#[test]
fn a_recipe_file_finds_its_drawings_and_must_use_them() {
    let folder = tempfile::tempdir().unwrap();
    let open = |matcher: &str| {
        let file = folder.path().join("mine.toml");
        let branch = format!("[[branch]]\nfeatures.sift = {{}}\npca = 9\nmatcher.{matcher}");
        std::fs::write(&file, format!("[[synthesizer]]\nfolder = 'drawn'\n{branch}")).unwrap();
        Recipe::open(file.to_str().unwrap())
    };
    assert_eq!(
        open("ajl = {}").unwrap().synthesizers,
        [hfr::pipeline::Synthesis::Folder(folder.path().join("drawn"))]
    );
    for matcher in ["cosine = {}", "ajl.variant = 'joint-bayesian'"] {
        assert!(open(matcher).unwrap_err().to_string().contains("no branch learns from its synthesizers"));
    }
}

#[test]
fn a_bad_setting_is_refused_before_synthesis() {
    let trial = trial(faces(0..10, |subject| subject), faces(10..14, |subject| subject));
    let text =
        "[[synthesizer]]\nfolder = 'absent'\n[[branch]]\nfeatures.sift.cell = 1\npca = 9\nmatcher.ajl = {}";
    let message = trial.fit(&Runtime::default(), &recipe(text)).unwrap_err().to_string();
    assert!(message.contains("cell"), "{message}");
}

#[test]
fn non_mate_rates_are_those_of_the_redrawn_gallery() {
    let (runtime, test) = (Runtime::default(), faces(30..60, |subject| subject));
    let text = "redraw.method.lle = {}\n[[branch]]\nfeatures.pixels = {}\nmatcher.cosine = {}";
    let model =
        hfr::pipeline::Training::on(&faces(0..30, |subject| subject)).fit(&runtime, &recipe(text)).unwrap();
    let [probes, references] = Side::BOTH.map(|side| model.embed(&runtime, side, test.side(side)).unwrap());
    let rate = |(probe, reference): (usize, usize)| {
        let score = hfr_linalg::dot(probes.row(probe), references.row(reference));
        model.calibration().unwrap().rate(score).fraction()
    };
    let non_mates = (0..30).flat_map(|probe| (1..30).map(move |step| (probe, (probe + step) % 30)));
    let share = non_mates.filter(|&pair| rate(pair) <= 0.2).count() as f64 / (30.0 * 29.0);
    assert!((0.08..0.35).contains(&share), "{share}");
}
