//! Reads format 1, which stored each method by its place in an enum. Nothing else knows of it.
//!
//! The types here are frozen: their fields and variants must keep their order.

use std::path::PathBuf;
use std::sync::Arc;

use hfr_eval::Calibration;
use hfr_features::Reduction;
use hfr_store::{ContainerFile, Key};
use serde::Deserialize;

use super::components::Cosine;
use super::matching::{FittedMatcher, MapPlace};
use super::model::{Part, recipe_as_toml};
use super::synthesis::{Generator, SynthesisModel};
use super::{Alignment, FittedSynthesizer, Modalities, Model, Recipe, SavedSynthesizer};
use crate::Result;

#[derive(Deserialize)]
struct StoredModel {
    #[serde(with = "recipe_as_toml")]
    recipe: Recipe,
    alignment: Alignment,
    modalities: Modalities,
    subjects: Vec<Key>,
    images: Vec<Key>,
    redraw: Option<StoredGenerator>,
    branches: Vec<StoredBranch>,
    /// One for each map of each branch.
    weights: Vec<f32>,
    /// Takes the place of the branches' matchers.
    regional: Option<hfr_regional::Model>,
    calibration: Option<Calibration>,
}

#[derive(Deserialize)]
struct StoredBranch {
    weights_sha256: Option<String>,
    maps: Vec<(Option<Arc<Reduction>>, StoredMatcher)>,
}

#[derive(Deserialize)]
enum StoredMatcher {
    Cosine(()),
    Ajl(hfr_ajl::Model),
    Jdl(hfr_jdl::Jdl),
    JdlPatch(hfr_jdl::PatchJdl),
    Cdl(hfr_jdl::Cdl),
    Cca(hfr_baselines::Subspace),
    Pls(hfr_baselines::Subspace),
    Mvda(hfr_baselines::Subspace),
    Nlda(hfr_baselines::Subspace),
}

#[derive(Deserialize)]
enum StoredGenerator {
    Fitted { key: Key, model: StoredSynthesisModel },
    Folder(PathBuf),
}

type ModelOf<T> = <T as hfr_synth::Fit>::Model;

#[derive(Deserialize)]
enum StoredSynthesisModel {
    Rslcr(Box<ModelOf<hfr_synth::Rslcr>>),
    Lle(Box<ModelOf<hfr_synth::Lle>>),
    Mrf(Box<ModelOf<hfr_synth::Mrf>>),
    Mwf(Box<ModelOf<hfr_synth::Mwf>>),
    Sfs(Box<ModelOf<hfr_synth::Sfs>>),
    Sre(Box<ModelOf<hfr_synth::Sre>>),
    Svr(Box<ModelOf<hfr_synth::Svr>>),
    Pix2pix(Box<ModelOf<hfr_synth::Pix2pix>>),
}

#[derive(Deserialize)]
struct StoredSynthesizer {
    name: String,
    alignment: Alignment,
    modalities: Modalities,
    generator: StoredGenerator,
    sources: Vec<Key>,
}

pub(super) fn model(file: &ContainerFile) -> Result<Model> {
    let old: StoredModel = file.decode()?;
    let hashes = old.branches.iter().map(|branch| [(); 2].map(|()| branch.weights_sha256.clone())).collect();
    let mut parts = Vec::new();
    if let Some(regional) = old.regional {
        let maps = (0..old.branches.len()).map(|branch| MapPlace { branch, map: None }).collect();
        parts.push((maps, Vec::new(), FittedMatcher::of::<hfr_regional::Params>(regional)));
    }
    for (branch, stored) in old.branches.into_iter().enumerate() {
        for (map, (reduction, matcher)) in stored.maps.into_iter().enumerate() {
            parts.push((vec![MapPlace { branch, map: Some(map) }], vec![reduction], matcher.into()));
        }
    }
    // A weight that is missing becomes one that the model's check rejects.
    let weights = old.weights.into_iter().chain(std::iter::repeat(f32::NAN));
    let part = |((maps, reductions, fitted), weight)| Part { maps, reductions, fitted, weight };
    Ok(Model {
        recipe: old.recipe,
        alignment: old.alignment,
        crops: Vec::new(),
        modalities: old.modalities,
        subjects: old.subjects,
        images: old.images,
        redraw: old.redraw.map(Into::into),
        weights_sha256: hashes,
        parts: parts.into_iter().zip(weights).map(part).collect(),
        calibration: old.calibration,
        held_out: None,
        warnings: Vec::new(),
        review: None,
    })
}

pub(super) fn synthesizer(file: &ContainerFile) -> Result<SavedSynthesizer> {
    let StoredSynthesizer { name, alignment, modalities, generator, sources } = file.decode()?;
    Ok(SavedSynthesizer { name, alignment, modalities, fitted: generator.into(), sources })
}

impl From<StoredMatcher> for FittedMatcher {
    fn from(stored: StoredMatcher) -> Self {
        match stored {
            StoredMatcher::Cosine(()) => Self::of::<Cosine>(()),
            StoredMatcher::Ajl(fitted) => Self::of::<hfr_ajl::Params>(fitted),
            StoredMatcher::Jdl(fitted) => Self::of::<hfr_jdl::JdlParams>(fitted),
            StoredMatcher::JdlPatch(fitted) => Self::of::<hfr_jdl::PatchJdlParams>(fitted),
            StoredMatcher::Cdl(fitted) => Self::of::<hfr_jdl::CdlParams>(fitted),
            StoredMatcher::Cca(fitted) => Self::of::<hfr_baselines::CcaParams>(fitted),
            StoredMatcher::Pls(fitted) => Self::of::<hfr_baselines::PlsParams>(fitted),
            StoredMatcher::Mvda(fitted) => Self::of::<hfr_baselines::MvdaParams>(fitted),
            StoredMatcher::Nlda(fitted) => Self::of::<hfr_baselines::NldaParams>(fitted),
        }
    }
}

impl From<StoredGenerator> for FittedSynthesizer {
    fn from(stored: StoredGenerator) -> Self {
        let (key, model) = match stored {
            StoredGenerator::Fitted { key, model } => (key, model),
            StoredGenerator::Folder(folder) => return Self(Generator::Folder(folder)),
        };
        let model = match model {
            StoredSynthesisModel::Rslcr(model) => SynthesisModel::of::<hfr_synth::Rslcr>(*model),
            StoredSynthesisModel::Lle(model) => SynthesisModel::of::<hfr_synth::Lle>(*model),
            StoredSynthesisModel::Mrf(model) => SynthesisModel::of::<hfr_synth::Mrf>(*model),
            StoredSynthesisModel::Mwf(model) => SynthesisModel::of::<hfr_synth::Mwf>(*model),
            StoredSynthesisModel::Sfs(model) => SynthesisModel::of::<hfr_synth::Sfs>(*model),
            StoredSynthesisModel::Sre(model) => SynthesisModel::of::<hfr_synth::Sre>(*model),
            StoredSynthesisModel::Svr(model) => SynthesisModel::of::<hfr_synth::Svr>(*model),
            StoredSynthesisModel::Pix2pix(model) => SynthesisModel::of::<hfr_synth::Pix2pix>(*model),
        };
        Self(Generator::Model { key, model })
    }
}
