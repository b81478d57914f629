//! Synthesizing whole frames with a generator.

use hfr_data::Image;
use rayon::prelude::*;
use tch::Device;

use super::design::{Design, Framing};
use super::networks::{Generator, Phase};
use super::pixels::{Window, stretch, to_image, with_channels};
use super::weights::Weights;
use super::{Result, Stream, device};
use crate::pix2pix::Pix2pixModel;

/// All that synthesis needs beside the weights.
pub(super) struct Inference<'a> {
    pub design: &'a Design,
    pub generator: &'a Generator,
    pub source_channels: usize,
    pub mean_target: &'a Image,
}

impl Inference<'_> {
    pub fn synthesize(&self, weights: &Weights, input: &Image) -> Result<Image> {
        let device = weights.flat.device();
        let input = with_channels(input, self.source_channels);
        let (width, height) = (input.width(), input.height());
        let random = &mut Stream::Grain.of(0);
        let _inference = tch::no_grad_guard();
        to_image(&match self.design.framing {
            Framing::Stretched(_) => {
                let whole = Window::around(&input, 1).read(&input, device)?;
                let source = stretch(&whole, self.design.crop, self.design.crop)?;
                stretch(&self.generator.forward(weights, &source, None, Phase::Use, random)?, width, height)?
            }
            Framing::Native => {
                let window = Window::around(&input, self.generator.stride());
                let (source, guide) = (window.read(&input, device)?, window.read(self.mean_target, device)?);
                let synthesized =
                    self.generator.forward(weights, &source, Some(&guide), Phase::Use, random)?;
                synthesized.f_narrow(2, -window.top, height as i64)?.f_narrow(
                    3,
                    -window.left,
                    width as i64,
                )?
            }
        })
    }
}

/// Synthesizes each input alone, so that no image depends on its batch or on the number of threads.
pub(in crate::pix2pix) fn synthesize(model: &Pix2pixModel, inputs: &[&Image]) -> Result<Vec<Image>> {
    hfr_torch::set_threads(1);
    let design = Design::of(model.size);
    let (source_channels, mean_target) = (if model.colour_source { 3 } else { 1 }, &model.mean_target);
    let generator = Generator::new(&design, source_channels, mean_target.channels());
    let inference = Inference { design: &design, generator: &generator, source_channels, mean_target };
    let device = device(model.gpu);
    let weights = generator.layout.load(&model.weights, device)?;
    let threads = if device == Device::Cpu { rayon::current_num_threads() } else { 1 };
    let shares: Vec<_> =
        inputs.chunks(inputs.len().div_ceil(threads).max(1)).map(|share| (share, weights.share())).collect();
    let synthesized = shares.into_par_iter().flat_map_iter(|(share, weights)| {
        hfr_torch::set_threads(1);
        let inference = &inference;
        share.iter().map(move |input| inference.synthesize(&weights, input))
    });
    synthesized.collect()
}
