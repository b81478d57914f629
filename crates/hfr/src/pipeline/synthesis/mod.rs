//! Synthesized images, from a registered method or from a folder.

mod fitted;
mod fitter;
mod method;
mod saved;

use std::path::PathBuf;

use hfr_data::{Image, SubjectFrom};
use hfr_store::Key;
use hfr_synth::Pairs;
use serde::{Deserialize, Serialize};

pub use fitted::FittedSynthesizer;
pub(crate) use fitted::Generator;
use fitter::{Fitter, pairs_towards};
pub(crate) use method::{AnyModel, AnySynthesizer, ModelOf, SynthesisModel};
pub use method::{SynthesisMethod, SynthesizerParams};
pub(crate) use saved::SavedSynthesizer;

use super::{FaceSet, Runtime, Side, Training};
use crate::Result;

/// Where synthesized images come from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Synthesis {
    /// A registered method.
    Method(SynthesisMethod),
    /// Images made elsewhere: `FOLDER/MODALITY/NAME.*` is the file `NAME.*` synthesized in that modality.
    Folder(PathBuf),
}

impl std::fmt::Display for Synthesis {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Method(method) => formatter.pad(method.name()),
            Self::Folder(folder) => write!(formatter, "images in {}", folder.display()),
        }
    }
}

impl Synthesis {
    /// Its method, unless it is a folder.
    pub fn method(&self) -> Option<&SynthesisMethod> {
        if let Self::Method(method) = self { Some(method) } else { None }
    }

    /// Its name in results, with the settings that tell it apart on this device.
    pub fn describe(&self, runtime: &Runtime) -> Result<String> {
        Ok(match self {
            Self::Method(method) => method.0.on(runtime.device()?, None).0.describe(),
            Self::Folder(_) => self.to_string(),
        })
    }

    /// For each of `sides`, learns from `pairs` to synthesize faces as they look on that side.
    pub fn fit(
        &self,
        runtime: &Runtime,
        pairs: &FaceSet,
        sides: &[Side],
        seed: u64,
    ) -> Result<Vec<FittedSynthesizer>> {
        match self {
            Self::Method(method) => {
                let directions: Vec<Pairs> = sides.iter().map(|&to| pairs_towards(pairs, to)).collect();
                Fitter::new(runtime, method, seed)?.fit_each(&directions)
            }
            Self::Folder(folder) => Ok(sides
                .iter()
                .map(|&to| FittedSynthesizer(Generator::Folder(folder.join(pairs.modalities.of(to)))))
                .collect()),
        }
    }

    /// For each of `sides`, each training pair's face on that side, synthesized from its other one. No image of
    /// the subject on that side has any influence.
    pub fn synthesize_training(
        &self,
        runtime: &Runtime,
        training: &Training,
        sides: &[Side],
    ) -> Result<Vec<Vec<Image>>> {
        let Training { faces, synthesis_set, seed, .. } = *training;
        if let (Self::Method(method), None) = (self, synthesis_set) {
            return Fitter::new(runtime, method, seed)?.synthesize_held_out(runtime, faces, sides);
        }
        let fitted = self.fit(runtime, synthesis_set.unwrap_or(faces), sides, seed)?;
        fitted.iter().zip(sides).map(|(one, to)| one.synthesize(runtime, &faces.paired(to.other()))).collect()
    }

    /// A hash of what it synthesizes with, besides its training pairs.
    pub(crate) fn key(&self, runtime: &Runtime) -> Result<Key> {
        let folder = match self {
            Self::Method(method) => return Ok(Fitter::new(runtime, method, 0)?.method_key()),
            Self::Folder(folder) => folder,
        };
        let files = hfr_data::list(&[folder], Some(SubjectFrom::File))?;
        let hash = |file: &hfr_data::Entry| {
            Ok(Key::of_bytes(&crate::error::read_file(&file.path)?).and(&file.subject))
        };
        Ok(Key::of(&files.iter().map(hash).collect::<Result<Vec<_>>>()?))
    }
}
