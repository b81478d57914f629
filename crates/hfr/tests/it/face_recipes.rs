//! The recipes that are built on a face network, with a small one that was trained on generated faces.

use std::ops::Range;

use hfr::pipeline::{Alignment, Face, Modalities, Runtime, Side, Starter, Training};
use hfr::{FaceSet, Model, Recipe};
use hfr_align::Frame;
use hfr_data::{Entry, Generator, Look};
use hfr_linalg::{Matrix, Threads, dot, multiply, top_k};
use rayon::prelude::*;

fn runtime() -> Runtime {
    let mut runtime = Runtime::new(Vec::new(), hfr::pipeline::DeviceChoice::Cpu);
    runtime.face_net =
        Some(concat!(env!("CARGO_MANIFEST_DIR"), "/../hfr-features/tests/fixtures/sface-twin.onnx").into());
    runtime
}

fn faces(people: Range<usize>, look: Look, shot: usize) -> Vec<Face> {
    let face = |person| {
        let entry =
            Entry { path: format!("shot{shot}").into(), subject: format!("{person}"), ..Entry::default() };
        Face::new(entry, Generator::new(21).framed(person, look, shot).image)
    };
    people.into_par_iter().map(face).collect()
}

fn train(runtime: &Runtime, recipe: &str, people: usize) -> Model {
    let pairs = (0..2).flat_map(|shot| {
        faces(0..people, Look::Sketch, shot).into_iter().zip(faces(0..people, Look::Photo, shot))
    });
    let modalities = Modalities { probe: "sketches".into(), gallery: "photos".into() };
    let set = FaceSet::from_pairs("generated", Alignment::Warped(Frame::default()), modalities, pairs);
    Training::on(&set).fit(runtime, &Recipe::open(recipe).unwrap()).unwrap()
}

fn found_first(runtime: &Runtime, model: &Model, probes: &[Face], gallery: &[Face]) -> usize {
    let probes = model.embed(runtime, Side::Probe, probes).unwrap();
    let scores =
        multiply(probes.view(), model.embed(runtime, Side::Reference, gallery).unwrap().t(), Threads::All);
    scores.iter_rows().enumerate().filter(|(mate, row)| top_k(row, 1)[0].index == *mate).count()
}

fn assert_alike(first: &[f32], second: &[f32]) {
    let cosine = dot(first, second) / (dot(first, first) * dot(second, second)).sqrt();
    assert!(cosine > 0.9999, "{cosine}");
}

#[test]
fn ten_subjects_are_enough_for_the_default_to_beat_the_plain_network() {
    let runtime = runtime();
    let (probes, gallery) = (faces(100..160, Look::Sketch, 1), faces(100..160, Look::Photo, 0));
    let [plain, default] = ["plain", "default"].map(|recipe| train(&runtime, recipe, 10));
    assert!(default.warnings().is_empty());
    let [before, after] = [&plain, &default].map(|model| found_first(&runtime, model, &probes, &gallery));
    assert!(before >= 15 && after > before, "{before} {after}");

    let file = tempfile::tempdir().unwrap();
    default.save(&file.path().join("model")).unwrap();
    let alone =
        Model::load(&file.path().join("model")).unwrap().embed(&runtime, Side::Probe, &probes[3..4]).unwrap();
    assert_alike(alone.row(0), default.embed(&runtime, Side::Probe, &probes[..6]).unwrap().row(3));
}

#[test]
fn one_starter_finds_sketches_near_infrared_and_photos_at_any_thread_count() {
    let fit = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Starter { subjects: 20, ..Starter::default() }.fit(&runtime()).unwrap())
    };
    let (model, again, runtime) = (fit(1), fit(3), runtime());
    assert!(model.is_starter() && model.held_out_rank1().is_none());
    let gallery = faces(0..30, Look::Photo, 0);
    for look in Look::ALL {
        let found = found_first(&runtime, &model, &faces(0..30, look, 1), &gallery);
        assert!(found >= 18, "{look:?}: {found}");
    }
    let sketches = faces(0..4, Look::Sketch, 0);
    let [first, second] = [model, again].map(|model| -> Matrix {
        let [probes, references] = [(Side::Probe, &sketches), (Side::Reference, &gallery)]
            .map(|(side, faces)| model.embed(&runtime, side, faces).unwrap());
        multiply(probes.view(), references.t(), Threads::One)
    });
    assert_alike(first.as_slice(), second.as_slice());
}
