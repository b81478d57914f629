//! Moving a gallery to another model.
//!
//! New templates are staged beside the old ones, which go on being searched and changed. One transaction then
//! swaps them all. An image that is corrected or removed meanwhile loses its staged template.

use std::path::Path;

use rusqlite::params;

use super::folder::copy_model;
use super::images::{altered, template_in, to_bytes};
use super::{Attempt, Details, EnrolledImage, Estimate, Gallery, NewImage};
use crate::{Checksum, Error, Key, Result};

/// Another model's template of an enrolled image.
#[derive(Debug, Clone, Copy)]
pub struct Staged<'a> {
    /// Whose image it is.
    pub subject: &'a str,
    /// The image as it was read from the gallery.
    pub image: &'a EnrolledImage,
    /// Its new template.
    pub template: &'a [f32],
    /// Where its face was for that template.
    pub location: Option<&'a str>,
}

impl Gallery {
    /// The next images that have no staged template of `model`, with their subjects: about `count` of them, and
    /// none at the end. `cursor` starts at 0 and is moved on.
    ///
    /// # Errors
    /// If the gallery is damaged.
    pub fn unstaged(
        &self,
        model: &Checksum,
        cursor: &mut usize,
        count: usize,
    ) -> Result<Vec<(String, EnrolledImage)>> {
        self.reading(|| {
            let (slots, mut found) = (self.slots()?, Vec::new());
            while *cursor < slots && found.len() < count {
                let (name, images) = self.images_at(*cursor)?;
                for image in images {
                    let source = image.of(&name).checksum(&image.details);
                    let query = "SELECT count(*) FROM staged WHERE source = ? AND model = ?";
                    if self.format() == 1 || self.count(query, (source.as_bytes(), model))? == 0 {
                        found.push((name.clone(), image));
                    }
                }
                *cursor += 1;
            }
            Ok(found)
        })
    }

    /// The number of templates that an unfinished rebuild has staged.
    ///
    /// # Errors
    /// If the gallery cannot be read.
    pub fn staged_count(&self) -> Result<usize> {
        self.reading(
            || if self.format() == 1 { Ok(0) } else { self.count("SELECT count(*) FROM staged", []) },
        )
    }

    /// Stores templates of `model` durably, for [`Gallery::switch_model`]. Searches do not see them.
    ///
    /// # Errors
    /// If the gallery cannot be written.
    pub fn stage(&mut self, model: &Checksum, templates: &[Staged]) -> Result<()> {
        self.writing(Estimate::WhenGrown, |_| {
            for &Staged { subject, image, template, location } in templates {
                let (source, template) = (image.of(subject).checksum(&image.details), to_bytes(template));
                if self.stored_checksum(subject, &image.digest)? == Some(source) {
                    let checksum = Key::of_bytes(&template).and(&(source, location));
                    self.database
                        .prepare_cached("INSERT OR REPLACE INTO staged VALUES (?, ?, ?, ?, ?)")?
                        .execute(params![
                            source.as_bytes(),
                            model,
                            checksum.as_bytes(),
                            location,
                            template
                        ])?;
                }
            }
            Ok(())
        })
    }

    /// Makes the staged templates the gallery's, and a copy of `model_file` its model, at one stroke.
    ///
    /// # Errors
    /// If an image has no staged template of this model, or the gallery cannot be written. It then keeps its
    /// old model, and what was staged.
    pub fn switch_model(mut self, model_file: &Path, model: &Checksum, dimensions: usize) -> Result<Self> {
        let old_dimensions = std::mem::replace(&mut self.dimensions, dimensions);
        self.writing(Estimate::Now, |changed| {
            let images = self.count(
                "SELECT count(*) FROM images LEFT JOIN staged ON source = images.checksum AND model = ? WHERE source IS NULL",
                [model],
            )?;
            if images > 0 {
                return Err(Error::RebuildUnfinished { path: self.folder.clone(), images }.into());
            }
            self.rename_next_model()?;
            copy_model(model_file, &self.next_model_file(model))?;
            for slot in 0..self.slots()? {
                self.swap_templates(&self.name_at(slot)?, old_dimensions)?;
                changed.insert(slot);
            }
            self.database.execute_batch("DELETE FROM staged; DELETE FROM blocks")?;
            self.database.execute("UPDATE model SET checksum = ?, dimensions = ?", (model, dimensions as i64))?;
            Ok(self.mark_rewrite_due()?)
        })?;
        self.model = *model;
        self.rename_next_model()?;
        self.rewrite().map(|()| self)
    }

    fn swap_templates(&self, subject: &str, old_dimensions: usize) -> Attempt<()> {
        for image in self.images_of(subject, old_dimensions)? {
            let source = image.of(subject).checksum(&image.details);
            let (checksum, location, bytes): ([u8; 32], Option<String>, Vec<u8>) = self
                .database
                .prepare_cached("SELECT checksum, location, template FROM staged WHERE source = ?")?
                .query_row([source.as_bytes()], |row| row.try_into())?;
            if Key::of_bytes(&bytes).and(&(source, &location)) != checksum.into() {
                return Err(altered(subject));
            }
            let template = template_in(&bytes, self.dimensions);
            let template = &template.ok_or(Error::BadTemplate { expected: self.dimensions })?;
            let details = Details { location, ..image.details.clone() };
            self.write_image(&NewImage { template, ..image.of(subject) }, &details)?;
        }
        Ok(())
    }

    pub(super) fn unstage(&self, subject: &str, digest: &Key) -> Attempt<()> {
        let delete = "DELETE FROM staged WHERE source = (SELECT checksum FROM images WHERE subject = ? AND digest = ?)";
        self.database.prepare_cached(delete)?.execute((subject, digest.as_bytes()))?;
        Ok(())
    }
}
