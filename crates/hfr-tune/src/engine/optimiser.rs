//! Adam (Kingma and Ba 2015), with steps in proportion to each tensor's size, so that one rate suits any network.

use tch::Tensor;

use super::values;
use crate::Result;

const BETAS: [f64; 2] = [0.9, 0.99];
/// The steps over which the rate rises, while the means are still poor.
const WARM_UP: f64 = 20.0;

pub(super) struct Optimiser {
    pub weights: Vec<Tensor>,
    means: Vec<Tensor>,
    squares: Vec<Tensor>,
    /// The root mean square of each tensor as it began.
    sizes: Vec<Tensor>,
}

/// The share of the full rate at a step, counted from 0.
pub(super) fn schedule(step: u64, steps: u64) -> f64 {
    (1.0 - step as f64 / steps as f64) * ((step + 1) as f64 / WARM_UP).min(1.0)
}

impl Optimiser {
    pub fn new(weights: Vec<Tensor>) -> Result<Self> {
        let zeros = || weights.iter().map(|weight| Ok(weight.f_zeros_like()?)).collect::<Result<_>>();
        let sizes = weights
            .iter()
            .map(|weight| Ok(weight.f_square()?.f_mean(None)?.f_sqrt()?))
            .collect::<Result<_>>()?;
        Ok(Self { means: zeros()?, squares: zeros()?, sizes, weights })
    }

    /// Takes step number `step`. The gradient is the sum of the passes', in their order.
    pub fn descend(&mut self, passes: &[Vec<Tensor>], rate: f64, step: u64) -> Result<()> {
        let [first, second] = BETAS.map(|beta| 1.0 - beta.powf((step + 1) as f64));
        for (index, weight) in self.weights.iter_mut().enumerate() {
            let mut gradient =
                passes.iter().try_fold(weight.f_zeros_like()?, |mut sum, pass| sum.f_add_(&pass[index]))?;
            let mean = self.means[index].f_lerp_(&gradient, 1.0 - BETAS[0])?;
            let square = self.squares[index].f_lerp_(&gradient.f_square_()?, 1.0 - BETAS[1])?;
            let direction = mean.f_div(&square.f_sqrt()?.f_add_scalar_(1e-12)?)?;
            drop(
                weight.f_addcmul_(
                    &direction,
                    &self.sizes[index].f_mul_scalar(-rate * second.sqrt() / first)?,
                )?,
            );
        }
        Ok(())
    }

    pub fn state(&self) -> Result<Vec<Vec<f32>>> {
        self.weights.iter().chain(&self.means).chain(&self.squares).map(values).collect()
    }

    pub fn restore(&mut self, state: &[Vec<f32>]) -> Result<()> {
        for (tensor, values) in
            self.weights.iter_mut().chain(&mut self.means).chain(&mut self.squares).zip(state)
        {
            tensor.f_copy_(&Tensor::f_from_slice(values)?.f_view(tensor.size().as_slice())?)?;
        }
        Ok(())
    }
}
