//! What is learned, and the templates that it makes.

use hfr_linalg::{Matrix, Threads, dot, multiply, normalize_rows};
use serde::{Deserialize, Serialize};

use crate::pairs::check_rows;
use crate::{Error, Result};

/// A fitted adaptation. The score of a probe and a reference is the inner product of their templates.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Model {
    pub(crate) probe: Matrix,
    pub(crate) reference: Matrix,
    /// The covariance of probes' templates, with a mean eigenvalue of 1.
    pub(crate) spread: Matrix,
}

impl Model {
    /// A template of unit length for each probe's embedding.
    ///
    /// # Errors
    ///
    /// If the rows are not finite, or not as long as the training rows.
    pub fn embed_probes(&self, rows: &Matrix) -> Result<Matrix> {
        self.transform(rows, &self.probe)
    }

    /// A template of about unit length for each reference's embedding.
    ///
    /// # Errors
    ///
    /// As [`Model::embed_probes`].
    pub fn embed_references(&self, rows: &Matrix) -> Result<Matrix> {
        let mut templates = self.transform(rows, &self.reference)?;
        let weighted = multiply(templates.view(), self.spread.view(), Threads::All);
        for (template, weighted) in templates.iter_rows_mut().zip(weighted.iter_rows()) {
            let spread = dot(template, weighted).max(f32::MIN_POSITIVE).sqrt();
            template.iter_mut().for_each(|value| *value /= spread);
        }
        Ok(templates)
    }

    fn transform(&self, rows: &Matrix, transform: &Matrix) -> Result<Matrix> {
        let size = self.spread.rows();
        let is_square = |matrix: &&Matrix| [matrix.rows(), matrix.cols()] == [size; 2];
        if size == 0 || ![transform, &self.spread].iter().all(is_square) {
            return Err(Error::Damaged);
        }
        check_rows(rows, size)?;
        let rows = hfr_linalg::View::new(rows.rows(), size, rows.as_slice());
        let mut templates = multiply(rows, transform.view(), Threads::All);
        normalize_rows(&mut templates);
        Ok(templates)
    }
}
