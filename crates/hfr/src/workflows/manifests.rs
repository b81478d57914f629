//! What nearby manifests know of loose images.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use hfr_data::Entry;

/// How far above an image a manifest may be: `DATASET/test/photos/` is three folders.
const FOLDERS_ABOVE: usize = 3;

/// The manifests above loose images, so that an image is aligned alike however it is named on a command line.
#[derive(Default)]
pub(super) struct Manifests {
    real_folders: HashMap<PathBuf, Option<PathBuf>>,
    listed: HashMap<PathBuf, HashMap<PathBuf, Entry>>,
}

impl Manifests {
    /// Gives a loose image the eyes, inversion and modality that the nearest manifest has for it.
    pub(super) fn annotate(&mut self, entry: &mut Entry) {
        let (Some(folder), Some(name)) = (entry.path.parent(), entry.path.file_name()) else { return };
        if entry.eyes.is_some() || !entry.modality.is_empty() {
            return;
        }
        let real = self
            .real_folders
            .entry(folder.into())
            .or_insert_with(|| Path::new(".").join(folder).canonicalize().ok());
        let Some(file) = real.as_ref().map(|folder| folder.join(name)) else { return };
        for folder in file.ancestors().skip(1).take(FOLDERS_ABOVE) {
            let listed = self.listed.entry(folder.into()).or_insert_with(|| {
                // One that cannot be read may belong to another program.
                let manifest = hfr_data::manifest_in(folder).unwrap_or_default();
                let entries = hfr_data::list(manifest.as_slice(), None).unwrap_or_default();
                let mut by_file = HashMap::<_, Entry>::new();
                for entry in entries {
                    // A file with a row for each of several faces does not say which one is meant.
                    let forget = |first: &mut Entry| (first.eyes, first.inverted) = (None, None);
                    by_file.entry(entry.path.clone()).and_modify(forget).or_insert(entry);
                }
                by_file
            });
            if let Some(known) = listed.get(&file) {
                (entry.eyes, entry.inverted) = (known.eyes, known.inverted);
                entry.modality.clone_from(&known.modality);
                return;
            }
        }
    }
}
