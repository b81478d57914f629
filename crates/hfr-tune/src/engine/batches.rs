//! The faces of each step.

use hfr_data::Image;
use hfr_synth::{Pairs, Synthesizer};
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::augment::Example;
use super::filters::imitate;
use super::pairing::Pair;
use crate::{Result, Tuning};

/// Unpaired photos with the probes that synthesizers made of them.
pub(super) struct Synthesized<'a> {
    pub photos: &'a [&'a Image],
    /// Each synthesizer's, in the order of the photos.
    probes: Vec<Vec<Image>>,
}

impl<'a> Synthesized<'a> {
    /// Trains the synthesizers on `pairs`.
    pub fn new(tuning: &'a Tuning, pairs: &[Pair]) -> Result<Self> {
        if tuning.unpaired.is_empty() || !tuning.params.synthesizes() {
            return Ok(Self { photos: &[], probes: Vec::new() });
        }
        let pairs = Pairs {
            sources: pairs.iter().map(|pair| pair.photo).collect(),
            targets: pairs.iter().map(|pair| pair.probe).collect(),
            subjects: pairs.iter().filter_map(|pair| pair.subject).collect(),
        };
        let probes = tuning
            .params
            .synthesizers
            .iter()
            .map(|method| method.fit(&pairs, tuning.seed)?.synthesize(&tuning.unpaired));
        Ok(Self { photos: &tuning.unpaired, probes: probes.collect::<hfr_synth::Result<_>>()? })
    }
}

/// Draws examples. Each follows from the seed and its number alone, so a resumed run draws what an unbroken one would.
pub(super) struct Batches<'a> {
    real: &'a [Pair<'a>],
    chances: WeightedIndex<f64>,
    synthesized: &'a Synthesized<'a>,
    synthesized_share: f64,
    filters: bool,
    seed: u64,
}

impl<'a> Batches<'a> {
    /// Held-out subjects among `real` come twice as often, to make up for the half that they missed.
    pub fn new(tuning: &Tuning, real: &'a [Pair<'a>], synthesized: &'a Synthesized<'a>) -> Self {
        let chances = real.chunk_by(|a, b| a.subject == b.subject).flat_map(|own| {
            let missed = own[0].subject.is_some_and(|subject| tuning.held_out.contains(&subject));
            // More probes of one person tell of the modality, but no more of how people differ.
            std::iter::repeat_n(if missed { 2.0 } else { 1.0 } / (own.len() as f64).sqrt(), own.len())
        });
        Self {
            real,
            chances: WeightedIndex::new(chances).expect("there are pairs"),
            synthesized,
            synthesized_share: if synthesized.photos.is_empty() {
                0.0
            } else {
                tuning.params.synthesized_share
            },
            filters: tuning.params.filters,
            seed: tuning.seed,
        }
    }

    pub fn draw(&self, number: u64) -> Example {
        let random = &mut ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(number);
        let real = &self.real[self.chances.sample(random)];
        if !random.random_bool(self.synthesized_share) {
            return Example::vary(real, random);
        }
        let Synthesized { photos, probes } = self.synthesized;
        let (index, maker) = (
            random.random_range(0..photos.len()),
            random.random_range(0..probes.len() + usize::from(self.filters)),
        );
        let probe = probes
            .get(maker)
            .map_or_else(|| imitate(photos[index], real.probe, random), |own| own[index].clone());
        Example::vary(&Pair { photo: photos[index], probe: &probe, subject: None }, random)
    }
}
