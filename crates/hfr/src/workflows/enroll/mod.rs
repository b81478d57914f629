//! Enrolling images, and correcting those that a gallery holds.

mod group_photos;
mod plan;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use hfr_data::Entry;
use hfr_report::printable;
use hfr_store::{Details, Enrollment, Key, NewImage, Stored};

use super::inputs::BATCH;
use super::{Gallery, Inputs, Skipped, StoredFace};
use crate::pipeline::{Face, Runtime, Side};
use crate::{Result, progress};
use group_photos::GroupPhoto;
pub(super) use group_photos::warn_of_guess;
use plan::{Job, Planner};

const FILES_HASHED_AT_ONCE: usize = 16 * BATCH;

/// What became of one batch of files.
#[derive(Debug, Default)]
pub struct Enrolled {
    /// The images whose templates are now on disk.
    pub stored: Vec<Entry>,
    /// How many of those took the place of an earlier template.
    pub replaced: usize,
    /// How many the gallery had already.
    pub held: usize,
    /// How many of those got new columns, a new path, or a confirmation of their face.
    pub updated: usize,
    /// The bad files.
    pub skipped: Vec<Skipped>,
}

/// An image that is ready to be stored.
struct Ready {
    entry: Entry,
    path: String,
    digest: Key,
    template: Vec<f32>,
    details: Details,
}

impl Gallery {
    /// Adds images in batches, and shows `report` each batch once it is safely on disk.
    ///
    /// A file that its subject holds already is only hashed, unless its entry gives other eyes. Those, or other
    /// contents at the same path, replace the old template. Of several faces in a photo, the subject's other
    /// images choose one.
    ///
    /// # Errors
    ///
    /// Before anything is stored, if a file's stem alone would join it to a subject from another folder. Later,
    /// if the model cannot run or the gallery cannot be written; what was reported stays.
    pub fn enroll(
        &mut self,
        runtime: &Runtime,
        images: &Inputs,
        mut report: impl FnMut(Enrolled),
    ) -> Result<()> {
        plan::check_stems(&self.store, &images.entries)?;
        let (model, mut planner) = (self.model.clone(), Planner::new(images));
        let (aligner, mut group_photos, mut done) = (model.aligner(runtime, images.placement), Vec::new(), 0);
        for files in images.entries.chunks(FILES_HASHED_AT_ONCE) {
            let mut known = Enrolled::default();
            let (jobs, updates) = planner.plan(&self.store, files, &mut known)?;
            self.put(updates, &mut known)?;
            report(known);
            done += files.len() - jobs.len();
            progress("enrolling", done, images.entries.len());
            let entries = Vec::from_iter(jobs.iter().map(|job| job.entry.clone()));
            aligner.align_in_batches(&entries, BATCH, |start, batch| {
                let (mut outcome, mut faces) = (Enrolled::default(), Vec::new());
                done += batch.len();
                for (job, face) in jobs[start..].iter().zip(batch) {
                    match face {
                        face if job.has_other_images && group_photos::shows_several(&face) => {
                            group_photos.push(GroupPhoto::new(job.clone(), face));
                        }
                        Ok(face) => faces.push((job, StoredFace::of_face(&face), face)),
                        Err(cause) => outcome.skipped.push(Skipped { path: job.entry.path.clone(), cause }),
                    }
                }
                self.embed_and_put(runtime, faces, &mut outcome)?;
                report(outcome);
                progress("enrolling", done, images.entries.len());
                Ok(())
            })?;
        }
        // Last, so that it does not matter in which order or run a subject's photos come.
        let guesses = self.earlier_guesses(&planner.with_guesses, &group_photos)?;
        group_photos.extend(guesses);
        self.enroll_group_photos(aligner, group_photos, &mut report)?;
        Ok(self.store.settle()?)
    }

    fn embed_and_put(
        &mut self,
        runtime: &Runtime,
        faces: Vec<(&Job, StoredFace, Face)>,
        outcome: &mut Enrolled,
    ) -> Result<()> {
        if faces.is_empty() {
            return Ok(());
        }
        let pixels = Vec::from_iter(faces.iter().map(|(.., face)| face.clone()));
        let templates = self.model.embed(runtime, Side::Reference, &pixels)?;
        let ready = faces.into_iter().zip(templates.iter_rows()).map(|((job, stored, face), template)| {
            if let StoredFace::Largest(_) = stored {
                warn_of_guess(&face);
            }
            job.ready(stored, template)
        });
        self.put(ready.collect(), outcome)
    }

    fn put(&mut self, images: Vec<Ready>, outcome: &mut Enrolled) -> Result<()> {
        if images.is_empty() {
            return Ok(());
        }
        let outdated = self.outdated_by(&images)?;
        let enrollments = images.iter().zip(&outdated).map(|(image, replaces)| {
            let Ready { entry, path, digest, template, details } = image;
            Enrollment {
                image: NewImage { subject: &entry.subject, path, digest: *digest, template },
                details,
                replaces,
            }
        });
        let results = self.store.put(&Vec::from_iter(enrollments))?;
        for (image, result) in images.into_iter().zip(results) {
            outcome.replaced += usize::from(result == Stored::Replaced);
            outcome.updated += usize::from(result == Stored::Updated);
            if matches!(result, Stored::Held | Stored::Updated) {
                outcome.held += 1;
            } else {
                self.warn_of_other_name(&image)?;
                outcome.stored.push(image.entry);
            }
        }
        Ok(())
    }

    /// For each image, what its file held when its subject last enrolled it.
    fn outdated_by(&self, images: &[Ready]) -> Result<Vec<Vec<Key>>> {
        let mut held = HashMap::new();
        for subject in HashSet::<&str>::from_iter(images.iter().map(|image| &*image.entry.subject)) {
            let mut others = self.store.images(subject)?;
            // Files that swapped names must not replace each other.
            others.retain(|other| {
                !images.iter().any(|new| new.digest == other.digest && new.entry.subject == subject)
            });
            held.insert(subject, others);
        }
        let outdated = |Ready { entry, .. }: &Ready| {
            let earlier = held[&*entry.subject].iter().filter(|other| is_same_file(&other.path, &entry.path));
            earlier.map(|other| other.digest).collect()
        };
        Ok(images.iter().map(outdated).collect())
    }

    /// Two people may share a group photo, but not a face in it.
    fn warn_of_other_name(&self, Ready { entry, digest, .. }: &Ready) -> Result<()> {
        let holders = self.store.holders(digest)?;
        if holders.len() < 2 {
            return Ok(());
        }
        let location = |subject: &str| {
            let image = self.store.images(subject)?.into_iter().find(|image| image.digest == *digest);
            crate::Result::Ok(image.and_then(|image| StoredFace::of(&image)?.location()))
        };
        let own = location(&entry.subject)?;
        for other in holders.iter().filter(|&other| *other != entry.subject) {
            if own.zip(location(other)?).is_none_or(|(own, theirs)| own.is_same_face(&theirs)) {
                let (path, subject) = (entry.path.display(), &entry.subject);
                let line = format!(
                    "{path} is enrolled as {subject:?}, and the same image also as {other:?}; if one is wrong, `hfr gallery remove` erases it"
                );
                tracing::warn!("{}", printable(&line));
                break;
            }
        }
        Ok(())
    }
}

/// One spelling for a file's folder, which need not exist.
fn folder_of(file: &Path) -> PathBuf {
    let folder = Path::new(".").join(file.parent().unwrap_or(file));
    folder.canonicalize().or_else(|_| std::path::absolute(&folder)).unwrap_or(folder)
}

/// Whether an enrolled path names the file that `given` names.
pub(super) fn is_same_file(enrolled: &str, given: &Path) -> bool {
    let enrolled = Path::new(enrolled);
    enrolled.file_name() == given.file_name()
        && (enrolled == given || folder_of(enrolled) == folder_of(given))
}
