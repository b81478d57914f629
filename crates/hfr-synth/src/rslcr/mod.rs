//! Random sampling with locality constraint.

mod solver;
mod subspace;
mod tile;

use hfr_base::check_range;
use hfr_data::Image;
use hfr_linalg::Matrix;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::solver::{Origin, Solver, product};
use self::subspace::Subspace;
use self::tile::{Lanes, TILE, Tile};
use crate::engine::{
    Blend, ExemplarMethod, Exemplars, Grid, Padding, PatchLocation, Progress, Query, Rect, read_patch,
    vectorized,
};
use crate::{Patches, Result};

/// Inputs synthesized in one pass over the frame, which bounds the memory for a row of patches.
const INPUTS_PER_PASS: usize = 32 * TILE;

/// Random sampling with locality constraint (Wang, Gao and Li).
///
/// Each position draws training patches at random from around it, and reduces their sources by PCA.
/// With `Z` those samples less the input and `d` their squared lengths, the weights solve
/// `(Z Z' + locality diag(d) + 1e-6 sum(d) I) w = 1`, are scaled to sum to one, and blend the
/// samples' targets. The default sizes and weights are the authors'.
///
/// The model holds only the images and the seed. Each call repeats the PCA, so pass inputs together.
///
/// ```
/// use hfr_synth::{Patches, Rslcr};
///
/// let on_small_patches = Rslcr { patches: Patches::AJL_PAPER, ..Rslcr::default() };
/// assert_eq!(on_small_patches.samples, 800);
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Rslcr {
    /// The grid (default 20, overlapping by 14).
    pub patches: Patches,
    /// How far a sample may lie from its position, in pixels along each side (default 5).
    pub radius: usize,
    /// The patches drawn for each position (default 800).
    pub samples: usize,
    /// The share of the samples' variance that the PCA keeps (default 0.99).
    pub variance: f32,
    /// The most dimensions that the PCA keeps (default 300).
    pub components: usize,
    /// How strongly distant samples are held back (default 0.5).
    pub locality: f32,
    /// Use only this many samples nearest to the input, and any tied with them (default: all).
    /// The authors' fast form keeps 200. That saves no time here, where inputs share their products with all
    /// the samples.
    pub nearest: Option<usize>,
    /// Fade each patch toward its border, where the authors average overlaps evenly, which leaves a faint
    /// grid (default true).
    pub feather: bool,
}

impl Default for Rslcr {
    fn default() -> Self {
        Self {
            patches: Patches { size: 20, overlap: 14 },
            radius: 5,
            samples: 800,
            variance: 0.99,
            components: 300,
            locality: 0.5,
            nearest: None,
            feather: true,
        }
    }
}

impl Rslcr {
    fn grid(&self, frame: (usize, usize)) -> Result<Grid> {
        Grid::new(self.patches, frame, if self.feather { Blend::Feathered } else { Blend::Average })
    }

    /// Draws a node's samples without replacement. They show two subjects or more if the exemplars do.
    fn sample(&self, exemplars: &Exemplars, grid: &Grid, node: usize, seed: u64) -> Vec<PatchLocation> {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        rng.set_stream(node as u64);
        let near = |at: usize, length: usize| {
            at.saturating_sub(self.radius)..(at + self.radius).min(length - grid.size) + 1
        };
        let (rect, subjects) = (grid.rect(node), &exemplars.subjects);
        let (xs, ys) = (near(rect.x, grid.columns.length), near(rect.y, grid.rows.length));
        let (area, pool) = (xs.len() * ys.len(), xs.len() * ys.len() * subjects.len());
        let mut sampled = rand::seq::index::sample(&mut rng, pool, self.samples.min(pool)).into_vec();
        let first = subjects[sampled[0] / area];
        if sampled.iter().all(|index| subjects[index / area] == first)
            && let Some(other) = subjects.iter().position(|&subject| subject != first)
        {
            sampled[0] = other * area + rng.random_range(0..area);
        }
        sampled.sort_unstable();
        let locate = |index: usize| PatchLocation {
            pair: index / area,
            x: xs.start + index % xs.len(),
            y: ys.start + index % area / xs.len(),
        };
        sampled.into_iter().map(locate).collect()
    }

    /// One node's patch for each tile of inputs.
    fn synthesize_node(
        &self,
        exemplars: &Exemplars,
        paddings: &[Padding],
        locations: &[PatchLocation],
        rect: Rect,
        tiles: &[Tile],
    ) -> Result<Vec<Vec<Lanes>>> {
        let subspace =
            Subspace::fit(gather(&exemplars.sources, locations, rect), self.variance, self.components)?;
        let origin = |&PatchLocation { pair, x, y }: &PatchLocation| Origin {
            subject: exemplars.subjects[pair],
            is_padded: paddings[pair].touches(Rect { x, y, ..rect }),
        };
        let origins: Vec<Origin> = locations.iter().map(origin).collect();
        let solver = Solver::new(&subspace.coordinates, &origins, self.locality, self.nearest);
        let targets = gather(&exemplars.targets, locations, rect);
        let synthesize = |tile: &Tile| {
            let inputs = product(subspace.basis.view(), &tile.read(rect, &subspace.mean));
            product(targets.t(), &solver.weights(&inputs, &tile.excluded))
        };
        Ok(tiles.iter().map(synthesize).collect())
    }
}

/// One row for each location's patch.
fn gather(images: &[Image], locations: &[PatchLocation], rect: Rect) -> Matrix {
    let length = rect.width * rect.height * images[0].channels();
    let mut patches = Matrix::zeros(locations.len(), length);
    vectorized(
        #[inline(always)]
        || {
            for (row, &PatchLocation { pair, x, y }) in locations.iter().enumerate() {
                read_patch(
                    &images[pair],
                    Rect { x, y, ..rect },
                    0.0,
                    &mut patches.as_mut_slice()[row * length..],
                );
            }
        },
    );
    patches
}

impl ExemplarMethod for Rslcr {
    fn geometry(&mut self) -> &mut Patches {
        &mut self.patches
    }

    fn check(&self, frame: (usize, usize)) -> Result<()> {
        check_range("radius", self.radius, 0..=64)?;
        check_range("samples", self.samples, 2..=10_000)?;
        check_range("variance", self.variance, 0.01..=0.9999)?;
        check_range("components", self.components, 1..=10_000)?;
        check_range("locality", self.locality, 0.001..=1000.0)?;
        check_range("nearest", self.nearest.unwrap_or(1), 1..=10_000)?;
        self.grid(frame).map(drop)
    }

    fn synthesize(&self, exemplars: &Exemplars, queries: &[Query], seed: u64) -> Result<Vec<Image>> {
        let grid = self.grid(exemplars.frame())?;
        let (across, channels) = (grid.columns.starts.len(), exemplars.targets[0].channels());
        let (paddings, passes) = (exemplars.paddings(), queries.chunks(INPUTS_PER_PASS));
        let progress = Progress::new("synthesizing with", "rslcr", passes.len() * grid.rows.starts.len());
        let mut synthesized = Vec::with_capacity(queries.len());
        for queries in passes {
            let mut tiles: Vec<Tile> =
                queries.par_chunks(TILE).map(|queries| Tile::new(queries, &grid, channels)).collect();
            for row in 0..grid.rows.starts.len() {
                let synthesize = |node| {
                    let locations = self.sample(exemplars, &grid, node, seed);
                    self.synthesize_node(exemplars, &paddings, &locations, grid.rect(node), &tiles)
                };
                let nodes = (row * across..(row + 1) * across).into_par_iter().with_max_len(1);
                let patches: Vec<_> = nodes.map(synthesize).collect::<Result<_>>()?;
                tiles.par_iter_mut().enumerate().for_each(|(index, tile)| {
                    tile.add_row(&grid, row, patches.iter().map(|node| node[index].as_slice()));
                });
                progress.step();
            }
            synthesized.extend(tiles.into_iter().flat_map(|tile| tile.finish(&grid)));
        }
        Ok(synthesized)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{crop, crop_all, mix, noise_exemplars};

    /// Noise has no weak directions, so the PCA drops nothing and the equation holds on the pixels.
    #[test]
    fn synthesizes_what_the_equation_gives_patch_by_patch() {
        let exemplars = noise_exemplars(6, (11, 9), 1);
        let patches = Patches { size: 4, overlap: 1 };
        let params =
            Rslcr { patches, radius: 2, samples: 50, variance: 0.9999, feather: false, ..Rslcr::default() };
        let (grid, input) = (params.grid((11, 9)).unwrap(), exemplars.sources[0].mirror());
        let (mut total, mut cover) = (vec![0.0; 11 * 9 * 3], vec![0.0; 11 * 9 * 3]);
        for node in grid.nodes() {
            let (locations, rect) = (params.sample(&exemplars, &grid, node, 7), grid.rect(node));
            assert!(
                locations
                    .iter()
                    .all(|location| location.x.abs_diff(rect.x) <= 2 && location.y.abs_diff(rect.y) <= 2)
            );
            let whole = Rect { x: 0, y: 0, ..rect };
            let weights =
                solver::tests::direct(&crop_all(&exemplars.sources, &locations, whole), &crop(&input, rect));
            for (index, value) in
                mix(&crop_all(&exemplars.targets, &locations, whole), &weights).iter().enumerate()
            {
                let at = ((rect.y + index / 12) * 11 + rect.x) * 3 + index % 12;
                total[at] += value;
                cover[at] += 1.0;
            }
        }
        let synthesized = exemplars
            .synthesize_inputs(&[&input], |exemplars, queries| params.synthesize(exemplars, queries, 7))
            .unwrap();
        for ((&pixel, total), cover) in synthesized[0].pixels().iter().zip(total).zip(cover) {
            assert!((f64::from(pixel) - (total / cover).clamp(0.0, 255.0)).abs() < 0.8);
        }
    }

    #[test]
    fn samples_always_leave_another_subject_to_synthesize_from() {
        let mut exemplars = noise_exemplars(40, (24, 24), 2);
        exemplars.subjects[..39].fill(0);
        let params = Rslcr { patches: Patches { size: 4, overlap: 0 }, samples: 2, ..Rslcr::default() };
        let grid = params.grid((24, 24)).unwrap();
        for node in grid.nodes() {
            let locations = params.sample(&exemplars, &grid, node, 0);
            assert_ne!(exemplars.subjects[locations[0].pair], exemplars.subjects[locations[1].pair]);
        }
    }
}
