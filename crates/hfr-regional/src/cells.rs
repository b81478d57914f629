//! Brings any map to a coarse grid of cells, and takes the face's overall style out of it.

use hfr_linalg::{Matrix, add_scaled};
use rayon::prelude::*;

use crate::FeatureMap;
use crate::maps::Map;

/// Their covariance is decomposed whole.
pub(crate) const MAX_CHANNELS: usize = 4096;

/// A finer map is averaged down, since a drawing does not keep to it.
const MAX_CELLS_A_SIDE: usize = 10;

/// The share of the mean variance that is added to each channel's, so that quiet ones stay quiet.
const VARIANCE_FLOOR: f32 = 0.09;

/// The shape of a map that is laid out by row, column and channel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Grid {
    pub(crate) rows: usize,
    pub(crate) columns: usize,
    pub(crate) channels: usize,
}

impl Grid {
    pub(crate) fn cells(&self) -> usize {
        self.rows * self.columns
    }
}

/// Which of `bands` equal bands holds the centre of cell `index` of `cells`.
pub(crate) fn band(index: usize, cells: usize, bands: usize) -> usize {
    (2 * index + 1) * bands / (2 * cells)
}

/// Pools each face's map, and scales every cell to unit length.
pub(crate) fn normalize(map: &FeatureMap, standardized: bool) -> Map {
    let step = map.rows.max(map.columns).div_ceil(MAX_CELLS_A_SIDE);
    let [rows, columns] = [map.rows, map.columns].map(|cells| cells.div_ceil(step));
    let grid = Grid { rows, columns, channels: map.channels };
    let length = grid.cells() * grid.channels;
    let mut values = Matrix::zeros(map.values.rows(), length);
    values.as_mut_slice().par_chunks_mut(length).enumerate().for_each(|(face, cells)| {
        pool(map, map.values.row(face), grid, cells);
        for cell in cells.chunks_mut(grid.channels) {
            hfr_linalg::normalize(cell);
        }
        if standardized && grid.cells() > 1 {
            standardize(cells, grid);
        }
    });
    Map { grid, values }
}

/// Sums are as good as means here, as each cell is scaled next.
fn pool(map: &FeatureMap, face: &[f32], grid: Grid, cells: &mut [f32]) {
    let FeatureMap { rows, columns, channels, channels_first, .. } = *map;
    for from in 0..rows * columns {
        let to = band(from / columns, rows, grid.rows) * grid.columns
            + band(from % columns, columns, grid.columns);
        let cell = &mut cells[to * channels..][..channels];
        if channels_first {
            cell.iter_mut()
                .zip(face[from..].iter().step_by(rows * columns))
                .for_each(|(sum, value)| *sum += value);
        } else {
            add_scaled(cell, 1.0, &face[from * channels..][..channels]);
        }
    }
}

/// A pencil or a camera shifts and scales a channel all over the face, while identity lies in where it fires.
fn standardize(cells: &mut [f32], grid: Grid) {
    let share = (grid.cells() as f32).recip();
    let (mut means, mut variances) = (vec![0.0; grid.channels], vec![0.0f32; grid.channels]);
    cells.chunks(grid.channels).for_each(|cell| add_scaled(&mut means, share, cell));
    for cell in cells.chunks_mut(grid.channels) {
        add_scaled(cell, -1.0, &means);
        variances.iter_mut().zip(cell).for_each(|(variance, value)| *variance += share * *value * *value);
    }
    let floor = VARIANCE_FLOOR * variances.iter().sum::<f32>() / grid.channels as f32 + f32::MIN_POSITIVE;
    let scales: Vec<f32> = variances.iter().map(|variance| (variance + floor).sqrt().recip()).collect();
    for cell in cells.chunks_mut(grid.channels) {
        cell.iter_mut().zip(&scales).for_each(|(value, scale)| *value *= scale);
    }
}
