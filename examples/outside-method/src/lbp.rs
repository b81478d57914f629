//! An extractor: histograms of local binary patterns.

use hfr::hfr_features::{self, Extractor, Image, Matrix};
use hfr::hfr_store::Key;
use hfr::pipeline::{Alignment, Component, ExtractorParams};
use hfr::{Error, Result, Runtime};
use serde::{Deserialize, Serialize};

/// The side of a cell, in the pixels of a face that is scaled to whole cells.
const CELL: usize = 6;
const PATTERNS: usize = 16;

/// What a recipe writes after `features.lbp`.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lbp {
    /// The cells across the face, and down it.
    pub cells: usize,
}

impl Default for Lbp {
    fn default() -> Self {
        Self { cells: 12 }
    }
}

impl Component for Lbp {
    const NAME: &'static str = "lbp";

    fn source() -> Key {
        Key::of_bytes(include_bytes!("lbp.rs"))
    }

    fn check(&self) -> Result<()> {
        match self.cells {
            1..=64 => Ok(()),
            cells => Err(Error::other(format!("`cells` must be from 1 to 64, and is {cells}"))),
        }
    }
}

impl ExtractorParams for Lbp {
    /// One with weights would read them here.
    fn load(&self, _: &Runtime, _: Alignment) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(self.clone()))
    }
}

impl Extractor for Lbp {
    fn name(&self) -> String {
        Self::NAME.into()
    }

    fn extract_maps(&self, images: &[&Image]) -> hfr_features::Result<Vec<Matrix>> {
        Ok(vec![Matrix::from_rows(images.iter().map(|image| self.histograms(image)))])
    }
}

impl Lbp {
    /// A pixel's pattern says which of its four neighbours are brighter.
    fn histograms(&self, image: &Image) -> Vec<f32> {
        let side = self.cells * CELL;
        let pixels = image.grey().resize(side, side).values();
        let mut counts = vec![0.0; self.cells * self.cells * PATTERNS];
        for (y, x) in (1..side - 1).flat_map(|y| (1..side - 1).map(move |x| (y, x))) {
            let at = y * side + x;
            let brighter =
                [at - side, at + 1, at + side, at - 1].map(|other| usize::from(pixels[other] > pixels[at]));
            let pattern = brighter.iter().fold(0, |pattern, bit| 2 * pattern + bit);
            counts[(y / CELL * self.cells + x / CELL) * PATTERNS + pattern] += 1.0;
        }
        counts.into_iter().map(f32::sqrt).collect()
    }
}
