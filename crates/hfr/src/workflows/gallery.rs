//! Opening a gallery with its model.

use std::path::Path;

use hfr_data::{Entry, Image};

use crate::pipeline::{Face, Model, Runtime, Side};
use crate::workflows::{Inputs, Reading};
use crate::{Error, Result};

/// Enrolled people, with the model that made their templates.
#[derive(Debug)]
pub struct Gallery {
    pub(super) store: hfr_store::Gallery,
    pub(super) model: Model,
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
}

impl Model {
    /// Lists the images in `paths` for one side. See [`Inputs::for_side`].
    pub fn inputs(&self, side: Side, paths: &[impl AsRef<Path>], reading: &Reading) -> Result<Inputs> {
        Inputs::for_side(paths, reading, self.modalities(), side)
    }
}

/// Found by embedding a pattern, which also shows that the weights are right before a gallery is made.
pub(super) fn template_len(runtime: &Runtime, model: &Model) -> Result<usize> {
    let (width, height) = model.alignment().size();
    let pattern = Image::new(width, height, 1, (0..=u8::MAX).cycle().take(width * height).collect());
    Ok(model.embed(runtime, Side::Probe, &[Face::new(Entry::default(), pattern)])?.cols())
}
