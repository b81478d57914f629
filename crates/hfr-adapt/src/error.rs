/// Why a model could not be fitted or applied.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The subjects do not number one for each row.
    #[error("there are {rows} embeddings but {found} subjects; give one for each")]
    WrongLength {
        /// The number of rows.
        rows: usize,
        /// The number of subjects given.
        found: usize,
    },
    /// A row holds a NaN or an infinity.
    #[error("embedding {row} holds a NaN or an infinity; remove that image or check its network")]
    NonFinite {
        /// The first such row of its side, from zero.
        row: usize,
    },
    /// Too few subjects have both a probe and a reference.
    #[error("training needs 2 subjects with a probe and a reference, and there are {found}; add more pairs")]
    TooFewSubjects {
        /// The number that do.
        found: usize,
    },
    /// The embeddings are empty, or their covariances would be too large to learn.
    #[error(
        "`adapt` takes embeddings of 1 to {limit} values, and these have {found}; give it a network's embedding"
    )]
    Dimensions {
        /// The number of columns.
        found: usize,
        /// [`MAX_DIMENSIONS`](crate::MAX_DIMENSIONS).
        limit: usize,
    },
    /// Rows are not as long as the other side's, or as those that the model was fitted on.
    #[error("embeddings have {found} values where {expected} are needed; use one network throughout")]
    WrongWidth {
        /// The width needed.
        expected: usize,
        /// The width given.
        found: usize,
    },
    /// A stored model's matrices do not agree.
    #[error("the adaptation's matrices differ in size; restore the model from a copy or train it again")]
    Damaged,
    /// A setting is out of range.
    #[error(transparent)]
    Parameter(#[from] hfr_base::OutOfRange<f64>),
    /// A factorisation failed.
    #[error(transparent)]
    Numerical(#[from] hfr_linalg::Error),
}

/// This crate's result type.
pub type Result<T, E = Error> = std::result::Result<T, E>;
