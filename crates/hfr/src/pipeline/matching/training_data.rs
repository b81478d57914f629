//! What a matcher learns from.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use hfr_features::Reduction;
use hfr_linalg::{Matrix, Threads, multiply};

use super::batch::side_by_side;
use super::samples::kept_pairs;
use super::{Batch, FaceMaps, Reduced, Row, Samples};
use crate::pipeline::{Side, Training};
use crate::{Error, Result};

/// The training images of one matcher, with their labels. A subject may have any number of images on each side.
pub struct TrainingData<'a> {
    /// The images and their maps: real probes, real references, then synthesized images.
    pub faces: FaceMaps<'a>,
    /// What each of them shows.
    pub rows: Vec<Row>,
    /// The rows of each real probe and its reference.
    pub pairs: Vec<(usize, usize)>,
    /// The run that this is part of, with its seed. Its `faces` may hold subjects that are held out here.
    pub run: Training<'a>,
    /// Every training image, for the rows that a [`Fold`] names.
    whole: FaceMaps<'a>,
    reduced: OnceCell<(Samples, Vec<Option<Arc<Reduction>>>)>,
}

/// One round of cross-validation. Its rows are those of the whole training data, and are all real images.
#[derive(Debug, Clone)]
pub struct Fold {
    /// The subjects that are left out.
    pub held_out: BTreeSet<usize>,
    /// Their probes.
    pub probes: Vec<usize>,
    /// Their references, and perhaps other subjects' too.
    pub references: Vec<usize>,
}

impl<'a> TrainingData<'a> {
    pub(crate) fn new(
        faces: FaceMaps<'a>,
        rows: Vec<Row>,
        pairs: Vec<(usize, usize)>,
        run: Training<'a>,
    ) -> Self {
        Self { whole: faces.clone(), faces, rows, pairs, run, reduced: OnceCell::new() }
    }

    /// Fixes every random choice.
    pub fn seed(&self) -> u64 {
        self.run.seed
    }

    /// A row of features for each image, after the branch's PCA if it has one. Several maps lie side by side.
    ///
    /// # Errors
    ///
    /// If an extractor or the PCA fails.
    pub fn samples(&self) -> Result<&Samples> {
        if let Some((samples, _)) = self.reduced.get() {
            return Ok(samples);
        }
        let (mut maps, mut reductions, mut shape) = (Vec::new(), Vec::new(), None);
        for (map, branch) in self.faces.maps()?.into_iter().zip(self.faces.branches()) {
            shape = map.shape.filter(|_| maps.is_empty() && branch.pca.is_none());
            let (features, reduction) = match branch.pca {
                Some(dimensions) => {
                    let reduced = Reduced::fit(self.faces.runtime(), map.features, &self.rows, dimensions)?;
                    (reduced.features.clone(), Some(Arc::clone(&reduced.reduction)))
                }
                None => (map.features, None),
            };
            maps.push(features);
            reductions.push(reduction);
        }
        let samples = Samples {
            features: side_by_side(maps),
            rows: self.rows.clone(),
            pairs: self.pairs.clone(),
            shape,
        };
        Ok(&self.reduced.get_or_init(|| (samples, reductions)).0)
    }

    /// The same data without a fold's subjects. It gets a PCA of its own.
    pub fn without(&self, fold: &Fold) -> Self {
        self.select(|row| !fold.held_out.contains(&row.subject))
    }

    /// The scores of a fold's probes, one a row, against its references. `embed` is what was fitted to this data.
    ///
    /// # Errors
    ///
    /// If `embed` fails, or gives templates of another number or of two lengths.
    pub fn score(&self, fold: &Fold, embed: impl Fn(&Batch) -> Result<Matrix>) -> Result<Matrix> {
        let (reductions, matcher) = (self.reductions()?, self.faces.branches()[0].matcher.name());
        let templates = |side, rows: &[usize]| {
            let batch = Batch::new(side, self.whole.select(rows), &reductions);
            batch.checked(matcher, embed(&batch)?)
        };
        let (probes, references) =
            (templates(Side::Probe, &fold.probes)?, templates(Side::Reference, &fold.references)?);
        if probes.cols() != references.cols() {
            return Err(Error::Misbehaved {
                method: matcher.into(),
                promise: "templates of one length on both sides",
            });
        }
        Ok(multiply(probes.view(), references.t(), Threads::All))
    }

    /// The PCA of each map that has one.
    pub(crate) fn reductions(&self) -> Result<Vec<Option<Arc<Reduction>>>> {
        let branches = self.faces.branches();
        if branches.iter().any(|branch| branch.pca.is_some()) {
            self.samples()?;
        }
        Ok(self.reduced.get().map_or(vec![None; branches.len()], |(_, reductions)| reductions.clone()))
    }

    /// The rows that `keep` accepts, in the PCA of all the rows.
    pub(crate) fn in_same_pca(&self, keep: impl Fn(&Row) -> bool) -> Result<Self> {
        let reduced = (self.samples()?.select(&keep), self.reductions()?);
        Ok(Self { reduced: reduced.into(), ..self.select(keep) })
    }

    fn select(&self, keep: impl Fn(&Row) -> bool) -> Self {
        let kept: Vec<usize> = (0..self.rows.len()).filter(|&row| keep(&self.rows[row])).collect();
        Self {
            faces: self.faces.select(&kept),
            rows: kept.iter().map(|&row| self.rows[row]).collect(),
            pairs: kept_pairs(&self.pairs, &kept),
            run: self.run,
            whole: self.whole.clone(),
            reduced: OnceCell::new(),
        }
    }
}
