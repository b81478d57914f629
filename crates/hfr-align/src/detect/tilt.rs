//! How far a face leans, from its mirror symmetry.
//!
//! YuNet cannot tell: for a face that leans by 30 degrees, its landmarks lean by about 6.

use hfr_data::{Eyes, Image};

use crate::blur::band_pass;
use crate::similarity::{Similarity, at};
use crate::warp::warp;

/// The square about the face's middle in which it is turned. All lengths here are in its pixels.
const SIDE: usize = 65;
const CENTRE: f32 = 32.0;
const EYES: Eyes = Eyes { left: at(24.0, 25.6), right: at(40.0, 25.6) };
/// The blurs whose difference keeps brows, eyes, nose and mouth, and drops light from one side.
const DETAIL: (f32, f32) = (0.8, 2.5);
/// The columns compared on each side of the axis, and the rows.
const HALF_WIDTH: usize = 13;
const HEIGHT: usize = 29;
/// How far to either side of the middle the axis may lie.
const SHIFT: usize = 5;
const WIDTH: usize = 2 * (HALF_WIDTH + SHIFT) + 1;
/// The angles tried are this many steps of so many degrees to either side.
const STEPS: i32 = 10;
const STEP: f32 = 4.0;

/// The axis about which a face is most like its mirror image.
#[derive(Debug, Clone, Copy)]
pub(super) struct Axis {
    /// Clockwise, from where the rough eyes put it.
    pub degrees: f32,
    /// The correlation between the two sides, at most 1.
    pub symmetry: f32,
    /// The rough eyes, turned about the face's middle to suit.
    pub eyes: Eyes,
}

/// The best axis within 40 degrees of what the rough eyes say, in a grey image.
pub(super) fn axis(image: &Image, rough: Eyes) -> Axis {
    let to_image = Similarity::between(EYES, rough);
    let details = band_pass(&warp(image, to_image, SIDE, SIDE).values(), SIDE, DETAIL.0, DETAIL.1);
    // The root keeps one strong edge, such as the hair's, from outweighing the features.
    let levels: Vec<f32> =
        details.iter().map(|value| 128.0 + 12.0 * value.abs().sqrt().copysign(*value)).collect();
    let details = Image::from_values(SIDE, SIDE, 1, &levels);

    let symmetry_at = |step: i32| {
        let middle = at((WIDTH / 2) as f32, (HEIGHT / 2) as f32);
        let turn = Similarity::turning(step as f32 * STEP, middle, at(CENTRE, CENTRE));
        symmetry(&warp(&details, turn, WIDTH, HEIGHT))
    };
    let symmetries: Vec<f32> = (-STEPS..=STEPS).map(symmetry_at).collect();
    let peak =
        (0..symmetries.len()).max_by(|&a, &b| symmetries[a].total_cmp(&symmetries[b])).unwrap_or_default();
    // The top of the parabola through the peak and its neighbours.
    let between = match symmetries.get(peak.wrapping_sub(1)..peak + 2) {
        Some(&[before, top, after]) if before + after < 2.0 * top => {
            0.5 * (before - after) / (before - 2.0 * top + after)
        }
        _ => 0.0,
    };
    let degrees = (peak as f32 + between - STEPS as f32) * STEP;
    let turn = Similarity::turning(degrees, at(CENTRE, CENTRE), at(CENTRE, CENTRE));
    Axis { degrees, symmetry: symmetries[peak], eyes: EYES.map(|eye| to_image.apply(turn.apply(eye))) }
}

/// The highest correlation between the two sides of any upright axis, in steps of half a pixel.
fn symmetry(details: &Image) -> f32 {
    let about = |twice_axis: usize| {
        let (mut product, mut left_energy, mut right_energy) = (0, 1, 1);
        for line in details.pixels().as_chunks::<WIDTH>().0 {
            for x in twice_axis / 2 - HALF_WIDTH..twice_axis / 2 {
                let [left, right] = [line[x], line[twice_axis - x]].map(|level| i32::from(level) - 128);
                product += left * right;
                left_energy += left * left;
                right_energy += right * right;
            }
        }
        product as f32 / (left_energy as f32 * right_energy as f32).sqrt()
    };
    (2 * HALF_WIDTH..=2 * (HALF_WIDTH + 2 * SHIFT)).map(about).fold(0.0, f32::max)
}

#[cfg(test)]
mod tests {
    use hfr_data::{Generator, Look};

    use super::*;
    use crate::similarity::distance;

    #[test]
    fn eyes_that_lean_the_wrong_way_are_turned_back() {
        for (subject, degrees) in [-33.0, -21.0, -10.0, 0.0, 13.0, 30.0].into_iter().enumerate() {
            for look in Look::ALL {
                let portrait = Generator::new(3).unaligned(subject, look, 0);
                let middle = Similarity::between(EYES, portrait.eyes).apply(at(CENTRE, CENTRE));
                let rough = portrait.eyes.map(|eye| Similarity::turning(-degrees, middle, middle).apply(eye));
                let found = axis(&portrait.image.grey(), rough);
                assert!((found.degrees - degrees).abs() < 3.0, "{look:?} at {degrees}: {found:?}");
                assert!(distance(found.eyes.left, portrait.eyes.left) < 3.0);
            }
        }
    }
}
