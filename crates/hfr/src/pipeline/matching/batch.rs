//! What a fitted matcher embeds.

use std::cell::OnceCell;
use std::sync::Arc;

use hfr_features::Reduction;
use hfr_linalg::Matrix;

use super::FaceMaps;
use crate::pipeline::Side;
use crate::{Error, Result};

/// Some probes, or some references.
pub struct Batch<'a> {
    /// Which of the two they are.
    pub side: Side,
    /// The faces, with their images and their maps.
    pub faces: FaceMaps<'a>,
    /// The PCA of each map that has one.
    reductions: &'a [Option<Arc<Reduction>>],
    reduced: OnceCell<Matrix>,
}

impl<'a> Batch<'a> {
    pub(crate) fn new(side: Side, faces: FaceMaps<'a>, reductions: &'a [Option<Arc<Reduction>>]) -> Self {
        Self { side, faces, reductions, reduced: OnceCell::new() }
    }

    /// A row for each face, like those of [`TrainingData::samples`](super::TrainingData::samples): its maps after
    /// their PCA, side by side.
    ///
    /// # Errors
    ///
    /// If an extractor fails, or a map does not fit its PCA.
    pub fn features(&self) -> Result<&Matrix> {
        if let Some(features) = self.reduced.get() {
            return Ok(features);
        }
        let reduce = |(index, map): (usize, super::Map)| match self.reductions.get(index) {
            Some(Some(reduction)) => Ok(reduction.transform(&map.features, self.side as usize)?),
            _ => Ok(map.features),
        };
        let maps = self.faces.maps()?.into_iter().enumerate().map(reduce).collect::<Result<_>>()?;
        Ok(self.reduced.get_or_init(|| side_by_side(maps)))
    }

    /// Checks what a matcher made of these faces.
    pub(crate) fn checked(&self, matcher: &str, templates: Matrix) -> Result<Matrix> {
        match templates.rows() == self.faces.len() {
            true => Ok(templates),
            false => Err(Error::Misbehaved { method: matcher.into(), promise: "a template for each face" }),
        }
    }
}

pub(super) fn side_by_side(mut maps: Vec<Matrix>) -> Matrix {
    if maps.len() == 1 { maps.remove(0) } else { Matrix::join_columns(&Vec::from_iter(&maps)) }
}
