//! One way of showing an image to the network: at some scale, turned, inverted or with more contrast.

use std::borrow::Cow;

use hfr_data::{Eyes, Image, Point};

use super::candidate::{self, Candidate};
use super::network::{GRAIN, Session};
use super::tone::Tone;
use crate::similarity::{Similarity, at, degrees_between};
use crate::warp::warp;
use crate::{Error, FaceLocation};

/// The network sees at most a square of this side at once, which bounds its memory.
const TILE: usize = 960;
/// Tiles overlap by more than any face that a coarser look could have missed.
const TILE_OVERLAP: usize = 128;

/// A face that leans by fewer degrees than this counts as upright, and its pupils straighten it.
const UPRIGHT_LEAN: f32 = 12.0;

/// How a face is supposed to lie in the image.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct View {
    /// Clockwise, a multiple of 45.
    pub degrees: u16,
    pub inverted: bool,
    pub tone: Tone,
}

impl View {
    pub const UPRIGHT: Self = Self { degrees: 0, inverted: false, tone: Tone::Plain };

    pub fn is_diagonal(self) -> bool {
        !self.degrees.is_multiple_of(90)
    }

    pub fn holds_upright(self, eyes: Eyes) -> bool {
        degrees_between(FaceLocation::from(eyes).turn(), self.degrees.into()) < UPRIGHT_LEAN
    }

    /// The least score of a face in the whole image, and in a close-up.
    ///
    /// A face that needs more contrast is followed up on a mere hint, and judged by its close-ups.
    pub fn least_scores(self) -> (f32, f32) {
        if self.tone == Tone::Plain { (0.6, 0.6) } else { (0.2, 0.3) }
    }
}

/// A grey image, scaled for the network and with a margin.
pub(super) struct Look {
    pub scaled: Image,
    to_image: Similarity,
}

impl Look {
    /// Scales the longer side of `image` to `side`.
    pub fn new(image: &Image, side: usize, margin: usize) -> Self {
        let scale = image.width().max(image.height()) as f32 / side as f32;
        let padded =
            |length: usize| ((length as f32 / scale).round() as usize + 2 * margin).next_multiple_of(GRAIN);
        let (width, height) = (padded(image.width()), padded(image.height()));
        let to_image =
            Similarity::through(scale, 0.0, middle(width, height), middle(image.width(), image.height()));
        Self { scaled: warp(image, to_image, width, height), to_image }
    }

    /// The image's pixels for each of the network's.
    pub fn scale(&self) -> f32 {
        self.to_image.scale()
    }

    /// The faces seen in a view, best first, in the image's pixels.
    pub fn candidates(&self, session: &Session, view: View) -> Result<Vec<Candidate>, Error> {
        let (across, down) = (self.scaled.width(), self.scaled.height());
        let (width, height) = match view.degrees % 180 {
            0 => (across, down),
            90 => (down, across),
            _ => (across.max(down), across.max(down)),
        };
        let turn = Similarity::turning(view.degrees.into(), middle(width, height), middle(across, down));
        let turned = match view.degrees {
            0 => Cow::Borrowed(&self.scaled),
            _ => Cow::Owned(warp(&self.scaled, turn, width, height)),
        };
        let starts = |side: usize| (0..side.saturating_sub(TILE_OVERLAP).max(1)).step_by(TILE - TILE_OVERLAP);
        let mut found = Vec::new();
        for (left, top) in starts(width).flat_map(|left| starts(height).map(move |top| (left, top))) {
            let tile = turned.crop(left..width.min(left + TILE), top..height.min(top + TILE));
            let tile = if view.inverted { tile.inverted() } else { tile };
            let shift = Similarity::turning(0.0, at(0.0, 0.0), at(left as f32, top as f32));
            let faces = session.faces(&view.tone.apply(&tile), view.least_scores().0)?;
            found.extend(faces.iter().map(|face| face.mapped(&shift).mapped(&turn).mapped(&self.to_image)));
        }
        Ok(candidate::distinct(found))
    }
}

fn middle(width: usize, height: usize) -> Point {
    at((width - 1) as f32 / 2.0, (height - 1) as f32 / 2.0)
}
