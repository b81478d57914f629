//! Feature maps, as callers give them and as the steps pass them on.

use hfr_linalg::{Matrix, add_scaled};

use crate::cells::{self, Grid, MAX_CHANNELS};
use crate::{Error, Params, Result};

/// One feature map of some faces: a grid of cells over the face, with the same channels in each.
#[derive(Debug, Clone)]
pub struct FeatureMap {
    /// The cells from top to bottom.
    pub rows: usize,
    /// The cells from left to right.
    pub columns: usize,
    /// The values in a cell.
    pub channels: usize,
    /// Whether the order is channel, row, column. Otherwise it is row, column, channel.
    pub channels_first: bool,
    /// A row for each face.
    pub values: Matrix,
}

/// A pooled and normalised map of some faces, one a row.
pub(crate) struct Map {
    pub grid: Grid,
    pub values: Matrix,
}

/// Pools and normalises the maps of `faces` faces.
pub(crate) fn normalize(params: &Params, maps: &[FeatureMap], faces: usize) -> Result<Vec<Map>> {
    let is_usable = |map: &FeatureMap| {
        let cells = map.rows.saturating_mul(map.columns);
        (1..=MAX_CHANNELS).contains(&map.channels)
            && cells > 0
            && [map.values.rows(), map.values.cols()] == [faces, cells.saturating_mul(map.channels)]
    };
    if maps.is_empty() || !maps.iter().all(is_usable) {
        return Err(Error::Layout);
    }
    Ok(maps.iter().map(|map| cells::normalize(map, params.standardize)).collect())
}

/// Two rows that show the same person.
pub(crate) type RowPair = [usize; 2];

/// For each pair, its first row plus `sign` times its second.
pub(crate) fn combine(rows: &Matrix, pairs: &[RowPair], sign: f32) -> Matrix {
    let mut combined = rows.select_rows(&pairs.iter().map(|pair| pair[0]).collect::<Vec<_>>());
    for (row, pair) in combined.iter_rows_mut().zip(pairs) {
        add_scaled(row, sign, rows.row(pair[1]));
    }
    combined
}
