//! From faces and splits to trials that are fair.

use std::collections::HashSet;
use std::path::Path;

use hfr_data::SubjectFrom;
use hfr_eval::Split;
use rayon::prelude::*;

use crate::pipeline::{Face, FaceSet, Modalities, Side, Test, TestImages, Trial, Unpaired};
use crate::workflows::folder_names::alike;
use crate::workflows::{Inputs, Reading};
use crate::{Error, Result};

/// All the faces of a protocol, in one frame, before they are split.
#[derive(Debug, Clone, Copy)]
pub struct TrialFaces<'a> {
    /// The set that is split.
    pub faces: &'a FaceSet,
    /// Another set to test on, whole, in place of each split's test subjects.
    pub test_set: Option<&'a FaceSet>,
    /// Other people to train the synthesizers on.
    pub synthesis_set: Option<&'a FaceSet>,
    /// Photos to synthesize probes from. Each trial leaves out those of its test subjects and distractors.
    pub unpaired: Option<&'a Unpaired>,
    /// Other people for every gallery.
    pub distractors: &'a [Face],
    /// Which of the test subjects' images take part.
    pub test_images: TestImages,
}

impl TrialFaces<'_> {
    /// A trial for each split. Fails if two parts share an image, or the test set has other modalities.
    pub fn trials(&self, splits: &[Split], seed: u64) -> Result<Vec<Trial>> {
        self.check_modalities()?;
        self.check_distractors()?;
        let trial = |split: &Split| {
            let faces = self.test_set.cloned().unwrap_or_else(|| self.faces.select(&split.test));
            faces.require_subjects(2)?;
            let faces = self.test_images.of(faces)?;
            let tested = Vec::from_iter(faces.probes.iter().chain(&faces.references).chain(self.distractors));
            let trial = Trial {
                unpaired: self.unpaired.map(|photos| photos.without(&tested)),
                train: self.faces.select(&split.train),
                synthesis_set: self.synthesis_set.cloned(),
                test: Test { faces, distractors: self.distractors.to_vec() },
                seed,
            };
            trial.check_disjoint().map(|()| trial)
        };
        splits.iter().map(trial).collect()
    }

    fn check_modalities(&self) -> Result<()> {
        let Some(test) = self.test_set else { return Ok(()) };
        for side in Side::BOTH {
            let (found, trained) = (test.modalities.of(side), self.faces.modalities.of(side));
            if !alike(found, trained) {
                let (name, found, trained) = (test.name.clone(), found.into(), trained.into());
                return Err(Error::TestModality { name, found, trained });
            }
        }
        Ok(())
    }

    fn check_distractors(&self) -> Result<()> {
        if self.distractors.is_empty() {
            return Ok(());
        }
        let sets = self.test_set.into_iter().chain([self.faces]);
        let faces: Vec<&Face> = sets.flat_map(|set| set.probes.iter().chain(&set.references)).collect();
        let own: HashSet<_> = faces.into_par_iter().flat_map_iter(Face::keys).collect();
        let is_own = |face: &&Face| face.keys().iter().any(|key| own.contains(key));
        match self.distractors.par_iter().find_first(is_own) {
            Some(face) => Err(Error::DistractorInSet { path: face.entry.path.clone() }),
            None => Ok(()),
        }
    }
}

impl Inputs {
    /// The images at `path` that can be distractors: none that is known to be of another modality than the gallery.
    pub fn distractors(path: &Path, modalities: &Modalities) -> Result<Self> {
        let reading = Reading { subject_from: Some(SubjectFrom::File), ..Reading::default() };
        Self::for_side(&[path], &reading, modalities, Side::Reference)
    }
}
