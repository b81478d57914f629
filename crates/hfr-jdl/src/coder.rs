use std::ops::RangeInclusive;

use hfr_base::check_range;
use hfr_linalg::{Centring, DictionaryParams, Lasso, Matrix, Real, Threads, gram};
use serde::{Deserialize, Serialize};

use crate::distance::Side;
use crate::error::{Error, Result};

const LAMBDAS: RangeInclusive<f64> = 1e-5..=100.0;

/// One modality's atoms, ready to solve `min ‖x − a * atoms‖² + lambda ‖a‖₁`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Coder {
    pub atoms: Matrix,
    gram: Matrix<f64>,
    lambda: f64,
}

impl Coder {
    pub fn new(atoms: Matrix, lambda: f64) -> Self {
        Self { gram: gram(atoms.view(), Threads::One).cast(), atoms, lambda }
    }

    /// Cuts stacked atoms after the probe's `columns`. The halves keep their lengths.
    pub fn halves(stacked: &Matrix, columns: usize, lambda: f64) -> [Self; 2] {
        [0..columns, columns..stacked.cols()].map(|half| {
            Self::new(Matrix::from_rows(stacked.iter_rows().map(|atom| &atom[half.clone()])), lambda)
        })
    }

    /// One side of a pair that may have come from a damaged file.
    pub fn checked(pair: &[Self; 2], side: Side) -> Result<&Self> {
        let (coder, count) = (&pair[side as usize], pair[0].atoms.rows());
        let Self { atoms, gram, lambda } = coder;
        let is_sound = !atoms.as_slice().is_empty()
            && [atoms.rows(), gram.rows(), gram.cols()] == [count; 3]
            && atoms.first_non_finite_row().or_else(|| gram.first_non_finite_row()).is_none()
            && LAMBDAS.contains(lambda);
        is_sound.then_some(coder).ok_or(Error::DamagedModel)
    }

    /// The codes of whole images.
    pub fn code_rows(&self, centring: &Centring, rows: &Matrix) -> Result<Matrix> {
        centring.check(&self.atoms).map_err(|_| Error::DamagedModel)?;
        Ok(self.code(&centring.project(rows, &self.atoms)?, Threads::All))
    }

    /// The codes of samples, from their inner products with the atoms.
    pub fn code(&self, correlations: &Matrix, threads: Threads) -> Matrix {
        let mut codes = Matrix::zeros(correlations.rows(), self.atoms.rows());
        Lasso::new(penalty(self.lambda)).refine_rows(&self.gram, &correlations.cast(), &mut codes, threads);
        codes.cast()
    }
}

/// The lasso halves the squared error and the paper does not.
pub(crate) fn penalty(lambda: f64) -> f64 {
    lambda / 2.0
}

/// Checks the settings that all three methods share.
pub(crate) fn learning(atoms: usize, lambda: f64, rounds: usize, seed: u64) -> Result<DictionaryParams> {
    check_range("atoms", atoms as f64, 1.0..=4096.0)?;
    check_range("lambda", lambda, LAMBDAS)?;
    check_range("rounds", rounds as f64, 1.0..=10_000.0)?;
    Ok(DictionaryParams { atoms, penalty: penalty(lambda), rounds, seed, ..Default::default() })
}

/// Refuses a dictionary that no training sample uses.
pub(crate) fn check_used<T: Real>(codes: &Matrix<T>, lambda: f64) -> Result<()> {
    if codes.as_slice().iter().all(|weight| weight.is_zero()) {
        return Err(Error::EmptyCodes { lambda });
    }
    Ok(())
}
