//! What each file calls for, given what its subject holds already.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use hfr_data::{Entry, Eyes};
use hfr_store::{Details, EnrolledImage, Key};
use rayon::prelude::*;

use super::{Enrolled, Ready, folder_of, is_same_file};
use crate::pipeline::Placement;
use crate::workflows::{Inputs, Skipped, StoredFace};
use crate::{Error, Result};

/// In pixels. A spreadsheet may round the eyes of `gallery list` as it saves them.
const SAME_POSITION: f32 = 0.01;

/// A file that needs a new template.
#[derive(Clone)]
pub(super) struct Job {
    pub entry: Entry,
    pub digest: Key,
    pub columns: BTreeMap<String, String>,
    /// Whether its subject has others, in the gallery or in this run.
    pub has_other_images: bool,
}

impl Job {
    pub fn ready(&self, face: StoredFace, template: &[f32]) -> Ready {
        let details = Details {
            location: Some(face.to_json()),
            corrected: self.entry.eyes.is_some() && face != StoredFace::Aligned,
            columns: self.columns.clone(),
        };
        let (entry, path) = (self.entry.clone(), absolute(&self.entry.path));
        Ready { entry, path, digest: self.digest, template: template.to_vec(), details }
    }
}

/// So that a candidate's picture is found from any folder.
fn absolute(path: &Path) -> String {
    std::path::absolute(path).unwrap_or(path.into()).to_string_lossy().into_owned()
}

pub(super) struct Planner<'a> {
    placement: Placement,
    /// The columns that this run fills for anyone. An image keeps its cells in the others.
    columns: HashSet<&'a str>,
    /// The subjects with several files in this run.
    repeated: HashSet<&'a str>,
    /// The subjects so far that hold a photo whose face was guessed.
    pub with_guesses: BTreeSet<&'a str>,
}

impl<'a> Planner<'a> {
    pub fn new(Inputs { entries, placement }: &'a Inputs) -> Self {
        let (subjects, mut seen) = (entries.iter().map(|entry| &*entry.subject), HashSet::new());
        Self {
            placement: *placement,
            columns: entries.iter().flat_map(|entry| entry.attributes.keys()).map(String::as_str).collect(),
            repeated: subjects.filter(|subject| !seen.insert(*subject)).collect(),
            with_guesses: BTreeSet::new(),
        }
    }

    /// The files to make templates of, and the held images to store again. The rest are counted in `outcome`.
    pub fn plan(
        &mut self,
        store: &hfr_store::Gallery,
        files: &'a [Entry],
        outcome: &mut Enrolled,
    ) -> Result<(Vec<Job>, Vec<Ready>)> {
        let (mut jobs, mut updates, mut held) = (Vec::new(), Vec::new(), (None, Vec::new()));
        for (entry, digest) in self.distinct(files, outcome) {
            if held.0 != Some(&entry.subject) {
                held = (Some(&entry.subject), store.images(&entry.subject)?);
            }
            let held = &held.1;
            if held.iter().any(StoredFace::is_guess) {
                self.with_guesses.insert(&entry.subject);
            }
            let same = held.iter().find(|image| image.digest == digest);
            let outdated =
                held.iter().find(|image| image.digest != digest && is_same_file(&image.path, &entry.path));
            let columns = self.columns_of(entry, same.or(outdated));
            match same.filter(|image| !self.corrects(entry, image)) {
                Some(image) => {
                    let update = self.update(entry, image, columns);
                    match outdated.is_none() && update.path == image.path && update.details == image.details {
                        true => outcome.held += 1,
                        false => updates.push(update),
                    }
                }
                None => {
                    let has_other_images = !held.is_empty() || self.repeated.contains(&*entry.subject);
                    jobs.push(Job { entry: entry.clone(), digest, columns, has_other_images });
                }
            }
        }
        Ok((jobs, updates))
    }

    /// The readable files with their hashes, each once for its subject. Of two entries, one with eyes counts.
    fn distinct(&self, files: &'a [Entry], outcome: &mut Enrolled) -> Vec<(&'a Entry, Key)> {
        let digests: Vec<_> = files.par_iter().map(|entry| Key::of_file(&entry.path)).collect();
        let (mut distinct, mut places) = (Vec::<(&Entry, Key)>::new(), HashMap::new());
        for (entry, digest) in files.iter().zip(digests) {
            let mut skip = |cause| outcome.skipped.push(Skipped { path: entry.path.clone(), cause });
            let Ok(digest) = digest.map_err(|cause| skip(cause.into())) else { continue };
            let place = *places.entry((&entry.subject, digest)).or_insert(distinct.len());
            let Some((first, _)) = distinct.get_mut(place) else {
                distinct.push((entry, digest));
                continue;
            };
            match (self.eyes_of(first), self.eyes_of(entry)) {
                (Some(one), Some(other)) if !is_same_position(one, other) => {
                    skip(Error::TwoFacesOfOneSubject {
                        path: entry.path.clone(),
                        subject: entry.subject.clone(),
                    });
                    continue;
                }
                (None, Some(_)) => *first = entry,
                _ => {}
            }
            outcome.held += 1;
        }
        distinct
    }

    fn eyes_of(&self, entry: &Entry) -> Option<Eyes> {
        entry.eyes.filter(|_| self.placement != Placement::Aligned)
    }

    /// Whether the entry says that the face is elsewhere, or otherwise drawn, than the gallery has it.
    fn corrects(&self, entry: &Entry, held: &EnrolledImage) -> bool {
        let Some(eyes) = self.eyes_of(entry) else { return false };
        StoredFace::of(held).and_then(StoredFace::location).is_none_or(|stored| {
            !is_same_position(stored.eyes, eyes)
                || entry.inverted.is_some_and(|given| given != stored.inverted)
        })
    }

    fn columns_of(&self, entry: &Entry, earlier: Option<&EnrolledImage>) -> BTreeMap<String, String> {
        let mut columns = earlier.map(|image| image.details.columns.clone()).unwrap_or_default();
        columns.retain(|column, _| !self.columns.contains(&**column));
        columns.extend(entry.attributes.clone());
        columns.extend(entry.split.map(|split| ("split".into(), split.name().into())));
        columns
    }

    /// A held image with its new columns, at its new path if it has moved, and confirmed if its eyes are given.
    fn update(&self, entry: &Entry, held: &EnrolledImage, columns: BTreeMap<String, String>) -> Ready {
        let EnrolledImage { path, digest, template, details } = held.clone();
        let has_moved = !is_same_file(&path, &entry.path)
            && Key::of_file(path.as_ref()).ok().is_none_or(|now| now != digest);
        let details = match (StoredFace::of(held), self.eyes_of(entry)) {
            (Some(StoredFace::Largest(location)), Some(_)) => {
                Details { location: Some(StoredFace::At(location).to_json()), corrected: true, columns }
            }
            _ => Details { columns, ..details },
        };
        let path = if has_moved { absolute(&entry.path) } else { path };
        Ready { entry: entry.clone(), path, digest, template, details }
    }
}

fn is_same_position(one: Eyes, other: Eyes) -> bool {
    let pairs = [(one.left, other.left), (one.right, other.right)];
    pairs.iter().all(|(one, other)| (one.x - other.x).abs().max((one.y - other.y).abs()) <= SAME_POSITION)
}

/// Refuses a file that only its stem would join to a subject who was enrolled from other folders.
pub(super) fn check_stems(store: &hfr_store::Gallery, entries: &[Entry]) -> Result<()> {
    if store.subject_count()? == 0 {
        return Ok(());
    }
    for Entry { path, subject, .. } in entries.iter().filter(|entry| entry.named_by_stem) {
        let held = store.images(subject)?;
        let Some(first) = held.first() else { continue };
        let folder = folder_of(path);
        let is_beside = held.iter().any(|image| folder_of(image.path.as_ref()) == folder);
        // A file that was only moved joins nobody, and one that cannot be read is skipped in its turn.
        let is_new =
            || Key::of_file(path).is_ok_and(|digest| held.iter().all(|image| image.digest != digest));
        if !is_beside && is_new() {
            let (subject, first, second) = (subject.clone(), first.path.clone().into(), path.clone());
            return Err(hfr_data::Error::StemsAlike { subject, first, second }.into());
        }
    }
    Ok(())
}
