//! What to compute with VGG-16.

use hfr_base::check_range;
use hfr_weights::{Entry, VGG_FACE, VGG16_IMAGENET};
use serde::{Deserialize, Serialize};

use super::network::BLOCKS;
use crate::Result;

/// The longest input side. Twice the side costs four times the memory on every thread.
const MAX_INPUT: usize = 1024;

/// What the network was trained on. Results never give one set the other's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum VggWeights {
    /// VGG-Face, the paper's extractor, which users fetch from its makers.
    #[serde(rename = "vgg-face")]
    Face,
    /// ImageNet weights from the model hub: a good stand-in at pool4, and a poor one at pool5.
    Imagenet,
}

impl VggWeights {
    /// Their place in the catalogue, to ask whether they are on disk.
    pub fn entry(self) -> &'static Entry<'static> {
        match self {
            Self::Face => &VGG_FACE,
            Self::Imagenet => &VGG16_IMAGENET,
        }
    }
}

/// One output: a pooling layer, averaged over a sliding window to tolerate small shifts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct VggLayer {
    /// The pooling layer, from 1 to 5. The default is 4.
    pub pool: usize,
    /// The side of the window, 2 by default. 1 leaves the layer as it is.
    pub window: usize,
    /// The step between windows, 1 by default.
    pub stride: usize,
}

impl Default for VggLayer {
    fn default() -> Self {
        Self { pool: 4, window: 2, stride: 1 }
    }
}

/// The settings of [`Vgg`](super::Vgg). The default is [`stand_in`](Self::stand_in).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct VggParams {
    /// Which weights to load.
    pub weights: VggWeights,
    /// The width that images are resized to.
    pub width: usize,
    /// The height that images are resized to.
    pub height: usize,
    /// The outputs, which all come from one pass. Only the layers up to the deepest are loaded and run.
    pub layers: Vec<VggLayer>,
    /// Whether to take square roots last, which tames the largest activations.
    pub root: bool,
}

impl Default for VggParams {
    fn default() -> Self {
        Self::stand_in()
    }
}

impl VggParams {
    /// The AJL paper's features: VGG-Face pool5 at 224x224, 25,088 values.
    pub fn paper() -> Self {
        let layers = vec![VggLayer { pool: 5, window: 1, stride: 1 }];
        Self { weights: VggWeights::Face, width: 224, height: 224, layers, root: false }
    }

    /// ImageNet pool4 at 128x160, averaged 2x2 at stride 1, under a square root: 32,256 values.
    pub fn stand_in() -> Self {
        Self {
            weights: VggWeights::Imagenet,
            width: 128,
            height: 160,
            layers: vec![VggLayer::default()],
            root: true,
        }
    }

    /// Refuses settings that are out of range, without loading any weights.
    pub fn check(&self) -> Result<()> {
        check_range("VGG's number of layers", self.layers.len(), 1..=16)?;
        for layer in &self.layers {
            check_range("VGG's pooling layer", layer.pool, 1..=BLOCKS.len())?;
            check_range("VGG's input width", self.width, 1 << layer.pool..=MAX_INPUT)?;
            check_range("VGG's input height", self.height, 1 << layer.pool..=MAX_INPUT)?;
            check_range("VGG's window", layer.window, 1..=self.width.min(self.height) >> layer.pool)?;
            check_range("VGG's stride", layer.stride, 1..=MAX_INPUT)?;
        }
        Ok(())
    }

    /// The number of blocks to run.
    pub(super) fn depth(&self) -> usize {
        self.layers.iter().map(|layer| layer.pool).max().unwrap_or(1)
    }

    /// The rows, columns and channels of an output.
    pub(super) fn output_shape(&self, layer: &VggLayer) -> [usize; 3] {
        let windows = |size: usize| ((size >> layer.pool) - layer.window) / layer.stride + 1;
        [windows(self.height), windows(self.width), BLOCKS[layer.pool - 1].channels]
    }
}
