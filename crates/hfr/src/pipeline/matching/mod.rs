//! The [`Matcher`] trait, and what a matcher is shown.

mod batch;
mod face_maps;
mod matcher;
mod reduction;
mod samples;
mod training_data;

pub use batch::Batch;
pub(crate) use face_maps::{Extraction, MapPlace};
pub use face_maps::{FaceMaps, Map};
pub(crate) use matcher::{AnyFitted, AnyMatcher, FittedBy, FittedMatcher};
pub use matcher::{Matcher, MatcherParams};
pub(crate) use reduction::Reduced;
pub use samples::{Row, Samples};
pub use training_data::{Fold, TrainingData};
