//! The non-mate rates that hold for one probe.

use hfr_eval::{Calibration, NonMateRate};
use hfr_linalg::{Matrix, dot};

use crate::pipeline::Model;

/// The most enrolled subjects whose scores set a probe's rates.
pub(super) const COHORT: usize = 1000;

/// Rates counted among a cohort. The training subjects' may be far too high or too low for another artist or
/// camera, so they serve only for scores too rare to count, and only after they are raised to fit the cohort.
pub(super) struct Rates {
    counted: Calibration,
    trained: Option<Calibration>,
}

impl Rates {
    /// There are none for a small cohort.
    pub fn new(model: &Model, probe: &[f32], cohort: &Matrix) -> Option<Self> {
        if cohort.rows() < Calibration::FEWEST_GALLERY_SCORES {
            return None;
        }
        let scores = Vec::from_iter(cohort.iter_rows().map(|other| dot(probe, other)));
        let trained = model.calibration().and_then(|trained| trained.for_gallery(&scores));
        Some(Self { counted: Calibration::fit(&scores, scores.len()).ok()?, trained })
    }

    pub fn of(&self, score: f32) -> NonMateRate {
        match (self.counted.rate(score), self.trained.as_ref().map(|trained| trained.rate(score))) {
            (NonMateRate::Below(bound), Some(finer)) if finer.fraction() < bound => finer,
            (counted, _) => counted,
        }
    }
}
