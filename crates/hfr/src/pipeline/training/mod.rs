//! From training faces and a recipe to a model.

mod folds;
mod fusion;
mod images;
mod review;

pub use fusion::Fusion;
pub(super) use images::TrainingImages;
pub use review::{HeldOutRank1, Mismatch, Review};

use super::matching::MapPlace;
use super::model::Part;
use super::{Alignment, FaceSet, Model, Recipe, Runtime, Side, Synthesis, Unpaired};
use crate::{Error, Result};

/// Everything that a model may learn from.
#[derive(Debug, Clone, Copy)]
pub struct Training<'a> {
    /// The training subjects.
    pub faces: &'a FaceSet,
    /// Other people to train the synthesizers on, in the same frame. Without them each training
    /// subject is synthesized from the pairs of the rest.
    pub synthesis_set: Option<&'a FaceSet>,
    /// Photos of other people, for matchers that synthesize probes from them.
    pub unpaired: Option<&'a Unpaired>,
    /// Fixes every random choice.
    pub seed: u64,
}

impl<'a> Training<'a> {
    /// Training on `faces` alone, with seed 0.
    pub fn on(faces: &'a FaceSet) -> Self {
        Self { faces, synthesis_set: None, unpaired: None, seed: 0 }
    }

    /// Trains a model for searching, with the non-mate rates of its scores and a [`Review`] of its training set.
    ///
    /// # Errors
    ///
    /// If there are fewer than 10 subjects, weights cannot be had, or a method fails.
    pub fn fit(&self, runtime: &Runtime, recipe: &Recipe) -> Result<Model> {
        if matches!(recipe.redraw, Some(Synthesis::Folder(_))) {
            let cause =
                "a folder of images cannot redraw new images; use `redraw.method`, or only evaluate it"
                    .into();
            return Err(Error::Recipe { origin: recipe.name.clone(), cause });
        }
        if !self.faces.alignment.is_usable() {
            let ((width, height), most) = (self.faces.alignment.size(), hfr_align::Frame::MAX_SIDE);
            let cause = format!("its faces are {width}x{height}; align them in up to {most} pixels a side");
            return Err(Error::Recipe { origin: self.faces.name.clone(), cause });
        }
        // Knowing the eyes lets the model align raw images later, but is not worth a download.
        let measured = self.faces.frame_at_hand(runtime);
        let mut model = self.fit_with(runtime, recipe, true)?;
        if let (Alignment::AsGiven { eyes, .. }, Some(frame)) = (&mut model.alignment, measured) {
            *eyes = Some(frame.eyes);
        }
        let sets = self.synthesis_set.into_iter().chain([self.faces]);
        let faces = sets.flat_map(|set| set.probes.iter().chain(&set.references));
        model.images = faces.flat_map(|face| face.keys()).collect();
        model.images.sort_unstable();
        model.recipe.remember_weights(runtime);
        Ok(model)
    }

    /// Without `for_search`, subjects are held out only if there are matchers to weigh.
    pub(crate) fn fit_with(&self, runtime: &Runtime, recipe: &Recipe, for_search: bool) -> Result<Model> {
        let (recipe, warning) = recipe.resolved(runtime)?;
        recipe.check()?;
        let alignment = self.alignment(runtime, &recipe)?;
        let groups = recipe.matcher_groups(runtime, alignment)?;
        let hold_out = for_search || groups.iter().flatten().count() > 1;
        self.faces.require_subjects(if hold_out { folds::MIN_SUBJECTS } else { 2 })?;
        let mut model = self.untrained(runtime, recipe, alignment)?;
        model.warnings.extend(warning);

        let images = TrainingImages::new(runtime, self, &model.recipe, hold_out)?;
        let folds = if hold_out { folds::draw(&images.rows, self.seed, for_search) } else { Vec::new() };
        let mut scores = Vec::new();
        for group in groups {
            let matcher = &model.recipe.branches[group[0][0].branch].matcher;
            let extraction = images.extraction(runtime, alignment, &model.recipe.branches, matcher);
            for maps in group {
                let training = images.training_data(extraction.select(&maps)?, *self);
                let (fitted, held_out) = matcher.0.fit(&training, &folds)?;
                scores.push(folds::checked(&folds, held_out, matcher.name())?);
                model.parts.push(Part { maps, reductions: training.reductions()?, fitted, weight: 1.0 });
            }
        }
        if hold_out {
            let share = |part: &Part| model.recipe.branches[part.maps[0].branch].weight.unwrap_or(1.0);
            let held_out = folds::HeldOut { images: &images, folds: &folds };
            let weights =
                model.recipe.fusion.weights(&held_out, &scores, model.parts.iter().map(share).collect());
            model.parts.iter_mut().zip(&weights).for_each(|(part, &weight)| part.weight = weight);
            let fused = fusion::weighted_sum(&scores, &weights);
            model.calibration = Some(held_out.calibration(&fused)?);
            model.held_out = Some(review::rank1(&held_out, &fused));
            model.review = for_search.then(|| Review::new(&held_out, &fused));
        }
        Ok(model)
    }

    /// A model with no matchers yet. Each extractor is tried first, so that a bad setting does not come to light
    /// after an hour of synthesis.
    fn untrained(&self, runtime: &Runtime, recipe: Recipe, alignment: Alignment) -> Result<Model> {
        recipe.check_build(&self.faces.modalities.probe)?;
        let (mut crops, mut weights_sha256) = (Vec::new(), Vec::new());
        for branch in &recipe.branches {
            let mut hashes = [None, None];
            for side in Side::BOTH {
                let (extractor, face) =
                    (branch.extractor(runtime, alignment, side)?, self.faces.paired(side)[0]);
                branch.features_for(side).check_weights(runtime)?;
                let crop = extractor.crop().map(|frame| face.crop(alignment, frame)).transpose()?;
                extractor.extract_maps(&[crop.as_ref().unwrap_or(&face.image)])?;
                crops.extend(extractor.crop().filter(|frame| !crops.contains(frame)));
                hashes[side as usize] = extractor.weights_sha256().map(String::from);
            }
            weights_sha256.push(hashes);
        }
        let exemplars = self.synthesis_set.unwrap_or(self.faces);
        let redraw =
            recipe.redraw.as_ref().map(|redraw| redraw.fit(runtime, exemplars, &[Side::Probe], self.seed));
        Ok(Model {
            redraw: redraw.transpose()?.and_then(|mut fitted| fitted.pop()),
            recipe,
            alignment,
            crops,
            modalities: self.faces.modalities.clone(),
            subjects: self.faces.subjects().into_iter().map(Model::subject_key).collect(),
            images: Vec::new(),
            weights_sha256,
            parts: Vec::new(),
            calibration: None,
            held_out: None,
            warnings: Vec::new(),
            review: None,
        })
    }

    /// The set's alignment, with its eyes measured if a branch of the resolved recipe needs them.
    pub(crate) fn alignment(&self, runtime: &Runtime, recipe: &Recipe) -> Result<Alignment> {
        let mut alignment = self.faces.alignment;
        if let Alignment::AsGiven { eyes, .. } = &mut alignment
            && recipe.branches.iter().any(|branch| branch.needs_eyes())
        {
            *eyes = Some(self.faces.frame(runtime)?.eyes);
        }
        Ok(alignment)
    }
}

impl Recipe {
    /// The maps of each matcher to fit. Those of one group share a pass of their extractor over the training images.
    pub(super) fn matcher_groups(
        &self,
        runtime: &Runtime,
        alignment: Alignment,
    ) -> Result<Vec<Vec<Vec<MapPlace>>>> {
        let mut groups: Vec<Vec<Vec<MapPlace>>> = Vec::new();
        for (index, branch) in self.branches.iter().enumerate() {
            let maps = branch.chosen_maps(runtime, alignment)?.into_iter();
            let places = maps.map(|map| MapPlace { branch: index, map: Some(map) });
            let is_same =
                |group: &&mut Vec<Vec<MapPlace>>| self.branches[group[0][0].branch].matcher == branch.matcher;
            match (branch.matcher.needs().all_maps, groups.iter_mut().find(is_same)) {
                (true, Some(group)) => group[0].extend(places),
                (true, None) => groups.push(vec![places.collect()]),
                (false, _) => groups.push(places.map(|place| vec![place]).collect()),
            }
        }
        Ok(groups)
    }
}
