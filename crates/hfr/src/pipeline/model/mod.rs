//! A trained recipe.

mod check;
mod embed;

use std::path::Path;
use std::sync::Arc;

use hfr_align::Frame;
use hfr_eval::Calibration;
use hfr_features::Reduction;
use hfr_store::{Checksum, Key};
use serde::{Deserialize, Serialize};

use super::matching::{FittedBy, FittedMatcher, MapPlace};
use super::stored::{self, MODEL};
use super::{
    Aligner, Alignment, Face, FittedSynthesizer, HeldOutRank1, Matcher, Modalities, Placement, Recipe,
    Review, Runtime, format_1,
};
use crate::{Error, Result};

/// Turns aligned faces into templates, such that the score of a probe and a reference is their inner product.
///
/// It holds everything that was learned. Pretrained networks stay in their own files, known by their hashes.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Model {
    #[serde(with = "recipe_as_toml")]
    pub(super) recipe: Recipe,
    pub(super) alignment: Alignment,
    /// The frames that branches cut from the original images, so that each file is decoded once.
    pub(super) crops: Vec<Frame>,
    pub(super) modalities: Modalities,
    /// Hashed names of the training subjects, so that a test on them can be refused.
    pub(super) subjects: Vec<Key>,
    /// Sorted hashes of the training files and of their aligned pixels, which know a face under any name.
    pub(super) images: Vec<Key>,
    pub(super) redraw: Option<FittedSynthesizer>,
    /// Those of each branch's extractor, for probes and for references.
    pub(super) weights_sha256: Vec<[Option<String>; 2]>,
    pub(super) parts: Vec<Part>,
    pub(super) calibration: Option<Calibration>,
    pub(super) held_out: Option<HeldOutRank1>,
    pub(super) warnings: Vec<String>,
    /// It names files and people, so it is never stored.
    #[serde(skip)]
    pub(super) review: Option<Review>,
}

/// One fitted matcher: one term of the score, and one run of a template's values.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Part {
    pub maps: Vec<MapPlace>,
    /// The PCA of each map that has one.
    pub reductions: Vec<Option<Arc<Reduction>>>,
    pub fitted: FittedMatcher,
    pub weight: f32,
}

impl Model {
    /// Writes the model atomically.
    ///
    /// # Errors
    ///
    /// If the file cannot be written. What was there before is then left as it was.
    pub fn save(&self, path: &Path) -> Result<()> {
        stored::save(MODEL, path, &self.recipe.methods(), self)
    }

    /// Fails now if [`Model::save`] would fail later, or would replace anything but an earlier model.
    ///
    /// # Errors
    ///
    /// If `path` cannot be written, holds another kind of file, or is a gallery's own model.
    pub fn check_output(path: &Path) -> Result<()> {
        let model_of = |folder| hfr_store::Gallery::open(folder).map(|gallery| gallery.model_file());
        if path.parent().is_some_and(|folder| model_of(folder).is_ok_and(|own| own == path)) {
            return Err(Error::GalleryModel { path: path.into() });
        }
        Ok(hfr_store::check_output(path, &MODEL.magic)?)
    }

    /// Reads and checks a model file of any released format.
    ///
    /// # Errors
    ///
    /// If it is damaged or not a model, or [`Error::Unregistered`] if it names a method that this program lacks.
    pub fn load(path: &Path) -> Result<Self> {
        Ok(Self::load_with_checksum(path)?.0)
    }

    pub(crate) fn load_with_checksum(path: &Path) -> Result<(Self, Checksum)> {
        let (model, checksum) = stored::load(MODEL, path, format_1::model)?;
        model.check(path)?;
        Ok((model, checksum))
    }

    /// The recipe that it was trained by, with only the branches that ran.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// How its faces are aligned.
    pub fn alignment(&self) -> Alignment {
        self.alignment
    }

    /// What its probes and references are.
    pub fn modalities(&self) -> &Modalities {
        &self.modalities
    }

    /// Aligns files as the training images were.
    pub fn aligner<'a>(&'a self, runtime: &'a Runtime, placement: Placement) -> Aligner<'a> {
        Aligner { crops: &self.crops, ..Aligner::new(runtime, self.alignment, placement) }
    }

    /// For each branch, the hash of the pretrained weights that describe a reference, if it has any.
    pub fn weights_sha256(&self) -> impl Iterator<Item = Option<&str>> {
        self.weights_sha256.iter().map(|[_, reference]| reference.as_deref())
    }

    /// The number of subjects that it learned from.
    pub fn training_subjects(&self) -> usize {
        self.subjects.len()
    }

    /// Whether a training subject had this name.
    pub fn trained_on(&self, subject: &str) -> bool {
        self.subjects.contains(&Self::subject_key(subject))
    }

    /// Whether this file, or a face with these pixels, was among the training images.
    pub fn trained_on_face(&self, face: &Face) -> bool {
        face.keys().iter().any(|key| self.images.binary_search(key).is_ok())
    }

    pub(super) fn subject_key(subject: &str) -> Key {
        Key::of(subject)
    }

    /// How often two different held-out training subjects reached each score.
    pub fn calibration(&self) -> Option<&Calibration> {
        self.calibration.as_ref()
    }

    /// How well it found training subjects that were held out, if that was measured.
    pub fn held_out_rank1(&self) -> Option<HeldOutRank1> {
        self.held_out
    }

    /// What its training lacked and how to get it. Show these wherever its results are shown.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The training pairs and subjects that look wrong. Only a model that was just trained has this.
    pub fn review(&self) -> Option<&Review> {
        self.review.as_ref()
    }

    /// What its first matcher of type `M` learned.
    pub fn fitted<M: Matcher>(&self) -> Option<&M::Fitted> {
        self.parts.iter().find_map(|part| Some(&part.fitted.downcast::<FittedBy<M>>()?.0))
    }
}

/// The recipe is stored as text, so that a setting added later does not change the file format.
pub(super) mod recipe_as_toml {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::pipeline::Recipe;

    pub fn serialize<S: Serializer>(recipe: &Recipe, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&recipe.to_toml())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Recipe, D::Error> {
        Recipe::from_toml("its recipe", &String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}
