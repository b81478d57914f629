#![doc = include_str!("../README.md")]

#[cfg_attr(not(feature = "torch"), path = "absent.rs")]
mod engine;
mod error;
mod params;
mod tuning;

pub use error::{Error, Result};
pub use hfr_data::{self, Image};
pub use hfr_features::{self, OnnxNetwork};
pub use hfr_synth;
pub use params::Params;
pub use tuning::{Labelled, Tuned, Tuning};

/// This crate's source, which callers hash so that a cached result never outlives the code that made it.
#[doc(hidden)]
pub static SOURCE: include_dir::Dir<'static> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
