//! Sparse feature selection.

use hfr_base::check_range;
use hfr_data::Image;
use hfr_linalg::Lasso;
use serde::{Deserialize, Serialize};

use crate::engine::{ExemplarMethod, Exemplars, Finder, Products, Query, Scene};
use crate::{Patches, Result, Search};

/// A constant coordinate added to every patch, in grey levels. It gives a flat patch a direction,
/// and draws the code's sum toward one.
const ANCHOR: f32 = 8.0;

/// Sparse feature selection: sparse coding decides which neighbours a patch has, and how many.
///
/// The input's guide `x` and its candidates' `dₖ` lose the input's mean, gain a constant coordinate
/// and are scaled to unit length. The code minimises `½|x − Σ aₖ dₖ|² + penalty Σ aₖ` over `a ≥ 0`.
/// Weights under `threshold` of their sum are dropped, and the rest blend the candidates' targets.
///
/// ```
/// let fewer_neighbours = hfr_synth::Sfs { threshold: 0.1, ..Default::default() };
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Sfs {
    /// The grid (default 20, overlapping by 14).
    pub patches: Patches,
    /// How candidates are found.
    pub search: Search,
    /// The atoms that each patch may choose from (default 15).
    pub candidates: usize,
    /// The weight of the code's sum (default 0.05).
    pub penalty: f32,
    /// The least share of the weight that keeps a neighbour (default 0.01).
    pub threshold: f32,
}

impl Default for Sfs {
    fn default() -> Self {
        let (patches, search) = (Patches { size: 20, overlap: 14 }, Search::default());
        Self { patches, search, candidates: 15, penalty: 0.05, threshold: 0.01 }
    }
}

impl Sfs {
    pub(crate) fn finder<'a>(&self, exemplars: &'a Exemplars) -> Result<Finder<'a>> {
        Finder::new(exemplars, self.patches, self.search, self.candidates)
    }

    pub(crate) fn weights(&self, scene: &Scene) -> Vec<f32> {
        let count = scene.count;
        let (mut products, mut lasso) = (Products::default(), Lasso::new(self.penalty.into()).non_negative());
        let (mut scales, mut cosines) = (vec![0.0; count + 1], vec![0.0; (count + 1) * count]);
        let mut weights = vec![0.0; scene.locations.len()];
        for (node, weights) in weights.chunks_exact_mut(count).enumerate() {
            scene.compare_guides(node, &mut products);
            for (patch, scale) in scales.iter_mut().enumerate() {
                *scale = (products.row(patch)[patch] + ANCHOR * ANCHOR).sqrt().recip();
            }
            for (patch, cosines) in cosines.chunks_exact_mut(count).enumerate() {
                let own = scales[patch];
                for ((cosine, product), scale) in
                    cosines.iter_mut().zip(&products.row(patch)[1..]).zip(&scales[1..])
                {
                    *cosine = (product + ANCHOR * ANCHOR) * (own * scale);
                }
            }
            let (correlations, gram) = cosines.split_at(count);
            lasso.solve(gram, correlations, weights);
            weights.iter_mut().zip(&scales[1..]).for_each(|(weight, scale)| *weight *= scale);
            select(weights, self.threshold);
        }
        weights
    }
}

/// Drops small weights, never the largest, and scales the rest to sum to one. An empty code takes
/// the nearest candidate.
fn select(weights: &mut [f32], threshold: f32) {
    let least = (threshold * weights.iter().sum::<f32>()).min(weights.iter().copied().fold(0.0, f32::max));
    weights.iter_mut().for_each(|weight| *weight = if *weight < least { 0.0 } else { *weight });
    match weights.iter().sum::<f32>() {
        0.0 => weights[0] = 1.0,
        total => weights.iter_mut().for_each(|weight| *weight /= total),
    }
}

impl ExemplarMethod for Sfs {
    fn geometry(&mut self) -> &mut Patches {
        &mut self.patches
    }

    fn check(&self, frame: (usize, usize)) -> Result<()> {
        check_range("penalty", self.penalty, 0.0..=1.0)?;
        check_range("threshold", self.threshold, 0.0..=1.0)?;
        self.search.check(self.patches, self.candidates, frame)
    }

    fn synthesize(&self, exemplars: &Exemplars, queries: &[Query], _: u64) -> Result<Vec<Image>> {
        let synthesize = |scene: &Scene| Ok(scene.blend_targets(&self.weights(scene)).to_image());
        self.finder(exemplars)?.map(("synthesizing with", "sfs"), queries, synthesize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Rect;
    use crate::testing::{crop, crop_all, noise_exemplars};

    fn inner(left: &[f64], right: &[f64]) -> f64 {
        left.iter().zip(right).map(|(left, right)| left * right).sum()
    }

    #[test]
    fn weights_equal_those_of_coordinate_descent_on_the_pixels() {
        let exemplars = noise_exemplars(16, (12, 8), 1);
        let patches = Patches { size: 4, overlap: 0 };
        let params = Sfs { patches, candidates: 12, penalty: 0.1, threshold: 0.0, ..Sfs::default() };
        let finder = params.finder(&exemplars).unwrap();
        let scene = finder.scene(&exemplars.held_out(0));
        for (node, weights) in params.weights(&scene).chunks(12).enumerate() {
            let rect = finder.grid.rect(node);
            let input = crop(&scene.guide, rect);
            let level = (input.iter().sum::<f64>() / 16.0).round();
            let unit = |patch: &[f64]| {
                let lifted: Vec<f64> =
                    patch.iter().map(|value| (value - level) / 4.0).chain([ANCHOR.into()]).collect();
                let length = inner(&lifted, &lifted).sqrt();
                (Vec::from_iter(lifted.iter().map(|value| value / length)), length)
            };
            let guides = crop_all(&finder.guides, scene.candidates(node), Rect { x: 0, y: 0, ..rect });
            let atoms: Vec<_> = guides.iter_rows().map(unit).collect();
            let (mut residual, mut code) = (unit(&input).0, [0.0; 12]);
            for index in (0..12).cycle().take(12_000) {
                let step = (inner(&atoms[index].0, &residual) - 0.1).max(-code[index]);
                code[index] += step;
                residual.iter_mut().zip(&atoms[index].0).for_each(|(left, atom)| *left -= step * atom);
            }
            let expected: Vec<f64> =
                code.iter().zip(&atoms).map(|(weight, (_, length))| weight / length).collect();
            let total: f64 = expected.iter().sum();
            assert!(
                weights
                    .iter()
                    .zip(expected)
                    .all(|(&found, weight)| (f64::from(found) - weight / total).abs() < 1e-4)
            );
            assert!(weights.contains(&0.0));
        }
    }

    #[test]
    fn selection_drops_small_weights_but_always_leaves_one() {
        let selected = |mut weights: [f32; 3], threshold| {
            select(&mut weights, threshold);
            weights
        };
        assert_eq!(selected([0.1, 3.0, 1.0], 0.1), [0.0, 0.75, 0.25]);
        assert_eq!(selected([1.0, 3.0, 2.0], 0.9), [0.0, 1.0, 0.0]);
        assert_eq!(selected([0.0; 3], 0.1), [1.0, 0.0, 0.0]);
    }
}
