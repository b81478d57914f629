//! Bringing out a face of little contrast, as in faint pencil or a flat near-infrared image.

use std::borrow::Cow;

use hfr_data::Image;

use crate::blur::{band_pass, blur};

/// The blur that turns thin lines into something like shading, and one that leaves them, in the network's pixels.
const SOFT: f32 = 0.9;
const SHARP: f32 = 0.3;
/// The blur that gives a pixel's surroundings.
const SURROUNDINGS: f32 = 14.0;

/// What is done to the grey levels that the network sees.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Tone {
    Plain,
    /// The contrast is made the same everywhere.
    Even,
    /// The same, and slightly blurred.
    EvenSoft,
    /// Slightly blurred, and with the levels in the middle of the image spread over the whole range.
    Stretched,
}

impl Tone {
    pub fn apply(self, image: &Image) -> Cow<'_, Image> {
        let values = match self {
            Self::Plain => return Cow::Borrowed(image),
            Self::Even => even(image, SHARP),
            Self::EvenSoft => even(image, SOFT),
            Self::Stretched => stretched(image),
        };
        Cow::Owned(Image::from_values(image.width(), image.height(), 1, &values))
    }
}

/// Each pixel's difference from its surroundings, over the usual difference there.
///
/// That is a mean of roots, so that a few glaring pixels do not flatten the face beside them. The 2 levels
/// added to it keep blank paper blank.
fn even(image: &Image, softness: f32) -> Vec<f32> {
    let details = band_pass(&image.values(), image.width(), softness, SURROUNDINGS);
    let roots: Vec<f32> = details.iter().map(|detail| detail.abs().sqrt()).collect();
    let usual = blur(&roots, image.width(), SURROUNDINGS);
    details.iter().zip(usual).map(|(detail, root)| 128.0 + 36.0 * detail / (root * root + 2.0)).collect()
}

/// Takes the 3rd and 97th percentiles of the middle to the levels 30 and 220, with a gain of 12 at most.
fn stretched(image: &Image) -> Vec<f32> {
    let (width, height) = (image.width(), image.height());
    let soft = blur(&image.values(), width, SOFT);
    let rows = soft.chunks_exact(width).take(height * 7 / 10).skip(height * 3 / 10);
    let mut middle: Vec<f32> = rows.flat_map(|row| &row[width * 3 / 10..width * 7 / 10]).copied().collect();
    let count = middle.len();
    let [low, high] =
        [3, 97].map(|share| *middle.select_nth_unstable_by(count * share / 100, f32::total_cmp).1);
    soft.iter().map(|level| 30.0 + 190.0 * (level - low) / (high - low).max(16.0)).collect()
}
