//! Loose images to enroll, search with or convert, where one bad file must not stop the rest.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use hfr_align::Frame;
use hfr_data::{DataSet, Entry, Image, SubjectFrom};
use hfr_store::Key;
use rayon::prelude::*;

use super::folder_names::{alike, is_data_set, is_named, name_counts};
use super::manifests::Manifests;
use crate::pipeline::{Aligner, Alignment, Face, Features, Modalities, Placement, Runtime, Side};
use crate::workflows::Reading;
use crate::{Error, Result, progress};

/// Files in memory at once.
pub(super) const BATCH: usize = 128;

/// Images named by files, folders and manifests.
#[derive(Debug, Clone)]
pub struct Inputs {
    /// One for each image.
    pub entries: Vec<Entry>,
    /// What is known of their alignment.
    pub placement: Placement,
}

/// A file that was left out.
#[derive(Debug)]
pub struct Skipped {
    /// The file.
    pub path: PathBuf,
    /// Why. The message names the file.
    pub cause: Error,
}

impl Inputs {
    /// Every image, whatever its modality. In sub-folders, files name the subjects unless `reading` says otherwise.
    pub fn all(paths: &[impl AsRef<Path>], reading: &Reading) -> Result<Self> {
        let mut entries = hfr_data::list(paths, reading.subject_from.or(Some(SubjectFrom::File)))?;
        let mut manifests = Manifests::default();
        entries.iter_mut().for_each(|entry| manifests.annotate(entry));
        Self::new(entries, reading)
    }

    /// The images for one side of a model.
    ///
    /// Of a data set or manifest only that side's modality is taken. A path that is known to hold only
    /// something else, by a manifest or by its folder's name, is refused.
    pub fn for_side(
        paths: &[impl AsRef<Path>],
        reading: &Reading,
        modalities: &Modalities,
        side: Side,
    ) -> Result<Self> {
        let subject_from = reading.subject_from.or((side == Side::Probe).then_some(SubjectFrom::File));
        let (wanted, other) = (modalities.of(side), modalities.of(side.other()));
        let (mut manifests, mut of_other, mut entries) = (Manifests::default(), HashMap::new(), Vec::new());
        for path in paths.iter().map(AsRef::as_ref) {
            let mut found = match is_data_set(path, modalities) {
                true => DataSet::open(path, subject_from)?.entries,
                false => hfr_data::list(&[path], subject_from)?,
            };
            for entry in &mut found {
                manifests.annotate(entry);
                let folder = entry.path.parent().unwrap_or(&entry.path);
                if entry.modality.is_empty()
                    && is_named(folder, other)
                    && *of_other.entry(folder.to_owned()).or_insert_with(|| name_counts(folder, modalities))
                {
                    entry.modality = other.into();
                }
            }
            // A model for any probes takes photos too, unless they come with other modalities, as in a data set.
            let only_others = found.iter().all(|entry| alike(&entry.modality, other));
            let is_wanted = |name: &str| match wanted {
                Modalities::ANY => only_others || !alike(name, other),
                _ => alike(name, wanted),
            };
            let (kept, others): (Vec<_>, Vec<_>) =
                found.into_iter().partition(|entry| entry.modality.is_empty() || is_wanted(&entry.modality));
            let wrong = |path: &Path, entry: &Entry| Error::WrongModality {
                path: path.into(),
                found: entry.modality.clone(),
                wanted: wanted.into(),
            };
            // A slip in one row of a manifest must not leave a person out of the gallery.
            let is_slip =
                |name: &str| name != other && strsim::osa_distance(name, wanted) <= wanted.len() / 4;
            if let Some(entry) = others.iter().find(|entry| is_slip(&entry.modality)) {
                return Err(wrong(&entry.path, entry));
            }
            match others.first() {
                Some(first) if kept.is_empty() => return Err(wrong(path, first)),
                Some(_) => {
                    let names: BTreeSet<_> = others.iter().map(|entry| &*entry.modality).collect();
                    let names = hfr_report::printable(&Vec::from_iter(names).join(" and ")).to_string();
                    let (count, rest) = (kept.len(), others.len());
                    let wanted = if wanted == Modalities::ANY { "probes" } else { wanted };
                    tracing::info!(
                        "taking the {count} {wanted} of {}, and not its {rest} {names}",
                        path.display()
                    );
                }
                None => {}
            }
            entries.extend(kept);
        }
        hfr_data::check_stems(&entries)?;
        Self::new(entries, reading)
    }

    fn new(entries: Vec<Entry>, reading: &Reading) -> Result<Self> {
        if entries.is_empty() {
            return Err(Error::NoInputs);
        }
        Ok(Self { entries, placement: reading.placement() })
    }

    /// The alignment that takes the images as they are if they are aligned, and otherwise warps them into `frame`.
    pub fn alignment(&self, runtime: &Runtime, frame: Frame, features: &Features) -> Result<Alignment> {
        let first =
            || self.entries.iter().find_map(|entry| Some((Image::open(&entry.path).ok()?, entry.eyes)));
        let Some((image, mut eyes)) = (self.placement == Placement::Aligned).then(first).flatten() else {
            return Ok(Alignment::Warped(frame));
        };
        if eyes.is_none() && features.needs().eyes {
            eyes = Some(runtime.detector()?.eyes(&image)?);
        }
        Ok(Alignment::AsGiven { width: image.width(), height: image.height(), eyes })
    }

    /// Every file with its fault, if not one of them has a face to align.
    ///
    /// # Errors
    ///
    /// If the detector is needed and cannot be had.
    pub fn all_unusable(&self, aligner: Aligner) -> Result<Option<Vec<Skipped>>> {
        let mut skipped = Vec::new();
        for entry in &self.entries {
            match aligner.align_all(std::slice::from_ref(entry))?.remove(0) {
                Ok(_) => return Ok(None),
                Err(cause) => skipped.push(Skipped { path: entry.path.clone(), cause }),
            }
        }
        Ok(Some(skipped))
    }

    /// Aligns the images a batch at a time, and shows `visit` the good ones with their places in `entries`.
    pub(super) fn for_each_batch(
        &self,
        aligner: Aligner,
        task: &str,
        mut visit: impl FnMut(&[usize], Vec<Face>) -> Result<()>,
    ) -> Result<Vec<Skipped>> {
        let mut skipped = Vec::new();
        aligner.align_in_batches(&self.entries, BATCH, |start, batch| {
            let done = start + batch.len();
            let (places, faces) = self.sort_out(start, batch, &mut skipped);
            if !faces.is_empty() {
                visit(&places, faces)?;
            }
            progress(task, done, self.entries.len());
            Ok(())
        })?;
        Ok(skipped)
    }

    /// The places and faces of a batch's good files. The others join `skipped`.
    fn sort_out(
        &self,
        start: usize,
        batch: Vec<Result<Face>>,
        skipped: &mut Vec<Skipped>,
    ) -> (Vec<usize>, Vec<Face>) {
        let mut skip =
            |place: usize, cause| skipped.push(Skipped { path: self.entries[place].path.clone(), cause });
        (start..)
            .zip(batch)
            .filter_map(|(place, face)| Some((place, face.map_err(|cause| skip(place, cause)).ok()?)))
            .unzip()
    }
}

/// The hashes of those of the files that can be read.
pub(super) fn digests<'a>(paths: impl Iterator<Item = &'a Path>) -> HashSet<Key> {
    paths.collect::<Vec<_>>().par_iter().filter_map(|path| Key::of_file(path).ok()).collect()
}
