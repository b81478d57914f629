//! One step of the game between the two networks.

use rand::Rng;
use tch::{Reduction, Tensor};

use super::Result;
use super::adam::Adam;
use super::examples::Example;
use super::networks::{Discriminator, Generator, Phase};

/// Both networks with their optimisers.
pub(super) struct Trainer {
    pub generator: Generator,
    pub discriminator: Discriminator,
    pub generator_adam: Adam,
    pub discriminator_adam: Adam,
    pub l1_weight: f64,
}

impl Trainer {
    /// Updates the discriminator and then the generator, each at its rate. Returns, still on the
    /// device, the discriminator's loss, the generator's adversarial loss and the mean absolute error.
    ///
    /// With `d` the log odds of being real, `-log D = softplus(-d)` and `-log(1 - D) = softplus(d)`.
    pub fn step(
        &mut self,
        example: &Example,
        step: u64,
        rates: [f64; 2],
        random: &mut impl Rng,
    ) -> Result<Tensor> {
        let Example { source, target, guide } = example;
        let synthesized = self.generator.forward(
            &self.generator_adam.weights,
            source,
            guide.as_ref(),
            Phase::Training,
            random,
        )?;
        let (fake, real) = (Tensor::f_cat(&[source, &synthesized], 1)?, Tensor::f_cat(&[source, target], 1)?);

        let both = Tensor::f_cat(&[fake.f_detach()?, real], 0)?;
        let odds = self.discriminator.forward(&self.discriminator_adam.weights, &both)?.f_split(1, 0)?;
        let confusion = Tensor::f_cat(&[&odds[0], &odds[1].f_neg()?], 0)?.f_softplus()?.f_mean(None)?;
        self.discriminator_adam.descend(&confusion, rates[1], step)?;

        let odds = self.discriminator.forward(&self.discriminator_adam.weights, &fake)?;
        let adversarial = odds.f_neg()?.f_softplus()?.f_mean(None)?;
        let l1 = synthesized.f_l1_loss(target, Reduction::Mean)?;
        self.generator_adam.descend(
            &l1.f_mul_scalar(self.l1_weight)?.f_add(&adversarial)?,
            rates[0],
            step,
        )?;
        Ok(Tensor::f_stack(&[confusion, adversarial, l1], 0)?.f_detach()?)
    }
}

/// The share of the full rate at a step: all of it for half the run, then falling linearly to none.
pub(super) fn schedule(step: u64, steps: u64) -> f64 {
    (2.0 * (steps - step) as f64 / steps as f64).min(1.0)
}
