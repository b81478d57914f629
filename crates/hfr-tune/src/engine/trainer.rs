//! One step: the copy learns to give a probe what the original network gives its photo.

use hfr_data::Image;
use tch::{Reduction, Tensor};

use super::batches::Batches;
use super::network::{Program, Weights};
use super::optimiser::Optimiser;
use super::pairing::Pair;
use super::passes::{in_passes, unit_rows};
use crate::{Params, Result};

/// The most real photos, and the most unpaired ones, that a probe must be told from.
const MOST_STRANGERS: usize = 1500;
const SCALE: f64 = 20.0;
const MARGIN: f64 = 0.1;
/// An unpaired photo has no name, so one that is this like the target is taken to be of the same person.
const SAME_PERSON: f64 = 0.7;

pub(super) struct Trainer<'a> {
    program: &'a Program,
    params: &'a Params,
    original: &'a Weights,
    batches: &'a Batches<'a>,
    /// Unit embeddings of photos, one a column.
    strangers: Tensor,
    subjects: Vec<Option<usize>>,
}

fn spread<T>(all: &[T]) -> impl Iterator<Item = &T> {
    all.iter().step_by(all.len().div_ceil(MOST_STRANGERS).max(1))
}

impl<'a> Trainer<'a> {
    pub fn new(
        program: &'a Program,
        original: &'a Weights,
        params: &'a Params,
        batches: &'a Batches<'a>,
        real: &[Pair],
        unpaired: &[&Image],
    ) -> Result<Self> {
        let photos = spread(real)
            .map(|pair| (pair.photo, pair.subject))
            .chain(spread(unpaired).map(|&photo| (photo, None)));
        let (photos, subjects): (Vec<_>, _) = photos.unzip();
        let embed = |photos: &[&Image], weights| {
            let faces = Vec::from_iter(photos.iter().map(|photo| photo.grey().values()));
            unit_rows(&program.run(&weights, &faces)?.pop().unwrap_or_default())
        };
        let strangers = Tensor::f_cat(&in_passes(program.device, &photos, || original.share(), embed)?, 0)?
            .f_transpose(0, 1)?;
        Ok(Self { program, params, original, batches, strangers, subjects })
    }

    /// Takes step number `step` at this rate, and returns its loss.
    pub fn step(&self, optimiser: &mut Optimiser, step: u64, rate: f64) -> Result<f64> {
        let Self { program, params, batches, ref subjects, .. } = *self;
        let copy = program.with_trained(self.original, &optimiser.weights)?;
        let numbers =
            Vec::from_iter((0..params.batch as u64).map(|place| step * params.batch as u64 + place));
        let handles = || (self.original.share(), copy.share(), self.strangers.shallow_clone());
        let passes = in_passes(program.device, &numbers, handles, |numbers, (original, copy, strangers)| {
            let faces = Vec::from_iter(numbers.iter().map(|&number| batches.draw(number)));
            let own = faces.iter().flat_map(|face| {
                subjects.iter().map(|subject| subject.is_some() && face.subject == *subject)
            });
            let own = Tensor::f_from_slice(&Vec::from_iter(own))?
                .f_view([faces.len() as i64, -1])?
                .f_to_device(program.device)?;
            let (photos, probes): (Vec<_>, Vec<_>) =
                faces.into_iter().map(|face| (face.photo, face.probe)).unzip();
            let loss = loss(
                &program.run(&copy, &probes)?,
                &program.run(&original, &photos)?,
                &strangers,
                &own,
                params,
            )?;
            let loss = loss.f_mul_scalar(numbers.len() as f64 / params.batch as f64)?;
            Ok((loss.f_double_value(&[])?, program.gradients(&copy, &loss)?))
        })?;
        let (losses, gradients): (Vec<f64>, Vec<_>) = passes.into_iter().unzip();
        optimiser.descend(&gradients, rate, step)?;
        Ok(losses.iter().sum())
    }
}

/// The objective of [`Params`]. `own` marks, for each face, the photos of its own subject.
fn loss(
    found: &[Tensor],
    wanted: &[Tensor],
    strangers: &Tensor,
    own: &Tensor,
    params: &Params,
) -> Result<Tensor> {
    let maps = found.len() - 1;
    let (probes, photos) = (unit_rows(&found[maps])?, unit_rows(&wanted[maps])?);
    let mates = probes.f_mul(&photos)?.f_sum_dim_intlist(1, true, None)?;
    let own = own.f_logical_or(&photos.f_matmul(strangers)?.f_gt(SAME_PERSON)?)?;
    let others = probes.f_matmul(strangers)?.f_masked_fill(&own, -1.0)?;
    let logits = Tensor::f_cat(&[mates.f_sub_scalar(MARGIN)?, others], 1)?.f_mul_scalar(SCALE)?;
    let entropy =
        logits.f_log_softmax(1, None)?.f_select(1, 0)?.f_mean(None)?.f_mul_scalar(-params.softmax_weight)?;
    let mut loss = entropy.f_sub(&mates.f_mean(None)?)?.f_add_scalar(1.0)?;
    for (found, wanted) in found.iter().zip(wanted).take(maps) {
        let error =
            found.f_mse_loss(wanted, Reduction::Mean)?.f_div(&wanted.f_var(false)?.f_add_scalar(1e-12)?)?;
        loss = loss.f_add(&error.f_mul_scalar(params.inner_weight / maps as f64)?)?;
    }
    Ok(loss)
}
