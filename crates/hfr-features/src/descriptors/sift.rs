use hfr_base::check_range;
use hfr_data::Image;
use hfr_linalg::Matrix;
use serde::{Deserialize, Serialize};

use super::gaussian;
use super::histograms::{Grid, blurred};
use crate::extractor::{common_size, describe_each};
use crate::normalise::{clipped_unit_length, root_of_shares};
use crate::{Extractor, Layout, Result};

const SIDE: usize = 4;
const BINS: usize = 8;

/// Dense, upright SIFT (Lowe 2004): 4x4 cells of 8 directions, with a descriptor at every cell.
///
/// A 200x250 frame gives 13x17 descriptors, or 28,288 values.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Sift {
    /// The side of a cell in pixels, 12 by default.
    pub cell: usize,
    /// The sigma of the blur before gradients are taken, 1.6 pixels by default.
    pub blur: f32,
    /// Whether to give RootSIFT (Arandjelović and Zisserman 2012), as by default.
    pub root: bool,
}

impl Default for Sift {
    fn default() -> Self {
        Self { cell: 12, blur: 1.6, root: true }
    }
}

impl Extractor for Sift {
    fn name(&self) -> String {
        "sift".into()
    }

    fn layouts(&self, width: usize, height: usize) -> Option<Vec<Layout>> {
        let [columns, rows] = [width, height].map(|size| (size / self.cell.max(1) + 1).saturating_sub(SIDE));
        Some(vec![Layout { rows, columns, channels: SIDE * SIDE * BINS, channels_first: false }])
    }

    fn extract_maps(&self, images: &[&Image]) -> Result<Vec<Matrix>> {
        check_range("SIFT's cell", self.cell, 2..=256)?;
        check_range("SIFT's blur", self.blur, 0.0..=32.0)?;
        let (width, height) = common_size(self, images, SIDE * self.cell)?;
        let grid = Grid { width, height, cell: self.cell, bins: BINS, period: std::f32::consts::TAU };
        // Lowe's window, of half the descriptor's width, taken at each cell's centre.
        let falloff = |cell: usize| gaussian(cell as f32 - 1.5, SIDE as f32 / 2.0);
        let window: [f32; SIDE * SIDE * BINS] =
            std::array::from_fn(|index| falloff(index / BINS / SIDE) * falloff(index / BINS % SIDE));
        describe_each(images, grid.blocks_length(SIDE), |image, row| {
            grid.blocks(&blurred(image, self.blur), SIDE, row, |descriptor| {
                descriptor.iter_mut().zip(&window).for_each(|(value, weight)| *value *= weight);
                clipped_unit_length(descriptor);
                if self.root {
                    root_of_shares(descriptor);
                }
            });
        })
    }
}
