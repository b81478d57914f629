//! From files to aligned faces in memory.

mod alignment;
mod face;
mod set;
mod unpaired;

use serde::{Deserialize, Serialize};

pub use alignment::{Aligner, Alignment, Placement};
pub use face::Face;
pub use set::{FaceSet, Modalities, Unaligned};
pub use unpaired::Unpaired;

/// The two roles that an image can have.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    /// The image that is searched for, such as a sketch.
    Probe,
    /// An image in the gallery, usually a photo.
    Reference,
}

impl Side {
    /// Both sides, probes first.
    pub const BOTH: [Self; 2] = [Self::Probe, Self::Reference];

    /// The opposite side.
    pub fn other(self) -> Self {
        match self {
            Self::Probe => Self::Reference,
            Self::Reference => Self::Probe,
        }
    }
}
