//! The model for those who have no training pairs. It learns from generated faces alone.

use hfr_align::{Frame, Located};
use hfr_data::{Entry, Generator, Look};
use hfr_store::Key;
use rayon::prelude::*;

use super::registry::source::hash_parts;
use super::{Alignment, Face, FaceSet, Modalities, Model, Recipe, Runtime, Training, source_key};
use crate::Result;

/// Far from the seeds that people give `hfr generate`, so that their faces are new to the model.
const SEED: u64 = 0x5747_2745_7200_0001;

/// How a starter model is made.
#[derive(Debug, Clone, PartialEq)]
pub struct Starter {
    /// By default the built-in `starter`.
    pub recipe: Recipe,
    /// The number of generated people, 150 by default.
    pub subjects: usize,
}

impl Default for Starter {
    fn default() -> Self {
        Self { recipe: Recipe::open("starter").expect("it is built in"), subjects: 150 }
    }
}

impl Starter {
    /// Trains it. It takes probes of any modality, and is the same on every machine but for rounding.
    ///
    /// # Errors
    ///
    /// As [`Training::fit`].
    pub fn fit(&self, runtime: &Runtime) -> Result<Model> {
        let (frame, recipe) = (self.recipe.frame, self.recipe.resolved(runtime)?.0);
        // These faces have no files, so every crop is cut while they are at hand.
        let extractors = recipe.extractors(runtime, Alignment::Warped(frame))?;
        let mut crops = vec![Frame::ARCFACE];
        crops.extend(extractors.iter().filter_map(|own| own.crop()).filter(|&crop| crop != Frame::ARCFACE));
        let face = |person, look| {
            let portrait = Generator::new(SEED).unaligned(person, look, 0);
            let entry = Entry { subject: format!("starter-{person:04}"), ..Entry::default() };
            Face::cut(
                &entry,
                &portrait.image.grey(),
                Located { face: portrait.eyes.into(), others: 0 },
                frame,
                &crops,
            )
        };
        let pair = |person| Ok((face(person, Look::Sketch)?, face(person, Look::Photo)?));
        let pairs: Vec<_> = (0..self.subjects).into_par_iter().map(pair).collect::<Result<_>>()?;
        let modalities = Modalities { probe: Modalities::ANY.into(), gallery: Look::Photo.modality().into() };
        let faces = FaceSet::from_pairs("generated faces", Alignment::Warped(frame), modalities, pairs);
        // How well it finds generated people says nothing of real ones.
        Ok(Model { held_out: None, review: None, ..Training::on(&faces).fit(runtime, &self.recipe)? })
    }

    /// A hash of all that the model holds or depends on: code, settings, the weights, and where those are.
    ///
    /// # Errors
    ///
    /// If its weights cannot be had.
    pub fn key(&self, runtime: &Runtime) -> Result<Key> {
        let mut recipe = self.recipe.resolved(runtime)?.0;
        let extractors = recipe.extractors(runtime, Alignment::Warped(recipe.frame))?;
        let extractors = Vec::from_iter(extractors.iter().map(|extractor| extractor.key()));
        let matchers = Vec::from_iter(recipe.branches.iter().map(|branch| branch.matcher.key()));
        recipe.remember_weights(runtime);
        let generator = hash_parts(&hfr_data::SOURCE, &["generate"]);
        Ok(source_key().and(&(extractors, matchers, recipe.to_toml(), generator, self.subjects)))
    }
}

impl Model {
    /// Whether it is a [`Starter`], and so has seen no real face.
    pub fn is_starter(&self) -> bool {
        self.modalities.probe == Modalities::ANY
    }
}
