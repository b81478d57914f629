//! Adding and replacing images.

use super::images::to_bytes;
use super::{Attempt, Details, Estimate, Gallery, NewImage};
use crate::{Key, Result};

/// An image to store, whether or not its subject has it already.
#[derive(Debug, Clone, Copy)]
pub struct Enrollment<'a> {
    /// It takes the place of the subject's image with the same digest.
    pub image: NewImage<'a>,
    /// What else is known of it.
    pub details: &'a Details,
    /// The digests of other images of the subject that it replaces, such as what its file held before.
    pub replaces: &'a [Key],
}

/// What storing an image came to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stored {
    /// The subject did not have it.
    Added,
    /// Its template took the place of another.
    Replaced,
    /// The subject had its template, with another path or other details.
    Updated,
    /// The subject had it just so.
    Held,
}

impl Gallery {
    /// Stores images durably, all or none, and says for each whether it was new. It replaces nothing.
    ///
    /// # Errors
    /// If a template does not fit, or the gallery cannot be written.
    pub fn add(&mut self, images: &[NewImage]) -> Result<Vec<bool>> {
        images.iter().try_for_each(|image| self.check_template(image.template))?;
        self.writing(Estimate::WhenSmall, |changed| {
            let add = |image: &NewImage| {
                let is_new = self.stored_checksum(image.subject, &image.digest)?.is_none();
                if is_new {
                    self.write_image(image, &Details::default())?;
                    changed.insert(self.slot_for(image.subject)?);
                }
                Ok(is_new)
            };
            images.iter().map(add).collect()
        })
    }

    /// Stores or replaces images durably, all or none. Call [`Gallery::settle`] after the last batch.
    ///
    /// # Errors
    /// If a template does not fit, or the gallery cannot be written.
    pub fn put(&mut self, enrollments: &[Enrollment]) -> Result<Vec<Stored>> {
        enrollments.iter().try_for_each(|enrollment| self.check_template(enrollment.image.template))?;
        self.writing(Estimate::WhenGrown, |changed| {
            let mut outcomes = Vec::new();
            for enrollment in enrollments {
                let outcome = self.put_one(enrollment)?;
                if outcome != Stored::Held {
                    changed.insert(self.slot_for(enrollment.image.subject)?);
                }
                outcomes.push(outcome);
            }
            if outcomes.contains(&Stored::Replaced) {
                self.mark_rewrite_due()?;
            }
            Ok(outcomes)
        })
    }

    /// Does the work that batches leave for their end, and finishes any that was interrupted. It pools the
    /// subjects anew if the gallery is small, erases every trace of replaced templates, and migrates format 1.
    ///
    /// # Errors
    /// If the gallery cannot be written. All that was stored stays.
    pub fn settle(&mut self) -> Result<()> {
        let erases = self.is_rewrite_due();
        let estimate = if erases { Estimate::Now } else { Estimate::WhenSmall };
        self.writing(estimate, |_| Ok(self.rename_next_model()?))?;
        if erases { self.rewrite() } else { Ok(()) }
    }

    fn put_one(&self, Enrollment { image, details, replaces }: &Enrollment) -> Attempt<Stored> {
        let mut outcome = match self.stored_checksum(image.subject, &image.digest)? {
            None => Stored::Added,
            Some(checksum) if checksum == image.checksum(details) => Stored::Held,
            Some(_) if self.has_template(image)? => Stored::Updated,
            Some(_) => Stored::Replaced,
        };
        for digest in replaces.iter().filter(|&&digest| digest != image.digest) {
            if self.delete_image(image.subject, digest)? {
                outcome = Stored::Replaced;
            }
        }
        if outcome != Stored::Held {
            self.unstage(image.subject, &image.digest)?;
            self.write_image(image, details)?;
        }
        Ok(outcome)
    }

    fn has_template(&self, image: &NewImage) -> Attempt<bool> {
        let query = "SELECT count(*) FROM images WHERE subject = ? AND digest = ? AND template = ?";
        Ok(self.count(query, (image.subject, image.digest.as_bytes(), to_bytes(image.template)))? > 0)
    }

    fn slot_for(&self, name: &str) -> Attempt<usize> {
        if let Some(slot) = self.slot_of(name)? {
            return Ok(slot);
        }
        let slot = self.slots()?;
        self.database.prepare_cached("INSERT INTO subjects VALUES (?, ?)")?.execute((slot as i64, name))?;
        Ok(slot)
    }
}
