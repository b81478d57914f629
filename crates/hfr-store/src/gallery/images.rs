//! An image's row, and the subject that it belongs to.

use std::collections::BTreeMap;

use rusqlite::{OptionalExtension, Row, params};
use serde::Serialize;

use super::{Attempt, Fault, Gallery};
use crate::Key;

/// An image to enroll.
#[derive(Debug, Clone, Copy)]
pub struct NewImage<'a> {
    /// Whose image it is.
    pub subject: &'a str,
    /// Where it came from.
    pub path: &'a str,
    /// A hash of the file. A subject never holds the same one twice.
    pub digest: Key,
    /// The vector whose inner product with a probe's is the score.
    pub template: &'a [f32],
}

/// What a gallery keeps about an image beside its template. Images of format 1 have the default.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Details {
    /// Where its face is and how it is turned, in the caller's own notation.
    pub location: Option<String>,
    /// Whether a person gave that location.
    pub corrected: bool,
    /// Its manifest's other cells, by column. A search can be narrowed by them.
    pub columns: BTreeMap<String, String>,
}

/// An image in a gallery.
#[derive(Debug, Clone, PartialEq)]
pub struct EnrolledImage {
    /// Where it came from.
    pub path: String,
    /// The hash of the file when it was enrolled.
    pub digest: Key,
    /// Its own template.
    pub template: Vec<f32>,
    /// What else is known of it.
    pub details: Details,
}

impl EnrolledImage {
    /// This image as one of `subject` to store.
    pub fn of<'a>(&'a self, subject: &'a str) -> NewImage<'a> {
        NewImage { subject, path: &self.path, digest: self.digest, template: &self.template }
    }
}

impl NewImage<'_> {
    /// With no details it is format 1's checksum, so a migration need not touch the images.
    pub(super) fn checksum(&self, details: &Details) -> Key {
        let plain = Key::of_bytes(&to_bytes(self.template)).and(&(self.subject, self.digest, self.path));
        if *details == Details::default() { plain } else { plain.and(details) }
    }
}

pub(super) fn to_bytes(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// The template in `bytes`, unless it could not have been stored.
pub(super) fn template_in(bytes: &[u8], dimensions: usize) -> Option<Vec<f32>> {
    let template = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes));
    (bytes.len() == 4 * dimensions && template.iter().all(|value| value.is_finite())).then_some(template)
}

fn image_in(row: &Row, subject: &str, dimensions: usize) -> Attempt<EnrolledImage> {
    let columns = row.get::<_, Option<String>>(6)?.map(|cells| serde_json::from_str(&cells));
    let columns = columns.transpose().map_err(|_| altered(subject))?.unwrap_or_default();
    let image = EnrolledImage {
        digest: Key::from(row.get::<_, [u8; 32]>(0)?),
        path: row.get(1)?,
        template: template_in(&row.get::<_, Vec<u8>>(3)?, dimensions).ok_or_else(|| altered(subject))?,
        details: Details { location: row.get(4)?, corrected: row.get(5)?, columns },
    };
    let checksum = Key::from(row.get::<_, [u8; 32]>(2)?);
    if image.of(subject).checksum(&image.details) == checksum { Ok(image) } else { Err(altered(subject)) }
}

impl Gallery {
    /// A subject's images, oldest first. There are none if there is no such subject.
    pub(super) fn images_of(&self, name: &str, dimensions: usize) -> Attempt<Vec<EnrolledImage>> {
        let mut query = self.database.prepare_cached(match self.format.get() {
            1 => "SELECT digest, path, checksum, template, NULL, 0, NULL FROM images WHERE subject = ? ORDER BY rowid",
            _ => "SELECT digest, path, checksum, template, location, corrected, cells FROM images WHERE subject = ? ORDER BY rowid",
        })?;
        query.query_and_then([name], |row| image_in(row, name, dimensions))?.collect()
    }

    /// Stores an image. One that takes the place of another with its digest keeps that one's age.
    pub(super) fn write_image(&self, image: &NewImage, details: &Details) -> Attempt<()> {
        let Details { location, corrected, columns } = details;
        let cells = (!columns.is_empty()).then(|| serde_json::json!(columns).to_string());
        self.database
            .prepare_cached(
                "INSERT INTO images VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT (subject, digest)
                DO UPDATE SET (path, checksum, template, location, corrected, cells) = (?3, ?4, ?5, ?6, ?7, ?8)",
            )?
            .execute(params![
                image.subject,
                image.digest.as_bytes(),
                image.path,
                image.checksum(details).as_bytes(),
                to_bytes(image.template),
                location,
                corrected,
                cells
            ])?;
        Ok(())
    }

    /// The checksum of the image that `subject` has with this digest, if any.
    pub(super) fn stored_checksum(&self, subject: &str, digest: &Key) -> Attempt<Option<Key>> {
        let mut query =
            self.database.prepare_cached("SELECT checksum FROM images WHERE subject = ? AND digest = ?")?;
        let found = query.query_row(params![subject, digest.as_bytes()], |row| row.get::<_, [u8; 32]>(0));
        Ok(found.optional()?.map(Key::from))
    }

    /// The name and images of the subject in a slot. It has at least one.
    pub(super) fn images_at(&self, slot: usize) -> Attempt<(String, Vec<EnrolledImage>)> {
        let name = self.name_at(slot)?;
        let images = self.images_of(&name, self.dimensions)?;
        if images.is_empty() { Err(altered(&name)) } else { Ok((name, images)) }
    }

    pub(super) fn name_at(&self, slot: usize) -> Attempt<String> {
        let mut query = self.database.prepare_cached("SELECT name FROM subjects WHERE slot = ?")?;
        Ok(query.query_row([slot as i64], |row| row.get(0))?)
    }

    pub(super) fn slots(&self) -> Attempt<usize> {
        self.count("SELECT coalesce(max(slot) + 1, 0) FROM subjects", [])
    }

    pub(super) fn slot_of(&self, name: &str) -> Attempt<Option<usize>> {
        let mut query = self.database.prepare_cached("SELECT slot FROM subjects WHERE name = ?")?;
        Ok(query.query_row([name], |row| row.get::<_, u32>(0)).optional()?.map(|slot| slot as usize))
    }

    pub(super) fn count(&self, query: &str, values: impl rusqlite::Params) -> Attempt<usize> {
        Ok(self.database.prepare_cached(query)?.query_row(values, |row| row.get::<_, u32>(0))? as usize)
    }
}

pub(super) fn altered(subject: &str) -> Fault {
    Fault::Damage(format!("subject {subject:?} was altered"))
}
