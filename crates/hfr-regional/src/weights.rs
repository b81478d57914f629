//! How much each map counts, judged on held-out training subjects.

use hfr_eval::Summary;
use hfr_linalg::{Matrix, Threads, multiply};

/// The held-out subjects that it takes to move the weights halfway from equal to what was measured.
const SUBJECTS_TO_TRUST: f64 = 20.0;

/// The scores of every held-out probe against every held-out reference.
#[derive(Default)]
pub(crate) struct HeldOutScores {
    pub(crate) mates: Vec<f32>,
    pub(crate) non_mates: Vec<f32>,
}

impl HeldOutScores {
    /// Rows `2 i` and `2 i + 1` of `templates` are a probe and a reference of the `i`th subject.
    pub(crate) fn of(templates: &Matrix) -> Self {
        let [probes, references] =
            [0, 1].map(|side| Matrix::from_rows(templates.iter_rows().skip(side).step_by(2)));
        let table = multiply(probes.view(), references.t(), Threads::All);
        let mut scores = Self::default();
        for (own, row) in table.iter_rows().enumerate() {
            for (other, &score) in row.iter().enumerate() {
                if own == other { &mut scores.mates } else { &mut scores.non_mates }.push(score);
            }
        }
        scores
    }

    /// The mates' lead over the non-mates' variance: the weight in the likelihood ratio of independent,
    /// Gaussian scores. Unlike a rank-1 rate it does not saturate.
    fn merit(&self) -> Option<f64> {
        let [mates, non_mates] = [&self.mates, &self.non_mates]
            .map(|scores| Summary::of(&scores.iter().copied().map(f64::from).collect::<Vec<_>>()));
        let (mates, non_mates) = (mates?, non_mates?);
        Some((mates.mean - non_mates.mean) / non_mates.std?.powi(2))
            .filter(|merit| merit.is_finite() && *merit > 0.0)
    }
}

/// A weight for each map's scores. Their mean is 1.
pub(crate) fn weigh(maps: &[HeldOutScores]) -> Vec<f32> {
    let merits: Vec<f64> = maps.iter().map(|scores| scores.merit().unwrap_or(0.0)).collect();
    let mean = merits.iter().sum::<f64>() / merits.len() as f64;
    let subjects = maps[0].mates.len() as f64;
    let trust = subjects / (subjects + SUBJECTS_TO_TRUST);
    let weight = |merit: &f64| if mean > 0.0 { 1.0 + trust * (merit / mean - 1.0) } else { 1.0 };
    merits.iter().map(|merit| weight(merit) as f32).collect()
}
