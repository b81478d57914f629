//! Fitting synthesizers, with the cache and checkpoints that make it resumable.

use std::collections::BTreeMap;

use hfr_data::Image;
use hfr_store::{Cache, Key};
use hfr_synth::Pairs;
use rayon::prelude::*;

use super::{FittedSynthesizer, Generator, SynthesisMethod};
use crate::Result;
use crate::pipeline::{Device, Face, FaceSet, Runtime, Side};

const HELD_OUT: &str = "held-out-images";
const MODELS: &str = "synthesizers";

pub(super) fn pairs_towards(faces: &FaceSet, to: Side) -> Pairs<'_> {
    let names = faces.subjects();
    let images = |side| faces.paired(side).into_iter().map(|face| &*face.image).collect();
    let subjects =
        faces.paired(to).into_iter().map(|face| names.partition_point(|&name| name < face.subject()));
    Pairs { sources: images(to.other()), targets: images(to), subjects: subjects.collect() }
}

/// A method with its device settled. Unlike the runtime, it can be shared between threads.
pub(super) struct Fitter<'a> {
    method: SynthesisMethod,
    device: Device,
    cache: &'a Cache,
    seed: u64,
}

impl<'a> Fitter<'a> {
    pub fn new(runtime: &'a Runtime, method: &SynthesisMethod, seed: u64) -> Result<Self> {
        method.check_build()?;
        let device = if method.needs().device { runtime.device()? } else { Device::Cpu };
        Ok(Self { method: method.0.on(device, None), device, cache: &runtime.cache, seed })
    }

    pub fn method_key(&self) -> Key {
        self.method.key().and(self.device.name())
    }

    fn key(&self, pairs: &Pairs) -> Key {
        self.method_key().and(&(Key::of(&pairs.sources), Key::of(&pairs.targets), &pairs.subjects, self.seed))
    }

    /// A method with checkpoints trains on one thread, so several train side by side. The others use every thread.
    pub fn fit_each(&self, sets: &[Pairs]) -> Result<Vec<FittedSynthesizer>> {
        if self.method.needs().checkpoints {
            sets.par_iter().with_max_len(1).map(|pairs| self.fit(pairs)).collect()
        } else {
            sets.iter().map(|pairs| self.fit(pairs)).collect()
        }
    }

    fn fit(&self, pairs: &Pairs) -> Result<FittedSynthesizer> {
        let key = self.key(pairs);
        // Whoever holds the workspace trains, and another run that waited for it finds the model cached.
        let workspace = self.cache.workspace(&key)?;
        let model = self.cache.get_or_compute(MODELS, &key, || {
            tracing::info!("training {} on {} pairs", self.method.name(), pairs.len());
            let folder = workspace.as_ref().filter(|_| self.method.needs().checkpoints).map(|own| &*own.path);
            folder.inspect(|folder| tracing::info!("its checkpoints go to {}", folder.display()));
            self.method.0.on(self.device, folder).0.fit(pairs, self.seed)
        })?;
        Ok(FittedSynthesizer(Generator::Model { key, model }).on(self.device))
    }

    pub fn synthesize_held_out(
        &self,
        runtime: &Runtime,
        faces: &FaceSet,
        sides: &[Side],
    ) -> Result<Vec<Vec<Image>>> {
        if self.method.needs().checkpoints {
            return self.synthesize_by_folds(runtime, faces, sides);
        }
        let synthesize = |&to: &Side| {
            let pairs = pairs_towards(faces, to);
            let key = self.key(&pairs).and(HELD_OUT);
            let _sole_worker = self.cache.workspace(&key)?;
            self.cache.get_or_compute(HELD_OUT, &key, || {
                tracing::info!(
                    "synthesizing {} {} with {}",
                    pairs.len(),
                    faces.modalities.of(to),
                    self.method.name()
                );
                self.method.0.synthesize_held_out(&pairs, self.seed)
            })
        };
        sides.iter().map(synthesize).collect()
    }

    /// Each fold's model is cached and checkpointed by itself.
    fn synthesize_by_folds(
        &self,
        runtime: &Runtime,
        faces: &FaceSet,
        sides: &[Side],
    ) -> Result<Vec<Vec<Image>>> {
        let folds = pairs_towards(faces, Side::Probe).folds(self.seed)?;
        let parts = sides
            .iter()
            .flat_map(|&to| folds.iter().map(move |fold| pairs_towards(faces, to).select(&fold.train)));
        let fitted = self.fit_each(&parts.collect::<Vec<_>>())?;
        let synthesize = |(to, fitted): (&Side, &[FittedSynthesizer])| {
            let (sources, mut images) = (faces.paired(to.other()), BTreeMap::new());
            for (fold, one) in folds.iter().zip(fitted) {
                let inputs: Vec<&Face> = fold.held_out.iter().map(|&pair| sources[pair]).collect();
                images.extend(fold.held_out.iter().zip(one.synthesize(runtime, &inputs)?));
            }
            Ok(images.into_values().collect())
        };
        sides.iter().zip(fitted.chunks(folds.len())).map(synthesize).collect()
    }
}
