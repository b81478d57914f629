//! Removing subjects and images, so that no trace of them stays in the gallery's files.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::sync::{Mutex, PoisonError};

use rusqlite::{OptionalExtension, params};

use super::{Attempt, Estimate, Gallery};
use crate::{Error, Key, Result};

/// Marks an erasure whose rewrite has not finished, so that a later change finishes it.
const REWRITE_DUE: &str = ".hfr-rewrite-due";

/// Held while SQLite's temporary folder, of which a process has one, is a gallery's.
static TEMPORARY_FOLDER: Mutex<()> = Mutex::new(());

impl Gallery {
    /// Erases subjects, all or none, leaving no trace in the gallery's files. Gives the number of images.
    ///
    /// # Errors
    /// If a name is unknown, or the gallery cannot be rewritten.
    pub fn remove(&mut self, names: &[impl AsRef<str>]) -> Result<usize> {
        // An interrupted removal took its subjects out, so repeating it does not name unknown ones.
        let repeats = self.is_rewrite_due();
        self.erase(|| {
            let (mut images, mut query) =
                (Vec::new(), self.database.prepare("SELECT digest FROM images WHERE subject = ?")?);
            for name in names.iter().map(AsRef::as_ref) {
                if self.slot_of(name)?.is_none() && !repeats {
                    return Err(Error::NoSuchSubject { name: name.to_owned() }.into());
                }
                let digests = query.query_map([name], |row| row.get::<_, [u8; 32]>(0).map(Key::from))?;
                images.push((name, digests.collect::<rusqlite::Result<_>>()?));
            }
            Ok(images)
        })
    }

    /// Erases images, each given by its subject and digest, as [`Gallery::remove`] erases subjects. A subject
    /// goes with its last image. Gives the number that the gallery held.
    ///
    /// # Errors
    /// If the gallery cannot be rewritten.
    pub fn remove_images(&mut self, images: &[(&str, Key)]) -> Result<usize> {
        self.erase(|| Ok(images.iter().map(|&(subject, digest)| (subject, vec![digest])).collect()))
    }

    fn erase<'a>(&self, list: impl FnOnce() -> Attempt<Vec<(&'a str, Vec<Key>)>>) -> Result<usize> {
        let erased = self.writing(Estimate::Now, |changed| {
            let mut erased = 0;
            for (subject, digests) in list()? {
                for digest in digests {
                    erased += usize::from(self.delete_image(subject, &digest)?);
                }
                self.drop_if_empty(subject, changed)?;
            }
            self.mark_rewrite_due()?;
            Ok(erased)
        })?;
        self.rewrite().map(|()| erased)
    }

    /// Says whether there was such an image.
    pub(super) fn delete_image(&self, subject: &str, digest: &Key) -> Attempt<bool> {
        self.unstage(subject, digest)?;
        let mut delete =
            self.database.prepare_cached("DELETE FROM images WHERE subject = ? AND digest = ?")?;
        Ok(delete.execute(params![subject, digest.as_bytes()])? > 0)
    }

    /// The last subject moves into the slot of one that has no images left.
    fn drop_if_empty(&self, name: &str, changed: &mut BTreeSet<usize>) -> Attempt<()> {
        let Some(slot) = self.slot_of(name)? else { return Ok(()) };
        changed.insert(slot);
        if self.count("SELECT count(*) FROM images WHERE subject = ?", [name])? == 0 {
            let last = self.slots()?.saturating_sub(1);
            self.database.execute("DELETE FROM subjects WHERE name = ?", [name])?;
            self.database
                .execute("UPDATE subjects SET slot = ? WHERE slot = ?", [slot as i64, last as i64])?;
            changed.insert(last);
        }
        Ok(())
    }

    /// Whether a template was erased or replaced, and [`Gallery::settle`] has yet to clear its traces.
    pub fn is_rewrite_due(&self) -> bool {
        self.folder.join(REWRITE_DUE).exists()
    }

    pub(super) fn mark_rewrite_due(&self) -> Result<()> {
        let mark = self.folder.join(REWRITE_DUE);
        File::create(&mark).map(drop).map_err(Error::io("write", &mark))
    }

    /// secure_delete zeroes the rows, but not copies that earlier page splits left in unused space.
    pub(super) fn rewrite(&self) -> Result<()> {
        self.vacuum().map_err(|cause| Error::NotRewritten { path: self.folder.clone(), cause })?;
        // Another process's removal may have taken the mark already.
        let _ = fs::remove_file(self.folder.join(REWRITE_DUE));
        Ok(())
    }

    /// VACUUM works through a copy of every template. That belongs on the gallery's disk, since the system's
    /// temporary folder may be small, or not encrypted.
    fn vacuum(&self) -> rusqlite::Result<()> {
        const SETTING: &str = "temp_store_directory";
        let _turn = TEMPORARY_FOLDER.lock().unwrap_or_else(PoisonError::into_inner);
        let before: Option<String> =
            self.database.pragma_query_value(None, SETTING, |row| row.get(0)).optional()?;
        // SQL cannot name a folder that is not Unicode.
        self.database.pragma_update(None, SETTING, self.folder.to_str().unwrap_or_default())?;
        let outcome = self.database.execute_batch("PRAGMA temp_store = FILE; VACUUM");
        self.database.pragma_update(None, SETTING, before.unwrap_or_default())?;
        outcome.and(self.database.execute_batch("PRAGMA temp_store = MEMORY"))
    }
}
