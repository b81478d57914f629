//! How like the real images a synthesizer's are.

use hfr_data::Image;
use hfr_store::Key;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::pipeline::{Face, FaceSet, Runtime, Side};

/// The share of a face's own detail in the control, and the blur that it gets, in pixels.
const CONTROL_DETAIL: f32 = 0.7;
const CONTROL_BLUR: f32 = 1.0;

/// Mean similarities in grey, each 1 for identical images.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Quality {
    /// Structural similarity, which rewards blur.
    pub ssim: f64,
    /// Feature similarity.
    pub fsim: f64,
    /// Structure co-occurrence texture, which rewards a sketch's texture.
    pub scoot: f64,
}

impl Quality {
    /// Compares each drawn image with the real one.
    pub fn measure(runtime: &Runtime, drawn: &[Image], real: &[&Face]) -> Result<Self> {
        let real: Vec<&Image> = real.iter().map(|face| &*face.image).collect();
        let key = crate::pipeline::source_key().and(&(Key::of(drawn), Key::of(&real)));
        runtime.cache.get_or_compute("quality", &key, || {
            let mean = |metric: fn(&[u8], &[u8], usize, usize) -> hfr_eval::Result<f64>| -> Result<f64> {
                let one = |(a, b): (&Image, &&Image)| {
                    metric(a.grey().pixels(), b.grey().pixels(), a.width(), a.height())
                };
                let values = drawn.par_iter().zip(&real).map(one).collect::<hfr_eval::Result<Vec<_>>>()?;
                Ok(values.iter().sum::<f64>() / values.len() as f64)
            };
            Ok(Self {
                ssim: mean(hfr_eval::ssim)?,
                fsim: mean(hfr_eval::fsim)?,
                scoot: mean(hfr_eval::scoot)?,
            })
        })
    }
}

/// Images that score well with no synthesis at all: the mean training face on side `to`, plus part of
/// each input's blurred difference from its own side's mean.
pub fn control_images(train: &FaceSet, to: Side, inputs: &[&Face]) -> Vec<Image> {
    let (width, height) = train.alignment.size();
    let mean = |side| {
        let (faces, mut mean) = (train.side(side), vec![0.0; width * height]);
        let share = (faces.len() as f32).recip();
        faces.iter().for_each(|face| hfr_linalg::add_scaled(&mut mean, share, &face.image.grey().values()));
        mean
    };
    let blur = |values: &[f32]| {
        let unit = values.iter().map(|value| value / 255.0).collect();
        let plane =
            image::ImageBuffer::<image::Luma<f32>, Vec<f32>>::from_raw(width as u32, height as u32, unit);
        image::imageops::blur(&plane.expect("the values fill the frame"), CONTROL_BLUR).into_raw()
    };
    let mut base = mean(to);
    hfr_linalg::add_scaled(&mut base, -255.0 * CONTROL_DETAIL, &blur(&mean(to.other())));
    let draw = |face: &&Face| {
        let mut values = base.clone();
        hfr_linalg::add_scaled(&mut values, 255.0 * CONTROL_DETAIL, &blur(&face.image.grey().values()));
        Image::from_values(width, height, 1, &values)
    };
    inputs.par_iter().map(draw).collect()
}
