//! Where a face is in its image, and how it lies there.

use hfr_data::{Eyes, Image};
use serde::{Deserialize, Serialize};

use crate::frame::lie_apart_within;
use crate::polarity::is_white_on_black;
use crate::similarity::{centroid, distance};

/// All that it takes to cut a face from its image again, with [`Frame::cut`](crate::Frame::cut).
///
/// Positions count the file's pixels, as a manifest's do: see [`Image::position_from_file`].
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FaceLocation {
    /// The eyes. They are named for the upright face, so they also say how it is turned.
    pub eyes: Eyes,
    /// Whether the face is drawn white on black.
    pub inverted: bool,
}

impl From<Eyes> for FaceLocation {
    fn from(eyes: Eyes) -> Self {
        Self { eyes, inverted: false }
    }
}

impl FaceLocation {
    /// A face with fewer pixels than this between its eyes shows too little to be matched.
    pub const MIN_EYE_DISTANCE: f32 = 10.0;

    /// The face at eyes that someone has given. Unless `inverted` says, its pixels tell if it is white on black.
    pub fn given(image: &Image, eyes: Eyes, inverted: Option<bool>) -> Self {
        let in_image = eyes.map(|eye| image.position_from_file(eye));
        let seems_inverted = || {
            lie_apart_within(in_image, image.width(), image.height()) && is_white_on_black(image, in_image)
        };
        Self { eyes, inverted: inverted.unwrap_or_else(seems_inverted) }
    }

    /// How far the face is turned clockwise, in degrees from -180 to 180.
    pub fn turn(&self) -> f32 {
        let Eyes { left, right } = self.eyes;
        (right.y - left.y).atan2(right.x - left.x).to_degrees()
    }

    /// Whether two locations in one image are of one face, however exactly each was marked.
    pub fn is_same_face(&self, other: &Self) -> bool {
        let middle = |Eyes { left, right }| centroid([(left, 1.0), (right, 1.0)]);
        distance(middle(self.eyes), middle(other.eyes)) < self.eye_distance().max(other.eye_distance())
    }

    pub(crate) fn eye_distance(&self) -> f32 {
        distance(self.eyes.left, self.eyes.right)
    }
}
