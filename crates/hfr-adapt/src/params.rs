//! The settings, and the fit.

use hfr_base::check_range;
use hfr_linalg::{Cholesky, Matrix, Threads, View, add_grams, add_scaled, gram, multiply, normalize_rows};
use serde::{Deserialize, Serialize};

use crate::pairs::Pairs;
use crate::{Embeddings, Model, Result};

/// The multiple of the gap between the modalities' means that is counted as variation. Any large number serves.
const GAP: f64 = 10.0;

/// Keeps the regression's target a positive multiple of the identity when the pairs do not agree at all.
const LEAST_GAIN: f64 = 0.01;

/// Keeps a covariance invertible when its rows are all alike.
const FLOOR: f64 = 1e-9;

/// The settings of the adaptation.
///
/// Let `X` and `Y` be the centred probes and their subjects' mean references, for `n` subjects in `d` dimensions, and let
/// `shrink(C, k) = C + k (d / n) mean_eigenvalue(C) I`.
///
/// - `A` minimises `|X A - Y|^2 + l |A - g I|^2`, where `g` is the best multiple of the identity, and `l` is what
///   `shrink(cov X, ridge)` adds.
/// - `W W'` is the inverse of `shrink(cov(X - Y), shrinkage) + 10 m m'`, where `m` is the difference of the two means.
/// - A probe `x` becomes `x A W`, at unit length.
/// - A reference `y` becomes `y W`, at unit length under `shrink(S, shrinkage)`. `S` is the covariance of the training
///   probes' templates, and the shrunk matrix is scaled to a mean eigenvalue of 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Params {
    /// How strongly the regression is drawn to the identity: 20 by default, from 0.001 to a million.
    pub ridge: f64,
    /// How strongly the whitening and the spread are: 3 by default, in the same range.
    pub shrinkage: f64,
}

impl Default for Params {
    fn default() -> Self {
        Self { ridge: 20.0, shrinkage: 3.0 }
    }
}

impl Params {
    /// Checks the settings without training.
    ///
    /// # Errors
    ///
    /// [`Error::Parameter`](crate::Error::Parameter) names one that is out of range.
    pub fn check(&self) -> Result<()> {
        check_range("ridge", self.ridge, 1e-3..=1e6)?;
        Ok(check_range("shrinkage", self.shrinkage, 1e-3..=1e6)?)
    }

    /// Learns from the subjects that have both a probe and a reference.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, there are fewer than two such subjects, or the rows differ in length or are not finite.
    pub fn fit(&self, probes: Embeddings, references: Embeddings) -> Result<Model> {
        self.check()?;
        let pairs = Pairs::new(probes, references)?;
        let ((mut gap, probes), (reference_mean, references)) =
            (pairs.centre(&pairs.probes), pairs.centre(&pairs.references));
        add_scaled(&mut gap, -1.0, &reference_mean);
        let regression = self.regression(&probes, &references, pairs.subjects)?;

        let mut differences = probes;
        add_scaled(differences.as_mut_slice(), -1.0, references.as_slice());
        let mut variation = gram(differences.t(), Threads::All);
        shrink(&mut variation, self.shrinkage, pairs.subjects);
        add_grams(&mut variation, &[(GAP, View::new(gap.len(), 1, &gap))], Threads::One);
        let variation = Cholesky::new(variation, Threads::One)?;
        let [probe, reference] = [regression, Matrix::identity(gap.len())].map(|mut transform| {
            variation.whiten_rows(&mut transform, Threads::One);
            transform
        });

        let mut templates = multiply(pairs.probes.view(), probe.view(), Threads::All);
        normalize_rows(&mut templates);
        let mut spread = gram(pairs.centre(&templates).1.t(), Threads::All);
        shrink(&mut spread, self.shrinkage, pairs.subjects);
        spread.scale(gap.len() as f64 / spread.trace());
        Ok(Model { probe: probe.cast(), reference: reference.cast(), spread: spread.cast() })
    }

    /// `A = (X' X + l I)^-1 (X' Y + l g I)`.
    fn regression(
        &self,
        probes: &Matrix<f64>,
        references: &Matrix<f64>,
        subjects: usize,
    ) -> Result<Matrix<f64>> {
        let mut covariance = gram(probes.t(), Threads::All);
        let mut solution = multiply(references.t(), probes.view(), Threads::All);
        let gain = (solution.trace() / (covariance.trace() + FLOOR)).max(LEAST_GAIN);
        solution.add_to_diagonal(gain * shrink(&mut covariance, self.ridge, subjects));
        let covariance = Cholesky::new(covariance, Threads::One)?;
        covariance.whiten_rows(&mut solution, Threads::One);
        covariance.back_substitute_rows(&mut solution, Threads::One);
        Ok(solution.t().to_matrix())
    }
}

/// Adds `strength * dimensions / subjects` times the mean eigenvalue to each, and returns what it added.
fn shrink(covariance: &mut Matrix<f64>, strength: f64, subjects: usize) -> f64 {
    let amount = strength * covariance.trace() / subjects as f64 + FLOOR;
    covariance.add_to_diagonal(amount);
    amount
}
