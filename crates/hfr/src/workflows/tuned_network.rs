//! The files of fine-tuning: unpaired photos in, and the tuned network out.

use std::path::Path;

use super::Inputs;
use crate::pipeline::components::Tuned;
use crate::pipeline::{Modalities, Model, Unpaired};
use crate::{Error, Result};

/// How much of its start marks a network as written by hfr, so that the original is never written over.
const MARK_BYTES: usize = 8;

impl Unpaired {
    /// Lists the images of a folder or a manifest, but for those known to be of another modality than the gallery.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or holds no such image.
    pub fn open(path: &Path, modalities: &Modalities) -> Result<Self> {
        Ok(Self { path: path.into(), entries: Inputs::distractors(path, modalities)?.entries })
    }
}

impl Model {
    /// Writes its fine-tuned probe network as an ONNX file.
    ///
    /// # Errors
    ///
    /// If it has none, or `path` holds anything but an earlier export.
    pub fn export_network(&self, path: &Path) -> Result<()> {
        let none = |cause| Error::NoTunedNetwork { cause };
        let fitted =
            self.fitted::<Tuned>().ok_or(none("its recipe tunes none; train it with --recipe tuned"))?;
        let onnx = fitted
            .onnx()
            .ok_or(none("tuning showed no gain, so it uses the original; train it on more subjects"))?;
        hfr_store::check_output(path, &onnx[..MARK_BYTES.min(onnx.len())])?;
        Ok(hfr_store::write_atomically(path, |file| file.write_all(onnx))?)
    }
}
