//! One step: the copy learns to give a probe what the original network gives its photo.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use tch::{Device, Kind, Reduction, Tensor};

use super::augment::Example;
use super::graph::Graph;
use super::network::{Program, Weights};
use super::optimiser::{Optimiser, knob};
use crate::{Examples, Pair, Result, TuneParams};

/// Faces in one pass on a CPU: few enough to stay in its cache. Being fixed, it keeps sums the same on any number of threads.
const FACES_PER_PASS: usize = 4;
/// The most real photos, and the most others, that a probe must be told from.
const MOST_STRANGERS: usize = 1500;

pub(super) struct Trainer<'a> {
    program: &'a Program,
    params: &'a TuneParams,
    original: Weights,
    kind: Kind,
    /// Unit embeddings of photos, and whose they are.
    strangers: Tensor,
    subjects: Vec<usize>,
    pub optimiser: Optimiser,
}

/// An example and the subjects that it shows.
type Drawn = (Example, [usize; 2]);

fn unit_rows(rows: &Tensor) -> Result<Tensor> {
    Ok(rows.f_div(&rows.f_norm_scalaropt_dim(2, 1, true)?.f_clamp_min(1e-12)?)?)
}

/// bfloat16 where the processor multiplies it, which is several times faster.
fn fastest_kind(device: Device) -> Kind {
    #[cfg(target_arch = "x86_64")]
    if device == Device::Cpu && is_x86_feature_detected!("avx512bf16") {
        return Kind::BFloat16;
    }
    let _ = device;
    Kind::Float
}

/// Works on parts of a batch side by side, each with its own handles, since tensors are not `Sync`.
fn in_passes<T: Sync, H: Send, R: Send>(
    device: Device,
    batch: &[T],
    handles: impl Fn() -> H,
    pass: impl Fn(&[T], H) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let size = if device == Device::Cpu { FACES_PER_PASS } else { 64 };
    let passes = Vec::from_iter(batch.chunks(size).map(|part| (part, handles())));
    let run = |(part, handles)| {
        hfr_torch::set_threads(1);
        pass(part, handles)
    };
    passes.into_par_iter().map(run).collect()
}

impl<'a> Trainer<'a> {
    pub fn new(program: &'a Program, graph: &Graph, params: &'a TuneParams, examples: &Examples) -> Result<Self> {
        let kind = fastest_kind(program.device);
        let original = program.weights(graph, kind)?;
        let lists = [&examples.real, &examples.synthesized];
        let photos = Vec::from_iter(lists.into_iter().flat_map(|pairs| pairs.iter().step_by(pairs.len().div_ceil(MOST_STRANGERS).max(1))));
        let embed = |pairs: &[&Pair], weights| {
            let faces = Vec::from_iter(pairs.iter().map(|pair| pair.photo.grey().values()));
            unit_rows(&program.run(&weights, &faces)?.pop().unwrap_or_default())
        };
        let strangers = Tensor::f_cat(&in_passes(program.device, &photos, || original.share(), embed)?, 0)?;
        let copies = graph.trained.iter().map(|name| Ok(graph.constants[name].copy().f_to_device(program.device)?));
        let optimiser = Optimiser::new(copies.collect::<Result<_>>()?)?;
        let subjects = photos.iter().map(|pair| pair.subject).collect();
        Ok(Self { program, params, original, kind, strangers, subjects, optimiser })
    }

    /// Takes one step at this rate, and returns its loss. Its faces follow from the seed and the step alone.
    pub fn step(&mut self, real: &[Pair], synthesized: &[Pair], seed: u64, step: u64, rate: f64) -> Result<f64> {
        let Self { program, params, ref subjects, .. } = *self;
        let student = program.with_trained(&self.original, &self.optimiser.weights)?;
        let draw = |&place: &usize| {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            random.set_stream(step * params.batch as u64 + place as u64);
            let pairs = if !synthesized.is_empty() && random.random_bool(params.synthesized_share) { synthesized } else { real };
            draw(pairs, params, &mut random)
        };
        let handles = || (self.original.share(), student.share(), self.strangers.shallow_clone());
        let passes = in_passes(program.device, &Vec::from_iter(0..params.batch), handles, |places, (original, student, strangers)| {
            let drawn = Vec::from_iter(places.iter().map(draw));
            let own = Vec::from_iter(drawn.iter().flat_map(|(_, shown)| subjects.iter().map(|subject| shown.contains(subject))));
            let own = Tensor::f_from_slice(&own)?.f_view([drawn.len() as i64, -1])?.f_to_device(program.device)?;
            let (photos, probes): (Vec<_>, Vec<_>) = drawn.into_iter().map(|(face, _)| (face.photo, face.probe)).unzip();
            let loss = loss(&program.run(&student, &probes)?, &program.run(&original, &photos)?, &strangers, &own, params)?;
            let loss = loss.f_mul_scalar(places.len() as f64 / params.batch as f64)?;
            Ok((loss.f_double_value(&[])?, program.gradients(&student, &loss)?))
        })?;
        let mut sums = self.optimiser.weights.iter().map(|weight| Ok(weight.f_zeros_like()?)).collect::<Result<Vec<_>>>()?;
        for (_, gradients) in &passes {
            sums.iter_mut().zip(gradients).try_for_each(|(sum, gradient)| sum.f_add_(gradient).map(drop))?;
        }
        self.optimiser.descend(&sums, rate, step, self.kind)?;
        Ok(passes.iter().map(|(loss, _)| loss).sum())
    }
}

fn draw(pairs: &[Pair], params: &TuneParams, random: &mut impl Rng) -> Drawn {
    let [upper, lower] = [(); 2].map(|()| loop { let pair = pairs.choose(random).expect("there are pairs"); if random.random_bool((pairs.iter().filter(|other| other.subject == pair.subject).count() as f64).powf(-0.5)) { break pair } });
    let (mut example, mut shown) = (Example::warped(upper, params.bend, random), [upper.subject; 2]);
    if random.random_bool(params.spliced_share) {
        example.splice(&Example::warped(lower, params.bend, random), upper.photo.width(), random);
        shown[1] = lower.subject;
    }
    example.retone(random);
    (example, shown)
}

/// The objective of [`TuneParams`]. `own` marks, for each face, the strangers that are none.
fn loss(found: &[Tensor], wanted: &[Tensor], strangers: &Tensor, own: &Tensor, params: &TuneParams) -> Result<Tensor> {
    let maps = found.len() - 1;
    let probes = unit_rows(&found[maps])?;
    let people = unit_rows(&own.f_to_kind(Kind::Float)?.f_matmul(strangers)?)?;
    let targets = unit_rows(&unit_rows(&wanted[maps])?.f_add(&people.f_mul_scalar(knob("PERSON", 0.0))?)?)?;
    let mates = probes.f_mul(&targets)?.f_sum_dim_intlist(1, true, None)?;
    let others = probes.f_matmul(&strangers.f_transpose(0, 1)?)?.f_masked_fill(own, -1.0)?;
    let logits = Tensor::f_cat(&[mates.f_sub_scalar(0.1)?, others], 1)?.f_mul_scalar(20.0)?;
    let softmax = logits.f_log_softmax(1, None)?.f_select(1, 0)?.f_mean(None)?.f_mul_scalar(-knob("SOFT", 0.1))?;
    let mut loss = softmax.f_sub(&mates.f_mean(None)?)?.f_add_scalar(1.0)?;
    for (found, wanted) in found.iter().zip(wanted).take(maps) {
        let error = found.f_mse_loss(wanted, Reduction::Mean)?.f_div(&wanted.f_var(false)?.f_add_scalar(1e-12)?)?;
        loss = loss.f_add(&error.f_mul_scalar(params.inner_weight / maps as f64)?)?;
    }
    Ok(loss)
}
