use std::fmt::Display;
use std::path::PathBuf;

use hfr_base::OutOfRange;

/// Why features could not be extracted or reduced.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of range.
    #[error("{name} is {value}; it must be {allowed}")]
    Parameter {
        /// The setting.
        name: &'static str,
        /// Its value.
        value: String,
        /// What it may be.
        allowed: String,
    },
    /// Images of one batch would give rows of different lengths.
    #[error("images of {}x{} and {}x{} pixels are mixed; align them to one frame", first.0, first.1, other.0, other.1)]
    MixedSizes {
        /// The first image's width and height.
        first: (usize, usize),
        /// Those of one that differs.
        other: (usize, usize),
    },
    /// An image cannot hold one descriptor, or is far larger than any aligned face.
    #[error(
        "{extractor} needs images of {least} to {} pixels a side, not {width}x{height}; align them to a frame of that size",
        crate::extractor::MAX_SIDE
    )]
    FrameSize {
        /// The extractor's name.
        extractor: String,
        /// The image's width.
        width: usize,
        /// The image's height.
        height: usize,
        /// The shortest side that works.
        least: usize,
    },
    /// A row holds NaN or infinity.
    #[error("the {origin} features of image {} hold NaN or infinity; check the weights or file that gave them", row + 1)]
    NonFinite {
        /// What gave the features.
        origin: String,
        /// The row, from 0.
        row: usize,
    },
    /// Features are not those that a reduction was fitted on.
    #[error(
        "features have {found} values but the model expects {expected}; use the frame and extractor it was trained with"
    )]
    Width {
        /// The length of the rows given.
        found: usize,
        /// The length of the training rows.
        expected: usize,
    },
    /// A reduction saw no training row of this group.
    #[error("modality {group} had no training images; train on images of every modality to be matched")]
    UnknownGroup {
        /// The group's index.
        group: usize,
    },
    /// Nothing is left after centring.
    #[error(
        "the features of {rows} training images do not vary within a modality; give more, different images"
    )]
    NoVariation {
        /// The number of training rows.
        rows: usize,
    },
    /// An ONNX file could not be loaded or run.
    #[error("cannot use {} as a face network ({cause}); {remedy}", path.display())]
    Network {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
        /// What to do.
        remedy: String,
    },
    /// libtorch failed, most often for want of device memory.
    #[error("libtorch could not run VGG-16 ({cause}); free the device's memory or use the CPU")]
    Torch {
        /// The first line of its message.
        cause: String,
    },
    /// Weights could not be found or read.
    #[error(transparent)]
    Weights(#[from] hfr_weights::Error),
    /// A face could not be warped to a network's template.
    #[error(transparent)]
    Align(#[from] hfr_align::Error),
    /// PCA failed.
    #[error(transparent)]
    Linalg(#[from] hfr_linalg::Error),
}

/// This crate's result type.
pub type Result<T> = std::result::Result<T, Error>;

impl<T: Display> From<OutOfRange<T>> for Error {
    fn from(OutOfRange { name, value, least, most }: OutOfRange<T>) -> Self {
        Self::Parameter { name, value: value.to_string(), allowed: format!("from {least} to {most}") }
    }
}
