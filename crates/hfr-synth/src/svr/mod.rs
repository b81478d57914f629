//! Support vector regression.

mod clusters;
mod features;
mod first;
mod regression;

use hfr_base::check_range;
use hfr_linalg::{Matrix, dot};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::clusters::Clusters;
use self::features::{FEATURES, Features, UNIT};
use crate::detail::{self, Draft, Example, Refine};
use crate::engine::{ExemplarMethod, Exemplars, Finder, Plane, Rect, Scene};
use crate::{Error, Lle, Result};

/// Support vector regression (Zhang et al.): the [`Lle`] image plus regressed detail.
///
/// Pixels are clustered by the tone and contrast around them. Each cluster has a linear machine that
/// minimises `½|w|² + cost Σ max(0, |w'f − h| − epsilon)`, where `h` is what the first estimate lacks at
/// a pixel, and `f` holds the fine structure of the input and of that estimate around it.
///
/// ```
/// let wider_tube = hfr_synth::Svr { epsilon: 4.0, ..Default::default() };
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Svr {
    /// The first estimate (by default matched in colour, with a ridge of 1).
    #[serde(deserialize_with = "first::deserialize")]
    pub first: Lle,
    /// The number of machines (default 16).
    pub clusters: usize,
    /// The error that costs nothing, in grey levels (default 1).
    pub epsilon: f32,
    /// The weight of the errors, with features and detail in units of 16 grey levels (default 0.005).
    pub cost: f32,
    /// The training pixels (default 300,000).
    pub samples: usize,
}

impl Default for Svr {
    fn default() -> Self {
        Self { first: first::estimate(), clusters: 16, epsilon: 1.0, cost: 0.005, samples: 300_000 }
    }
}

/// The learned part of [`Svr`]: one row of weights for each cluster.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Machines {
    clusters: Clusters,
    weights: Matrix,
}

impl Refine for Svr {
    const NAME: &str = "svr";
    type Detail = Machines;

    fn check(&self, frame: (usize, usize)) -> Result<()> {
        check_range("clusters", self.clusters, 1..=256)?;
        check_range("epsilon", self.epsilon, 0.0..=255.0)?;
        check_range("cost", self.cost, 0.000001..=100.0)?;
        check_range("samples", self.samples, 100..=2_000_000)?;
        self.first.check(frame)
    }

    fn finder<'a>(&self, exemplars: &'a Exemplars) -> Result<Finder<'a>> {
        self.first.finder(exemplars)
    }

    fn weights(&self, scene: &Scene) -> Result<Vec<f32>> {
        self.first.weights(scene)
    }

    fn learn(&self, examples: &[Example], rng: &mut ChaCha8Rng) -> Result<Machines> {
        let (mut contexts, mut samples) = (Vec::new(), Vec::new());
        for example in examples {
            let features = Features::new(&example.draft);
            for Rect { x, y, .. } in example.sample(1, self.samples.div_ceil(examples.len()), rng) {
                contexts.push(features.context(x, y));
                samples.push((features.at(x, y), example.detail.values[y * example.detail.width + x] / UNIT));
            }
        }
        let clusters = Clusters::fit(&contexts, self.clusters, rng);
        let (labels, seed) = (clusters.assign(&contexts), rng.random());
        let train = |cluster: usize| {
            let members = || samples.iter().zip(&labels).filter(|(_, label)| **label as usize == cluster);
            let mut inputs = Matrix::zeros(0, FEATURES);
            members().for_each(|((input, _), _)| inputs.push_row(input));
            let outputs: Vec<f32> = members().map(|((_, output), _)| *output).collect();
            let problem = regression::Problem {
                inputs: &inputs,
                outputs: &outputs,
                epsilon: self.epsilon / UNIT,
                cost: self.cost,
            };
            problem.solve(0.01, &mut ChaCha8Rng::seed_from_u64(seed))
        };
        let weights: Vec<Vec<f32>> = (0..self.clusters).into_par_iter().with_max_len(1).map(train).collect();
        Ok(Machines { clusters, weights: Matrix::from_rows(weights) })
    }

    fn predict(&self, Machines { clusters, weights }: &Machines, draft: &Draft) -> Result<Plane> {
        let shape = (clusters.len(), weights.rows(), weights.cols());
        if shape != (self.clusters, self.clusters, FEATURES) || weights.first_non_finite_row().is_some() {
            return Err(Error::DamagedModel { cause: "its regression does not match its settings" });
        }
        let (features, width) = (Features::new(draft), draft.tone.width);
        let mut detail = Plane::zeros(width, draft.tone.height, 1);
        for (y, line) in detail.values.chunks_exact_mut(width).enumerate() {
            let labels = clusters.assign(&Vec::from_iter((0..width).map(|x| features.context(x, y))));
            for (x, (value, label)) in line.iter_mut().zip(labels).enumerate() {
                *value = UNIT * dot(weights.row(label as usize), &features.at(x, y));
            }
        }
        Ok(detail)
    }
}

detail::impl_fit!(Svr, Machines);
