//! Telling a drawing from a camera's image, by its pixels alone.

use std::ops::Range;

use hfr_data::Image;
use image::{ImageBuffer, Luma, imageops};

/// From the brows to the chin, in [`Frame::ARCFACE`](hfr_align::Frame::ARCFACE).
const INNER_FACE: [Range<usize>; 2] = [28..84, 35..105];

/// Where each sign of a drawing goes from absent to present.
const LINES_OVER_SHADING: Range<f32> = 0.45..0.65;
const FACE_OVER_BRIGHTEST: Range<f32> = 0.58..0.7;

/// From 0 to 1, for a grey face in the ArcFace frame. A drawing has more in fine lines than in broad shading, on paper
/// that is nearly as bright as anything in the image. Neither sign depends on the exposure.
pub(super) fn likeness(face: &Image) -> f32 {
    let (width, values) = (face.width(), face.values());
    let pixels = ImageBuffer::from_fn(width as u32, face.height() as u32, |x, y| {
        Luma([values[y as usize * width + x as usize] / 255.0])
    });
    let inner = |all: &[f32]| {
        let [columns, rows] = INNER_FACE;
        rows.flat_map(|row| &all[row * width..][columns.clone()]).copied().collect::<Vec<f32>>()
    };
    let [fine, middle, broad] = [1.5, 3.0, 12.0].map(|sigma| inner(&imageops::blur(&pixels, sigma)));
    let lines = spread_of_difference(&inner(&pixels), &fine) / spread_of_difference(&middle, &broad);
    let paper = quantile(inner(&values), 0.5) / quantile(values.clone(), 0.995);
    ramp(lines, LINES_OVER_SHADING) * ramp(paper, FACE_OVER_BRIGHTEST)
}

fn spread_of_difference(first: &[f32], second: &[f32]) -> f32 {
    let differences = Vec::from_iter(first.iter().zip(second).map(|(a, b)| f64::from(a - b)));
    hfr_eval::Summary::of(&differences).and_then(|summary| summary.std).unwrap_or(0.0) as f32
}

fn quantile(mut values: Vec<f32>, share: f32) -> f32 {
    let place = (share * values.len() as f32) as usize;
    *values.select_nth_unstable_by(place, f32::total_cmp).1
}

/// A blank image's ratios are NaN, which gives 0.
fn ramp(value: f32, Range { start, end }: Range<f32>) -> f32 {
    if value > start { ((value - start) / (end - start)).min(1.0) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use hfr_align::Frame;
    use hfr_data::{Generator, Look};

    use super::*;

    fn face(person: usize, look: Look, exposure: f32) -> Image {
        let portrait = Generator::new(1).unaligned(person, look, 0);
        let face = Frame::ARCFACE.warp(&portrait.image.grey(), portrait.eyes).unwrap();
        Image::from_values(112, 112, 1, &Vec::from_iter(face.values().iter().map(|value| value * exposure)))
    }

    #[test]
    fn a_sketch_is_a_drawing_however_dark_its_scan_and_a_near_infrared_image_is_not() {
        for (person, exposure) in [(0, 1.0), (1, 0.4), (2, 1.0), (3, 0.4)] {
            let [sketch, night] =
                [Look::Sketch, Look::NearInfrared].map(|look| likeness(&face(person, look, exposure)));
            assert!(sketch > 0.95 && night < 0.7, "{sketch} {night}");
        }
    }

    #[test]
    fn a_sensors_thin_line_of_saturated_pixels_does_not_make_a_drawing() {
        let mut values = face(0, Look::NearInfrared, 0.6).values();
        values.chunks_mut(112).for_each(|row| row[30..33].fill(255.0));
        assert!(likeness(&Image::from_values(112, 112, 1, &values)) < 0.05);
    }

    #[test]
    fn a_black_image_is_no_drawing() {
        assert!(likeness(&face(0, Look::Sketch, 0.0)) <= 0.0);
    }
}
