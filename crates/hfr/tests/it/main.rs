//! The library's promises, on generated faces.

mod caching;
mod face_recipes;
mod honesty;
mod mutants;
mod other_photo;
mod recipes;
mod registry;
mod review;
mod tuned;

use hfr::pipeline::{Alignment, Face, Modalities, Test};
use hfr::{FaceSet, Recipe, Trial};
use hfr_align::Frame;
use hfr_data::{Entry, Eyes, Generator, Look, Point};

/// Small faces keep the tests quick.
const FRAME: Frame = Frame {
    width: 64,
    height: 80,
    eyes: Eyes { left: Point { x: 20.0, y: 36.0 }, right: Point { x: 44.0, y: 36.0 } },
};

fn face(person: usize, named: usize, look: Look) -> Face {
    let (portrait, subject) = (Generator::new(3).framed(person, look, 0), Generator::subject_name(named));
    let (path, modality) = (format!("{}/{subject}.png", look.modality()).into(), look.modality().into());
    let entry = Entry { path, subject, modality, ..Entry::default() };
    Face::new(entry, FRAME.warp(&portrait.image, portrait.eyes).unwrap())
}

/// Each subject's photo, with the sketch of the person that `sketched` names.
fn faces(subjects: std::ops::Range<usize>, sketched: impl Fn(usize) -> usize) -> FaceSet {
    let modalities = Modalities { probe: "sketches".into(), gallery: "photos".into() };
    let pairs = subjects
        .map(|subject| (face(sketched(subject), subject, Look::Sketch), face(subject, subject, Look::Photo)));
    FaceSet::from_pairs("generated", Alignment::Warped(FRAME), modalities, pairs)
}

fn trial(train: FaceSet, test: FaceSet) -> Trial {
    Trial {
        train,
        synthesis_set: None,
        unpaired: None,
        test: Test { faces: test, distractors: Vec::new() },
        seed: 0,
    }
}

fn recipe(text: &str) -> Recipe {
    Recipe::from_toml("test", text).unwrap()
}

const AJL: &str = "
    [[synthesizer]]
    method.rslcr = { patches = { size = 10, overlap = 5 }, samples = 100 }
    [[branch]]
    features.sift.cell = 4
    pca = 100
    matcher.ajl = {}
";

const JDL: &str = "
    [[branch]]
    features.pixels = {}
    matcher.jdl.atoms = 30
";

const FUSED: &str = "
    [[branch]]
    features.sift.cell = 4
    pca = 60
    matcher.ajl.variant = 'joint-bayesian'
    [[branch]]
    features.pixels = {}
    matcher.pls = {}
";

const REGIONAL: &str = "
    [[branch]]
    features.sift.cell = 4
    matcher.regional = { channels = 32, template = 200 }
    [[branch]]
    features.sift.cell = 8
    matcher.regional = { channels = 32, template = 200 }
    [[branch]]
    features.face-net = {}
    matcher.regional = { channels = 32, template = 200 }
    optional = true
";
