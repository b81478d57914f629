#![doc = include_str!("../README.md")]

mod error;
mod model;
mod pairs;
mod params;

pub use error::{Error, Result};
pub use hfr_linalg::{self, Matrix};
pub use model::Model;
pub use pairs::{Embeddings, MAX_DIMENSIONS};
pub use params::Params;

/// This crate's source, which callers hash so that a cached result never outlives the code that made it.
#[doc(hidden)]
pub static SOURCE: include_dir::Dir<'static> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
