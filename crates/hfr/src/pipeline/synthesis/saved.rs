//! A fitted synthesizer's file.

use std::path::Path;

use hfr_store::Key;
use serde::{Deserialize, Serialize};

use super::FittedSynthesizer;
use crate::Result;
use crate::pipeline::registry::Kind;
use crate::pipeline::stored::{self, SYNTHESIZER, require};
use crate::pipeline::{Alignment, Modalities, format_1};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SavedSynthesizer {
    pub name: String,
    pub alignment: Alignment,
    pub modalities: Modalities,
    pub fitted: FittedSynthesizer,
    /// The hashes of the files that it learned to synthesize from.
    pub sources: Vec<Key>,
}

impl SavedSynthesizer {
    pub fn save(&self, path: &Path) -> Result<()> {
        let methods = Vec::from_iter(self.fitted.method().map(|name| (Kind::Synthesizer, name)));
        stored::save(SYNTHESIZER, path, &methods, self)
    }

    pub fn load(path: &Path) -> Result<Self> {
        let (saved, _) = stored::load(SYNTHESIZER, path, format_1::synthesizer)?;
        require(path, saved.alignment.is_usable(), "its frame has an impossible size")?;
        require(path, saved.fitted.method().is_some(), "it has a folder in place of a synthesizer")?;
        Ok(saved)
    }
}
