//! pix2pix: a conditional adversarial network (Isola, Zhu, Zhou and Efros 2017).

#[cfg_attr(not(feature = "torch"), path = "absent.rs")]
mod engine;
mod error;
mod model;
mod size;

use std::path::PathBuf;

use hfr_base::check_range;
use hfr_data::Image;
use serde::{Deserialize, Serialize};

pub use self::error::Pix2pixError;
pub use self::model::Pix2pixModel;
pub use self::size::Pix2pixSize;
use crate::{Fit, Fold, Pairs, Result, Synthesizer};

const PAPER_EPOCHS: u64 = 200;
const COMPACT_STEPS: u64 = 12_000;
const MAX_STEPS: u64 = 10_000_000;
const MAX_L1_WEIGHT: f64 = 1e6;

/// Trains a U-Net `G` against a PatchGAN `D`. It needs the `torch` or `bundled` feature.
///
/// For a source `x` and its target `y`, `D` maximises `log D(x, y) + log(1 - D(x, G(x)))`, and `G`
/// minimises `-log D(x, G(x)) + l1_weight * mean |y - G(x)|`. Each step takes one jittered and
/// perhaps flipped pair. Adam's rate stays level for half the steps and then falls to zero.
///
/// | Parameter | Default |
/// |---|---|
/// | `size` | `paper` on CUDA, `compact` on a CPU |
/// | `steps` | 200 epochs for `paper`, 12,000 steps for `compact` |
/// | `l1-weight` | 100 |
///
/// ```
/// # #[cfg(feature = "torch")] {
/// use hfr_data::Image;
/// use hfr_synth::{Fit, Pairs, Pix2pix, Synthesizer};
///
/// let (dark, light) = (Image::new(32, 32, 1, vec![40; 1024]), Image::new(32, 32, 1, vec![200; 1024]));
/// let pairs = Pairs { sources: vec![&dark, &light], targets: vec![&light, &dark], subjects: vec![0, 1] };
/// let model = Pix2pix { steps: Some(100), ..Pix2pix::default() }.fit(&pairs, 0)?;
/// assert!(model.synthesize(&[&dark])?[0].pixels()[500] > 160);
/// # }
/// # Ok::<(), hfr_synth::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Pix2pix {
    /// Which networks to train, or `None` to go by the device.
    pub size: Option<Pix2pixSize>,
    /// How many steps to take, or `None` to go by the size.
    pub steps: Option<u64>,
    /// The weight of the mean absolute error against the adversarial loss.
    pub l1_weight: f64,
    /// The CUDA device to train on, or `None` for the CPU. Not serialized.
    #[serde(skip)]
    pub gpu: Option<usize>,
    /// Where to keep checkpoints, loss logs and sample sheets. Not serialized.
    ///
    /// Each training makes a sub-folder named after its data, settings and seed, so all may share
    /// one folder. A training that finds its checkpoint there goes on from it, on a CPU to the very
    /// same result.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
}

impl Default for Pix2pix {
    fn default() -> Self {
        Self { size: None, steps: None, l1_weight: 100.0, gpu: None, folder: None }
    }
}

impl Pix2pix {
    /// Trains on this device. The size is settled too, so that the serialized settings name it.
    #[cfg(feature = "torch")]
    pub fn on(self, device: hfr_torch::Device) -> Self {
        let placed = Self { gpu: gpu(device), ..self };
        Self { size: Some(placed.resolved_size()), ..placed }
    }

    /// The size that will be trained.
    pub fn resolved_size(&self) -> Pix2pixSize {
        self.size.unwrap_or(if self.gpu.is_some() { Pix2pixSize::Paper } else { Pix2pixSize::Compact })
    }

    /// The number of steps that a training on so many pairs will take.
    pub fn resolved_steps(&self, pairs: usize) -> u64 {
        self.steps.unwrap_or(match self.resolved_size() {
            Pix2pixSize::Paper => PAPER_EPOCHS * pairs as u64,
            Pix2pixSize::Compact => COMPACT_STEPS,
        })
    }
}

impl Fit for Pix2pix {
    type Model = Pix2pixModel;

    fn fit(&self, pairs: &Pairs, seed: u64) -> Result<Pix2pixModel> {
        check_range("steps", self.steps.unwrap_or(1), 1..=MAX_STEPS)?;
        check_range("l1-weight", self.l1_weight, 0.0..=MAX_L1_WEIGHT)?;
        let (_, _, source_channels, target_channels) = pairs.shape()?;
        Ok(engine::fit(self, pairs, [source_channels, target_channels], seed)?)
    }

    /// Trains the two folds side by side.
    fn synthesize_held_out(&self, pairs: &Pairs, seed: u64) -> Result<Vec<Image>> {
        let folds = pairs.folds(seed)?;
        let fit = |fold: &Fold| self.fit(&pairs.select(&fold.train), seed);
        let (first, second) = rayon::join(|| fit(&folds[0]), || fit(&folds[1]));
        let models = [first?, second?];
        pairs.synthesize_by_folds(seed, |fold| {
            models[usize::from(*fold == folds[1])].synthesize(&pairs.select(&fold.held_out).sources)
        })
    }
}

#[cfg(feature = "torch")]
fn gpu(device: hfr_torch::Device) -> Option<usize> {
    if let hfr_torch::Device::Cuda(index) = device { Some(index) } else { None }
}
