//! From aligned faces to scores: synthesis, features, matchers and their fusion.
//!
//! A [`Recipe`] says what to train, [`Training`] fits it to a [`FaceSet`], and the [`Model`] embeds faces. The methods
//! that a recipe can name are in the [`registry`].

pub mod components;
mod device;
mod faces;
mod features;
mod format_1;
mod matching;
mod model;
mod quality;
mod recipe;
pub mod registry;
mod runtime;
mod starter;
pub(crate) mod stored;
mod synthesis;
mod training;
mod trial;

pub use device::{Device, DeviceChoice};
pub use faces::{Aligner, Alignment, Face, FaceSet, Modalities, Placement, Side, Unaligned, Unpaired};
pub use features::{Crop, ExtractorParams, Features, LoadedExtractor};
pub use matching::{Batch, FaceMaps, Fold, Map, Matcher, MatcherParams, Row, Samples, TrainingData};
pub use model::Model;
pub use quality::{Quality, control_images};
pub use recipe::{Branch, Recipe, parse_toml};
pub use registry::source::source_key;
pub use registry::{Component, Needs, Pca};
pub use runtime::Runtime;
pub use starter::Starter;
pub(crate) use synthesis::SavedSynthesizer;
pub use synthesis::{FittedSynthesizer, Synthesis, SynthesisMethod, SynthesizerParams};
pub use training::{Fusion, HeldOutRank1, Mismatch, Review, Training};
pub use trial::{Outcome, Role, Test, TestImages, Trial};
