//! The settings.

use hfr_base::check_range;
use hfr_synth::{Method, Pix2pix, Pix2pixSize};
use serde::{Deserialize, Serialize};

use crate::Result;

const STEPS_PER_PROBE: f64 = 1.5;
const MOST_STEPS: u64 = 4000;

/// The settings of a fine-tuning.
///
/// Let `s` be the copy's embedding of a probe, and `t` the original network's of its photo, both at unit length. The copy
/// minimises the sum of:
///
/// - `1 - s.t`;
/// - `softmax_weight` times the cross-entropy of telling `t` from other people's photos, at scale 20 and margin 0.1;
/// - `inner_weight` times the squared error of its inner maps, as a share of the variance of the original's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Params {
    /// How many steps to take. By default 1.5 for each real probe, at most 4,000, and a quarter as many with nothing synthesized.
    pub steps: Option<u64>,
    /// The faces in a step (default 16).
    pub batch: usize,
    /// Adam's largest step, as a share of each tensor's root mean square (default 0.002). It falls linearly to none.
    pub rate: f64,
    /// The weight of the cross-entropy (default 0.1).
    pub softmax_weight: f64,
    /// The weight of the inner maps (default 1).
    pub inner_weight: f64,
    /// The share of faces that are synthesized from unpaired photos (default 0.5). At 0, nothing is synthesized.
    pub synthesized_share: f64,
    /// Whether filters make probes of the unpaired photos, in the tones of real ones (default true).
    pub filters: bool,
    /// Methods that make probes of them too, after learning from the real pairs (default: a short, compact pix2pix).
    pub synthesizers: Vec<Method>,
}

impl Default for Params {
    fn default() -> Self {
        let pix2pix = Pix2pix {
            size: Some(Pix2pixSize::Compact),
            steps: Some(3000),
            l1_weight: 30.0,
            ..Pix2pix::default()
        };
        Self {
            steps: None,
            batch: 16,
            rate: 0.002,
            softmax_weight: 0.1,
            inner_weight: 1.0,
            synthesized_share: 0.5,
            filters: true,
            synthesizers: vec![Method::Pix2pix(pix2pix)],
        }
    }
}

impl Params {
    /// Checks the settings without training.
    ///
    /// # Errors
    ///
    /// [`Error::Parameter`](crate::Error::Parameter) names one that is out of range.
    pub fn check(&self) -> Result<()> {
        check_range("steps", self.steps.unwrap_or(2), 2..=10_000_000)?;
        check_range("batch", self.batch, 1..=1024)?;
        check_range("rate", self.rate, 1e-6..=1.0)?;
        check_range("softmax-weight", self.softmax_weight, 0.0..=100.0)?;
        check_range("inner-weight", self.inner_weight, 0.0..=100.0)?;
        Ok(check_range("synthesized-share", self.synthesized_share, 0.0..=1.0)?)
    }

    /// Whether unpaired photos are of any use.
    pub fn synthesizes(&self) -> bool {
        self.synthesized_share > 0.0 && (self.filters || !self.synthesizers.is_empty())
    }

    /// The number of steps for so many real probes. Without synthesized ones, more would only learn these by heart.
    pub fn steps_for(&self, probes: usize, synthesized: bool) -> u64 {
        let steps = ((STEPS_PER_PROBE * probes as f64) as u64).min(MOST_STEPS);
        self.steps.unwrap_or(if synthesized { steps } else { steps / 4 }).max(2)
    }
}
