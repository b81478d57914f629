//! One split of an experiment: train on some subjects and score the others.

mod other_photo;
mod subsets;
mod test;

use std::rc::Rc;
use std::time::Instant;

use hfr_eval::ScoreTable;
use hfr_store::Key;
use serde::{Deserialize, Serialize};

pub use other_photo::{Role, TestImages};
pub use test::Test;

use crate::Result;
use crate::pipeline::{
    Face, FaceSet, LoadedExtractor, Model, Recipe, Runtime, Training, Unpaired, source_key,
};

const STAGE: &str = "scores";

/// Training faces and the test that follows.
#[derive(Debug, Clone)]
pub struct Trial {
    /// The training subjects.
    pub train: FaceSet,
    /// Other people to train the synthesizers on.
    pub synthesis_set: Option<FaceSet>,
    /// Photos of people who are not tested, to synthesize probes from.
    pub unpaired: Option<Unpaired>,
    /// The test.
    pub test: Test,
    /// Fixes every random choice.
    pub seed: u64,
}

/// What one recipe scored in one trial.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Outcome {
    /// Every probe against every gallery subject.
    pub scores: ScoreTable,
    /// How long training took when it was run, with whatever the cache then held.
    pub training_seconds: f64,
}

impl Trial {
    /// What its models learn from. The test faces are no part of it.
    pub fn training(&self) -> Training<'_> {
        Training {
            faces: &self.train,
            synthesis_set: self.synthesis_set.as_ref(),
            unpaired: self.unpaired.as_ref(),
            seed: self.seed,
        }
    }

    /// Trains a recipe, without the non-mate rates that only searches need.
    pub fn fit(&self, runtime: &Runtime, recipe: &Recipe) -> Result<Model> {
        self.training().fit_with(runtime, recipe, false)
    }

    /// A hash of all its faces and its seed.
    pub fn fingerprint(&self) -> Key {
        let synthesis_set = self.synthesis_set.as_ref().map(FaceSet::fingerprint);
        Key::of(&(self.train.fingerprint(), synthesis_set, self.test.fingerprint(), self.seed))
    }

    /// A hash of everything besides the faces that a recipe's scores depend on: settings, weights, unpaired photos, device and code.
    pub fn recipe_key(&self, runtime: &Runtime, recipe: &Recipe) -> Result<Key> {
        let recipe = &recipe.resolved(runtime)?.0;
        let alignment = self.training().alignment(runtime, recipe)?;
        let mut key = source_key().and(&(&recipe.branches, alignment, runtime.device()?.name()));
        for branch in &recipe.branches {
            key = key.and(&branch.matcher.key());
        }
        if let Some(photos) = self.unpaired.as_ref().filter(|_| recipe.uses_unpaired()) {
            key = key.and(&photos.fingerprint());
        }
        key = recipe
            .extractors(runtime, alignment)?
            .iter()
            .fold(key, |key, extractor| key.and(&extractor.key()));
        for synthesis in recipe.synthesizers_for(&self.train.modalities.probe) {
            key = key.and(&synthesis.key(runtime)?);
        }
        Ok(key.and(&recipe.redraw.as_ref().map(|redraw| redraw.key(runtime)).transpose()?))
    }

    /// How many models [`Self::run`] and [`Self::sweep_subsets`] would train, given what the cache holds.
    pub fn unfinished(&self, runtime: &Runtime, recipes: &[Recipe], sweep: Option<&Recipe>) -> Result<usize> {
        let mut count =
            self.keys(runtime, recipes)?.iter().filter(|key| !runtime.cache.contains(STAGE, key)).count();
        if let Some(recipe) = sweep {
            count += self
                .subset_keys(runtime, recipe)?
                .iter()
                .filter(|key| !runtime.cache.contains(subsets::STAGE, key))
                .count();
        }
        Ok(count)
    }

    /// Fails if a test face is also learned from, or a training face also trains the synthesizers.
    pub fn check_disjoint(&self) -> Result<()> {
        let parts = [
            ("training faces", Some(&self.train)),
            ("synthesis set", self.synthesis_set.as_ref()),
            ("test faces", Some(&self.test.faces)),
        ];
        FaceSet::check_disjoint(parts.into_iter().filter_map(|(name, faces)| Some((name, faces?))))
    }

    /// What must stand beside its figures: the number of distractors, and whether any face is generated.
    pub fn data_notes(&self) -> Vec<String> {
        let (sets, distractors) = ([&self.train, &self.test.faces], &self.test.distractors);
        let faces = sets.into_iter().chain(&self.synthesis_set).flat_map(|set| &set.references);
        let generated = faces.chain(distractors).any(Face::is_generated);
        let notes = [
            (!distractors.is_empty()).then(|| format!("{} distractors", distractors.len())),
            generated.then(|| "generated faces, not a benchmark".into()),
        ];
        notes.into_iter().flatten().collect()
    }

    /// Trains and tests each recipe, unless the cache has its outcome.
    pub fn run(&self, runtime: &Runtime, recipes: &[Recipe]) -> Result<Vec<Outcome>> {
        let run = |(recipe, key): (&Recipe, Key)| {
            runtime.cache.get_or_compute(STAGE, &key, || {
                tracing::debug!("training {}", recipe.name);
                let start = Instant::now();
                let model = self.fit(runtime, recipe)?;
                let training_seconds = start.elapsed().as_secs_f64();
                Ok(Outcome { scores: self.test.score(runtime, &model)?, training_seconds })
            })
        };
        recipes.iter().zip(self.keys(runtime, recipes)?).map(run).collect()
    }

    /// The name and hash of each set of weights that a recipe uses, as lines of a report's provenance.
    pub fn weights(&self, runtime: &Runtime, recipe: &Recipe) -> Result<Vec<(String, String)>> {
        let recipe = &recipe.resolved(runtime)?.0;
        let extractors = recipe.extractors(runtime, self.training().alignment(runtime, recipe)?)?;
        let line = |extractor: &Rc<LoadedExtractor>| {
            extractor.weights_sha256().map(|hash| (format!("Weights: {}", extractor.name()), hash.into()))
        };
        Ok(extractors.iter().filter_map(line).collect())
    }

    /// What runs when this trial runs a recipe: extractors with their weights, and synthesizers.
    pub fn describe(&self, runtime: &Runtime, recipe: &Recipe) -> Result<String> {
        let (recipe, warning) = &recipe.resolved(runtime)?;
        let mut parts = vec![recipe.describe_features(runtime, self.training().alignment(runtime, recipe)?)?];
        let synthesizers = recipe.synthesizers_for(&self.train.modalities.probe);
        if !synthesizers.is_empty() {
            let names = synthesizers
                .iter()
                .map(|synthesis| synthesis.describe(runtime))
                .collect::<Result<Vec<_>>>()?;
            parts.push(format!("synthesis by {}", names.join(" + ")));
        }
        if let Some(redraw) = &recipe.redraw {
            parts.push(format!("gallery redrawn by {}", redraw.describe(runtime)?));
        }
        if let Some(others) = self.synthesis_set.as_ref().filter(|_| parts.len() > 1) {
            parts.push(format!("synthesis set {} ({} pairs)", others.name, others.pairs.len()));
        }
        if recipe.uses_unpaired() {
            let count = self.unpaired.as_ref().map_or(0, |photos| photos.entries.len().min(Unpaired::MOST));
            parts.push(format!("{count} unpaired photos"));
        }
        parts.extend(warning.clone());
        Ok(parts.join("; "))
    }

    fn keys(&self, runtime: &Runtime, recipes: &[Recipe]) -> Result<Vec<Key>> {
        let faces = self.fingerprint();
        recipes.iter().map(|recipe| Ok(faces.and(&self.recipe_key(runtime, recipe)?))).collect()
    }
}
