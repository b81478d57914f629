//! A weight for each matcher's scores, from held-out training subjects.

use hfr_eval::Summary;
use hfr_linalg::{Matrix, add_scaled};

use super::folds::HeldOut;

/// Scales each of several matchers so that the spread of its non-mate scores is its share.
///
/// `scores` holds each matcher's matrix for each fold.
pub(super) fn weights(held_out: &HeldOut, scores: &[Vec<Matrix>], shares: &[f32]) -> Vec<f32> {
    let weight = |(own, share): (&Vec<Matrix>, &f32)| {
        let non_mates: Vec<f64> = held_out.non_mates(own).into_iter().map(f64::from).collect();
        let spread = Summary::of(&non_mates).and_then(|summary| summary.std);
        spread
            .filter(|&spread| spread > 0.0 && scores.len() > 1)
            .map_or(1.0, |spread| share * spread.recip() as f32)
    };
    scores.iter().zip(shares).map(weight).collect()
}

/// The fused scores of the folds that every matcher scored.
pub(super) fn weighted_sum(scores: &[Vec<Matrix>], weights: &[f32]) -> Vec<Matrix> {
    let sum = |fold: usize| {
        let mut sum = Matrix::zeros(scores[0][fold].rows(), scores[0][fold].cols());
        for (own, &weight) in scores.iter().zip(weights) {
            add_scaled(sum.as_mut_slice(), weight, own[fold].as_slice());
        }
        sum
    };
    (0..scores.iter().map(Vec::len).min().unwrap_or(0)).map(sum).collect()
}
