//! The part that needs libtorch: a fine-tuning from its first step, or its checkpoint, to its last.

mod augment;
mod batches;
mod checkpoint;
mod filters;
mod graph;
mod layers;
mod network;
mod node;
mod operators;
mod optimiser;
mod pairing;
mod passes;
mod tensors;
#[cfg(test)]
mod tests;
mod trainer;

use tch::{Device, TchError, Tensor};

use self::batches::{Batches, Synthesized};
use self::checkpoint::{Checkpoint, Progress};
use self::network::{Program, unsupported};
use self::optimiser::{Optimiser, schedule};
use self::trainer::Trainer;
use crate::{Error, Result, Tuned, Tuning};

const STEPS_PER_CHECKPOINT: u64 = 100;

/// What is wrong with a graph, in a few words.
type Cause = Box<dyn std::error::Error + Send + Sync>;

impl From<TchError> for Error {
    fn from(cause: TchError) -> Self {
        Self::Libtorch(cause.to_string().lines().next().unwrap_or_default().to_owned())
    }
}

/// The values of a tensor on any device, in the order of its dimensions.
fn values(tensor: &Tensor) -> Result<Vec<f32>> {
    Ok(tensor.f_reshape(-1)?.try_into()?)
}

pub(crate) fn run(tuning: &Tuning) -> Result<Tuned> {
    run_watched(tuning, |_| Ok(()))
}

/// `watch` is told the number of each step before it is taken, and may stop the run.
fn run_watched(tuning: &Tuning, mut watch: impl FnMut(u64) -> Result<()>) -> Result<Tuned> {
    let (network, params, device) =
        (tuning.network, &tuning.params, tuning.gpu.map_or(Device::Cpu, Device::Cuda));
    hfr_torch::set_threads(1);
    let (program, graph) =
        Program::load(network, tuning.input, device, &[tuning.photos[0].image, tuning.probes[0].image])?;
    let original = program.weights(&graph, passes::fastest_kind(device))?;
    let copies = graph.trained.iter().map(|name| Ok(graph.constants[name].copy().f_to_device(device)?));
    let mut optimiser = Optimiser::new(copies.collect::<Result<_>>()?)?;
    let export = |optimiser: &Optimiser| -> Result<Vec<u8>> {
        let written = graph.write(network.input()?, &network.graph().output[0], &optimiser.weights);
        Ok(network.encode_with(written.map_err(|cause| unsupported(network.path(), cause))?))
    };

    let checkpoint = tuning.folder.map(|folder| Checkpoint::new(folder, tuning.fingerprint()));
    let mut progress: Progress = checkpoint.as_ref().and_then(Checkpoint::load).unwrap_or_default();
    optimiser.restore(&progress.optimiser)?;
    let all = pairing::pair_up(tuning, &program, &original)?;
    let is_kept =
        |pair: &pairing::Pair| pair.subject.is_some_and(|subject| !tuning.held_out.contains(&subject));
    let kept = Vec::from_iter(all.iter().copied().filter(is_kept));
    let synthesized = Synthesized::new(tuning, &kept)?;
    let steps = params.steps_for(all.len(), !synthesized.photos.is_empty());
    let (pairs, unpaired, first) = (all.len(), synthesized.photos.len(), progress.step);
    tracing::info!(
        "fine-tuning on {pairs} pairs and {unpaired} unpaired photos, from step {first} of {steps}"
    );

    for (real, end) in [(&kept, steps / 2), (&all, steps)] {
        let batches = Batches::new(tuning, real, &synthesized);
        let trainer = Trainer::new(&program, &original, params, &batches, real, synthesized.photos)?;
        for step in progress.step..end {
            watch(step)?;
            let loss = trainer.step(&mut optimiser, step, params.rate * schedule(step, steps))?;
            progress.step = step + 1;
            if !loss.is_finite() {
                return Err(Error::Diverged { step: progress.step });
            }
            tracing::info!(target: "progress", task = "fine-tuning", done = progress.step, total = steps);
            if progress.step == steps / 2 {
                progress.halfway = export(&optimiser)?;
            }
            if let Some(checkpoint) = checkpoint
                .as_ref()
                .filter(|_| progress.step.is_multiple_of(STEPS_PER_CHECKPOINT) || progress.step == end)
            {
                progress.optimiser = optimiser.state()?;
                checkpoint.save(&progress)?;
            }
        }
    }
    Ok(Tuned { network: export(&optimiser)?, halfway: progress.halfway })
}
