use crate::cells::MAX_CHANNELS;

/// Why training or embedding failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("`{name}` must be from 1 to {most}, and is {value}")]
    Parameter { name: &'static str, value: usize, most: usize },
    #[error(
        "the `regional` matcher needs maps of up to {MAX_CHANNELS} channels, with a row of rows x columns x channels values for each image; use vgg, sift or a face network's convolutions, or another matcher"
    )]
    Layout,
    #[error("the `regional` matcher has pairs of {found} subjects to learn from; give it at least 2")]
    TooFewSubjects { found: usize },
    #[error("a pair or a fold names image {index}, and there are {images}; count from 0")]
    NoSuchImage { index: usize, images: usize },
    #[error("the features of all training images are the same; check that the images show faces")]
    NoVariation,
    #[error(
        "the model is damaged (its regions do not match its features); restore it from a copy or train it again"
    )]
    OtherMaps,
    #[error(transparent)]
    Numerics(#[from] hfr_linalg::Error),
}

/// This crate's result type.
pub type Result<T> = std::result::Result<T, Error>;
