//! From files to results: what each command does, for programs to call.

mod align;
mod bob;
mod comparison;
mod evaluate;
mod faces;
mod files;
mod folder_names;
mod gallery;
mod imported;
mod inputs;
mod manifests;
mod npy;
mod outputs;
mod protected;
mod sheet;
mod synthesizer;
mod vectors;
mod verify;

pub use align::align;
pub use bob::write_bob;
pub use comparison::{ComparedMethod, Comparison, measured, provenance, run_trials};
pub use evaluate::{Evaluated, Evaluation, Protocol, TrialFaces};
pub use faces::{FoundFaces, find_faces};
pub use files::{FaceFiles, Reading};
pub use gallery::{Enrolled, Gallery};
pub use imported::ImportedFeatures;
pub use inputs::{Inputs, Skipped};
pub use npy::NpyWriter;
pub use protected::{Protected, check_report_folder};
pub use synthesizer::Synthesizer;
pub use vectors::write_features;
pub use verify::Verification;
