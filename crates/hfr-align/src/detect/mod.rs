//! Finding the faces in an image.

mod candidate;
mod close_up;
mod network;
mod plan;
mod pupil;
mod search;
mod tilt;
mod tone;
mod view;

use hfr_data::{Eyes, Image};
use network::Network;
use search::Search;

use crate::{Error, FaceLocation, Frame};

/// Finds faces with YuNet (Wu, Peng and Yu, 2023). One detector serves any number of threads.
///
/// ```no_run
/// use hfr_align::{Detector, Frame};
/// use hfr_data::Image;
///
/// let detector = Detector::new(&std::fs::read("face_detection_yunet_2023mar.onnx")?)?;
/// let face = detector.align(&Image::open("scan.tif")?, &Frame::default())?;
/// face.save("aligned.png")?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Detector {
    network: Network,
}

/// The face that an image is of.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Located {
    /// Where it is.
    pub face: FaceLocation,
    /// How many smaller faces were seen beside it. [`Detector::faces`] looks closer, and may find more.
    pub others: usize,
}

impl Detector {
    /// Loads the bytes of YuNet's ONNX file.
    ///
    /// # Errors
    ///
    /// If they are not that network.
    pub fn new(onnx: &[u8]) -> Result<Self, Error> {
        Ok(Self { network: Network::load(onnx)? })
    }

    /// The image's clearly largest face, however it is turned.
    ///
    /// Colour is not looked at, so a photo and its grey copy give the same answer.
    ///
    /// # Errors
    ///
    /// If there is no face, only one that is too small, or several of similar size.
    pub fn locate(&self, image: &Image) -> Result<Located, Error> {
        self.network.session(|session| Search::new(session, &image.grey()).largest())
    }

    /// Every face that is large enough to match, the largest first. All are taken to lie the same way up.
    ///
    /// # Errors
    ///
    /// If the network fails. An image with no face gives an empty list.
    pub fn faces(&self, image: &Image) -> Result<Vec<FaceLocation>, Error> {
        self.network.session(|session| Search::new(session, &image.grey()).all())
    }

    /// The eyes of the face that [`Detector::locate`] finds.
    ///
    /// # Errors
    ///
    /// As for that.
    pub fn eyes(&self, image: &Image) -> Result<Eyes, Error> {
        Ok(self.locate(image)?.face.eyes)
    }

    /// The face that [`Detector::locate`] finds, cut to a frame.
    ///
    /// # Errors
    ///
    /// As for that, and for [`Frame::cut`].
    pub fn align(&self, image: &Image, frame: &Frame) -> Result<Image, Error> {
        frame.cut(image, &self.locate(image)?.face)
    }
}
