//! The control that shows how much of a figure is owed to hair, ears and outline.

use hfr::pipeline::Face;
use hfr_data::{Eyes, Image};

/// The rounded box that stays, in eye distances: its centre below the eyes, half its width and half its height.
const CENTRE: f32 = 0.35;
const HALF_WIDTH: f32 = 0.95;
const HALF_HEIGHT: f32 = 1.02;

/// How much each side moves in for each step below the eyes, to keep clear of the jaw.
const TAPER: f32 = 0.28;

/// The outer share of the box over which the face fades, so that the mask draws no sharp edge.
const FADE: f32 = 0.1;

/// Keeps brows, eyes, nose and mouth of a face with level eyes, and fills the rest with their mean grey.
pub fn inner_face(face: &Face, Eyes { left, right }: Eyes) -> Face {
    let (image, unit) = (face.image.grey(), right.x - left.x);
    let shown = |pixel: usize| {
        let across = ((pixel % image.width()) as f32 - (left.x + right.x) / 2.0) / unit;
        let down = ((pixel / image.width()) as f32 - left.y) / unit;
        let offsets = [across / (HALF_WIDTH - TAPER * down.clamp(0.0, 2.0)), (down - CENTRE) / HALF_HEIGHT];
        let radius = offsets.iter().map(|offset| offset.powi(4)).sum::<f32>().sqrt().sqrt();
        ((1.0 - radius) / FADE).clamp(0.0, 1.0)
    };
    let mut values = image.values();
    let shares: Vec<f32> = (0..values.len()).map(shown).collect();
    let mean = values.iter().zip(&shares).map(|(value, share)| value * share).sum::<f32>()
        / shares.iter().sum::<f32>();
    values.iter_mut().zip(shares).for_each(|(value, share)| *value = mean + share * (*value - mean));
    face.with_image(Image::from_values(image.width(), image.height(), 1, &values))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mask_keeps_brows_eyes_and_mouth_and_nothing_of_the_hair() {
        let entry = hfr_data::Entry::default();
        let [dark, fair] = [0, 255].map(|hair| {
            let pixels = (0..50_000).map(|pixel| if pixel / 200 < 60 { hair } else { (pixel % 251) as u8 });
            let face = Face::new(entry.clone(), Image::new(200, 250, 1, pixels.collect()));
            inner_face(&face, hfr_align::Frame::default().eyes).image
        });
        assert!(dark == fair);
        for pixel in [90 * 200 + 48, 112 * 200 + 63, 112 * 200 + 137, 190 * 200 + 100] {
            assert_eq!(usize::from(dark.pixels()[pixel]), pixel % 251);
        }
    }
}
