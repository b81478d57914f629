//! Enrolling and searching.

use std::path::Path;

use hfr_data::{Entry, Image};
use hfr_store::{Key, NewImage};
use rayon::prelude::*;

use super::inputs::BATCH;
use crate::pipeline::{Face, Model, Runtime, Side};
use crate::workflows::{Inputs, Reading, Skipped};
use crate::{Error, Result, progress};

/// Enrolled people, with the model that made their templates.
#[derive(Debug)]
pub struct Gallery {
    store: hfr_store::Gallery,
    model: Model,
}

/// What became of one batch of files.
#[derive(Debug, Default)]
pub struct Enrolled {
    /// The images that are now on disk.
    pub stored: Vec<Entry>,
    /// How many the gallery had already.
    pub held: usize,
    /// The bad files.
    pub skipped: Vec<Skipped>,
}

impl Gallery {
    /// Opens a gallery and its own copy of its model.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let store = hfr_store::Gallery::open(folder.as_ref())?;
        let (model, checksum) = Model::load_with_checksum(&store.model_file())?;
        if checksum != *store.model_checksum() {
            return Err(Error::ReplacedModel { path: store.model_file() });
        }
        Ok(Self { store, model })
    }

    /// Opens the gallery of the model in `model_file`, making it if there is none.
    pub fn open_or_create(
        runtime: &Runtime,
        folder: impl AsRef<Path>,
        model_file: impl AsRef<Path>,
    ) -> Result<Self> {
        let (folder, model_file) = (folder.as_ref(), model_file.as_ref());
        let (model, checksum) = Model::load_with_checksum(model_file)?;
        let dimensions = template_len(runtime, &model)?;
        drop(model);
        hfr_store::Gallery::open_or_create(folder, model_file, &checksum, dimensions)?;
        Self::open(folder)
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The stored subjects, to list or check.
    pub fn store(&self) -> &hfr_store::Gallery {
        &self.store
    }

    /// Adds images in batches, and shows `report` each batch once it is safely on disk.
    ///
    /// Files that the gallery holds already are only hashed.
    pub fn enroll(
        &mut self,
        runtime: &Runtime,
        images: &Inputs,
        mut report: impl FnMut(Enrolled),
    ) -> Result<()> {
        let model = self.model.clone();
        let (aligner, mut done) = (model.aligner(runtime, images.placement), 0);
        for files in images.entries.chunks(FILES_HASHED_AT_ONCE) {
            let (entries, digests, known) = self.fresh_among(files)?;
            done += files.len() - entries.len();
            report(known);
            let fresh = Inputs { entries, placement: images.placement };
            aligner.align_in_batches(&fresh.entries, BATCH, |start, batch| {
                let mut outcome = Enrolled::default();
                done += batch.len();
                let (places, faces) = fresh.sort_out(start, batch, &mut outcome.skipped);
                if !faces.is_empty() {
                    self.add(runtime, &faces, places.iter().map(|&place| digests[place]), &mut outcome)?;
                }
                report(outcome);
                progress("enrolling", done, images.entries.len());
                Ok(())
            })?;
            if fresh.entries.is_empty() {
                progress("enrolling", done, images.entries.len());
            }
        }
        Ok(())
    }

    /// The files that the gallery lacks, their hashes, and what became of the others.
    fn fresh_among(&self, files: &[Entry]) -> Result<(Vec<Entry>, Vec<Key>, Enrolled)> {
        let digests: Vec<_> = files.par_iter().map(|entry| Key::of_file(&entry.path)).collect();
        let (mut outcome, mut fresh, mut fresh_digests) = (Enrolled::default(), Vec::new(), Vec::new());
        for (entry, digest) in files.iter().zip(digests) {
            match digest {
                Err(cause) => outcome.skipped.push(Skipped { path: entry.path.clone(), cause: cause.into() }),
                Ok(digest) if self.store.holds(&entry.subject, &digest)? => outcome.held += 1,
                Ok(digest) => {
                    fresh.push(entry.clone());
                    fresh_digests.push(digest);
                }
            }
        }
        Ok((fresh, fresh_digests, outcome))
    }

    fn add(
        &mut self,
        runtime: &Runtime,
        faces: &[Face],
        digests: impl Iterator<Item = Key>,
        outcome: &mut Enrolled,
    ) -> Result<()> {
        let templates = self.model.embed(runtime, Side::Reference, faces)?;
        // Absolute, so that a candidate's picture is found from any folder.
        let absolute =
            |path: &Path| std::path::absolute(path).unwrap_or(path.into()).to_string_lossy().into_owned();
        let paths: Vec<String> = faces.iter().map(|face| absolute(&face.entry.path)).collect();
        let new_image = |(row, digest): (usize, Key)| NewImage {
            subject: faces[row].subject(),
            path: &paths[row],
            digest,
            template: templates.row(row),
        };
        for (face, is_new) in
            faces.iter().zip(self.store.add(&Vec::from_iter(digests.enumerate().map(new_image)))?)
        {
            match is_new {
                true => outcome.stored.push(Entry::clone(&face.entry)),
                false => outcome.held += 1,
            }
        }
        Ok(())
    }
}

const FILES_HASHED_AT_ONCE: usize = 16 * BATCH;

impl Model {
    /// Lists the images in `paths` for one side. See [`Inputs::for_side`].
    pub fn inputs(&self, side: Side, paths: &[impl AsRef<Path>], reading: &Reading) -> Result<Inputs> {
        Inputs::for_side(paths, reading, self.modalities(), side)
    }
}

/// Found by embedding a pattern, which also shows that the weights are right before a gallery is made.
fn template_len(runtime: &Runtime, model: &Model) -> Result<usize> {
    let (width, height) = model.alignment().size();
    let pattern = Image::new(width, height, 1, (0..=u8::MAX).cycle().take(width * height).collect());
    Ok(model.embed(runtime, Side::Probe, &[Face::new(Entry::default(), pattern)])?.cols())
}
