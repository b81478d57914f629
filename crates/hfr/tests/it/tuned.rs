//! The recipe `tuned`, with a small network that was trained on generated faces and has never seen a negative.

use std::ops::Range;
use std::path::Path;

use hfr::pipeline::{Alignment, DeviceChoice, Face, Modalities, Runtime, Training, Unpaired};
use hfr::{FaceSet, Model, Recipe};
use hfr_align::Frame;
use hfr_data::{Canvas, Entry, Generator, Look};

const NETWORK: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../hfr-features/tests/fixtures/sface-twin.onnx");

fn runtime() -> Runtime {
    let mut runtime = Runtime::new(Vec::new(), DeviceChoice::Cpu);
    runtime.face_net = Some(NETWORK.into());
    runtime
}

fn modalities() -> Modalities {
    Modalities { probe: "negatives".into(), gallery: "photos".into() }
}

/// Each person's negative, and their photo.
fn pairs(people: Range<usize>) -> impl Iterator<Item = (Face, Face)> {
    people.map(|person| {
        let entry = Entry { subject: Generator::subject_name(person), ..Entry::default() };
        let photo = Generator::new(5).framed(person, Look::Photo, 0).image;
        (Face::new(entry.clone(), photo.inverted()), Face::new(entry, photo))
    })
}

fn train(runtime: &Runtime, matcher: &str, people: usize, unpaired: Option<&Unpaired>) -> hfr::Result<Model> {
    let text = format!("[[branch]]\nfeatures.face-net.embedding = 'only'\ncrop = 'own'\nmatcher.{matcher}");
    let faces =
        FaceSet::from_pairs("generated", Alignment::Warped(Frame::default()), modalities(), pairs(0..people));
    Training { unpaired, ..Training::on(&faces) }.fit(runtime, &Recipe::from_toml("test", &text)?)
}

fn unpaired(folder: &Path, people: Range<usize>) -> Unpaired {
    Generator::new(5).write(folder, people, &[Look::Photo], Canvas::Framed).unwrap();
    Unpaired::open(folder, &modalities()).unwrap()
}

#[test]
fn tuned_is_default_but_for_one_matcher() {
    let [default, mut tuned] = ["default", "tuned"].map(|name| Recipe::open(name).unwrap());
    assert_eq!(tuned.branches[0].matcher.name(), "tuned");
    tuned.branches[0].matcher = default.branches[0].matcher.clone();
    assert_eq!(Recipe { name: default.name.clone(), ..tuned }, default);
}

#[test]
fn unpaired_photos_of_tested_people_are_left_out() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, contents: &str| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    };
    for name in ["ann/1", "ann/2", "bob/1", "cy/1", "di", "ed"] {
        file(&format!("others/{name}.png"), name);
    }
    let tested = [("x", "ann/2"), ("bob", "new"), ("y", "di")].map(|(subject, contents)| {
        let entry = Entry { path: file(subject, contents), subject: subject.into(), ..Entry::default() };
        Face::new(entry, hfr_data::Image::new(1, 1, 1, vec![0]))
    });
    let others = Unpaired::open(&folder.path().join("others"), &modalities()).unwrap();
    let kept = others.without(&tested.each_ref());
    let names = kept.entries.iter().map(|entry| std::fs::read_to_string(&entry.path).unwrap());
    assert_eq!(std::collections::BTreeSet::from_iter(names), ["cy/1".into(), "ed".into()].into());
    assert_ne!(kept.fingerprint(), others.fingerprint());
}

#[cfg(not(feature = "torch"))]
#[test]
fn without_libtorch_it_says_how_to_get_it() {
    let folder = tempfile::tempdir().unwrap();
    let error = train(&runtime(), "tuned = {}", 10, Some(&unpaired(folder.path(), 90..91))).err().unwrap();
    assert!(matches!(error, hfr::Error::NoLibtorch { what: "tuned" }), "{error}");
}

#[cfg(feature = "torch")]
#[test]
fn a_network_that_gains_is_kept_stored_and_exported() {
    use hfr::Side;
    use hfr_linalg::{Threads, multiply, top_k};

    let (runtime, folder) = (runtime(), tempfile::tempdir().unwrap());
    let (others, path) = (unpaired(folder.path(), 200..210), |name| folder.path().join(name));
    // The regression could undo a negative by itself, so it is held back in both.
    let settings = "tuned.adapt.ridge = 1e6
        matcher.tuned.tuning = { steps = 300, batch = 8, rate = 0.05, synthesized-share = 0.1, synthesizers = [] }";
    train(&runtime, settings, 60, Some(&others)).unwrap().save(&path("model")).unwrap();
    let (tuned, adapted) =
        (Model::load(&path("model")).unwrap(), train(&runtime, "adapt.ridge = 1e6", 60, None).unwrap());
    let (probes, gallery): (Vec<_>, Vec<_>) = pairs(100..130).unzip();
    let [before, after] = [&adapted, &tuned].map(|model| {
        let [probes, gallery] = [(Side::Probe, &probes), (Side::Reference, &gallery)]
            .map(|(side, faces)| model.embed(&runtime, side, faces).unwrap());
        let scores = multiply(probes.view(), gallery.t(), Threads::One);
        scores.iter_rows().enumerate().filter(|(mate, row)| top_k(row, 1)[0].index == *mate).count()
    });
    assert!(after >= before + 8, "{before} of 30 before, and {after} after");

    for _ in 0..2 {
        tuned.export_network(&path("tuned.onnx")).unwrap();
    }
    hfr_features::OnnxNetwork::open(&path("tuned.onnx")).unwrap().input_format(Default::default()).unwrap();
    std::fs::copy(NETWORK, path("original.onnx")).unwrap();
    assert!(tuned.export_network(&path("original.onnx")).is_err());
    assert!(adapted.export_network(&path("none.onnx")).unwrap_err().to_string().contains("--recipe tuned"));
}

#[cfg(feature = "torch")]
#[test]
fn with_too_few_subjects_or_no_gain_it_is_the_untuned_matcher() {
    let (runtime, (probes, _)): (_, (Vec<_>, Vec<_>)) = (runtime(), pairs(100..103).unzip());
    // At this rate, training wrecks the network.
    for (matcher, people) in
        [("tuned = {}", 12), ("tuned.tuning = { steps = 20, batch = 4, rate = 0.5 }", 25)]
    {
        let [tuned, adapted] =
            [matcher, "adapt = {}"].map(|matcher| train(&runtime, matcher, people, None).unwrap());
        let [found, expected] =
            [&tuned, &adapted].map(|model| model.embed(&runtime, hfr::Side::Probe, &probes).unwrap());
        assert_eq!(found, expected);
        assert!(tuned.export_network(Path::new("unused")).unwrap_err().to_string().contains("no gain"));
    }
}
