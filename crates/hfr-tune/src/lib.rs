#![allow(missing_docs)]
mod engine;
mod error;
pub use error::{Error, Result};
use hfr_data::Image;
use hfr_features::{FaceNetInput, OnnxNetwork};
#[derive(Debug, Clone, Copy)]
pub struct Pair<'a> { pub photo: &'a Image, pub probe: &'a Image, pub subject: usize }
pub struct Examples<'a> { pub real: Vec<Pair<'a>>, pub synthesized: Vec<Pair<'a>> }
#[derive(Default)] pub struct TuneParams { pub steps: u64, pub batch: usize, pub rate: f64, pub bend: f32, pub spliced_share: f64, pub synthesized_share: f64, pub inner_weight: f64 }
pub struct Tuning<'a> { pub network: &'a OnnxNetwork, pub input: FaceNetInput, pub params: &'a TuneParams, pub examples: &'a Examples<'a>, pub seed: u64, pub gpu: Option<usize> }
impl Tuning<'_> { pub fn run(&self) -> Result<Vec<u8>> { engine::run(self) } }
