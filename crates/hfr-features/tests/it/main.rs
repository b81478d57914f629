//! The extractors against the reference outputs that `fixtures/make.py` writes.

mod descriptors;
mod face_net;
mod reduction;
mod sface_twin;
mod vgg;

use std::path::{Path, PathBuf};

use hfr_data::Image;
use hfr_features::Extractor;

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

/// Values in [-1, 1) from a hash that the script computes too.
fn noise(stream: u32, count: usize) -> Vec<f32> {
    let mix = |state: u32| (state ^ (state >> 15)).wrapping_mul(0x9E37_79B1);
    (0..count as u32)
        .map(|index| (mix(mix(index + (stream << 24))) >> 8) as f32 / 8_388_608.0 - 1.0)
        .collect()
}

/// Noise over ramps, as in the script.
fn picture(stream: u32, width: usize, height: usize) -> Image {
    let pixel = |(index, grain): (usize, f32)| {
        (((index % width).pow(2) / 8 + 3 * (index / width)) % 192) as u8 + ((grain + 1.0) * 32.0) as u8
    };
    Image::new(width, height, 1, noise(stream, width * height).into_iter().enumerate().map(pixel).collect())
}

fn expected(name: &str) -> Vec<f32> {
    expected_in("expected.safetensors", name)
}

fn expected_in(file: &str, name: &str) -> Vec<f32> {
    let bytes = std::fs::read(fixtures().join(file)).unwrap();
    let tensor = safetensors::SafeTensors::deserialize(&bytes).unwrap().tensor(name).unwrap();
    tensor.data().as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect()
}

/// Checks that no value is off by more than `tolerance` times the largest.
#[track_caller]
fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    let largest = expected.iter().fold(0.0, |largest, value| value.abs().max(largest));
    let errors = found.iter().zip(expected).map(|(found, expected)| (found - expected).abs());
    let worst = errors.max_by(f32::total_cmp).unwrap();
    assert!(worst < tolerance * largest, "off by {worst} where the largest value is {largest}");
}

/// Checks that an error is one line and holds all the `words`.
#[track_caller]
fn assert_says<T>(result: hfr_features::Result<T>, words: &[&str]) {
    let message = result.err().expect("an error").to_string();
    assert!(!message.contains('\n') && words.iter().all(|word| message.contains(word)), "{message}");
}

/// Checks that a row is the same alone, in colour, and in a batch on any number of threads.
#[track_caller]
fn assert_rows_stand_alone<E: Extractor>(make: impl Fn() -> E + Sync, width: usize, height: usize) {
    let images: Vec<_> = (0..7).map(|stream| picture(stream, width, height)).collect();
    let extractor = make();
    let alone: Vec<_> =
        images.iter().flat_map(|image| extractor.extract(&[&image.rgb()]).unwrap().into_vec()).collect();
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let batch = pool.install(|| make().extract(&Vec::from_iter(&images)).unwrap());
        assert!(batch.as_slice() == alone, "{} on {threads} threads", extractor.name());
        assert_ne!(batch.row(0), batch.row(1));
    }
    assert_eq!(extractor.extract(&[]).unwrap().rows(), 0);
}
