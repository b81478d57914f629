//! The part that needs libtorch.

mod augment;
mod graph;
mod layers;
mod network;
mod node;
mod operators;
mod optimiser;
mod trainer;

use tch::{Device, TchError, Tensor};

use self::network::{Program, unsupported};
use self::trainer::Trainer;
use crate::{Error, Result, Tuning};

impl From<TchError> for Error {
    fn from(cause: TchError) -> Self {
        Self::Libtorch(cause.to_string().lines().next().unwrap_or_default().to_owned())
    }
}

/// The values of a tensor on any device, in the order of its dimensions.
fn values(tensor: &Tensor) -> Result<Vec<f32>> {
    Ok(tensor.f_reshape(-1)?.try_into()?)
}

pub(crate) fn run(job: &Tuning) -> Result<Vec<u8>> {
    let Tuning { network, params, examples, seed, .. } = *job;
    hfr_torch::set_threads(1);
    let faces = [examples.real[0].photo, examples.real[1].probe];
    let (program, graph) = Program::load(network, job.input, job.gpu.map_or(Device::Cpu, Device::Cuda), &faces)?;
    let mut trainer = Trainer::new(&program, &graph, params, examples)?;
    let steps = params.steps;
    let mut sum = 0.0;
    for step in 0..steps {
        let rate = params.rate * (1.0 - step as f64 / steps as f64) * ((step + 1) as f64 / 20.0).min(1.0);
        sum += trainer.step(&examples.real, &examples.synthesized, seed, step, rate)?;
        if (step + 1) % (steps / 10) == 0 {
            eprint!("{:.3} ", sum / (steps / 10) as f64);
            sum = 0.0;
        }
    }
    let tuned = graph.write(network.input()?, &network.graph().output[0], &trainer.optimiser.weights);
    Ok(network.encode_with(tuned.map_err(|cause| unsupported(network.path(), cause))?))
}
