//! Small generated faces, and the methods set up to suit them.

use std::sync::LazyLock;

use hfr_data::{Generator, Image, Look};
use hfr_synth::{Method, Pairs, Patches, Rslcr, Sre, Svr, Synthesizer};

pub const WIDTH: usize = 41;
pub const HEIGHT: usize = 52;

pub static PHOTOS: LazyLock<Vec<Image>> = LazyLock::new(|| faces(Look::Photo));
pub static SKETCHES: LazyLock<Vec<Image>> = LazyLock::new(|| faces(Look::Sketch));

fn faces(look: Look) -> Vec<Image> {
    (0..36).map(|subject| Generator::new(1).framed(subject, look, 0).image.resize(WIDTH, HEIGHT)).collect()
}

/// One pair for each subject.
pub fn pairs<'a>(sources: &'a [Image], targets: &'a [Image]) -> Pairs<'a> {
    let subjects = (0..sources.len()).collect();
    Pairs { sources: sources.iter().collect(), targets: targets.iter().collect(), subjects }
}

/// Every method but pix2pix, which has tests of its own, and RSLCR on its nearest samples.
pub fn methods() -> Vec<Method> {
    let shrink = |method| match method {
        Method::Rslcr(params) => Method::Rslcr(Rslcr { samples: 300, ..params }),
        Method::Sre(params) => Method::Sre(Sre { samples: 3000, atoms: 24, ..params }),
        Method::Svr(params) => Method::Svr(Svr { samples: 10_000, clusters: 4, ..params }),
        other => other,
    };
    let all =
        Method::all().into_iter().chain([Method::Rslcr(Rslcr { nearest: Some(200), ..Rslcr::default() })]);
    let all = all.filter(|method| !matches!(method, Method::Pix2pix(_)));
    all.map(|method| shrink(method).with_patches(Patches::AJL_PAPER)).collect()
}

pub fn patch_methods() -> impl Iterator<Item = Method> {
    methods().into_iter().filter(|method| method.patches().is_some())
}

pub fn draw(method: &Method, pairs: &Pairs, inputs: &[Image]) -> Vec<Image> {
    method.fit(pairs, 0).unwrap().synthesize(&Vec::from_iter(inputs)).unwrap()
}

pub fn flat(level: u8, channels: usize) -> Image {
    Image::new(WIDTH, HEIGHT, channels, vec![level; WIDTH * HEIGHT * channels])
}
