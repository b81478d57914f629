//! A weight for each matcher's scores, from held-out training subjects.

use std::collections::BTreeMap;

use hfr_eval::Summary;
use hfr_linalg::{Matrix, add_scaled};
use serde::{Deserialize, Serialize};

use super::folds::{HeldOut, Search};

/// The subjects with other photos that it takes to move the shares halfway from the recipe's to what was measured.
const SUBJECTS_TO_TRUST: f32 = 20.0;

/// Where each matcher's share of the score comes from. Its share is the spread of its held-out non-mate scores.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fusion {
    /// The branches' `weight`.
    #[default]
    Fixed,
    /// That, moved toward each matcher's lead on held-out probes with *other* photos of their subjects.
    ///
    /// A probe's own photo never counts, since it favours whatever matches the picture.
    OtherPhoto,
}

impl Fusion {
    /// What each matcher's scores are multiplied by. `scores` holds each matcher's matrix for each fold.
    pub(super) fn weights(
        self,
        held_out: &HeldOut,
        scores: &[Vec<Matrix>],
        mut shares: Vec<f32>,
    ) -> Vec<f32> {
        if scores.len() == 1 {
            return vec![1.0];
        }
        let scale = |own: &Vec<Matrix>| {
            let spread = summary(held_out.non_mates(own)).and_then(|summary| summary.std);
            spread.filter(|&spread| spread > 0.0).map_or(1.0, |spread| spread.recip() as f32)
        };
        let scales = Vec::from_iter(scores.iter().map(scale));
        if self == Self::OtherPhoto {
            let (leads, subjects) = other_photo_leads(held_out, scores, &scales);
            move_toward(&mut shares, &leads, subjects);
            tracing::debug!(
                "{subjects} subjects with other photos gave leads {leads:.2?} and shares {shares:.2?}"
            );
        }
        shares.iter().zip(scales).map(|(share, scale)| share * scale).collect()
    }
}

fn summary(scores: impl IntoIterator<Item = f32>) -> Option<Summary> {
    Summary::of(&Vec::from_iter(scores.into_iter().map(f64::from)))
}

/// How far each matcher puts other photos above strangers, as a mean over the subjects that have any, and their number.
///
/// For independent Gaussian scores of unit spread, these leads are the weights of the likelihood ratio.
fn other_photo_leads(held_out: &HeldOut, scores: &[Vec<Matrix>], scales: &[f32]) -> (Vec<f32>, usize) {
    let fused = weighted_sum(scores, scales);
    let own_photos = Vec::from_iter(held_out.searches(&fused).map(|search| own_photo(held_out, &search)));
    let (mut leads, mut subjects) = (Vec::new(), 0);
    for (scores, scale) in scores.iter().zip(scales) {
        let mut by_subject = BTreeMap::<usize, Vec<f32>>::new();
        for (search, &own) in held_out.searches(scores).zip(&own_photos) {
            let others = search.mates().filter(|&(row, _)| Some(row) != own).map(|(_, score)| score);
            if let Some((mates, strangers)) = summary(others).zip(summary(search.non_mates())) {
                by_subject.entry(search.subject).or_default().push((mates.mean - strangers.mean) as f32);
            }
        }
        subjects = by_subject.len();
        let means = by_subject.into_values().filter_map(summary).map(|own| own.mean as f32);
        leads.push(scale * summary(means).map_or(0.0, |all| all.mean.max(0.0) as f32));
    }
    (leads, subjects)
}

/// The reference of a probe's shot, or else the mate that scores best, since it may have been made from that one.
fn own_photo(held_out: &HeldOut, search: &Search) -> Option<usize> {
    let shot = |row: usize| held_out.images.faces[row].entry.shot();
    let own = shot(search.probe);
    let best = || search.mates().max_by(|a, b| a.1.total_cmp(&b.1));
    search.mates().find(|&(row, _)| shot(row) == own).or_else(best).map(|(row, _)| row)
}

/// The shares keep their sum, and each stays positive.
fn move_toward(shares: &mut [f32], leads: &[f32], subjects: usize) {
    let (total, total_lead) = (shares.iter().sum::<f32>(), leads.iter().sum::<f32>());
    if total_lead > 0.0 {
        let trust = subjects as f32 / (subjects as f32 + SUBJECTS_TO_TRUST);
        for (share, lead) in shares.iter_mut().zip(leads) {
            *share = (1.0 - trust) * *share + trust * total * lead / total_lead;
        }
    }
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

#[cfg(test)]
mod tests {
    use hfr_data::{Entry, Image};

    use super::super::{TrainingImages, folds};
    use super::*;
    use crate::pipeline::{Face, Row, Side};

    /// The first matcher's share of two, for 60 subjects with a probe and `photos` references each. That matcher finds a
    /// person in any photo, and the second knows only the probe's own, which is the first.
    fn share_of_the_first(fusion: Fusion, photos: usize, probe_name: &str) -> f32 {
        let mut images = TrainingImages { faces: Vec::new(), rows: Vec::new(), pairs: Vec::new() };
        for (subject, place) in (0..60).flat_map(|subject| (0..=photos).map(move |place| (subject, place))) {
            let (side, name) = if place == 0 {
                (Side::Probe, probe_name.into())
            } else {
                (Side::Reference, format!("photo{place}"))
            };
            images.faces.push(Face::new(
                Entry { path: name.into(), ..Entry::default() },
                Image::new(1, 1, 1, vec![0]),
            ));
            images.rows.push(Row { subject, side, synthesizer: None });
        }
        let folds = folds::draw(&images.rows, 0, false);
        let scores = [[3.0, 3.0], [9.0, 0.0]].map(|[own, other]| {
            Vec::from_iter(folds.iter().map(|fold| {
                Matrix::from_fn(fold.probes.len(), fold.references.len(), |row, col| {
                    match fold.references[col].wrapping_sub(fold.probes[row]) {
                        1 => own,
                        place if place <= photos => other,
                        _ => {
                            (row as f32 - (col / photos) as f32).signum()
                                * if row % 2 == 0 { 1.0 } else { -1.0 }
                        }
                    }
                })
            }))
        });
        let weights = fusion.weights(&HeldOut { images: &images, folds: &folds }, &scores, vec![1.0, 3.0]);
        weights[0] / (weights[0] + weights[1])
    }

    #[test]
    fn only_other_photos_move_the_shares() {
        let moved = 0.25 * 0.25 + 0.75;
        for (fusion, photos, probe_name, expected) in [
            (Fusion::OtherPhoto, 1, "photo1", 0.25),
            (Fusion::OtherPhoto, 1, "sketch", 0.25),
            (Fusion::OtherPhoto, 3, "photo1", moved),
            (Fusion::OtherPhoto, 3, "sketch", moved),
            (Fusion::Fixed, 3, "photo1", 0.25),
        ] {
            let share = share_of_the_first(fusion, photos, probe_name);
            assert!((share - expected).abs() < 0.03, "{fusion:?} with {photos} photos: {share}");
        }
    }
}
