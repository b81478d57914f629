//! Recipes, a trained model and methods from elsewhere, measured on the same splits.

mod outside;
mod report;
mod splits;
mod trials;

use std::path::{Path, PathBuf};

use hfr_align::Frame;
use hfr_eval::{Metric, Split};
use hfr_report::Report;

pub use splits::Protocol;
pub use trials::TrialFaces;

use crate::pipeline::{
    Aligner, Alignment, Face, FaceSet, Model, Placement, Recipe, Runtime, Test, TestImages, Trial,
};
use crate::workflows::{ComparedMethod, FaceFiles, Inputs, run_trials};
use crate::{Error, Result};

/// What to compare, and how.
#[derive(Debug, Clone)]
pub struct Evaluation {
    /// Who is trained on and who is tested.
    pub protocol: Protocol,
    /// Which of the test subjects' images take part.
    pub test_images: TestImages,
    /// Trained on each split, each in its own frame. They are ignored if the protocol is a trained model.
    pub recipes: Vec<Recipe>,
    /// `.npy` files of features from elsewhere. Each is matched by cosine and by Joint Bayesian.
    pub features: Vec<PathBuf>,
    /// Folders of images synthesized elsewhere. Each recipe is also run with each.
    pub synthesized: Vec<PathBuf>,
    /// Score files from elsewhere. `{}` in a path stands for the number of the split, from 1.
    pub scores: Vec<PathBuf>,
    /// Other people's images to add to every gallery.
    pub distractors: Option<PathBuf>,
    /// Other people to train the synthesizers on.
    pub synthesis_set: Option<FaceFiles>,
    /// Manifest columns whose groups of probes get rows of their own.
    pub group_by: Vec<String>,
    /// What to measure. Differences are taken at the first rank among them.
    pub metrics: Vec<Metric>,
    /// Fixes every random choice.
    pub seed: u64,
}

/// The outcome of an [`Evaluation`].
#[derive(Debug, Clone)]
pub struct Evaluated {
    /// The figures, curves and worst misses.
    pub report: Report,
    /// The subjects of each split.
    pub splits: Vec<Split>,
    /// Each method's scores.
    pub methods: Vec<ComparedMethod>,
    /// The faces of each split, in the first method's frame.
    trials: Vec<Trial>,
}

impl Evaluated {
    /// Writes the report's files and `splits.csv`.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let splits = hfr_eval::splits_to_csv(&self.splits);
        hfr_store::write_atomically(&folder.join("splits.csv"), |file| file.write_all(splits.as_bytes()))?;
        Ok(self.report.write(folder)?)
    }

    /// Writes each split's protocol and scores as bob.bio.base reads them.
    pub fn write_bob(&self, folder: &Path) -> Result<()> {
        crate::workflows::write_bob(folder, &self.trials, &self.methods)
    }
}

impl Evaluation {
    /// An evaluation of `recipes` by the usual metrics, with seed 0.
    pub fn new(protocol: Protocol, recipes: Vec<Recipe>) -> Self {
        let metrics = vec![
            Metric::Rank(1),
            Metric::Rank(5),
            Metric::Rank(10),
            Metric::Eer,
            Metric::VerificationRate(0.01),
        ];
        let (features, synthesized, scores, distractors, synthesis_set, group_by) = Default::default();
        Self {
            protocol,
            test_images: TestImages::All,
            recipes,
            features,
            synthesized,
            scores,
            distractors,
            synthesis_set,
            group_by,
            metrics,
            seed: 0,
        }
    }

    /// Trains and tests every method. What comes from elsewhere is checked before anything is trained.
    pub fn run(&self, runtime: &Runtime, files: &FaceFiles) -> Result<Evaluated> {
        let frame = self.recipes.first().map(|recipe| recipe.frame).unwrap_or_default();
        let faces = match &self.protocol {
            Protocol::Model(model) => files
                .without(hfr_data::Split::Train)
                .aligned_by(model.aligner(runtime, files.reading.placement()))?,
            _ => files.faces(runtime, frame)?,
        };
        let (splits, notes) = self.protocol.splits(&faces, self.seed)?;
        let trials = self.trials(runtime, files, &faces, &splits)?;
        let mut page = report::Page::new(self, runtime, &faces, &trials, notes)?;
        let scored =
            self.scores.iter().map(|path| outside::scores(path, &trials)).collect::<Result<Vec<_>>>()?;

        let mut methods = Vec::new();
        if let Protocol::Model(model) = &self.protocol {
            methods.push(score_model(runtime, model, &trials[0].test)?);
        } else {
            let recipes = self.all_recipes(&faces, &trials[0], frame)?;
            for recipe in &recipes {
                page.add_weights(trials[0].weights(runtime, recipe)?);
            }
            for alike in recipes.chunk_by(|a, b| files.reading.aligned || a.frame == b.frame) {
                let realigned = (!files.reading.aligned && alike[0].frame != frame)
                    .then(|| self.trials(runtime, files, &files.faces(runtime, alike[0].frame)?, &splits))
                    .transpose()?;
                methods.extend(train(runtime, &files.name, realigned.as_ref().unwrap_or(&trials), alike)?);
            }
        }
        methods.extend(scored);
        if methods.is_empty() {
            return Err(Error::NothingToEvaluate);
        }
        number_namesakes(&mut methods);
        Ok(Evaluated { report: page.report(&mut methods)?, splits, methods, trials })
    }

    fn all_recipes(&self, faces: &FaceSet, trial: &Trial, frame: Frame) -> Result<Vec<Recipe>> {
        let mut recipes = self.recipes.clone();
        for folder in &self.synthesized {
            for recipe in &self.recipes {
                recipes.push(outside::with_synthesized(recipe, folder, faces, &trial.test.distractors)?);
            }
        }
        for path in &self.features {
            recipes.extend(outside::of_features(path, faces, &trial.test.distractors, frame)?);
        }
        Ok(recipes)
    }

    fn trials(
        &self,
        runtime: &Runtime,
        files: &FaceFiles,
        faces: &FaceSet,
        splits: &[Split],
    ) -> Result<Vec<Trial>> {
        let distractors =
            self.distractors.as_ref().map(|path| distractors(runtime, path, faces)).transpose()?;
        let others =
            self.synthesis_set.as_ref().map(|files| files.synthesis_faces(runtime, faces)).transpose()?;
        let (synthesis_set, distractors) = (others.as_ref(), &distractors.unwrap_or_default());
        TrialFaces {
            faces,
            test_set: None,
            synthesis_set,
            unpaired: files.unpaired.as_ref(),
            distractors,
            test_images: self.test_images,
        }
        .trials(splits, self.seed)
    }
}

fn train(runtime: &Runtime, name: &str, trials: &[Trial], recipes: &[Recipe]) -> Result<Vec<ComparedMethod>> {
    let method =
        |recipe: &Recipe| Ok(ComparedMethod::new(&recipe.name, trials[0].describe(runtime, recipe)?));
    let mut methods = recipes.iter().map(method).collect::<Result<Vec<_>>>()?;
    run_trials(runtime, name, trials, recipes, &mut methods)?;
    Ok(methods)
}

fn score_model(runtime: &Runtime, model: &Model, test: &Test) -> Result<ComparedMethod> {
    let features = model.recipe().describe_features(runtime, model.alignment())?;
    let mut notes = format!("{features}; a saved model of {} training subjects", model.training_subjects());
    model.warnings().iter().for_each(|warning| notes += &format!("; {warning}"));
    Ok(ComparedMethod {
        scores: vec![test.score(runtime, model)?],
        ..ComparedMethod::new(&model.recipe().name, notes)
    })
}

/// Distractors are always warped, so that their alignment does not tell them from the mates.
fn distractors(runtime: &Runtime, path: &Path, faces: &FaceSet) -> Result<Vec<Face>> {
    let images = Inputs::distractors(path, &faces.modalities)?;
    let alignment = Alignment::Warped(faces.frame(runtime)?);
    Aligner::new(runtime, alignment, Placement::Unknown).distractors(&images.entries)
}

/// Two methods of one name would share rows and score files.
fn number_namesakes(methods: &mut [ComparedMethod]) {
    let mut taken = std::collections::HashSet::new();
    for ComparedMethod { name, .. } in methods {
        let mut names = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}-{number}")));
        *name = names.find(|name| taken.insert(name.to_lowercase())).expect("the numbers do not end");
    }
}
