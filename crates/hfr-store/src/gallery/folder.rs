//! Making and opening a gallery's folder.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, params};

use super::{Attempt, Fault, Gallery};
use crate::atomic::{PARTIAL_PREFIX, lock, sync_folder, write_beside};
use crate::{Checksum, Error, Key, Result, write_atomically};

const DATABASE: &str = "gallery.sqlite";
const MODEL: &str = "model.hfr";
const LOCK: &str = ".hfr-lock";
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"HFRG");
pub(super) const FORMAT: u32 = 2;

/// Long enough to wait out another process's search or removal in a gallery of millions.
const PATIENCE: Duration = Duration::from_secs(600);

impl Gallery {
    /// Whether `folder` holds a gallery.
    pub fn exists(folder: &Path) -> bool {
        folder.join(DATABASE).exists()
    }

    /// Opens an existing gallery.
    ///
    /// # Errors
    /// If there is none, or it is damaged or of a newer format.
    pub fn open(folder: &Path) -> Result<Self> {
        if !Self::exists(folder) {
            return Err(Error::NoGallery { path: folder.to_owned() });
        }
        Self::connect(folder).map_err(|fault| fault.at(folder))
    }

    /// Opens the gallery in `folder`, first making it with a copy of `model_file` if there is none.
    ///
    /// # Errors
    /// If the gallery belongs to a model with another `checksum`, or the folder holds other files.
    pub fn open_or_create(
        folder: &Path,
        model_file: &Path,
        checksum: &Checksum,
        dimensions: usize,
    ) -> Result<Self> {
        if !Self::exists(folder) {
            refuse_foreign_files(folder)?;
            let _sole_maker = lock(&folder.join(LOCK))?;
            if !Self::exists(folder) {
                create(folder, model_file, checksum, dimensions)?;
            }
        }
        let gallery = Self::open(folder)?;
        if gallery.model != *checksum {
            return Err(Error::OtherModel { path: folder.to_owned() });
        }
        Ok(gallery)
    }

    /// Where it is.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The gallery's own copy of its model.
    pub fn model_file(&self) -> PathBuf {
        Some(self.next_model_file(&self.model))
            .filter(|next| next.exists())
            .unwrap_or(self.folder.join(MODEL))
    }

    /// Where a rebuild's model waits, so that the database's commit alone changes the gallery from one to the other.
    pub(super) fn next_model_file(&self, checksum: &Checksum) -> PathBuf {
        self.folder.join(format!("model-{:.16}.hfr", Key::from(*checksum)))
    }

    /// Gives the model of a committed rebuild its usual name.
    pub(super) fn rename_next_model(&self) -> Result<()> {
        let (next, usual) = (self.next_model_file(&self.model), self.folder.join(MODEL));
        match fs::rename(next, &usual) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
            renamed => renamed.and_then(|()| sync_folder(&self.folder)).map_err(Error::io("write", &usual)),
        }
    }

    fn connect(folder: &Path) -> Attempt<Self> {
        let database = open_database(&folder.join(DATABASE))?;
        database.busy_timeout(PATIENCE)?;
        // EXTRA also syncs the journal's deletion, which is the moment of commit, and macOS reaches the disk
        // only with fullfsync. A statement's own journal would take templates to the system's temporary folder.
        database.execute_batch(
            "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA temp_store = MEMORY;
            PRAGMA secure_delete = ON; PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON",
        )?;
        let (format, model, dimensions) = header(&database, folder)?;
        Ok(Self {
            folder: folder.to_owned(),
            database,
            model,
            dimensions,
            format: format.into(),
            pooling: None.into(),
            data_version: (-1).into(),
        })
    }
}

/// The database's format, its model's checksum and the length of its templates.
pub(super) fn header(database: &Connection, folder: &Path) -> Attempt<(u32, Checksum, usize)> {
    let id: i32 = database.pragma_query_value(None, "application_id", |row| row.get(0))?;
    let found = database.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if id != APPLICATION_ID || found == 0 {
        return Err(Fault::Damage(format!("{DATABASE} is not an hfr gallery")));
    }
    if found > FORMAT {
        return Err(
            Error::NewerFormat { path: folder.into(), kind: "gallery", found, supported: FORMAT }.into()
        );
    }
    let (model, dimensions): (Checksum, u32) =
        database.query_row("SELECT checksum, dimensions FROM model", [], |row| row.try_into())?;
    Ok((found, model, dimensions as usize))
}

pub(super) fn copy_model(from: &Path, to: &Path) -> Result<()> {
    let mut model = File::open(from).map_err(Error::io("read", from))?;
    write_atomically(to, |copy| io::copy(&mut model, copy).map(drop))
}

fn open_database(path: &Path) -> rusqlite::Result<Connection> {
    // The leading dot keeps SQLite from reading a folder named `file:...` as a URI.
    Connection::open_with_flags(Path::new(".").join(path), OpenFlags::SQLITE_OPEN_READ_WRITE)
}

/// Guards against a folder of images, or one with the user's own `model.hfr`, given as the gallery.
fn refuse_foreign_files(folder: &Path) -> Result<()> {
    let names = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let visible = names.filter(|name| !name.to_string_lossy().starts_with('.')).count();
    // The lock comes before any other file of ours, so it marks a gallery that is being made.
    if folder.is_file() || (visible > 0 && !folder.join(LOCK).exists()) {
        return Err(Error::FolderInUse { path: folder.to_owned() });
    }
    Ok(())
}

/// The database gets its name last, so a gallery that exists is whole.
fn create(folder: &Path, model_file: &Path, checksum: &Checksum, dimensions: usize) -> Result<()> {
    for entry in fs::read_dir(folder).map_err(Error::io("read", folder))?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(PARTIAL_PREFIX) {
            fs::remove_file(entry.path()).map_err(Error::io("remove", &entry.path()))?;
        }
    }
    copy_model(model_file, &folder.join(MODEL))?;
    let path = folder.join(DATABASE);
    let partial = write_beside(&path, |_| Ok(())).map_err(Error::io("write", &path))?;
    let lay_out = || -> Attempt<()> {
        let database = open_database(partial.path())?;
        database.execute_batch(&format!(
            "PRAGMA fullfsync = ON; PRAGMA page_size = 32768; BEGIN; PRAGMA application_id = {APPLICATION_ID}; {}{}",
            include_str!("format-1.sql"),
            include_str!("format-2.sql")
        ))?;
        database.execute("INSERT INTO model VALUES (?, ?)", params![checksum, dimensions as i64])?;
        Ok(database.execute_batch("COMMIT")?)
    };
    lay_out().map_err(|fault| fault.at(folder))?;
    partial
        .persist(&path)
        .map_err(io::Error::from)
        .and_then(|_| sync_folder(folder))
        .map_err(Error::io("write", &path))
}
