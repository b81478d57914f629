use hfr_base::check_range;
use hfr_data::Image;
use hfr_linalg::Matrix;
use serde::{Deserialize, Serialize};

use super::gaussian;
use crate::extractor::{common_size, describe_each};
use crate::normalise::unit_length;
use crate::{Extractor, Result};

/// Samples along one side of a region, and of a descriptor.
const REGION: usize = 5;
const SAMPLES: usize = 4 * REGION;
const LENGTH: usize = 64;

/// Dense, upright SURF (Bay, Tuytelaars and Van Gool 2006): in each of 4x4 regions, the sums of
/// Haar responses `dx`, `dy`, `|dx|` and `|dy|` over 5x5 samples.
///
/// A 200x250 frame gives 16x21 descriptors, or 21,504 values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Surf {
    /// The paper's `s`: pixels between samples, and half a wavelet's side. 2 by default.
    pub scale: usize,
    /// Samples between descriptors, 5 (one region) by default.
    pub step: usize,
}

impl Default for Surf {
    fn default() -> Self {
        Self { scale: 2, step: REGION }
    }
}

impl Surf {
    /// `[dx, dy]` at every inner corner of a grid of squares of side `scale`, row by row.
    fn haar_responses(&self, image: &Image) -> Vec<[f32; 2]> {
        let (across, down) = (image.width() / self.scale, image.height() / self.scale);
        let mut squares = vec![0.0; across * down];
        for (y, line) in image.pixels().chunks_exact(image.width()).take(down * self.scale).enumerate() {
            for (sum, run) in squares[y / self.scale * across..].iter_mut().zip(line.chunks_exact(self.scale))
            {
                *sum += run.iter().map(|&pixel| f32::from(pixel)).sum::<f32>();
            }
        }
        let lines = squares.chunks_exact(across);
        let corners =
            lines.clone().zip(lines.skip(1)).flat_map(|(top, bottom)| top.windows(2).zip(bottom.windows(2)));
        corners
            .map(|(top, bottom)| {
                [top[1] + bottom[1] - top[0] - bottom[0], bottom[0] + bottom[1] - top[0] - top[1]]
            })
            .collect()
    }
}

impl Extractor for Surf {
    fn name(&self) -> String {
        "surf".into()
    }

    fn extract_maps(&self, images: &[&Image]) -> Result<Vec<Matrix>> {
        check_range("SURF's scale", self.scale, 1..=64)?;
        check_range("SURF's step", self.step, 1..=64)?;
        let (width, height) = common_size(self, images, (SAMPLES + 1) * self.scale)?;
        let samples = [width, height].map(|size| size / self.scale - 1);
        let [across, down] = samples.map(|count| (count - SAMPLES) / self.step + 1);
        let [left, top] = samples.map(|count| (count - SAMPLES) % self.step / 2);
        let window: [f32; SAMPLES] = std::array::from_fn(|sample| gaussian(sample as f32 - 9.5, 3.3));
        describe_each(images, across * down * LENGTH, |image, row| {
            let responses = self.haar_responses(image);
            for (index, descriptor) in row.chunks_exact_mut(LENGTH).enumerate() {
                let (top, left) = (top + index / across * self.step, left + index % across * self.step);
                for y in 0..SAMPLES {
                    for (x, response) in
                        responses[(top + y) * samples[0] + left..][..SAMPLES].iter().enumerate()
                    {
                        let [dx, dy] = response.map(|value| value * window[y] * window[x]);
                        let sums = &mut descriptor[(y / REGION * 4 + x / REGION) * 4..][..4];
                        sums.iter_mut()
                            .zip([dx, dy, dx.abs(), dy.abs()])
                            .for_each(|(sum, term)| *sum += term);
                    }
                }
                unit_length(descriptor);
            }
        })
    }
}
