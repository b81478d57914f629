//! Moving a rough eye position onto the iris.

use hfr_data::{Eyes, Image, Point};

use crate::blur::{band_pass, bell};
use crate::similarity::{Similarity, at, centroid};
use crate::warp::warp;

/// The distance between the eyes, in the pixels of the patches searched. All lengths here are in those.
const EYE_DISTANCE: f32 = 60.0;
/// Half the side of the patch around each eye.
const REACH: usize = 20;
const SIDE: usize = 2 * REACH + 1;
/// The standard deviations of the two blurs whose difference answers to an iris.
const IRIS: f32 = 3.0;
const SURROUND: f32 = 8.4;
/// How far the rough position is expected to be off.
const DOUBT: f32 = 3.6;
/// The power that makes the darkest spot outweigh lashes and shadows.
const SHARPNESS: i32 = 3;

/// The centres of the dark spots near the rough positions in a grey image. Without any, they stay put.
pub(super) fn refine(image: &Image, rough: Eyes) -> Eyes {
    let cos = (rough.right.x - rough.left.x) / EYE_DISTANCE;
    let sin = (rough.right.y - rough.left.y) / EYE_DISTANCE;
    let refine = |eye| {
        let to_image = Similarity::through(cos, sin, at(REACH as f32, REACH as f32), eye);
        to_image.apply(dark_spot(&warp(image, to_image, SIDE, SIDE).values()))
    };
    Eyes { left: refine(rough.left), right: refine(rough.right) }
}

fn dark_spot(patch: &[f32]) -> Point {
    let near = bell(DOUBT, REACH + 1);
    centroid(band_pass(patch, SIDE, IRIS, SURROUND).into_iter().enumerate().map(|(index, brightness)| {
        let (x, y) = (index % SIDE, index / SIDE);
        let weight = ((-brightness).max(0.0) + 0.5).powi(SHARPNESS)
            * near[x.abs_diff(REACH)]
            * near[y.abs_diff(REACH)];
        (at(x as f32, y as f32), weight)
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::similarity::distance;

    const ROUGH: Eyes = Eyes { left: at(66.0, 114.0), right: at(135.0, 109.0) };

    #[test]
    fn rough_positions_move_onto_dark_discs() {
        let truth = [at(63.0, 112.0), at(137.0, 112.0)];
        let in_iris = |index: usize| {
            truth.iter().any(|&eye| distance(eye, at((index % 200) as f32, (index / 200) as f32)) < 6.5)
        };
        let image = Image::new(
            200,
            250,
            1,
            (0..200 * 250).map(|index| if in_iris(index) { 40 } else { 190 }).collect(),
        );
        let found = refine(&image, ROUGH);
        assert!(distance(found.left, truth[0]) < 1.2 && distance(found.right, truth[1]) < 1.2, "{found:?}");
    }

    #[test]
    fn blank_paper_moves_nothing() {
        let found = refine(&Image::new(200, 250, 1, vec![255; 200 * 250]), ROUGH);
        assert!(distance(found.left, ROUGH.left) < 0.01 && distance(found.right, ROUGH.right) < 0.01);
    }
}
