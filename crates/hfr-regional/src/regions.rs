//! Principal axes for each region of the face, across all maps.

use hfr_linalg::{Matrix, Pca, Threads, multiply};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::cells::{Grid, band};
use crate::maps::{Map, RowPair, combine};
use crate::params::MAX_BANDS;
use crate::{Error, Params, Result};

/// No region gets more than this many times its even share of the template.
const MAX_SHARES: usize = 3;

/// A block-diagonal projection. `n` pairs span `n` dimensions of whole faces, and `n` in each region.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct RegionAxes {
    /// Each region that earned a part of the template, with its axes as rows.
    blocks: Vec<(Region, Matrix)>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
struct Region {
    row: usize,
    rows: usize,
    column: usize,
    columns: usize,
}

impl Region {
    /// The cells whose centres it holds.
    fn cells(self, Grid { rows, columns, .. }: Grid) -> impl Iterator<Item = usize> {
        (0..rows * columns).filter(move |cell| {
            band(cell / columns, rows, self.rows) == self.row
                && band(cell % columns, columns, self.columns) == self.column
        })
    }

    /// The values of its cells, map after map.
    fn gather(self, maps: &[Map]) -> Matrix {
        let mut runs = Vec::new();
        for map in maps {
            let (cells, channels) = (self.cells(map.grid), map.grid.channels);
            runs.extend(cells.map(|cell| (&map.values, cell * channels..(cell + 1) * channels)));
        }
        let (faces, length) = (maps[0].values.rows(), runs.iter().map(|(_, run)| run.len()).sum());
        let mut values = Vec::with_capacity(faces * length);
        for face in 0..faces {
            runs.iter().for_each(|(map, run)| values.extend_from_slice(&map.row(face)[run.clone()]));
        }
        Matrix::from_vec(faces, length, values)
    }
}

impl RegionAxes {
    /// Takes PCA of the pairs' sums, in which identity adds up and variation does not, and keeps the axes
    /// of most variance wherever they lie.
    pub(crate) fn fit(params: &Params, maps: &[Map], pairs: &[RowPair]) -> Result<Self> {
        let Params { rows, columns, template, .. } = *params;
        let most = (MAX_SHARES * template).div_ceil(rows * columns).min(template);
        let analyse = |index| {
            let region = Region { row: index / columns, rows, column: index % columns, columns };
            match Pca::fit(&combine(&region.gather(maps), pairs, 1.0), most) {
                Err(hfr_linalg::Error::NoVariance { .. }) => None,
                result => Some(result.map(|pca| (region, pca))),
            }
        };
        let analysed: Vec<(Region, Pca)> =
            (0..rows * columns).into_par_iter().filter_map(analyse).collect::<hfr_linalg::Result<_>>()?;
        if analysed.is_empty() {
            return Err(Error::NoVariation);
        }
        let mut axes: Vec<(f32, usize)> = Vec::new();
        for (index, (_, pca)) in analysed.iter().enumerate() {
            axes.extend(pca.variances().iter().map(|&variance| (variance, index)));
        }
        axes.sort_by(|a, b| b.0.total_cmp(&a.0));
        axes.truncate(template);
        let blocks = analysed.iter().enumerate().filter_map(|(index, (region, pca))| {
            let kept = axes.iter().filter(|axis| axis.1 == index).count();
            (kept > 0).then(|| (*region, Matrix::from_rows(pca.components().iter_rows().take(kept))))
        });
        Ok(Self { blocks: blocks.collect() })
    }

    /// Whether each region's axes are as long as its part of these grids.
    pub(crate) fn fits(&self, grids: &[Grid]) -> bool {
        let fits = |(region, axes): &(Region, Matrix)| {
            let lengths = grids.iter().map(|&grid| region.cells(grid).count() * grid.channels);
            region.rows.max(region.columns) <= MAX_BANDS
                && !axes.as_slice().is_empty()
                && axes.cols() == lengths.sum::<usize>()
        };
        !self.blocks.is_empty() && self.blocks.iter().all(fits)
    }

    /// The coordinates of each face, region after region.
    pub(crate) fn project(&self, maps: &[Map]) -> Matrix {
        let project =
            |(region, axes): &(Region, Matrix)| multiply(region.gather(maps).view(), axes.t(), Threads::One);
        let parts: Vec<Matrix> = self.blocks.par_iter().map(project).collect();
        Matrix::join_columns(&Vec::from_iter(&parts))
    }

    /// For each coordinate, a number for its region.
    pub(crate) fn regions(&self) -> Vec<usize> {
        self.blocks.iter().enumerate().flat_map(|(index, (_, axes))| vec![index; axes.rows()]).collect()
    }
}
