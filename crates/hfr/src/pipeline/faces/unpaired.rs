//! Photos of other people, with no probe beside them.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use hfr_align::Frame;
use hfr_data::{Entry, Image};
use hfr_store::Key;
use rayon::prelude::*;

use super::{Aligner, Alignment, Face, Placement};
use crate::pipeline::Runtime;
use crate::{Error, Result};

/// Photos that a matcher may synthesize probes from. None is read until one does.
#[derive(Debug, Clone)]
pub struct Unpaired {
    /// Their folder or manifest.
    pub path: PathBuf,
    /// The photos. Those of one sub-folder are taken to show one person.
    pub entries: Vec<Entry>,
}

impl Unpaired {
    /// The most photos that are used.
    pub const MOST: usize = 4000;

    /// The sub-folder of a photo, or else its file.
    fn person<'a>(&self, entry: &'a Entry) -> &'a Path {
        let top = if self.path.is_dir() { Some(&*self.path) } else { self.path.parent() };
        entry.path.parent().filter(|&folder| Some(folder) != top).unwrap_or(&entry.path)
    }

    /// Everyone's first photo comes before anyone's second.
    fn chosen(&self) -> Vec<&Entry> {
        let (mut seen, mut entries) = (HashMap::<_, usize>::new(), Vec::new());
        for entry in &self.entries {
            entries
                .push((*seen.entry(self.person(entry)).and_modify(|count| *count += 1).or_default(), entry));
        }
        entries.sort_by_key(|&(earlier, _)| earlier);
        entries.into_iter().map(|(_, entry)| entry).take(Self::MOST).collect()
    }

    /// Leaves out each person who has a copy of one of these faces' files, or whose sub-folder has the name of its subject.
    #[must_use]
    pub fn without(&self, faces: &[&Face]) -> Self {
        let files: HashSet<_> =
            faces.par_iter().filter_map(|face| Key::of_file(&face.entry.path).ok()).collect();
        let names: HashSet<_> = faces.iter().map(|face| face.subject().as_ref()).collect();
        let is_known = |entry: &&Entry| {
            self.person(entry).file_name().is_some_and(|name| names.contains(name))
                || Key::of_file(&entry.path).is_ok_and(|file| files.contains(&file))
        };
        let known: HashSet<_> =
            self.entries.par_iter().filter(is_known).map(|entry| self.person(entry)).collect();
        let kept = self.entries.iter().filter(|entry| !known.contains(self.person(entry)));
        Self { path: self.path.clone(), entries: kept.cloned().collect() }
    }

    /// A hash of the photos that are used.
    pub fn fingerprint(&self) -> Key {
        let files = self
            .chosen()
            .into_par_iter()
            .map(|entry| (Key::of_file(&entry.path).ok(), entry.eyes, entry.inverted));
        Key::of(&files.collect::<Vec<_>>())
    }

    /// Reads the photos that are used, and cuts them in `frame`, in grey. Those with no single face are left out.
    ///
    /// # Errors
    ///
    /// If none can be used, or the detector cannot be had.
    pub fn images(&self, runtime: &Runtime, frame: Frame) -> Result<Vec<Image>> {
        let entries = Vec::from_iter(self.chosen().into_iter().cloned());
        let (mut images, mut faults) = (Vec::new(), Vec::new());
        for face in Aligner::new(runtime, Alignment::Warped(frame), Placement::Unknown).align_all(&entries)? {
            face.map_or_else(|fault| faults.push(fault), |face| images.push(face.image.grey().into_owned()));
        }
        if let Some(first) = faults.first() {
            let first = hfr_report::printable(&first.to_string()).to_string();
            tracing::warn!("left out {} of {} unpaired photos, such as {first}", faults.len(), entries.len());
        }
        if images.is_empty() { Err(Error::NoUnpaired { path: self.path.clone() }) } else { Ok(images) }
    }
}
