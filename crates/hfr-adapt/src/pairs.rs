//! Each training probe beside the mean of its subject's references.

use std::collections::BTreeMap;

use hfr_linalg::{Matrix, add_scaled, normalize_rows};

use crate::{Error, Result};

/// The most values that an embedding may have.
pub const MAX_DIMENSIONS: usize = 4096;

type RowsBySubject = BTreeMap<usize, Vec<usize>>;

/// The training embeddings of one modality.
#[derive(Debug, Clone, Copy)]
pub struct Embeddings<'a> {
    /// One for each image, of any length.
    pub rows: &'a Matrix,
    /// A number for the subject of each row. A subject may have any number of rows.
    pub subjects: &'a [usize],
}

impl Embeddings<'_> {
    /// The rows at unit length, and the places of each subject's.
    fn by_subject(self, width: usize) -> Result<(Matrix<f64>, RowsBySubject)> {
        if self.rows.rows() != self.subjects.len() {
            return Err(Error::WrongLength { rows: self.rows.rows(), found: self.subjects.len() });
        }
        check_rows(self.rows, width)?;
        let (mut rows, mut places) = (self.rows.cast(), BTreeMap::<_, Vec<_>>::new());
        normalize_rows(&mut rows);
        self.subjects
            .iter()
            .enumerate()
            .for_each(|(row, &subject)| places.entry(subject).or_default().push(row));
        Ok((rows, places))
    }
}

pub(crate) fn check_rows(rows: &Matrix, expected: usize) -> Result<()> {
    if rows.rows() > 0 && rows.cols() != expected {
        return Err(Error::WrongWidth { expected, found: rows.cols() });
    }
    rows.first_non_finite_row().map_or(Ok(()), |row| Err(Error::NonFinite { row }))
}

/// Subjects that lack a side are left out.
pub(crate) struct Pairs {
    pub probes: Matrix<f64>,
    pub references: Matrix<f64>,
    pub subjects: usize,
    /// One for each row. They sum to 1.
    weights: Vec<f64>,
}

impl Pairs {
    pub fn new(probes: Embeddings, references: Embeddings) -> Result<Self> {
        let width = probes.rows.cols();
        if !(1..=MAX_DIMENSIONS).contains(&width) {
            return Err(Error::Dimensions { found: width, limit: MAX_DIMENSIONS });
        }
        let (probes, probes_of) = probes.by_subject(width)?;
        let (references, references_of) = references.by_subject(width)?;
        let (empty, weights) = (Matrix::zeros(0, width), Vec::new());
        let mut pairs = Self { probes: empty.clone(), references: empty, subjects: 0, weights };
        for (own, others) in
            probes_of.iter().filter_map(|(subject, own)| Some((own, references_of.get(subject)?)))
        {
            let mean = hfr_linalg::column_means(&references.select_rows(others));
            for &row in own {
                pairs.probes.push_row(probes.row(row));
                pairs.references.push_row(&mean);
                // More drawings of one person tell of the artist, but no more of how people differ.
                pairs.weights.push((own.len() as f64).sqrt().recip());
            }
            pairs.subjects += 1;
        }
        if pairs.subjects < 2 {
            return Err(Error::TooFewSubjects { found: pairs.subjects });
        }
        let total: f64 = pairs.weights.iter().sum();
        pairs.weights.iter_mut().for_each(|weight| *weight /= total);
        Ok(pairs)
    }

    /// The weighted mean of a row for each pair, and rows `D` such that `D' D` is their weighted covariance.
    pub fn centre(&self, rows: &Matrix<f64>) -> (Vec<f64>, Matrix<f64>) {
        let mut mean = vec![0.0; rows.cols()];
        rows.iter_rows().zip(&self.weights).for_each(|(row, &weight)| add_scaled(&mut mean, weight, row));
        let deviation = |row: usize, col: usize| self.weights[row].sqrt() * (rows[(row, col)] - mean[col]);
        let deviations = Matrix::from_fn(rows.rows(), rows.cols(), deviation);
        (mean, deviations)
    }
}
