//! The mixtures of a map's channels on which a person's two modalities agree.

use hfr_linalg::{
    Matrix, Threads, View, add_grams, add_scaled, dot, joint_diagonalize, multiply_into, normalize,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::cells::Grid;
use crate::maps::{Map, RowPair, combine};

/// The share of its mean eigenvalue that is added to the covariance of the differences.
const SHRINKAGE: f64 = 0.5;

/// The share of the face's mean squared cell length that is added to each cell's before it divides the cell.
const LENGTH_FLOOR: f32 = 0.5;

/// Pairs that are copied at a time.
const BATCH: usize = 32;

/// One filter for every cell of a map.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ChannelFilter {
    /// Cell by cell, an orthonormal basis of the two modalities' mean faces.
    means: Matrix,
    /// One mixture of channels a row.
    mixtures: Matrix,
    /// The squared length of a filtered map.
    weight: f32,
}

impl ChannelFilter {
    /// Joint Bayesian's model with each cell as a sample: a cell is identity plus variation, so a pair's
    /// difference has covariance `2 S_eps` and its sum `4 S_mu + 2 S_eps`. Diagonalising the two together
    /// whitens the variation and sorts the directions by how much identity they carry.
    pub(crate) fn fit(map: &Map, pairs: &[RowPair], kept: usize, weight: f32) -> Result<Self> {
        let channels = map.grid.channels;
        let means = mean_directions(map, pairs);
        let [signal, mut noise] = [1.0, -1.0].map(|sign| {
            let mut scatter = Matrix::zeros(channels, channels);
            for batch in pairs.chunks(BATCH) {
                let mut faces = combine(&map.values, batch, sign);
                faces.iter_rows_mut().for_each(|face| remove_means(&means, face, channels));
                let cells = View::new(batch.len() * map.grid.cells(), channels, faces.as_slice());
                add_grams(&mut scatter, &[(1.0, cells.t())], Threads::All);
            }
            scatter.cast::<f64>()
        });
        // The second term keeps a map usable on which the modalities do not differ at all.
        noise.add_to_diagonal(SHRINKAGE * noise.trace() / channels as f64 + 1e-6);
        let mixtures = joint_diagonalize(&signal, &noise)?.vectors;
        Ok(Self { means, mixtures: Matrix::from_rows(mixtures.iter_rows().take(kept)).cast(), weight })
    }

    /// The grid that it turns this map into, if it was made for such a map.
    pub(crate) fn output(&self, map: &Map) -> Option<Grid> {
        let fits = self.means.cols() == map.values.cols()
            && self.mixtures.cols() == map.grid.channels
            && (1..=map.grid.channels).contains(&self.mixtures.rows());
        fits.then_some(Grid { channels: self.mixtures.rows(), ..map.grid })
    }

    pub(crate) fn apply(&self, map: &Map) -> Map {
        let grid = Grid { channels: self.mixtures.rows(), ..map.grid };
        let length = grid.cells() * grid.channels;
        let mut values = Matrix::zeros(map.values.rows(), length);
        let faces = values.as_mut_slice().par_chunks_mut(length).enumerate();
        faces.for_each_init(Vec::new, |face, (row, filtered)| {
            map.values.row(row).clone_into(face);
            remove_means(&self.means, face, map.grid.channels);
            let cells = View::new(grid.cells(), map.grid.channels, face);
            multiply_into(filtered, None, cells, self.mixtures.t(), Threads::One);
            even_out(filtered, grid, self.weight);
        });
        Map { grid, values }
    }
}

fn mean_directions(map: &Map, pairs: &[RowPair]) -> Matrix {
    let [mut first, mut second] = [0, 1].map(|side| {
        let mut sum = vec![0.0; map.values.cols()];
        pairs.iter().for_each(|pair| add_scaled(&mut sum, 1.0, map.values.row(pair[side])));
        sum
    });
    for (first, second) in first.chunks_mut(map.grid.channels).zip(second.chunks_mut(map.grid.channels)) {
        normalize(first);
        normalize(second);
        add_scaled(second, -dot(first, second), first);
        // What is left of two like means is rounding, and has no direction.
        if normalize(second) < 1e-3 {
            second.fill(0.0);
        }
    }
    Matrix::from_rows([first, second])
}

/// Subtracting a mean would leave a multiple of it in a face from a bolder artist; projecting does not.
fn remove_means(means: &Matrix, face: &mut [f32], channels: usize) {
    for mean in means.iter_rows() {
        for (cell, direction) in face.chunks_mut(channels).zip(mean.chunks(channels)) {
            add_scaled(cell, -dot(cell, direction), direction);
        }
    }
}

/// Keeps any one cell, such as a strand of hair, from deciding the score.
fn even_out(face: &mut [f32], grid: Grid, weight: f32) {
    normalize(face);
    let floor = LENGTH_FLOOR / grid.cells() as f32;
    for cell in face.chunks_mut(grid.channels) {
        let scale = (dot(cell, cell) + floor).sqrt().recip();
        cell.iter_mut().for_each(|value| *value *= scale);
    }
    normalize(face);
    let scale = weight.sqrt();
    face.iter_mut().for_each(|value| *value *= scale);
}
