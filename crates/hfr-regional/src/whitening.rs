//! The metric over the whole face.

use hfr_linalg::{Cholesky, Matrix, Threads, add_grams, multiply, normalize_rows};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::maps::{RowPair, combine};

/// The weight of the changes that jitter makes. They are small beside an artist's errors of shape.
pub(crate) const JITTER: f32 = 9.0;

/// The share of a covariance between two regions that is believed.
pub(crate) const ACROSS_REGIONS: f32 = 0.7;

/// What the references will be when the model is used.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Goal {
    /// The very pictures that the probes were made from.
    #[default]
    SamePicture,
    /// Other pictures of the same people.
    SamePerson,
}

impl Goal {
    /// The weight of the pairs' sums. Within one picture, the few largest ways in which people differ say less than
    /// their variance suggests. Between pictures, they are most of what lasts.
    pub(crate) fn sums(self) -> f32 {
        if self == Self::SamePicture { 0.36 } else { 0.0 }
    }

    /// The multiple of the mean eigenvalue, jitter aside, that is added to each.
    pub(crate) fn shrinkage(self) -> f32 {
        if self == Self::SamePicture { 2.0 } else { 0.4 }
    }
}

/// Templates whose inner product is the cosine under `C^-1`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Whitening(Matrix);

impl Whitening {
    /// With `D`, `S` and `J` the mean outer products of the pairs' differences, their sums and the
    /// jitters' differences, `C = taper(D + sums S + JITTER J) + shrinkage mean_eigenvalue(D + sums S) I`.
    pub(crate) fn fit(
        rows: &Matrix,
        regions: &[usize],
        pairs: &[RowPair],
        jitters: &[RowPair],
        goal: Goal,
    ) -> Result<Self> {
        let size = rows.cols();
        let add = |covariance: &mut Matrix, pairs: &[RowPair], sign, weight: f32| {
            let term = combine(rows, pairs, sign);
            add_grams(covariance, &[(weight / pairs.len() as f32, term.t())], Threads::All);
        };
        let mut covariance = Matrix::zeros(size, size);
        add(&mut covariance, pairs, -1.0, 1.0);
        add(&mut covariance, pairs, 1.0, goal.sums());
        // Pairs whose two images are the same leave nothing to shrink by.
        let mean_eigenvalue = (covariance.trace() / size as f32).max(1e-6);
        covariance.add_to_diagonal(goal.shrinkage() * mean_eigenvalue);
        add(&mut covariance, jitters, -1.0, JITTER);
        for (row, own) in covariance.iter_rows_mut().zip(regions) {
            let across = row.iter_mut().zip(regions).filter(|(_, other)| *other != own);
            across.for_each(|(value, _)| *value *= ACROSS_REGIONS);
        }
        let mut transform = Matrix::identity(size);
        Cholesky::new(covariance, Threads::One)?.whiten_rows(&mut transform, Threads::One);
        Ok(Self(transform))
    }

    pub(crate) fn fits(&self, width: usize) -> bool {
        [self.0.rows(), self.0.cols()] == [width; 2]
    }

    pub(crate) fn apply(&self, rows: &Matrix) -> Matrix {
        let mut templates = multiply(rows.view(), self.0.view(), Threads::All);
        normalize_rows(&mut templates);
        templates
    }
}
