//! A network's weights as one flat tensor, which Adam updates in one pass and which saves as is.

use rand::Rng;
use rand_distr::{Distribution, StandardNormal};
use tch::{Device, Tensor};

use super::Result;
use crate::pix2pix::Pix2pixError;

/// How a block of weights starts.
#[derive(Debug, Clone, Copy)]
pub(super) enum Start {
    Zero,
    Normal {
        mean: f32,
        deviation: f32,
    },
    /// A 4x4 kernel made of 2x2 squares of equal values. Transposed at stride 2, it begins by enlarging
    /// without a checkerboard (Aitken et al. 2017).
    Squares {
        deviation: f32,
    },
}

/// The blocks of weights in their order in memory. Kernels lie channels last, the faster layout.
#[derive(Debug, Default)]
pub(super) struct Layout {
    blocks: Vec<(Vec<i64>, Start)>,
}

impl Layout {
    /// Adds a kernel of shape `[first, second, side, side]` and returns its index.
    pub fn kernel(&mut self, [first, second]: [i64; 2], side: i64, start: Start) -> usize {
        self.blocks.push((vec![first, side, side, second], start));
        self.blocks.len() - 1
    }

    /// Adds one value for each channel and returns its index.
    pub fn vector(&mut self, channels: i64, start: Start) -> usize {
        self.blocks.push((vec![channels], start));
        self.blocks.len() - 1
    }

    pub fn count(&self) -> usize {
        self.blocks.iter().map(|(shape, _)| shape.iter().product::<i64>() as usize).sum()
    }

    /// Draws the weights that training starts from.
    pub fn initial(&self, random: &mut impl Rng) -> Vec<f32> {
        let mut normal =
            |count: usize| -> Vec<f32> { StandardNormal.sample_iter(&mut *random).take(count).collect() };
        let mut values = Vec::with_capacity(self.count());
        for (shape, start) in &self.blocks {
            let count = shape.iter().product::<i64>() as usize;
            match *start {
                Start::Zero => values.resize(values.len() + count, 0.0),
                Start::Normal { mean, deviation } => {
                    values.extend(normal(count).iter().map(|value| mean + deviation * value));
                }
                Start::Squares { deviation } => {
                    let channels = shape[3] as usize;
                    for row in normal(count / 4).chunks(2 * channels).flat_map(|row| [row; 2]) {
                        let taps = row.chunks(channels).flat_map(|tap| [tap; 2]);
                        values.extend(taps.flatten().map(|value| deviation * value));
                    }
                }
            }
        }
        values
    }

    /// Puts `values` on the device.
    pub fn load(&self, values: &[f32], device: Device) -> Result<Weights> {
        if values.len() != self.count() {
            return Err(Pix2pixError::Damaged);
        }
        let flat = Tensor::f_from_slice(values)?.f_to_device(device)?;
        let mut offset = 0;
        let mut blocks = Vec::new();
        for (shape, _) in &self.blocks {
            let count = shape.iter().product();
            let block = flat.f_narrow(0, offset, count)?.f_view(shape.as_slice())?;
            blocks.push(if shape.len() == 4 { block.f_permute([0, 3, 1, 2])? } else { block }.f_detach()?);
            offset += count;
        }
        Ok(Weights { flat, blocks })
    }
}

/// Weights on a device. The blocks are views of `flat`.
pub(super) struct Weights {
    pub flat: Tensor,
    pub blocks: Vec<Tensor>,
}

impl Weights {
    pub fn trainable(self) -> Result<Self> {
        for block in &self.blocks {
            drop(block.f_set_requires_grad(true)?);
        }
        Ok(self)
    }

    /// Another handle on the same memory, for another thread.
    pub fn share(&self) -> Self {
        Self {
            flat: self.flat.shallow_clone(),
            blocks: self.blocks.iter().map(Tensor::shallow_clone).collect(),
        }
    }

    /// The gradient of `loss` for each block, flat and in the order of memory. No gradient is
    /// computed for any other network's weights.
    pub fn gradients(&self, loss: &Tensor) -> Result<Vec<Tensor>> {
        let flatten = |gradient: Tensor| {
            let stored = if gradient.dim() == 4 { gradient.f_permute([0, 2, 3, 1])? } else { gradient };
            Ok(stored.f_contiguous()?.f_view(-1)?)
        };
        Tensor::f_run_backward(&[loss], &self.blocks, false, false)?.into_iter().map(flatten).collect()
    }
}

/// The values of a tensor on any device, in the order of its dimensions.
pub(super) fn values(tensor: &Tensor) -> Result<Vec<f32>> {
    let count = tensor.numel();
    let mut values = vec![0.0; count];
    tensor.f_copy_data(&mut values, count)?;
    Ok(values)
}
