#![doc = include_str!("../README.md")]

#[cfg(feature = "cli")]
pub mod command;
mod error;
pub mod pipeline;
mod progress;
pub mod workflows;

pub use error::{Error, Result};
pub use pipeline::{FaceSet, Model, Recipe, Runtime, Side, Trial};
pub use progress::progress;
pub use workflows::{Evaluation, FaceFiles, Gallery, Protocol, Reading, Synthesizer};
pub use {hfr_align, hfr_data, hfr_eval, hfr_features, hfr_linalg, hfr_report, hfr_store, hfr_synth};
