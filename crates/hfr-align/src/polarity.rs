//! Telling a face drawn white on black from an ordinary one.

use std::ops::Range;

use hfr_data::{Eyes, Image};

use crate::Frame;
use crate::similarity::{Similarity, at};
use crate::warp::warp;

/// The inner face, from the brows to the mouth.
const PATCH: Frame =
    Frame { width: 40, height: 42, eyes: Eyes { left: at(7.5, 10.0), right: at(31.5, 10.0) } };
const EYE_COLUMNS: [Range<usize>; 2] = [3..13, 27..37];
const EYE_ROWS: Range<usize> = 5..14;
const CHEEK_ROWS: Range<usize> = 18..27;

/// By how many grey levels the eyes must outshine the cheeks. In a photo or on paper they are far darker.
const BRIGHTER_EYES: f32 = 8.0;
/// The highest median level of a face on black, and the most that its channels differ on average.
const BLACK: u8 = 90;
const COLOURLESS: f32 = 10.0;

fn patch(image: &Image, eyes: Eyes) -> Image {
    warp(image, Similarity::between(PATCH.eyes, eyes), PATCH.width, PATCH.height)
}

/// Whether the eyes are lighter than the cheeks, which they also are behind some glasses.
pub(crate) fn has_bright_eyes(image: &Image, eyes: Eyes) -> bool {
    let patch = patch(image, eyes);
    let grey = patch.grey();
    let mean = |rows: Range<usize>| {
        let values = EYE_COLUMNS.map(|columns| grey.crop(columns, rows.clone()).values()).concat();
        values.iter().sum::<f32>() / values.len() as f32
    };
    mean(EYE_ROWS) - mean(CHEEK_ROWS) > BRIGHTER_EYES
}

/// Whether the pixels leave no doubt, for a face on which the detector gives no second opinion.
pub(crate) fn is_white_on_black(image: &Image, eyes: Eyes) -> bool {
    let patch = patch(image, eyes);
    let differences = patch
        .rgb()
        .pixels()
        .as_chunks()
        .0
        .iter()
        .map(|&[r, g, b]| f32::from(r.max(g).max(b) - r.min(g).min(b)))
        .sum::<f32>();
    differences < COLOURLESS * (PATCH.width * PATCH.height) as f32
        && is_dark(&patch.grey())
        && has_bright_eyes(image, eyes)
}

/// Whether most of a grey image is black.
pub(crate) fn is_dark(image: &Image) -> bool {
    2 * image.pixels().iter().filter(|&&level| level <= BLACK).count() > image.pixels().len()
}
