//! Pinning down the eyes of a face that has been roughly found.

use hfr_data::{Eyes, Image, Point};

use super::candidate::Landmarks;
use super::network::Session;
use super::view::View;
use super::{pupil, tilt};
use crate::similarity::{Similarity, at, centroid, distance};
use crate::warp::warp;
use crate::{Error, Frame};

/// The upright view in which YuNet's landmarks are steadiest. Its eyes are symmetric about its middle.
const CLOSE_UP: Frame =
    Frame { width: 128, height: 128, eyes: Eyes { left: at(47.5, 52.5), right: at(79.5, 52.5) } };
/// A close-up is taken again, this many times at most, while it moves an eye by more than `SETTLED`.
const MAX_CLOSE_UPS: usize = 3;
const SETTLED: f32 = 0.12;

/// The eyes, in eye distances from the point between them.
const UNIT_EYES: Eyes = Eyes { left: at(-0.5, 0.0), right: at(0.5, 0.0) };
/// Where YuNet puts its landmarks in a close-up on average, in the same units: a little below the pupils.
const MEAN_LANDMARKS: Landmarks =
    [at(-0.5, 0.04), at(0.5, 0.04), at(0.0, 0.6), at(-0.42, 1.02), at(0.42, 1.02)];
const LANDMARK_WEIGHTS: [f32; 5] = [1.0, 1.0, 0.3, 0.5, 0.5];
/// Pupils are surer than YuNet's eyes, but nose and mouth still steady the scale of a freely drawn face.
const PUPIL_WEIGHTS: [f32; 5] = [1.0, 1.0, 0.15, 0.3, 0.3];

/// A face that is not upright is turned if its landmarks miss its axis by this many degrees.
const LEAST_CORRECTION: f32 = 3.0;
/// A face this symmetric about an axis is turned to it unless its score falls by `SCORE_NOISE`. One that is less
/// so, as in profile, is turned only if its score rises by as much.
const SYMMETRIC: f32 = 0.6;
const SCORE_NOISE: f32 = 0.008;

/// The spread of the middle half of a face's grey levels, above which it is not flat.
const FULL_CONTRAST: u8 = 52;
/// A face that is mostly brighter than this may be a drawing, whose lines gain from another tone. It needs twice the spread.
const PAPER: u8 = 170;

/// A face as its close-ups show it, in the image's pixels.
#[derive(Debug, Clone, Copy)]
pub(super) struct Face {
    pub eyes: Eyes,
    /// The mean over a close-up and its mirror image.
    pub score: f32,
    landmarks: Landmarks,
}

impl Face {
    /// Whether its tones, from brows to mouth, are already widely spread.
    pub fn has_full_contrast(&self, image: &Image) -> bool {
        let inner = Eyes { left: at(7.5, 7.5), right: at(23.5, 7.5) };
        let mut tones = warp(image, Similarity::between(inner, self.eyes), 32, 32).pixels().to_vec();
        tones.sort_unstable();
        let [low, middle, high] = [1, 2, 3].map(|quarter| tones[quarter * tones.len() / 4]);
        high - low >= FULL_CONTRAST * if middle < PAPER { 1 } else { 2 }
    }

    /// Points on the forehead and below the mouth.
    pub fn outline(&self) -> [Point; 3] {
        let to_image = Similarity::between(UNIT_EYES, self.eyes);
        [at(-0.5, -0.6), at(0.5, -0.6), at(0.0, 1.2)].map(|point| to_image.apply(point))
    }
}

/// Takes close-ups of a grey image, which is already inverted if the view is.
pub(super) struct CloseUps<'a> {
    pub session: &'a Session<'a>,
    pub image: &'a Image,
    pub view: View,
}

impl CloseUps<'_> {
    /// The face at some rough landmarks. What shows no face in close-up was none.
    pub fn examine(&self, rough: Landmarks) -> Result<Option<Face>, Error> {
        let Some(eyes) = fit(MEAN_LANDMARKS, rough, LANDMARK_WEIGHTS) else { return Ok(None) };
        let Some(face) = self.settle(eyes)? else { return Ok(None) };
        let face = self.straightened(face)?;
        let with_eyes = |Eyes { left, right }, [_, _, nose, mouth_left, mouth_right]: Landmarks| {
            [left, right, nose, mouth_left, mouth_right]
        };
        let landmarks = with_eyes(pupil::refine(self.image, face.eyes), face.landmarks);
        let eyes = fit(with_eyes(UNIT_EYES, MEAN_LANDMARKS), landmarks, PUPIL_WEIGHTS);
        Ok(eyes.map(|eyes| Face { eyes, landmarks, ..face }))
    }

    fn straightened(&self, mut face: Face) -> Result<Face, Error> {
        // The first axis is only roughly right if the face leans so far that its middle was misjudged.
        for round in 0..2 {
            let axis = tilt::axis(self.image, face.eyes);
            let is_upright = round == 0 && !self.view.is_diagonal() && self.view.holds_upright(axis.eyes);
            if is_upright || axis.degrees.abs() < LEAST_CORRECTION {
                break;
            }
            let needed = face.score + if axis.symmetry >= SYMMETRIC { -SCORE_NOISE } else { SCORE_NOISE };
            match self.settle(axis.eyes)? {
                Some(turned) if turned.score >= needed => face = turned,
                _ => break,
            }
        }
        Ok(face)
    }

    fn settle(&self, mut before: Eyes) -> Result<Option<Face>, Error> {
        let mut last = None;
        for _ in 0..MAX_CLOSE_UPS {
            last = self.close_up(before)?;
            let Some(Face { eyes, .. }) = last else { break };
            let moved = distance(before.left, eyes.left).max(distance(before.right, eyes.right));
            if moved <= SETTLED * distance(eyes.left, eyes.right) {
                break;
            }
            before = eyes;
        }
        Ok(last)
    }

    /// The mean of the landmarks in an upright view of the face and in that view's mirror image.
    fn close_up(&self, eyes: Eyes) -> Result<Option<Face>, Error> {
        let to_image = Similarity::between(CLOSE_UP.eyes, eyes);
        let plain = warp(self.image, to_image, CLOSE_UP.width, CLOSE_UP.height);
        let seen = self.view.tone.apply(&plain);
        let expected = Similarity::between(UNIT_EYES, CLOSE_UP.eyes);
        let is_expected = |(_, landmarks): &(f32, Landmarks)| {
            distance(landmarks[2], expected.apply(MEAN_LANDMARKS[2])) < expected.scale()
        };
        let find = |seen: &Image| -> Result<_, Error> {
            let faces = self.session.faces(seen, self.view.least_scores().1)?;
            Ok(faces.iter().map(|face| (face.score, face.landmarks)).find(is_expected))
        };
        let unmirror = |(score, landmarks): (f32, Landmarks)| {
            let exchanged = [1, 0, 2, 4, 3].map(|index| landmarks[index]);
            (score, exchanged.map(|Point { x, y }| at((CLOSE_UP.width - 1) as f32 - x, y)))
        };
        let found: Vec<_> = find(&seen)?.into_iter().chain(find(&seen.mirror())?.map(unmirror)).collect();
        if found.is_empty() {
            return Ok(None);
        }
        let landmarks = std::array::from_fn(|index| {
            to_image.apply(centroid(found.iter().map(|(_, landmarks)| (landmarks[index], 1.0))))
        });
        let score = found.iter().map(|(score, _)| score).sum::<f32>() / 2.0;
        Ok(fit(MEAN_LANDMARKS, landmarks, LANDMARK_WEIGHTS).map(|eyes| Face { eyes, score, landmarks }))
    }
}

/// Where the eyes fall when a template in eye distances is laid over the landmarks found.
fn fit(template: Landmarks, found: Landmarks, weights: [f32; 5]) -> Option<Eyes> {
    let map = Similarity::fit(template, found, weights);
    map.scale().is_normal().then(|| UNIT_EYES.map(|eye| map.apply(eye)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blots_have_full_contrast_and_flat_faces_and_drawings_do_not() {
        let face = Face { eyes: CLOSE_UP.eyes, score: 1.0, landmarks: MEAN_LANDMARKS };
        let is_full = |bands: [u8; 3]| {
            let pixels = (0..128 * 128).map(|pixel| bands[pixel / 128 / 10 % 3]);
            face.has_full_contrast(&Image::new(128, 128, 1, pixels.collect()))
        };
        assert_eq!([[60, 130, 200], [100, 115, 130], [165, 230, 250]].map(is_full), [true, false, false]);
    }
}
