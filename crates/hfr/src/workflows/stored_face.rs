//! Which face of an enrolled image was scored.

use hfr_align::FaceLocation;
use hfr_store::EnrolledImage;
use serde::{Deserialize, Serialize};

use crate::pipeline::Face;

/// Where an enrolled image's template came from. A gallery keeps it as JSON.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StoredFace {
    /// The whole image, which was said to be aligned.
    Aligned,
    /// This face.
    At(FaceLocation),
    /// The largest of several faces, with nothing to show that it is the subject's.
    Largest(FaceLocation),
}

impl StoredFace {
    /// That of an enrolled image. Format 1 did not record it.
    pub fn of(image: &EnrolledImage) -> Option<Self> {
        serde_json::from_str(image.details.location.as_ref()?).ok()
    }

    /// Where the face is in its file, unless the file was taken whole.
    pub fn location(self) -> Option<FaceLocation> {
        match self {
            Self::Aligned => None,
            Self::At(location) | Self::Largest(location) => Some(location),
        }
    }

    pub(super) fn of_face(face: &Face) -> Self {
        face.location().map_or(Self::Aligned, if face.other_faces() > 0 { Self::Largest } else { Self::At })
    }

    pub(super) fn is_guess(image: &EnrolledImage) -> bool {
        matches!(Self::of(image), Some(Self::Largest(_)))
    }

    pub(super) fn to_json(self) -> String {
        serde_json::json!(self).to_string()
    }
}
