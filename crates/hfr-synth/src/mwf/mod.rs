//! Markov weight fields.

mod programme;

use hfr_base::check_range;
use hfr_data::Image;
use serde::{Deserialize, Serialize};

use self::programme::Programme;
use crate::engine::{ExemplarMethod, Exemplars, Finder, Products, Query, Scene, add_scaled};
use crate::lle::reconstruction_cost;
use crate::{Patches, Result, Search};

/// Markov weight fields (Zhou, Kuang and Wong): one convex programme over the whole image.
///
/// Each node `i` has weights `wᵢ ≥ 0` that sum to one. They minimise
/// `Σᵢ (|Zᵢ'wᵢ|² + ridge tᵢ |wᵢ|²) + smoothness Σᵢⱼ |Oᵢⱼ'wᵢ − Oⱼᵢ'wⱼ|²`, where `Z` and `t` are as in
/// [`Lle`](crate::Lle) and `Oᵢⱼ` holds node `i`'s candidate targets where it overlaps its neighbour `j`.
/// Squared lengths of patches are means over their values.
///
/// ```
/// let on_small_patches = hfr_synth::Mwf { patches: hfr_synth::Patches::AJL_PAPER, ..Default::default() };
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Mwf {
    /// The grid (default 16, overlapping by 10).
    pub patches: Patches,
    /// How candidates are found.
    pub search: Search,
    /// The candidates of each node (default 10).
    pub candidates: usize,
    /// The weight of agreement between neighbours (default 0.05).
    pub smoothness: f32,
    /// How strongly the weights are spread (default 0.1).
    pub ridge: f32,
    /// The duality gap at which to stop, as a share of the objective (default 0.02).
    pub tolerance: f32,
}

impl Default for Mwf {
    fn default() -> Self {
        let (patches, search) = (Patches { size: 16, overlap: 10 }, Search::default());
        Self { patches, search, candidates: 10, smoothness: 0.05, ridge: 0.1, tolerance: 0.02 }
    }
}

impl Mwf {
    fn programme(&self, scene: &Scene) -> Programme {
        let (count, area, edges) = (scene.count, scene.count * scene.count, scene.grid().edges());
        let (mut own, mut shared) =
            (vec![0.0; scene.grid().nodes().len() * area], Vec::with_capacity(edges.len() * 2 * area));
        let mut products = Products::default();
        for (node, own) in own.chunks_exact_mut(area).enumerate() {
            reconstruction_cost(scene, node, self.ridge, &mut products, own);
        }
        for &edge in &edges {
            scene.compare_overlaps(edge, &mut products);
            for (node, start, other) in [(edge.first, 0, count), (edge.second, count, 0)] {
                for (index, own) in own[node * area..][..area].chunks_exact_mut(count).enumerate() {
                    let row = products.row(start + index);
                    add_scaled(own, self.smoothness, &row[start..]);
                    shared.extend(row[other..][..count].iter().map(|product| -self.smoothness * product));
                }
            }
        }
        Programme { count, own, edges, shared }
    }
}

impl ExemplarMethod for Mwf {
    fn geometry(&mut self) -> &mut Patches {
        &mut self.patches
    }

    fn check(&self, frame: (usize, usize)) -> Result<()> {
        check_range("smoothness", self.smoothness, 0.0..=100.0)?;
        check_range("ridge", self.ridge, 0.0..=1000.0)?;
        check_range("tolerance", self.tolerance, 0.00001..=1.0)?;
        self.search.check(self.patches, self.candidates, frame)
    }

    fn synthesize(&self, exemplars: &Exemplars, queries: &[Query], _: u64) -> Result<Vec<Image>> {
        let synthesize =
            |scene: &Scene| Ok(scene.blend_targets(&self.programme(scene).solve(self.tolerance)).to_image());
        Finder::new(exemplars, self.patches, self.search, self.candidates)?.map(
            ("synthesizing with", "mwf"),
            queries,
            synthesize,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Rect;
    use crate::testing::{crop, crop_all, mean_squared_difference, mix, noise_exemplars};

    /// The documented objective, from the pixels.
    fn objective(params: &Mwf, scene: &Scene, weights: &[f32]) -> f64 {
        let (grid, targets) = (scene.grid(), &scene.finder.exemplars.targets);
        let weights_of = |node: usize| &weights[node * scene.count..][..scene.count];
        let mut total = 0.0;
        for node in grid.nodes() {
            let (rect, locations) = (grid.rect(node), scene.candidates(node));
            let guides = crop_all(&scene.finder.guides, locations, Rect { x: 0, y: 0, ..rect });
            let input = crop(&scene.guide, rect);
            let spread: f64 = guides.iter_rows().map(|row| mean_squared_difference(row, &input)).sum();
            let squares: f32 = weights_of(node).iter().map(|weight| weight * weight).sum();
            total += mean_squared_difference(&mix(&guides, weights_of(node)), &input);
            total += f64::from(params.ridge * squares) * spread / scene.count as f64;
        }
        for edge in grid.edges() {
            let blend = |node, part| mix(&crop_all(targets, scene.candidates(node), part), weights_of(node));
            let overlap = grid.overlap(edge);
            let (first, second) =
                (blend(edge.first, overlap), blend(edge.second, Rect { x: 0, y: 0, ..overlap }));
            total += f64::from(params.smoothness) * mean_squared_difference(&first, &second);
        }
        total
    }

    /// A convex function over simplices is least where no transfer between two weights lowers it.
    #[test]
    fn the_weights_minimise_the_whole_image_objective() {
        let exemplars = noise_exemplars(10, (9, 8), 1);
        let params =
            Mwf { patches: Patches { size: 4, overlap: 1 }, smoothness: 1.0, ridge: 0.01, ..Mwf::default() };
        let finder = Finder::new(&exemplars, params.patches, params.search, 8).unwrap();
        let scene = finder.scene(&exemplars.held_out(0));
        let weights = params.programme(&scene).solve(1e-5);
        let least = objective(&params, &scene, &weights);
        assert!(weights.contains(&0.0) && weights.iter().all(|&weight| weight >= 0.0));
        assert!(weights.chunks(8).all(|node| (node.iter().sum::<f32>() - 1.0).abs() < 1e-5));
        for from in (0..weights.len()).filter(|&from| weights[from] > 0.0) {
            for to in from / 8 * 8..from / 8 * 8 + 8 {
                let (mut moved, step) = (weights.clone(), weights[from].min(0.002));
                moved[from] -= step;
                moved[to] += step;
                assert!(objective(&params, &scene, &moved) > least - 2e-3, "{from} to {to}");
            }
        }
        let rough = objective(&params, &scene, &params.programme(&scene).solve(params.tolerance));
        assert!(rough <= least * f64::from(1.0 + params.tolerance));
    }
}
