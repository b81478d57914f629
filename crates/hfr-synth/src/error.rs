use std::fmt::Display;

use hfr_base::OutOfRange;

/// Why a synthesizer could not be fitted or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The three lists of [`Pairs`](crate::Pairs) differ in length.
    #[error(
        "{sources} sources, {targets} targets and {subjects} subject labels do not pair up; give one of each"
    )]
    Unpaired {
        /// The number of source images.
        sources: usize,
        /// The number of target images.
        targets: usize,
        /// The number of subject labels.
        subjects: usize,
    },
    /// There are too few people to learn from, or to leave one out.
    #[error(
        "synthesis needs image pairs of at least {needed} subjects here, not {found}; add training pairs"
    )]
    TooFewSubjects {
        /// The number of different subjects given.
        found: usize,
        /// The least that would do.
        needed: usize,
    },
    /// An image is not the size of the first training source.
    #[error(
        "{role} {index} is {}x{} but the training frame is {}x{}; align all images to one frame",
        found.0, found.1, expected.0, expected.1
    )]
    SizeMismatch {
        /// `source`, `target` or `input`.
        role: &'static str,
        /// The image's place in its list, from zero.
        index: usize,
        /// Its width and height.
        found: (usize, usize),
        /// The training width and height.
        expected: (usize, usize),
    },
    /// The frame is larger than an aligned face has any need to be.
    #[error("{width}x{height} images pass the limit of {limit} pixels a side; align them to a smaller frame")]
    FrameTooLarge {
        /// The number of columns.
        width: usize,
        /// The number of rows.
        height: usize,
        /// The longest side allowed.
        limit: usize,
    },
    /// A parameter is out of range.
    #[error("the synthesis setting `{name}` is {value}; choose a value from {allowed}")]
    Setting {
        /// The parameter's name.
        name: &'static str,
        /// Its value.
        value: String,
        /// The values it may take.
        allowed: String,
    },
    /// No method has this name.
    #[error("there is no synthesis method `{name}`; choose one of {}", crate::Method::NAMES.join(", "))]
    UnknownMethod {
        /// The name given.
        name: String,
    },
    /// A loaded model contradicts itself.
    #[error("the synthesis model is damaged ({cause}); fit it again")]
    DamagedModel {
        /// What is wrong with it.
        cause: &'static str,
    },
    /// pix2pix could not train or synthesize.
    #[error(transparent)]
    Pix2pix(#[from] crate::Pix2pixError),
    /// A factorisation failed.
    #[error(transparent)]
    Numerical(#[from] hfr_linalg::Error),
}

/// This crate's result type.
pub type Result<T> = std::result::Result<T, Error>;

impl<T: Display> From<OutOfRange<T>> for Error {
    fn from(OutOfRange { name, value, least, most }: OutOfRange<T>) -> Self {
        Self::Setting { name, value: value.to_string(), allowed: format!("{least} to {most}") }
    }
}
