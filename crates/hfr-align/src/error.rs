//! What can go wrong, each in one line with its cause and remedy.

use hfr_data::Eyes;

use crate::{FaceLocation, Frame};

/// Why a face could not be found or framed.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // The messages say it.
pub enum Error {
    #[error("no face found; use a clearer, more frontal image, or give the eye positions in a manifest")]
    NoFace,
    #[error(
        "{count} faces of similar size found; crop to one of them, or give the eye positions in a manifest"
    )]
    SeveralFaces { count: usize },
    #[error(
        "the face is too small to match, with {} pixels between its eyes where {} are needed; use a larger \
         image", .eye_distance.floor(), FaceLocation::MIN_EYE_DISTANCE
    )]
    TooSmall { eye_distance: f32 },
    #[error(
        "the eyes at {} are not two separate points of this {width}x{height} image; give their positions in \
         its pixels, from the top left", show(.eyes)
    )]
    Eyes { eyes: Eyes, width: usize, height: usize },
    #[error(
        "a {}x{} frame with eyes at {} is unusable; keep each side within {} pixels, and the eyes inside it \
         with the left one on the left", .0.width, .0.height, show(&.0.eyes), Frame::MAX_SIDE
    )]
    Frame(Frame),
    #[error(
        "this {width}x{height} image is not in the {}x{} frame that it was said to be in; let its face be \
         detected, or give the eye positions in a manifest", .frame.width, .frame.height
    )]
    NotFramed { width: usize, height: usize, frame: Frame },
    #[error("not a usable YuNet model ({0}); use face_detection_yunet_2023mar.onnx")]
    Model(String),
}

fn show(Eyes { left, right }: &Eyes) -> String {
    format!("({}, {}) and ({}, {})", left.x, left.y, right.x, right.y)
}
