//! Tests of the real network. Without its file they pass, and say on the terminal that they did not run.

use std::io::Write;
use std::path::{Path, PathBuf};

use hfr_align::{Detector, Error, FaceLocation, Frame, Located};
use hfr_data::{Eyes, Generator, Image, Look, Point, Portrait};
use hfr_weights::{Locator, YUNET, default_download_folder};
use rayon::prelude::*;

use crate::eyes;

fn detector() -> Option<Detector> {
    let models = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../models");
    let folders =
        [std::env::var_os("HFR_MODELS").map(PathBuf::from), Some(models), default_download_folder()];
    let Some(path) = Locator::new(folders.into_iter().flatten()).find(&YUNET) else {
        // The test harness would hide what a macro prints.
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        let line = format!("SKIPPED: {test} needs {} in HFR_MODELS or models/\n", YUNET.files[0]);
        std::io::stderr().write_all(line.as_bytes()).unwrap();
        return None;
    };
    Some(Detector::new(&std::fs::read(path).unwrap()).unwrap())
}

/// The larger of the two eyes' errors, in eye distances.
fn error(found: Eyes, truth: Eyes) -> f32 {
    let distance = |a: Point, b: Point| (a.x - b.x).hypot(a.y - b.y);
    distance(found.left, truth.left).max(distance(found.right, truth.right))
        / distance(truth.left, truth.right)
}

/// A white page with grey images pasted at given corners.
fn page(width: usize, height: usize, parts: &[(&Image, usize, usize)]) -> Image {
    let mut pixels = vec![250; width * height];
    for &(image, left, top) in parts {
        for (row, line) in image.pixels().chunks(image.width()).enumerate() {
            pixels[(top + row) * width + left..][..line.len()].copy_from_slice(line);
        }
    }
    Image::new(width, height, 1, pixels)
}

#[test]
fn other_bytes_are_not_a_model() {
    for bytes in [&b""[..], b"<html>Not found</html>"] {
        assert!(matches!(Detector::new(bytes), Err(Error::Model(_))));
    }
}

#[test]
fn generated_eyes_are_found_in_every_look() {
    let Some(detector) = detector() else { return };
    for look in Look::ALL {
        let miss = |subject| {
            let Portrait { image, eyes } = Generator::new(0).unaligned(subject, look, 0);
            error(detector.eyes(&image).unwrap_or_else(|error| panic!("{look:?} {subject}: {error}")), eyes)
        };
        let errors: Vec<f32> = (0..100).into_par_iter().map(miss).collect();
        let (mean, worst) = (errors.iter().sum::<f32>() / 100.0, errors.iter().copied().fold(0.0, f32::max));
        println!("{look:?}: mean {mean:.3}, worst {worst:.3} eye distances");
        // Any more, and a generated face would rank worse away from its manifest.
        assert!(mean < 0.03 && worst < 0.08);
    }
}

#[test]
fn tight_crops_large_scans_and_tilted_faces_are_found() {
    let Some(detector) = detector() else { return };
    let frames = [
        (140, 170, [33.0, 50.0, 107.0, 50.0]),
        (48, 60, [15.0, 27.0, 33.0, 27.0]),
        (2400, 3000, [800.0, 1300.0, 1600.0, 1300.0]),
        (300, 300, [120.0, 125.0, 180.0, 155.0]),
    ];
    for (subject, (width, height, places)) in frames.into_iter().enumerate() {
        for look in Look::ALL {
            let (portrait, frame) =
                (Generator::new(1).unaligned(subject, look, 0), Frame { width, height, eyes: eyes(places) });
            let found = detector.eyes(&frame.warp(&portrait.image, portrait.eyes).unwrap());
            assert!(
                found.clone().is_ok_and(|found| error(found, frame.eyes) < 0.12),
                "{look:?} {frame:?}: {found:?}"
            );
        }
    }
}

#[test]
fn a_page_needs_one_clearly_largest_face() {
    let Some(detector) = detector() else { return };
    let [a, b] = [0, 1].map(|subject| Generator::new(2).framed(subject, Look::Sketch, 0).image);
    for (width, height) in [(600, 400), (2500, 3500)] {
        let found =
            detector.eyes(&page(width, height, &[(&a, 50, 100), (&b.resize(100, 125), 350, 100)])).unwrap();
        assert!(error(found, eyes([113.0, 212.0, 187.0, 212.0])) < 0.12);
        let two = page(width, height, &[(&a, 50, 100), (&b, 350, 100)]);
        assert_eq!(detector.eyes(&two), Err(Error::SeveralFaces { count: 2 }));
    }
    for (width, height) in [(1, 1), (3000, 1), (400, 500)] {
        assert_eq!(detector.eyes(&page(width, height, &[])), Err(Error::NoFace));
    }
}

/// A generated face, with its eyes 74 pixels apart and turned clockwise, in the middle of a square.
fn turned(subject: usize, look: Look, degrees: f32) -> Portrait {
    let Portrait { image, eyes: drawn } = Generator::new(4).unaligned(subject, look, 0);
    let upright = Frame { width: 300, height: 300, eyes: eyes([113.0, 140.0, 187.0, 140.0]) };
    let turn = |degrees: f32| {
        let (sin, cos) = degrees.to_radians().sin_cos();
        upright.eyes.map(|Point { x, y }| Point {
            x: 150.0 + cos * (x - 150.0) - sin * (y - 150.0),
            y: 150.0 + sin * (x - 150.0) + cos * (y - 150.0),
        })
    };
    let image = upright.warp(&upright.warp(&image, drawn).unwrap(), turn(-degrees)).unwrap();
    Portrait { image, eyes: turn(degrees) }
}

#[test]
fn a_face_is_found_however_it_is_turned() {
    let Some(detector) = detector() else { return };
    let turns = [20.0, -30.0, 45.0, -65.0, 90.0, -90.0, 140.0, 180.0, -160.0];
    turns.into_par_iter().enumerate().for_each(|(subject, degrees)| {
        for look in Look::ALL {
            let Portrait { image, eyes } = turned(subject, look, degrees);
            let Located { face, others } = detector.locate(&image).unwrap();
            assert!(
                error(face.eyes, eyes) < 0.08 && !face.inverted && others == 0,
                "{look:?} at {degrees}: {face:?}"
            );
        }
    });
}

#[test]
fn a_drawing_in_white_on_black_is_cut_as_its_twin_on_paper() {
    let Some(detector) = detector() else { return };
    [0.0, 0.0, 0.0, 0.0, 90.0, 180.0].into_par_iter().enumerate().for_each(|(subject, degrees)| {
        let drawing = turned(subject, Look::Sketch, degrees).image;
        let [paper, black] = [drawing.clone(), drawing.inverted()]
            .map(|image| detector.align(&image, &Frame::default()).unwrap());
        let difference: usize =
            paper.pixels().iter().zip(black.pixels()).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
        assert!(difference < 2 * paper.pixels().len(), "{subject} at {degrees}");
    });
}

#[test]
fn the_faintest_pencil_is_found() {
    let Some(detector) = detector() else { return };
    (0..6).into_par_iter().for_each(|subject| {
        let Portrait { image, eyes } = Generator::new(5).unaligned(subject, Look::Sketch, 0);
        let faint: Vec<f32> = image.values().iter().map(|level| 220.0 + 0.06 * level).collect();
        let found = detector.eyes(&Image::from_values(image.width(), image.height(), 1, &faint));
        assert!(found.clone().is_ok_and(|found| error(found, eyes) < 0.15), "{subject}: {found:?}");
    });
}

#[test]
fn a_small_face_is_found_in_a_large_photo_and_a_tiny_one_is_refused() {
    let Some(detector) = detector() else { return };
    let face = Generator::new(6).framed(0, Look::Photo, 0).image.grey().into_owned();
    let found = detector.eyes(&page(4000, 3000, &[(&face.resize(40, 50), 2790, 1380)])).unwrap();
    assert!(error(found, eyes([2802.2, 1402.0, 2817.0, 1402.0])) < 0.15, "{found:?}");
    let tiny = face.resize(20, 25);
    for image in [page(100, 100, &[(&tiny, 40, 40)]), tiny] {
        assert!(matches!(detector.eyes(&image), Err(Error::TooSmall { .. })));
    }
}

#[test]
fn every_face_of_a_group_is_listed_and_counted() {
    let Some(detector) = detector() else { return };
    let face = |subject, width| {
        Generator::new(7).framed(subject, Look::Photo, 0).image.grey().resize(width, width * 5 / 4)
    };
    let party = page(640, 400, &[(&face(0, 200), 10, 20), (&face(1, 320), 300, 0), (&face(2, 48), 230, 320)]);
    let (Located { face, others }, faces) =
        (detector.locate(&party).unwrap(), detector.faces(&party).unwrap());
    assert!(others >= 1 && faces[0] == face);
    let left_eye = |face: &FaceLocation| (face.eyes.left.x / 20.0).round() * 20.0;
    assert_eq!(faces.iter().map(left_eye).collect::<Vec<_>>(), [400.0, 80.0, 240.0]);
}

#[test]
fn clothes_and_patterns_are_no_faces() {
    let Some(detector) = detector() else { return };
    (0..6).into_par_iter().for_each(|seed| {
        let body = Generator::new(8).unaligned(seed, Look::ALL[seed % 3], 0).image.crop(0..360, 360..450);
        let wave = |index: usize| {
            let (x, y, pace) = ((index % 150) as f32, (index / 150) as f32, 0.05 + 0.04 * seed as f32);
            128.0 + 90.0 * (pace * x + (0.1 * y).sin()).sin() * (pace * y).cos()
        };
        let pattern = Image::from_values(150, 150, 1, &(0..150 * 150).map(wave).collect::<Vec<_>>());
        for image in [body, pattern] {
            assert_eq!(detector.faces(&image), Ok(Vec::new()), "{seed}: {image:?}");
        }
    });
}
