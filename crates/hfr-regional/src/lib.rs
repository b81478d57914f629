#![doc = include_str!("../README.md")]

mod cells;
mod channels;
mod error;
mod maps;
mod model;
mod params;
mod regions;
#[cfg(test)]
mod tests;
mod training;
mod views;
mod weights;
mod whitening;

pub use error::{Error, Result};
pub use hfr_data::{self, Image};
pub use hfr_linalg::{self, Matrix};
pub use maps::FeatureMap;
pub use model::Model;
pub use params::Params;
pub use training::{Fold, TrainingSet};
pub use views::View;
pub use whitening::Goal;

/// This crate's source, which callers hash so that a cached result never outlives the code that made it.
#[doc(hidden)]
pub static SOURCE: include_dir::Dir<'static> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
