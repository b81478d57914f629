use hfr_base::check_range;
use hfr_data::Image;
use hfr_linalg::Matrix;
use serde::{Deserialize, Serialize};

use super::histograms::Grid;
use crate::extractor::{common_size, describe_each};
use crate::normalise::clipped_unit_length;
use crate::{Extractor, Result};

/// Histograms of oriented gradients (Dalal and Triggs 2005): unsigned directions, with an L2-Hys
/// normalised block at every cell.
///
/// A 200x250 frame gives 24x30 blocks, or 25,920 values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Hog {
    /// The side of a cell in pixels, 8 by default.
    pub cell: usize,
    /// The side of a block in cells, 2 by default.
    pub block: usize,
    /// The number of directions in half a turn, 9 by default.
    pub bins: usize,
}

impl Default for Hog {
    fn default() -> Self {
        Self { cell: 8, block: 2, bins: 9 }
    }
}

impl Extractor for Hog {
    fn name(&self) -> String {
        "hog".into()
    }

    fn extract_maps(&self, images: &[&Image]) -> Result<Vec<Matrix>> {
        check_range("HOG's cell", self.cell, 2..=256)?;
        check_range("HOG's block", self.block, 1..=8)?;
        check_range("HOG's number of bins", self.bins, 2..=36)?;
        let (width, height) = common_size(self, images, self.block * self.cell)?;
        let grid = Grid { width, height, cell: self.cell, bins: self.bins, period: std::f32::consts::PI };
        describe_each(images, grid.blocks_length(self.block), |image, row| {
            grid.blocks(&image.values(), self.block, row, clipped_unit_length);
        })
    }
}
