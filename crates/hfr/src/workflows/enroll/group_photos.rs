//! Photos with several faces, of which the subject's other images may show the one that is meant.

use std::collections::{BTreeSet, HashSet};

use hfr_align::{FaceLocation, Located};
use hfr_data::{Entry, Image};
use hfr_linalg::{Matrix, column_means, dot, top_k};
use hfr_report::printable;
use hfr_store::{EnrolledImage, Key};
use rayon::prelude::*;

use super::{Enrolled, Job, Ready, is_same_file};
use crate::pipeline::{Aligner, Face, Runtime, Side};
use crate::workflows::{Gallery, Skipped, StoredFace};
use crate::{Error, Result, progress};

/// The lead in [likeness](likenesses) that makes a face the subject's.
const CLEAR_LEAD: f32 = 0.2;
const PHOTOS_AT_ONCE: usize = 16;

pub(super) struct GroupPhoto {
    job: Job,
    /// The clearly largest face, or why there is none.
    largest: Result<Located>,
    /// Whether the gallery holds that face already, for want of knowing better.
    is_held: bool,
}

impl GroupPhoto {
    /// From what aligning the photo gave, of which [`shows_several`] holds.
    pub fn new(job: Job, aligned: Result<Face>) -> Self {
        let located = |face: Face| Located {
            face: face.location().expect("the detector found it"),
            others: face.other_faces(),
        };
        Self { job, largest: aligned.map(located), is_held: false }
    }
}

pub(super) fn shows_several(aligned: &Result<Face>) -> bool {
    match aligned {
        Ok(face) => face.other_faces() > 0,
        Err(error) => matches!(error, Error::Unaligned { cause: hfr_align::Error::SeveralFaces { .. }, .. }),
    }
}

pub(in crate::workflows) fn warn_of_guess(face: &Face) {
    let (path, count, subject) = (face.entry.path.display(), face.other_faces() + 1, face.subject());
    let line = format!(
        "{path} has {count} faces, and the largest was taken for {subject:?}; to take another, enroll its row of `hfr faces`"
    );
    tracing::warn!("{}", printable(&line));
}

impl Gallery {
    /// The photos of these subjects whose face was guessed, and which are still as they were.
    pub(super) fn earlier_guesses(
        &self,
        subjects: &BTreeSet<&str>,
        new: &[GroupPhoto],
    ) -> Result<Vec<GroupPhoto>> {
        let new: HashSet<_> = new.iter().map(|photo| (&*photo.job.entry.subject, photo.job.digest)).collect();
        let mut photos = Vec::new();
        for &subject in subjects {
            let images = self.store.images(subject)?;
            if images.iter().all(StoredFace::is_guess) {
                continue;
            }
            for image in images {
                let Some(StoredFace::Largest(face)) = StoredFace::of(&image) else { continue };
                let EnrolledImage { path, digest, details, .. } = image;
                if !new.contains(&(subject, digest))
                    && Key::of_file(path.as_ref()).is_ok_and(|now| now == digest)
                {
                    let entry = Entry { path: path.into(), subject: subject.into(), ..Entry::default() };
                    let job = Job { entry, digest, columns: details.columns, has_other_images: true };
                    photos.push(GroupPhoto { job, largest: Ok(Located { face, others: 1 }), is_held: true });
                }
            }
        }
        Ok(photos)
    }

    pub(super) fn enroll_group_photos(
        &mut self,
        aligner: Aligner,
        photos: Vec<GroupPhoto>,
        report: &mut impl FnMut(Enrolled),
    ) -> Result<()> {
        let (count, mut photos) = (photos.len(), photos.into_iter());
        while photos.len() > 0 {
            let batch = Vec::from_iter(photos.by_ref().take(PHOTOS_AT_ONCE));
            let (mut outcome, mut new, mut held) = (Enrolled::default(), Vec::new(), Vec::new());
            for (faces, photo) in every_face(aligner, &batch)?.into_iter().zip(batch) {
                let (path, is_held) = (photo.job.entry.path.clone(), photo.is_held);
                let chosen = match faces {
                    Ok(faces) => self.choose(aligner.runtime, photo, &faces)?,
                    Err(cause) => Err(cause),
                };
                match chosen {
                    Ok(ready) if is_held => held.push(ready),
                    Ok(ready) => new.push(ready),
                    Err(cause) if is_held => tracing::warn!("{}", printable(&cause.to_string())),
                    Err(cause) => outcome.skipped.push(Skipped { path, cause }),
                }
            }
            self.put(new, &mut outcome)?;
            // These were counted in their own run or batch, so only a change of face is news.
            let mut again = Enrolled::default();
            self.put(held, &mut again)?;
            outcome.stored.extend(again.stored);
            outcome.replaced += again.replaced;
            report(outcome);
            progress("choosing among faces", count - photos.len(), count);
        }
        Ok(())
    }

    /// The outer error stops everything, and the inner one concerns this photo.
    fn choose(&self, runtime: &Runtime, photo: GroupPhoto, faces: &[Face]) -> Result<Result<Ready>> {
        let GroupPhoto { job, largest, .. } = photo;
        let Entry { path, subject, .. } = &job.entry;
        let mut others = self.store.images(subject)?;
        others.retain(|image| !StoredFace::is_guess(image) && !is_same_file(&image.path, path));
        let references = self.model.embed(runtime, Side::Reference, faces)?;
        let location = |place: usize| faces[place].location().expect("it was cut from its file");
        let ready = |place, kind: fn(FaceLocation) -> StoredFace| {
            job.ready(kind(location(place)), references.row(place))
        };

        let mut is_largest_likeliest = true;
        if !others.is_empty() {
            let subject_mean = column_means(&Matrix::from_rows(others.iter().map(|image| &image.template)));
            let probes = self.model.embed(runtime, Side::Probe, faces)?;
            if let [best, next] = top_k(&likenesses(&probes, &references, &subject_mean), 2)[..] {
                if best.score - next.score >= CLEAR_LEAD {
                    let (path, count) = (path.display(), faces.len());
                    let line = format!(
                        "{path} has {count} faces; took the one like the other images of {subject:?}"
                    );
                    tracing::info!("{}", printable(&line));
                    return Ok(Ok(ready(best.index, StoredFace::At)));
                }
                is_largest_likeliest = best.index == 0;
            }
        }
        Ok(largest.and_then(|_| match is_largest_likeliest {
            true => {
                warn_of_guess(&faces[0]);
                Ok(ready(0, StoredFace::Largest))
            }
            false => {
                Err(Error::FaceUnclear { path: path.clone(), subject: subject.clone(), count: faces.len() })
            }
        }))
    }
}

/// Each photo's faces, aligned. The clearly largest one, if any, is first.
fn every_face(aligner: Aligner, photos: &[GroupPhoto]) -> Result<Vec<Result<Vec<Face>>>> {
    let detector = aligner.runtime.detector().map_err(|cause| Error::NoDetector(cause.into()))?;
    let (frame, crops) = (aligner.alignment.frame().ok_or(Error::EyesUnknown)?, aligner.crops);
    let wanted =
        Vec::from_iter(photos.iter().map(|photo| (&photo.job.entry, photo.largest.as_ref().ok().copied())));
    let faces = wanted.into_par_iter().map(|(entry, largest)| {
        let image = Image::open(&entry.path)?;
        let found =
            detector.faces(&image).map_err(|cause| Error::Unaligned { path: entry.path.clone(), cause })?;
        let rest =
            found.into_iter().filter(|face| largest.is_none_or(|largest| !largest.face.is_same_face(face)));
        let all = Vec::from_iter(largest.map(|largest| largest.face).into_iter().chain(rest));
        let others = all.len().saturating_sub(1).max(largest.map_or(0, |largest| largest.others));
        all.into_iter().map(|face| Face::cut(entry, &image, Located { face, others }, frame, crops)).collect()
    });
    Ok(faces.collect())
}

/// How like the subject each face is, on a scale that any model has: 0 is the face's score against the others
/// in the photo, who are strangers to it, and 1 is its score against itself.
fn likenesses(probes: &Matrix, references: &Matrix, subject: &[f32]) -> Vec<f32> {
    let likeness = |(place, probe): (usize, &[f32])| {
        let scores = Vec::from_iter(references.iter_rows().map(|reference| dot(probe, reference)));
        let stranger = (scores.iter().sum::<f32>() - scores[place]) / (scores.len() - 1) as f32;
        (dot(probe, subject) - stranger) / (scores[place] - stranger).max(f32::MIN_POSITIVE)
    };
    probes.iter_rows().enumerate().map(likeness).collect()
}
