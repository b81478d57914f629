//! A trained generator.

use std::fmt;
use std::sync::Arc;

use hfr_data::Image;
use serde::{Deserialize, Serialize};

use super::{Pix2pixSize, engine};
use crate::pairs::check_sizes;
use crate::{Error, Result, Synthesizer};

/// A trained pix2pix generator, as plain numbers.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pix2pixModel {
    pub(super) size: Pix2pixSize,
    pub(super) colour_source: bool,
    /// It also gives the frame and the targets' channels.
    pub(super) mean_target: Image,
    pub(super) weights: Arc<[f32]>,
    #[serde(skip)]
    pub(super) gpu: Option<usize>,
}

impl Pix2pixModel {
    /// The size that was trained.
    pub fn size(&self) -> Pix2pixSize {
        self.size
    }

    /// The number of weights in the generator.
    pub fn weight_count(&self) -> usize {
        self.weights.len()
    }

    /// Synthesizes on this device. Otherwise a new model synthesizes where it trained, and a loaded one on the CPU.
    #[cfg(feature = "torch")]
    pub fn on(self, device: hfr_torch::Device) -> Self {
        Self { gpu: super::gpu(device), ..self }
    }
}

impl Synthesizer for Pix2pixModel {
    fn synthesize(&self, inputs: &[&Image]) -> Result<Vec<Image>> {
        check_sizes("input", inputs, (self.mean_target.width(), self.mean_target.height()))?;
        if !self.weights.iter().all(|weight| weight.is_finite()) {
            return Err(Error::DamagedModel { cause: "its weights are not finite" });
        }
        Ok(engine::synthesize(self, inputs)?)
    }
}

impl fmt::Debug for Pix2pixModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Pix2pixModel({}, {} weights)", self.size, self.weights.len())
    }
}
