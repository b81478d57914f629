//! The PCA stage between an extractor and a matcher.

use hfr_base::check_range;
use hfr_linalg::{Matrix, Pca};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::extractor::check_finite;
use crate::normalise::unit_length;
use crate::{Error, Result};

/// Rows that `transform` copies at a time.
const ROWS_AT_ONCE: usize = 512;

/// Removes a modality's training mean, scales to unit length, and projects on principal components.
///
/// The difference between modalities is the largest in the data, and says nothing of identity.
///
/// ```
/// use hfr_features::Reduction;
/// use hfr_linalg::Matrix;
///
/// let features = Matrix::from_fn(6, 40, |row, column| ((row * column) as f32).sin());
/// let (reduction, reduced) = Reduction::fit(features, &[0, 0, 0, 1, 1, 1], 2)?;
/// assert_eq!((reduced.rows(), reduced.cols()), (6, 2));
/// let probe = reduction.transform(&Matrix::from_rows([[0.5; 40]]), 1)?;
/// assert_eq!(probe.cols(), 2);
/// # Ok::<(), hfr_features::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reduction {
    /// Each group seen in training, with its mean.
    means: Vec<(usize, Vec<f32>)>,
    pca: Pca,
}

impl Reduction {
    /// Fits on `features`, whose row `i` is of modality `groups[i]`, and reduces them too.
    ///
    /// At most `dimensions` are kept, and never more than the rank. The matrix is taken so that it
    /// can be normalised in place.
    pub fn fit(mut features: Matrix, groups: &[usize], dimensions: usize) -> Result<(Self, Matrix)> {
        let (rows, width) = (features.rows(), features.cols());
        check_range("the number of PCA dimensions", dimensions, 1..=usize::MAX)?;
        check_range("the number of modality labels", groups.len(), rows..=rows)?;
        check_finite("training", &features)?;
        let mut labels = groups.to_vec();
        labels.sort_unstable();
        labels.dedup();
        let means: Vec<_> =
            labels.par_iter().map(|&group| (group, mean_of(&features, groups, group))).collect();
        features.as_mut_slice().par_chunks_mut(width.max(1)).zip(groups).for_each(|(row, group)| {
            centre(row, &means[labels.partition_point(|label| label < group)].1);
        });
        if features.as_slice().iter().all(|&value| value == 0.0) {
            return Err(Error::NoVariation { rows });
        }
        let pca = Pca::fit(&features, dimensions)?;
        let reduced = pca.transform(&features)?;
        Ok((Self { means, pca }, reduced))
    }

    /// Reduces rows that are all of modality `group`.
    pub fn transform(&self, features: &Matrix, group: usize) -> Result<Matrix> {
        let (_, mean) =
            self.means.iter().find(|(label, _)| *label == group).ok_or(Error::UnknownGroup { group })?;
        if features.rows() > 0 && features.cols() != mean.len() {
            return Err(Error::Width { found: features.cols(), expected: mean.len() });
        }
        if self.pca.components().cols() != mean.len() {
            return Err(Error::Width { found: mean.len(), expected: self.pca.components().cols() });
        }
        check_finite("given", features)?;
        let (mut reduced, mut buffer) = (Vec::with_capacity(features.rows() * self.dimensions()), Vec::new());
        let width = mean.len().max(1);
        for rows in features.as_slice().chunks(ROWS_AT_ONCE * width) {
            rows.clone_into(&mut buffer);
            buffer.par_chunks_mut(width).for_each(|row| centre(row, mean));
            let centred = Matrix::from_vec(rows.len() / width, width, buffer);
            reduced.extend_from_slice(self.pca.transform(&centred)?.as_slice());
            buffer = centred.into_vec();
        }
        Ok(Matrix::from_vec(features.rows(), self.dimensions(), reduced))
    }

    /// The number of dimensions kept.
    pub fn dimensions(&self) -> usize {
        self.pca.dimensions()
    }
}

fn mean_of(features: &Matrix, groups: &[usize], group: usize) -> Vec<f32> {
    let (mut sums, mut count) = (vec![0.0; features.cols()], 0.0);
    for (row, _) in features.iter_rows().zip(groups).filter(|(_, label)| **label == group) {
        sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value));
        count += 1.0;
    }
    sums.iter().map(|sum| (sum / count) as f32).collect()
}

fn centre(row: &mut [f32], mean: &[f32]) {
    row.iter_mut().zip(mean).for_each(|(value, mean)| *value -= mean);
    unit_length(row);
}
