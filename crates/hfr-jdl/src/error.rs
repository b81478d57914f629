use hfr_base::OutOfRange;

/// Why a model could not be fitted or applied.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The features are unusable: not finite, too few, all equal, unpaired or of the wrong length.
    #[error(transparent)]
    Features(#[from] hfr_linalg::Error),
    /// A parameter is out of range.
    #[error("`{name}` is {value}; set it between {least} and {most}")]
    Parameter {
        /// The parameter, as a recipe spells it.
        name: &'static str,
        /// Its value.
        value: f64,
        /// The least value allowed.
        least: f64,
        /// The greatest value allowed.
        most: f64,
    },
    /// The penalty outweighs every atom, so all scores would be equal.
    #[error("`lambda` {lambda} makes every training code zero; lower it")]
    EmptyCodes {
        /// The penalty.
        lambda: f64,
    },
    /// Patch-wise learning was given rows that are not images of the stated size.
    #[error("rows of {found} values are not {width}x{height} grey images; give patch-wise JDL plain pixels")]
    NotImages {
        /// The length of a row.
        found: usize,
        /// The stated width.
        width: usize,
        /// The stated height.
        height: usize,
    },
    /// Patch-wise codes would be too long to store.
    #[error(
        "{patches} patches of {atoms} atoms pass the limit of {limit} values an image; lower `overlap` or `atoms`"
    )]
    CodesTooLong {
        /// The patches in an image.
        patches: usize,
        /// The atoms in the dictionary.
        atoms: usize,
        /// The longest code allowed.
        limit: usize,
    },
    /// A loaded model contradicts itself.
    #[error(
        "the model is damaged (its dictionaries are not finite or do not match its other parts); fit it again"
    )]
    DamagedModel,
}

/// This crate's result type.
pub type Result<T> = std::result::Result<T, Error>;

impl From<OutOfRange<f64>> for Error {
    fn from(OutOfRange { name, value, least, most }: OutOfRange<f64>) -> Self {
        Self::Parameter { name, value, least, most }
    }
}
