//! Markov random fields.

mod field;
mod quilt;

use hfr_base::check_range;
use hfr_data::Image;
use serde::{Deserialize, Serialize};

use self::field::Field;
use crate::engine::{ExemplarMethod, Exemplars, Finder, PatchLocation, Products, Query, Scene};
use crate::{Patches, Result, Search};

/// A Markov random field (Wang and Tang, at one scale): each node copies one training patch whole.
///
/// Belief propagation chooses the candidates to minimise `Σᵢ Dᵢ + smoothness Σᵢⱼ Vᵢⱼ`, where `D` is the
/// mean squared difference of a candidate's guide from the input's, and `V` that of two neighbours'
/// targets where they overlap. Patches are joined along minimum-error seams, so strokes stay sharp.
///
/// ```
/// let smoother = hfr_synth::Mrf { smoothness: 1.0, ..Default::default() };
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Mrf {
    /// The grid (default 10, overlapping by 5).
    pub patches: Patches,
    /// How candidates are found.
    pub search: Search,
    /// The candidates of each node (default 16).
    pub candidates: usize,
    /// The weight of agreement between neighbours (default 0.2).
    pub smoothness: f32,
    /// The passes of messages down the image and back (default 5).
    pub rounds: usize,
}

impl Default for Mrf {
    fn default() -> Self {
        Self {
            patches: Patches::AJL_PAPER,
            search: Search::default(),
            candidates: 16,
            smoothness: 0.2,
            rounds: 5,
        }
    }
}

impl Mrf {
    fn field(&self, scene: &Scene) -> Field {
        let (count, edges, mut products) = (scene.count, scene.grid().edges(), Products::default());
        let mut data = Vec::with_capacity(scene.locations.len());
        for node in scene.grid().nodes() {
            scene.compare_guides(node, &mut products);
            data.extend((1..=count).map(|candidate| products.distance(0, candidate)));
        }
        let (mut pairwise, mut squares) = (Vec::with_capacity(edges.len() * 2 * count * count), Vec::new());
        for &edge in &edges {
            scene.compare_overlaps(edge, &mut products);
            squares.clear();
            squares.extend((0..2 * count).map(|patch| products.row(patch)[patch]));
            for (patch, &own) in squares.iter().enumerate() {
                let others = if patch < count { count..2 * count } else { 0..count };
                let terms = squares[others.clone()].iter().zip(&products.row(patch)[others]);
                pairwise
                    .extend(terms.map(|(other, product)| self.smoothness * (own + other - 2.0 * product)));
            }
        }
        Field { count, data, edges, pairwise }
    }

    fn choose(&self, scene: &Scene) -> Vec<PatchLocation> {
        let labels = self.field(scene).minimise(self.rounds);
        labels.iter().enumerate().map(|(node, &label)| scene.candidates(node)[label]).collect()
    }
}

impl ExemplarMethod for Mrf {
    fn geometry(&mut self) -> &mut Patches {
        &mut self.patches
    }

    fn check(&self, frame: (usize, usize)) -> Result<()> {
        check_range("smoothness", self.smoothness, 0.0..=1000.0)?;
        check_range("rounds", self.rounds, 1..=1000)?;
        self.search.check(self.patches, self.candidates, frame)
    }

    fn synthesize(&self, exemplars: &Exemplars, queries: &[Query], _: u64) -> Result<Vec<Image>> {
        let synthesize =
            |scene: &Scene| Ok(quilt::quilt(scene.grid(), &exemplars.targets, &self.choose(scene)));
        Finder::new(exemplars, self.patches, self.search, self.candidates)?.map(
            ("synthesizing with", "mrf"),
            queries,
            synthesize,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Rect;
    use crate::testing::{crop, crop_all, mean_squared_difference, noise_exemplars};

    /// The documented energy, from the pixels.
    fn energy(params: &Mrf, scene: &Scene, chosen: &[PatchLocation]) -> f64 {
        let (grid, targets) = (scene.grid(), &scene.finder.exemplars.targets);
        let part = |images, node: usize, part| crop_all(images, &chosen[node..=node], part).into_vec();
        let data = grid.nodes().map(|node| {
            let candidate = part(&scene.finder.guides, node, Rect { x: 0, y: 0, ..grid.rect(node) });
            mean_squared_difference(&candidate, &crop(&scene.guide, grid.rect(node)))
        });
        let mismatch = grid.edges().into_iter().map(|edge| {
            let second = part(targets, edge.second, Rect { x: 0, y: 0, ..grid.overlap(edge) });
            mean_squared_difference(&part(targets, edge.first, grid.overlap(edge)), &second)
        });
        data.sum::<f64>() + f64::from(params.smoothness) * mismatch.sum::<f64>()
    }

    #[test]
    fn on_a_chain_one_round_finds_what_enumeration_finds() {
        let params =
            Mrf { patches: Patches { size: 4, overlap: 2 }, smoothness: 1.0, rounds: 1, ..Mrf::default() };
        for seed in 0..8 {
            let exemplars = noise_exemplars(7, if seed % 2 == 0 { (11, 4) } else { (4, 11) }, seed);
            let finder = Finder::new(&exemplars, params.patches, params.search, 4).unwrap();
            let scene = finder.scene(&exemplars.held_out(0));
            let choice = |code: usize| {
                Vec::from_iter((0..5).map(|node| scene.candidates(node)[code >> (2 * node) & 3]))
            };
            let best = (0..1024).map(choice).min_by_key(|chosen| energy(&params, &scene, chosen).to_bits());
            assert_eq!(Some(params.choose(&scene)), best, "seed {seed}");
        }
    }

    #[test]
    fn on_a_grid_messages_beat_the_nearest_candidates() {
        let params = Mrf { patches: Patches { size: 4, overlap: 2 }, smoothness: 1.0, ..Mrf::default() };
        let exemplars = noise_exemplars(12, (14, 14), 1);
        let finder = Finder::new(&exemplars, params.patches, params.search, 8).unwrap();
        let scene = finder.scene(&exemplars.held_out(0));
        let nearest: Vec<PatchLocation> = scene.locations.iter().step_by(8).copied().collect();
        assert!(energy(&params, &scene, &params.choose(&scene)) < 0.9 * energy(&params, &scene, &nearest));
    }
}
