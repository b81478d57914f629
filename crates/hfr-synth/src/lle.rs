//! Locally linear embedding.

use hfr_base::check_range;
use hfr_data::Image;
use hfr_linalg::{Threads, solve_positive_definite};
use serde::{Deserialize, Serialize};

use crate::engine::{ExemplarMethod, Exemplars, Finder, Products, Query, Scene};
use crate::{Patches, Result, Search};

/// Locally linear embedding: each patch is rebuilt from its nearest neighbours.
///
/// With `Z` the candidates' guides less the input's, and `t` their mean squared length, the weights
/// minimise `|Z'w|² + ridge t |w|²` subject to `sum(w) = 1`, and blend the candidates' targets.
///
/// ```
/// let five_neighbours = hfr_synth::Lle { candidates: 5, ..Default::default() };
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Lle {
    /// The grid (default 16, overlapping by 10).
    pub patches: Patches,
    /// How neighbours are found.
    pub search: Search,
    /// The neighbours of each patch (default 15).
    pub candidates: usize,
    /// How strongly the weights are spread (default 0.3).
    pub ridge: f32,
}

impl Default for Lle {
    fn default() -> Self {
        Self {
            patches: Patches { size: 16, overlap: 10 },
            search: Search::default(),
            candidates: 15,
            ridge: 0.3,
        }
    }
}

/// Writes a node's matrix `Z Z' + ridge t I`, kept positive definite even where all patches are equal.
pub(crate) fn reconstruction_cost(
    scene: &Scene,
    node: usize,
    ridge: f32,
    products: &mut Products,
    out: &mut [f32],
) {
    scene.compare_guides(node, products);
    let spread = ridge * products.about_first(out) + 1e-5 * products.row(0)[0] + 1e-3;
    out.iter_mut().step_by(scene.count + 1).for_each(|diagonal| *diagonal += spread);
}

impl Lle {
    pub(crate) fn finder<'a>(&self, exemplars: &'a Exemplars) -> Result<Finder<'a>> {
        Finder::new(exemplars, self.patches, self.search, self.candidates)
    }

    pub(crate) fn weights(&self, scene: &Scene) -> Result<Vec<f32>> {
        let (mut products, mut system) = (Products::default(), vec![0.0; scene.count * scene.count]);
        let mut weights = vec![1.0; scene.locations.len()];
        for (node, weights) in weights.chunks_exact_mut(scene.count).enumerate() {
            reconstruction_cost(scene, node, self.ridge, &mut products, &mut system);
            solve_positive_definite(&mut system, scene.count, weights, Threads::One)?;
            let total: f32 = weights.iter().sum();
            weights.iter_mut().for_each(|weight| *weight /= total);
        }
        Ok(weights)
    }
}

impl ExemplarMethod for Lle {
    fn geometry(&mut self) -> &mut Patches {
        &mut self.patches
    }

    fn check(&self, frame: (usize, usize)) -> Result<()> {
        check_range("ridge", self.ridge, 0.001..=1000.0)?;
        self.search.check(self.patches, self.candidates, frame)
    }

    fn synthesize(&self, exemplars: &Exemplars, queries: &[Query], _: u64) -> Result<Vec<Image>> {
        let synthesize = |scene: &Scene| Ok(scene.blend_targets(&self.weights(scene)?).to_image());
        self.finder(exemplars)?.map(("synthesizing with", "lle"), queries, synthesize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Rect;
    use crate::testing::{crop, crop_all, mean_squared_difference, mix, noise_exemplars};

    /// Under a sum constraint, the minimum is where the objective's slope is the same for every weight.
    #[test]
    fn weights_meet_the_optimality_conditions_and_blend_the_targets() {
        let exemplars = noise_exemplars(12, (18, 12), 1);
        let params = Lle { patches: Patches { size: 6, overlap: 0 }, candidates: 7, ..Lle::default() };
        let finder = params.finder(&exemplars).unwrap();
        let scene = finder.scene(&exemplars.held_out(3));
        let weights = params.weights(&scene).unwrap();
        let synthesized = scene.blend_targets(&weights).to_image();
        for (node, weights) in weights.chunks(7).enumerate() {
            let (locations, rect) = (scene.candidates(node), finder.grid.rect(node));
            let whole = Rect { x: 0, y: 0, ..rect };
            let (guides, input) = (crop_all(&finder.guides, locations, whole), crop(&scene.guide, rect));
            let spread =
                guides.iter_rows().map(|row| mean_squared_difference(row, &input)).sum::<f64>() / 7.0;
            let rebuilt = mix(&guides, weights);
            let slope = |index: usize| {
                let pull: f64 =
                    (0..36).map(|at| (guides[(index, at)] - input[at]) * (rebuilt[at] - input[at])).sum();
                pull / 36.0 + f64::from(params.ridge * weights[index]) * spread
            };
            assert!((1..7).all(|index| (slope(index) / slope(0) - 1.0).abs() < 1e-4));
            assert!((weights.iter().sum::<f32>() - 1.0).abs() < 1e-5);
            let expected = mix(&crop_all(&exemplars.targets, locations, whole), weights);
            assert!(mean_squared_difference(&crop(&synthesized, rect), &expected) < 0.25);
        }
    }
}
