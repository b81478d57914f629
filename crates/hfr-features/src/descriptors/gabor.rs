use std::f32::consts::{FRAC_PI_2, PI, SQRT_2, TAU};

use hfr_base::check_range;
use hfr_data::Image;
use hfr_linalg::{Matrix, Threads, multiply};
use serde::{Deserialize, Serialize};

use super::gaussian;
use crate::extractor::{common_size, describe_each};
use crate::normalise::{unit_length, zero_mean};
use crate::{Extractor, Result};

/// Magnitudes of Gabor responses on a grid, each filter's made zero-mean and unit-length.
///
/// The filters are the usual ones for faces (Liu and Wechsler 2002): wave numbers `k` from pi/2
/// down in steps of root 2, under a Gaussian of sigma `2 pi / k`. A 200x250 frame gives 40 maps
/// of 25x31, or 31,000 values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Gabor {
    /// The number of wave numbers, 5 by default.
    pub scales: usize,
    /// The number of directions in half a turn, 8 by default.
    pub orientations: usize,
    /// Pixels between samples, 8 by default.
    pub step: usize,
}

impl Default for Gabor {
    fn default() -> Self {
        Self { scales: 5, orientations: 8, step: 8 }
    }
}

impl Gabor {
    /// A filter is a product of two like this, one along each axis, so its samples are
    /// `down * image * across'`. Rows are the real and imaginary parts for each sample in turn. The
    /// border is repeated. The term that cancels a constant image is 3e-9 at this sigma, and left out.
    fn along_axis(&self, size: usize, wave_number: f32, sigma: f32) -> Matrix {
        let mut filter = Matrix::zeros(2 * (size / self.step), size);
        let radius = (5.0 * sigma) as isize;
        for sample in 0..size / self.step {
            let centre = sample * self.step + (size % self.step + self.step) / 2;
            for offset in -radius..=radius {
                let pixel = centre.saturating_add_signed(offset).min(size - 1);
                let (sin, cos) = (wave_number * offset as f32).sin_cos();
                let envelope = gaussian(offset as f32, sigma);
                filter[(2 * sample, pixel)] += envelope * cos;
                filter[(2 * sample + 1, pixel)] += envelope * sin;
            }
        }
        filter
    }
}

impl Extractor for Gabor {
    fn name(&self) -> String {
        "gabor".into()
    }

    fn extract_maps(&self, images: &[&Image]) -> Result<Vec<Matrix>> {
        check_range("Gabor's number of scales", self.scales, 1..=12)?;
        check_range("Gabor's number of orientations", self.orientations, 1..=36)?;
        check_range("Gabor's step", self.step, 1..=256)?;
        let (width, height) = common_size(self, images, 2 * self.step)?;
        let filter = |index: usize| {
            let wave_number = FRAC_PI_2 / SQRT_2.powi((index / self.orientations) as i32);
            let (sin, cos) = (PI * (index % self.orientations) as f32 / self.orientations as f32).sin_cos();
            let sigma = TAU / wave_number;
            (
                self.along_axis(height, wave_number * sin, sigma),
                self.along_axis(width, wave_number * cos, sigma),
            )
        };
        let filters: Vec<_> = (0..self.scales * self.orientations).map(filter).collect();
        let (columns, rows) = (width / self.step, height / self.step);
        describe_each(images, filters.len() * columns * rows, |image, row| {
            let mut pixels = Matrix::from_vec(height, width, image.values());
            zero_mean(pixels.as_mut_slice());
            for ((down, across), map) in filters.iter().zip(row.chunks_exact_mut(columns * rows)) {
                let half = multiply(down.view(), pixels.view(), Threads::One);
                let parts = multiply(half.view(), across.t(), Threads::One);
                for (index, magnitude) in map.iter_mut().enumerate() {
                    let (y, x) = (2 * (index / columns), 2 * (index % columns));
                    let (real, imaginary) =
                        (parts[(y, x)] - parts[(y + 1, x + 1)], parts[(y, x + 1)] + parts[(y + 1, x)]);
                    *magnitude = (real * real + imaginary * imaginary).sqrt();
                }
                zero_mean(map);
                unit_length(map);
            }
        })
    }
}
