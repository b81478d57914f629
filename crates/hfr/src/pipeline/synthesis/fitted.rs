//! A fitted synthesizer, whose images are cached image by image.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use hfr_data::{Image, SubjectFrom};
use hfr_store::Key;
use serde::{Deserialize, Serialize};

use super::SynthesisModel;
use crate::pipeline::{Device, Face, Runtime};
use crate::{Error, Result, progress};

const IMAGES: &str = "synthesized-images";
const TIMED: &str = "timed-images";

/// Images in one call of a synthesizer. RSLCR prepares for seconds on each call.
const BATCH: usize = 600;

/// Synthesizes faces in one modality.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct FittedSynthesizer(pub(crate) Generator);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Generator {
    Model { key: Key, model: SynthesisModel },
    Folder(PathBuf),
}

impl FittedSynthesizer {
    /// The same synthesizer with its network, if it has one, on `device`. A saved one does not remember where it ran.
    #[must_use]
    pub fn on(self, device: Device) -> Self {
        match self.0 {
            Generator::Model { key, model } => {
                Self(Generator::Model { key, model: model.0.on(device).unwrap_or(model) })
            }
            folder => Self(folder),
        }
    }

    /// The name of its method, unless its images come from a folder.
    pub(crate) fn method(&self) -> Option<&'static str> {
        if let Generator::Model { model, .. } = &self.0 { Some(model.name()) } else { None }
    }

    /// Synthesizes each face.
    pub fn synthesize(&self, runtime: &Runtime, faces: &[&Face]) -> Result<Vec<Image>> {
        let (key, model) = match &self.0 {
            Generator::Model { key, model } => (key, model),
            Generator::Folder(folder) => return read_from(folder, faces),
        };
        let mut images = Vec::with_capacity(faces.len());
        for batch in faces.chunks(faces.len().div_ceil(faces.len().div_ceil(BATCH).max(1)).max(1)) {
            let keys: Vec<Key> = batch.iter().map(|face| key.and(&face.image)).collect();
            images.extend(runtime.cache.get_or_compute_each(IMAGES, &keys, |missing| {
                let inputs: Vec<&Image> = missing.iter().map(|&index| &*batch[index].image).collect();
                model.synthesize(&inputs)
            })?);
            progress(&format!("synthesizing with {}", model.name()), images.len(), faces.len());
        }
        Ok(images)
    }

    /// Synthesizes each face, and gives the seconds for one. The time is that of real work, never of the cache.
    pub fn synthesize_timed(&self, runtime: &Runtime, faces: &[&Face]) -> Result<(Vec<Image>, Option<f64>)> {
        let Generator::Model { key, model } = &self.0 else {
            return Ok((self.synthesize(runtime, faces)?, None));
        };
        let keys: Vec<Key> = faces.iter().map(|face| key.and(&face.image)).collect();
        let timing = Key::of(&(&keys, rayon::current_num_threads()));
        runtime.cache.get_or_compute(TIMED, &timing, || {
            let start = Instant::now();
            let images = model.synthesize(&faces.iter().map(|face| &*face.image).collect::<Vec<_>>())?;
            let seconds = start.elapsed().as_secs_f64() / faces.len() as f64;
            keys.iter().zip(&images).try_for_each(|(key, image)| runtime.cache.put(IMAGES, key, image))?;
            Ok((images, Some(seconds)))
        })
    }
}

fn read_from(folder: &Path, faces: &[&Face]) -> Result<Vec<Image>> {
    let files = hfr_data::list(&[folder], Some(SubjectFrom::File))?;
    let by_name: HashMap<_, _> = files.iter().map(|file| (file.path.file_stem(), &file.path)).collect();
    let read = |face: &&Face| {
        let source = &face.entry.path;
        let cause = format!("no image is named after {}; draw every face of the data set", source.display());
        let path =
            by_name.get(&source.file_stem()).ok_or(Error::Imported { path: folder.to_owned(), cause })?;
        let image = Image::open(path)?;
        let (found, expected) = ((image.width(), image.height()), (face.image.width(), face.image.height()));
        if found == expected {
            Ok(image)
        } else {
            Err(Error::WrongSize { path: path.to_path_buf(), found, expected })
        }
    };
    faces.iter().map(read).collect()
}
