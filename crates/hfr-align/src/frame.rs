//! Where an aligned face has its eyes.

use hfr_data::{Eyes, Image, Point};
use serde::{Deserialize, Serialize};

use crate::similarity::{Similarity, at, distance, lies_within};
use crate::warp::warp;
use crate::{Error, FaceLocation};

/// Eyes closer than this, in pixels, are a slip, such as fractions of the image given in place of pixels.
const MIN_EYE_DISTANCE: f32 = 3.0;

/// The size of an aligned face and the place of its eyes.
///
/// The default is 200x250 with the eyes at (63, 112) and (137, 112).
///
/// ```
/// use hfr_align::Frame;
/// use hfr_data::{Eyes, Image, Point};
///
/// let scan = Image::new(600, 800, 1, vec![200; 600 * 800]);
/// let eyes = Eyes { left: Point { x: 230.0, y: 350.0 }, right: Point { x: 380.0, y: 342.0 } };
/// let face = Frame::default().warp(&scan, eyes)?;
/// assert_eq!((face.width(), face.height()), (200, 250));
/// # Ok::<(), hfr_align::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Frame {
    /// The number of columns.
    pub width: usize,
    /// The number of rows.
    pub height: usize,
    /// Where the eyes go.
    pub eyes: Eyes,
}

impl Default for Frame {
    fn default() -> Self {
        Self { width: 200, height: 250, eyes: Eyes { left: at(63.0, 112.0), right: at(137.0, 112.0) } }
    }
}

impl Frame {
    /// The longest side that a frame may have.
    pub const MAX_SIDE: usize = 4096;

    /// The crop that ArcFace and most face networks since were trained on, with its eyes made level.
    pub const ARCFACE: Self = Self {
        width: 112,
        height: 112,
        eyes: Eyes { left: at(38.2946, 51.5989), right: at(73.5318, 51.5989) },
    };

    /// Checks that the frame is of a sensible size and holds its eyes, the left one on the left.
    pub fn check(&self) -> Result<(), Error> {
        let usable = self.width.max(self.height) <= Self::MAX_SIDE
            && self.eyes.left.x < self.eyes.right.x
            && lie_apart_within(self.eyes, self.width, self.height);
        if usable { Ok(()) } else { Err(Error::Frame(*self)) }
    }

    /// Turns, scales and shifts an image so that its `eyes` land on the frame's.
    ///
    /// Large scans are averaged down without aliasing. Where the image ends, its edge is repeated.
    pub fn warp(&self, image: &Image, eyes: Eyes) -> Result<Image, Error> {
        self.check()?;
        let (width, height, eyes) = (image.width(), image.height(), eyes_in(image, eyes)?);
        if *self == (Self { width, height, eyes }) {
            return Ok(image.clone());
        }
        Ok(warp(image, Similarity::between(self.eyes, eyes), self.width, self.height))
    }

    /// Cuts a face from the image that it was located in, upright and dark on light.
    ///
    /// # Errors
    ///
    /// If the frame is unusable, the eyes are not in the image, or the face is too small to match.
    pub fn cut(&self, image: &Image, location: &FaceLocation) -> Result<Image, Error> {
        let face = self.warp(image, location.eyes)?;
        let Eyes { left, right } = location.eyes.map(|eye| image.position_from_file(eye));
        let eye_distance = distance(left, right);
        if eye_distance < FaceLocation::MIN_EYE_DISTANCE.min(distance(self.eyes.left, self.eyes.right)) {
            return Err(Error::TooSmall { eye_distance });
        }
        Ok(if location.inverted { face.inverted() } else { face })
    }

    /// Brings an image that is aligned to the frame `from`, at any resolution, into this frame.
    pub fn reframe(&self, image: &Image, from: &Self) -> Result<Image, Error> {
        from.check()?;
        let (width, height) = (image.width(), image.height());
        let scale = width as f32 / from.width as f32;
        if (scale * from.height as f32 - height as f32).abs() > scale.max(1.5) {
            return Err(Error::NotFramed { width, height, frame: *from });
        }
        let scaled = |Point { x, y }| at(x * scale + (scale - 1.0) / 2.0, y * scale + (scale - 1.0) / 2.0);
        self.warp(image, from.eyes.map(|eye| image.position_in_file(scaled(eye))))
    }
}

/// Where eyes that count the file's pixels lie in its image.
fn eyes_in(image: &Image, eyes: Eyes) -> Result<Eyes, Error> {
    let (width, height, found) =
        (image.width(), image.height(), eyes.map(|eye| image.position_from_file(eye)));
    lie_apart_within(found, width, height).then_some(found).ok_or(Error::Eyes { eyes, width, height })
}

pub(crate) fn lie_apart_within(eyes: Eyes, width: usize, height: usize) -> bool {
    let within = |eye| lies_within(eye, width, height);
    within(eyes.left) && within(eyes.right) && distance(eyes.left, eyes.right) >= MIN_EYE_DISTANCE
}
