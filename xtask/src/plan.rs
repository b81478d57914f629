//! An experiment with its faces read, its splits drawn and its recipes settled.

use anyhow::{Result, ensure};
use hfr::pipeline::Synthesis;
use hfr::workflows::TrialFaces;
use hfr::{FaceSet, Recipe, Runtime, Side, Trial};
use hfr_eval::{Split, random_splits};
use hfr_store::Key;

use crate::experiment::{Experiment, Part, Subjects};
use crate::mask;
use crate::sets::{SetFrame, Sets};
use crate::settings::Settings;

pub struct Plan {
    pub experiment: Experiment,
    /// The methods whose weights cannot be had, each with the reason.
    pub left_out: Vec<(String, String)>,
    /// The recipe of each method.
    pub recipes: Vec<Recipe>,
    /// The recipe with every synthesizer of the sweep over subsets.
    pub sweep: Option<Recipe>,
    pub splits: Vec<Split>,
    pub trials: Vec<Trial>,
    /// Each set that was read, with a hash of its faces.
    pub fingerprints: Vec<(String, Key)>,
    /// What a reader must know of the data, beside every figure.
    pub data_notes: String,
}

impl Plan {
    pub fn new(
        runtime: &Runtime,
        sets: &mut Sets,
        mut experiment: Experiment,
        settings: &Settings,
    ) -> Result<Self> {
        let left_out = experiment.drop_unavailable(runtime);
        let recipes: Vec<Recipe> = experiment
            .methods
            .iter()
            .map(|method| experiment.recipe(runtime, method))
            .collect::<Result<_>>()?;
        let sweep = experiment.sweep().map(|sweep| experiment.recipe(runtime, &sweep)).transpose()?;
        ensure!(
            sweep.iter().all(|recipe| !recipe.synthesizers_for("").is_empty()),
            "{}: [subsets] needs synthesizers; list some",
            experiment.name
        );
        let makers_frame = sets.declared(&experiment.train.set).frame.filter(|_| !experiment.detect);
        let (frame, seed) = (experiment.frame(runtime, makers_frame)?, settings.seed);
        let set_frame = SetFrame { frame, detect: experiment.detect };
        let mut faces = sets.faces(&experiment.train.set, set_frame)?;
        let mut other_test = experiment.test.as_ref().map(|set| sets.faces(set, set_frame)).transpose()?;
        let repeats = settings.repeats.map_or(experiment.repeats, usize::from);
        let mut splits = draw_splits(&faces, experiment.train.subjects, repeats, seed)?;
        if other_test.is_some() {
            splits.iter_mut().for_each(|split| split.test.clear());
        }
        let draws = |recipe: &Recipe| {
            recipe.redraw.is_some() || !recipe.synthesizers_for(&faces.modalities.probe).is_empty()
        };
        let synthesis_set = if recipes.iter().chain(&sweep).any(draws) {
            synthesis_set(sets, &experiment, settings, set_frame, &faces)?
        } else {
            None
        };
        let distractors = experiment.distractors.as_ref();
        let distractors =
            distractors.map(|wanted| sets.distractors(wanted, &faces.modalities, set_frame, seed));
        let mut distractors = distractors.transpose()?.unwrap_or_default();
        if experiment.mask {
            let sides = other_test
                .iter_mut()
                .chain([&mut faces])
                .flat_map(|set| [&mut set.probes, &mut set.references]);
            sides
                .flatten()
                .chain(&mut distractors)
                .for_each(|face| *face = mask::inner_face(face, frame.eyes));
        }
        let own_unpaired = experiment.unpaired.as_ref().map(|set| settings.data_folder().join(set));
        let unpaired =
            settings.unpaired.clone().or(own_unpaired).filter(|_| recipes.iter().any(Recipe::uses_unpaired));
        let unpaired =
            unpaired.map(|path| hfr::pipeline::Unpaired::open(&path, &faces.modalities)).transpose()?;
        let all = TrialFaces {
            unpaired: unpaired.as_ref(),
            faces: &faces,
            test_set: other_test.as_ref(),
            synthesis_set: synthesis_set.as_ref(),
            distractors: &distractors,
            test_images: experiment.test_images(),
        };
        let trials = all.trials(&splits, seed)?;
        let read = [Some(&faces), other_test.as_ref(), synthesis_set.as_ref()].into_iter().flatten();
        let fingerprints = read.map(|faces| (faces.name.clone(), faces.fingerprint())).collect();
        let data_notes =
            data_notes(sets, &trials[0], [Some(&faces), other_test.as_ref()].into_iter().flatten());
        Ok(Self { experiment, left_out, recipes, sweep, splits, trials, fingerprints, data_notes })
    }

    pub fn all_recipes(&self) -> impl Iterator<Item = &Recipe> {
        self.recipes.iter().chain(&self.sweep)
    }

    /// What really produces a recipe's figures.
    pub fn notes(&self, runtime: &Runtime, recipe: &Recipe) -> Result<String> {
        Ok(format!(
            "from recipe {}: {}; {}",
            recipe.name,
            self.trials[0].describe(runtime, recipe)?,
            self.data_notes
        ))
    }

    /// Each synthesizer that draws training faces, with the sides that it draws.
    pub fn syntheses(&self) -> Vec<(&Synthesis, &'static [Side])> {
        let modality = &self.trials[0].train.modalities.probe;
        let both = self.all_recipes().flat_map(|recipe| recipe.synthesizers_for(modality));
        let redraws = self.all_recipes().filter(|recipe| recipe.learns()).flat_map(|recipe| &recipe.redraw);
        let wanted = both
            .map(|synthesis| (synthesis, &Side::BOTH[..]))
            .chain(redraws.map(|one| (one, &[Side::Probe][..])));
        let mut distinct: Vec<(&Synthesis, &[Side])> = Vec::new();
        for (synthesis, sides) in wanted {
            if distinct.iter().all(|&(other, _)| other != synthesis) {
                distinct.push((synthesis, sides));
            }
        }
        distinct
    }

    /// One line on how much is left to compute.
    pub fn work_ahead(&self, runtime: &Runtime) -> Result<String> {
        let unfinished = |trial: &Trial| trial.unfinished(runtime, &self.recipes, self.sweep.as_ref());
        let left = self.trials.iter().map(unfinished).collect::<hfr::Result<Vec<_>>>()?;
        let (splits, models) =
            (left.iter().filter(|&&models| models > 0).count(), left.iter().sum::<usize>());
        let name = &self.experiment.name;
        if splits == 0 {
            return Ok(format!("{name}: every split is in the cache"));
        }
        let mut line = format!("{name}: {models} models to train, on {splits} of {} splits", left.len());
        let (first, syntheses) = (&self.trials[0], self.syntheses());
        if !syntheses.is_empty() {
            let images =
                first.train.pairs.len() * syntheses.iter().map(|(_, sides)| sides.len()).sum::<usize>();
            let names = syntheses
                .iter()
                .map(|(synthesis, _)| synthesis.describe(runtime))
                .collect::<hfr::Result<Vec<_>>>()?;
            let trained = if first.synthesis_set.is_some() { "once" } else { "for each split" };
            line += &format!(
                "; up to {images} images a split to draw with {}, trained {trained}",
                names.join(", ")
            );
        }
        Ok(line)
    }

    /// A hash of everything that its results depend on.
    pub fn key(&self, runtime: &Runtime) -> Result<Key> {
        let recipes = self.all_recipes().map(|recipe| self.trials[0].recipe_key(runtime, recipe));
        let trials: Vec<Key> = self.trials.iter().map(Trial::fingerprint).collect();
        Ok(Key::of(&(&self.experiment.name, recipes.collect::<hfr::Result<Vec<_>>>()?, trials)))
    }
}

fn draw_splits(faces: &FaceSet, subjects: Subjects, repeats: usize, seed: u64) -> Result<Vec<Split>> {
    let all = faces.subjects();
    Ok(match subjects {
        Subjects::Random(count) => random_splits(&all, count, repeats, seed)?,
        Subjects::Part(Part::Half) => random_splits(&all, all.len() / 2, repeats, seed)?,
        Subjects::Part(Part::All) => {
            vec![Split { train: all.into_iter().map(String::from).collect(), test: Vec::new() }]
        }
        Subjects::Part(Part::Official) => {
            let [train, test] =
                [hfr_data::Split::Train, hfr_data::Split::Test].map(|part| faces.subjects_in(part));
            let name = &faces.name;
            ensure!(
                !train.is_empty() && !test.is_empty(),
                "{name} lacks the makers' split; put its folders under train and test"
            );
            vec![Split::new(train, test)?]
        }
    })
}

/// The protocol's own synthesis set wins over the command line's.
fn synthesis_set(
    sets: &mut Sets,
    experiment: &Experiment,
    settings: &Settings,
    set_frame: SetFrame,
    like: &FaceSet,
) -> Result<Option<FaceSet>> {
    let faces = match (&experiment.synthesis_set, &settings.synthesis_set) {
        (Some(sample), _) => {
            let faces = sets.faces(&sample.set, set_frame)?;
            faces.select(&draw_splits(&faces, sample.subjects, 1, settings.seed)?[0].train)
        }
        (None, Some(folder)) => sets.faces_in(folder, set_frame)?,
        (None, None) => return Ok(None),
    };
    Ok(Some(faces.as_synthesis_set_for(like)?))
}

fn data_notes<'a>(sets: &Sets, trial: &Trial, read: impl Iterator<Item = &'a FaceSet>) -> String {
    let (train, test) = (&trial.train, &trial.test.faces);
    let mut notes = vec![format!("{}/{} subjects", train.subjects().len(), test.subjects().len())];
    notes.extend(trial.data_notes());
    for faces in read {
        let (declared, name, found) = (sets.declared(&faces.name), &faces.name, faces.subjects().len());
        let makers = declared.subjects.filter(|&makers| makers != found);
        notes.extend(
            makers.map(|makers| format!("this copy of {name} has {found} of its makers' {makers} subjects")),
        );
        notes.extend(declared.note.into_iter().chain(sets.note(name)));
    }
    notes.join("; ")
}
