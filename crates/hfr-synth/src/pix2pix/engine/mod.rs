//! The part of pix2pix that needs libtorch.

mod adam;
mod design;
mod examples;
mod folder;
mod inference;
mod networks;
mod pixels;
mod run;
#[cfg(test)]
mod tests;
mod trainer;
mod weights;

use hfr_data::Image;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use tch::{Device, TchError};

use self::folder::Folder;
pub(super) use self::inference::synthesize;
use super::{Pix2pix, Pix2pixError, Pix2pixModel, Pix2pixSize};
use crate::Pairs;

type Result<T> = std::result::Result<T, Pix2pixError>;

impl From<TchError> for Pix2pixError {
    fn from(cause: TchError) -> Self {
        Self::Libtorch(cause.to_string().lines().next().unwrap_or_default().to_owned())
    }
}

/// Trains on pairs that have been checked, and have these numbers of channels.
pub(super) fn fit(params: &Pix2pix, pairs: &Pairs, channels: [usize; 2], seed: u64) -> Result<Pix2pixModel> {
    let job = Job::new(params, pairs, channels, seed);
    let folder =
        params.folder.as_deref().map(|parent| Folder::create(parent, job.size.name(), job.fingerprint()));
    let weights = run::train(&job, folder.transpose()?.as_ref())?;
    Ok(Pix2pixModel {
        size: job.size,
        colour_source: job.source_channels == 3,
        mean_target: job.mean_target,
        weights: weights.into(),
        gpu: params.gpu,
    })
}

fn device(gpu: Option<usize>) -> Device {
    gpu.map_or(Device::Cpu, Device::Cuda)
}

/// Everything that decides a training's result.
struct Job<'a> {
    pairs: &'a Pairs<'a>,
    source_channels: usize,
    mean_target: Image,
    size: Pix2pixSize,
    steps: u64,
    l1_weight: f64,
    seed: u64,
    device: Device,
}

impl<'a> Job<'a> {
    fn new(
        params: &Pix2pix,
        pairs: &'a Pairs<'a>,
        [source_channels, target_channels]: [usize; 2],
        seed: u64,
    ) -> Self {
        Self {
            pairs,
            source_channels,
            mean_target: mean(&pairs.targets, target_channels),
            size: params.resolved_size(),
            steps: params.resolved_steps(pairs.len()),
            l1_weight: params.l1_weight,
            seed,
            device: device(params.gpu),
        }
    }

    /// Tells this training from any other, even from the same one under other code.
    fn fingerprint(&self) -> blake3::Hash {
        let Self { pairs, size, steps, l1_weight, seed, device, .. } = self;
        let mut hasher = blake3::Hasher::new();
        hasher.update(format!("{size:?} {steps} {l1_weight} {seed} {}", device.is_cuda()).as_bytes());
        for image in pairs.sources.iter().chain(&pairs.targets) {
            hasher.update(format!("{image:?}").as_bytes()).update(image.pixels());
        }
        for file in crate::SOURCE.get_dir("pix2pix/engine").into_iter().flat_map(|folder| folder.files()) {
            hasher.update(file.contents());
        }
        hasher.finalize()
    }
}

fn mean(images: &[&Image], channels: usize) -> Image {
    let (width, height) = (images[0].width(), images[0].height());
    let mut sums = vec![0u64; width * height * channels];
    for image in images {
        for (sum, &level) in sums.iter_mut().zip(pixels::with_channels(image, channels).pixels()) {
            *sum += u64::from(level);
        }
    }
    let means: Vec<f32> = sums.iter().map(|&sum| sum as f32 / images.len() as f32).collect();
    Image::from_values(width, height, channels, &means)
}

/// Each use of chance has a stream of its own, so a resumed run draws what an unbroken one would.
enum Stream {
    Weights,
    /// The same for every image synthesized.
    Grain,
    Epoch(u64),
    Step(u64),
}

impl Stream {
    fn of(self, seed: u64) -> ChaCha8Rng {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(match self {
            Self::Weights => 0,
            Self::Grain => 1,
            Self::Epoch(epoch) => 2 * epoch + 2,
            Self::Step(step) => 2 * step + 3,
        });
        random
    }
}
