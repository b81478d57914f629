//! Holding training subjects out, so that a model's scores are known on people whom it has not seen.

use hfr_eval::Calibration;
use hfr_linalg::Matrix;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::TrainingImages;
use crate::pipeline::{Fold, Row, Side};
use crate::{Error, Result};

const FOLDS: usize = 5;

/// The fewest subjects with which every fold has a non-mate to score.
pub(super) const MIN_SUBJECTS: usize = 2 * FOLDS;

/// The most subjects whose images are scored, since scores grow with the square of their number.
const MAX_SCORED: usize = 5000;

/// With `all_references`, each fold's probes are also scored against the other folds' references.
pub(super) fn draw(rows: &[Row], seed: u64, all_references: bool) -> Vec<Fold> {
    let subjects = rows.iter().map(|row| row.subject + 1).max().unwrap_or(0);
    let mut place_of = Vec::from_iter(0..subjects);
    place_of.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    let fold = |fold| {
        let scored = |side, of_all: bool| {
            let is_scored = |row: &Row| {
                let place = place_of[row.subject];
                row.side == side
                    && row.synthesizer.is_none()
                    && place < MAX_SCORED
                    && (of_all || place % FOLDS == fold)
            };
            (0..rows.len()).filter(|&row| is_scored(&rows[row])).collect()
        };
        Fold {
            held_out: (0..subjects).filter(|&subject| place_of[subject] % FOLDS == fold).collect(),
            probes: scored(Side::Probe, false),
            references: scored(Side::Reference, all_references),
        }
    };
    (0..FOLDS)
        .map(fold)
        .filter(|fold: &Fold| !fold.probes.is_empty() && !fold.references.is_empty())
        .collect()
}

/// Checks what a matcher made of the folds.
pub(super) fn checked(folds: &[Fold], scores: Vec<Matrix>, matcher: &str) -> Result<Vec<Matrix>> {
    let fits = |(fold, scores): (&Fold, &Matrix)| {
        [scores.rows(), scores.cols()] == [fold.probes.len(), fold.references.len()]
    };
    match (folds.len().min(1)..=folds.len()).contains(&scores.len()) && folds.iter().zip(&scores).all(fits) {
        true => Ok(scores),
        false => Err(Error::Misbehaved {
            method: matcher.into(),
            promise: "a score for each probe and reference of a fold",
        }),
    }
}

/// Says whose scores a matrix of each fold holds.
pub(super) struct HeldOut<'a> {
    pub images: &'a TrainingImages,
    pub folds: &'a [Fold],
}

/// One held-out probe's scores.
pub(super) struct Search<'a> {
    /// Its row among the training images.
    pub probe: usize,
    pub subject: usize,
    pub fold: &'a Fold,
    rows: &'a [Row],
    scores: &'a [f32],
}

impl Search<'_> {
    /// The row, the subject and the score of each reference.
    pub fn references(&self) -> impl Iterator<Item = (usize, usize, f32)> {
        self.fold
            .references
            .iter()
            .zip(self.scores)
            .map(|(&row, &score)| (row, self.rows[row].subject, score))
    }

    /// Its scores against other held-out subjects.
    pub fn non_mates(&self) -> impl Iterator<Item = f32> {
        let is_non_mate = |subject| subject != self.subject && self.fold.held_out.contains(&subject);
        self.references().filter(move |&(_, subject, _)| is_non_mate(subject)).map(|(.., score)| score)
    }

    /// The row and the score of each of its own subject's references.
    pub fn mates(&self) -> impl Iterator<Item = (usize, f32)> {
        self.references()
            .filter(|&(_, subject, _)| subject == self.subject)
            .map(|(row, _, score)| (row, score))
    }
}

impl HeldOut<'_> {
    /// Each probe of the folds that `scores` has a matrix for.
    pub fn searches<'a>(&'a self, scores: &'a [Matrix]) -> impl Iterator<Item = Search<'a>> {
        let rows = &self.images.rows;
        self.folds.iter().zip(scores).flat_map(move |(fold, scores)| {
            let probes = fold.probes.iter().zip(scores.iter_rows());
            probes.map(move |(&probe, scores)| Search {
                probe,
                subject: rows[probe].subject,
                fold,
                rows,
                scores,
            })
        })
    }

    /// The scores between different subjects, each from a model that saw neither of them.
    pub fn non_mates(&self, scores: &[Matrix]) -> Vec<f32> {
        self.searches(scores).flat_map(|search| Vec::from_iter(search.non_mates())).collect()
    }

    pub fn calibration(&self, scores: &[Matrix]) -> Result<Calibration> {
        let subjects: usize = self.folds[..scores.len()].iter().map(|fold| fold.held_out.len()).sum();
        Ok(Calibration::fit(&self.non_mates(scores), subjects.min(MAX_SCORED))?)
    }
}
