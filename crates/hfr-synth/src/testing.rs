//! Seeded inputs for the unit tests.

use hfr_data::Image;
use hfr_linalg::Matrix;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::Pairs;
use crate::engine::{Exemplars, PatchLocation, Rect};

pub fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub fn noise(width: usize, height: usize, channels: usize, rng: &mut ChaCha8Rng) -> Image {
    Image::new(width, height, channels, (0..width * height * channels).map(|_| rng.random()).collect())
}

pub fn random_matrix(rows: usize, cols: usize, rng: &mut ChaCha8Rng) -> Matrix {
    Matrix::from_fn(rows, cols, |_, _| rng.random_range(-1.0..1.0))
}

/// Grey sources and colour targets of noise, one pair for each subject.
pub fn noise_exemplars(count: usize, (width, height): (usize, usize), seed: u64) -> Exemplars {
    let rng = &mut rng(seed);
    let [sources, targets] =
        [1, 3].map(|channels| Vec::from_iter((0..count).map(|_| noise(width, height, channels, rng))));
    let (sources, targets) = (sources.iter().collect(), targets.iter().collect());
    Exemplars::new(&Pairs { sources, targets, subjects: (0..count).collect() }).unwrap()
}

pub fn crop(image: &Image, rect: Rect) -> Vec<f64> {
    let patch = image.crop(rect.x..rect.x + rect.width, rect.y..rect.y + rect.height);
    patch.pixels().iter().map(|&pixel| f64::from(pixel)).collect()
}

/// One row for each location: the `part` of its patch.
pub fn crop_all(images: &[Image], locations: &[PatchLocation], part: Rect) -> Matrix<f64> {
    let row = |location: &PatchLocation| {
        crop(&images[location.pair], Rect { x: location.x + part.x, y: location.y + part.y, ..part })
    };
    Matrix::from_rows(locations.iter().map(row))
}

/// The weighted sum of the rows.
pub fn mix(rows: &Matrix<f64>, weights: &[f32]) -> Vec<f64> {
    let column = |col| rows.iter_rows().zip(weights).map(|(row, &weight)| f64::from(weight) * row[col]).sum();
    (0..rows.cols()).map(column).collect()
}

pub fn mean_squared_difference(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| (left - right).powi(2)).sum::<f64>() / left.len() as f64
}
