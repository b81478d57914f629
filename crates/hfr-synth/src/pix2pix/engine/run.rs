//! A training from its first step, or its checkpoint, to its last.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use tch::{Device, Kind, Tensor};

use super::adam::Adam;
use super::design::Design;
use super::examples::Examples;
use super::folder::{Checkpoint, Folder, Losses};
use super::inference::Inference;
use super::networks::{Discriminator, Generator};
use super::trainer::{Trainer, schedule};
use super::weights::values;
use super::{Job, Result, Stream};
use crate::pix2pix::{Pix2pixError, Pix2pixSize};

const STEPS_PER_LOG_LINE: u64 = 50;
const SAMPLE_SHEETS: u64 = 10;
const SAMPLES: usize = 3;
const LEAST_TIME_BETWEEN_CHECKPOINTS: Duration = Duration::from_secs(10);
/// Training runs this many times as long as a checkpoint took before it writes the next.
const TRAINING_PER_SAVING: u32 = 30;

/// Held by a training that takes all cores, since two sets of spinning workers would stall each other.
static ALL_CORES: Mutex<()> = Mutex::new(());

/// Returns the trained generator's weights.
pub(super) fn train(job: &Job, folder: Option<&Folder>) -> Result<Vec<f32>> {
    // The compact size's operations are too small to share well: one thread each lets several train at once.
    if job.size == Pix2pixSize::Compact || job.device != Device::Cpu {
        hfr_torch::set_threads(1);
        return resume(job, folder);
    }
    let _turn = ALL_CORES.lock().unwrap_or_else(PoisonError::into_inner);
    hfr_torch::set_threads(rayon::current_num_threads());
    let weights = resume(job, folder);
    hfr_torch::set_threads(1);
    weights
}

fn resume(job: &Job, folder: Option<&Folder>) -> Result<Vec<f32>> {
    let mut run = match folder.and_then(Folder::load) {
        Some(Checkpoint::Finished { weights }) => return Ok(weights),
        checkpoint => Run::new(job, checkpoint)?,
    };
    let name = job.size.name();
    tracing::info!(
        "training {name} on {} from step {} of {}",
        hfr_torch::device_name(job.device),
        run.step(),
        job.steps
    );
    let task = format!("training {name} ({})", &job.fingerprint().to_hex()[..4]);
    let mut next_checkpoint = Instant::now() + LEAST_TIME_BETWEEN_CHECKPOINTS;
    while run.step() < job.steps {
        let sheets_before = run.step() * SAMPLE_SHEETS / job.steps;
        run.advance()?;
        tracing::info!(target: "progress", task, done = run.step(), total = job.steps);
        let Some(folder) = folder else { continue };
        folder.write_log(&run.log)?;
        if run.step() * SAMPLE_SHEETS / job.steps > sheets_before {
            run.write_samples(folder)?;
        }
        let now = Instant::now();
        if now >= next_checkpoint && run.step() < job.steps {
            folder.save(&run.checkpoint()?)?;
            next_checkpoint = now + LEAST_TIME_BETWEEN_CHECKPOINTS.max(now.elapsed() * TRAINING_PER_SAVING);
        }
    }
    let weights = values(&run.trainer.generator_adam.weights.flat)?;
    if let Some(folder) = folder {
        folder.save(&Checkpoint::Finished { weights: weights.clone() })?;
    }
    Ok(weights)
}

/// A training in progress.
pub(super) struct Run<'a> {
    job: &'a Job<'a>,
    design: Design,
    examples: Examples<'a>,
    trainer: Trainer,
    log: Vec<Losses>,
}

impl<'a> Run<'a> {
    pub fn new(job: &'a Job<'a>, checkpoint: Option<Checkpoint>) -> Result<Self> {
        let design = Design::of(job.size);
        let generator = Generator::new(&design, job.source_channels, job.mean_target.channels());
        let discriminator = Discriminator::new(&design, job.source_channels, job.mean_target.channels());
        let (log, generator_adam, discriminator_adam) =
            if let Some(Checkpoint::Unfinished { log, generator_adam, discriminator_adam }) = checkpoint {
                let generator_adam = Adam::restore(&generator.layout, &generator_adam, job.device)?;
                (log, generator_adam, Adam::restore(&discriminator.layout, &discriminator_adam, job.device)?)
            } else {
                let mut random = Stream::Weights.of(job.seed);
                let [generator_adam, discriminator_adam] = [&generator.layout, &discriminator.layout]
                    .map(|layout| Adam::new(layout, &layout.initial(&mut random), job.device));
                (Vec::new(), generator_adam?, discriminator_adam?)
            };
        let trainer = Trainer {
            generator,
            discriminator,
            generator_adam,
            discriminator_adam,
            l1_weight: job.l1_weight,
        };
        Ok(Self { job, examples: Examples::new(job, &design)?, design, trainer, log })
    }

    /// The number of steps taken.
    pub fn step(&self) -> u64 {
        self.log.last().map_or(0, |losses| losses.step)
    }

    /// Trains up to the log's next line. Only there are losses read, so a GPU is not held up for them.
    pub fn advance(&mut self) -> Result<()> {
        let Job { steps, seed, device, .. } = *self.job;
        let start = self.step();
        let end = steps.min(start + STEPS_PER_LOG_LINE.min(steps.div_ceil(SAMPLE_SHEETS)));
        let mut sums = Tensor::f_zeros([3], (Kind::Float, device))?;
        for step in start..end {
            let mut random = Stream::Step(step).of(seed);
            let example = self.examples.at(step, &mut random)?;
            let rates = self.design.rates.map(|rate| rate * schedule(step, steps));
            sums = sums.f_add(&self.trainer.step(&example, step, rates, &mut random)?)?;
        }
        let means = values(&sums.f_div_scalar((end - start) as f64)?)?;
        if !means.iter().all(|mean| mean.is_finite()) {
            return Err(Pix2pixError::Diverged { step: end });
        }
        self.log.push(Losses { step: end, discriminator: means[0], adversarial: means[1], l1: means[2] });
        Ok(())
    }

    pub fn checkpoint(&self) -> Result<Checkpoint> {
        let Trainer { generator_adam, discriminator_adam, .. } = &self.trainer;
        Ok(Checkpoint::Unfinished {
            log: self.log.clone(),
            generator_adam: generator_adam.state()?,
            discriminator_adam: discriminator_adam.state()?,
        })
    }

    fn write_samples(&self, folder: &Folder) -> Result<()> {
        let Job { pairs, source_channels, ref mean_target, .. } = *self.job;
        let inference = Inference {
            design: &self.design,
            generator: &self.trainer.generator,
            source_channels,
            mean_target,
        };
        let samples = (pairs.sources.iter().zip(&pairs.targets).step_by(pairs.len().div_ceil(SAMPLES)))
            .map(|(&source, &target)| {
                Ok([
                    source.clone(),
                    inference.synthesize(&self.trainer.generator_adam.weights, source)?,
                    target.clone(),
                ])
            })
            .collect::<Result<Vec<_>>>()?;
        folder.write_samples(self.step(), &samples)
    }
}
