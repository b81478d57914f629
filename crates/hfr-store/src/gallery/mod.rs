//! Enrolled templates in SQLite, beside a copy of the model that made them.

mod blocks;
mod columns;
mod condition;
mod edit;
mod erase;
mod folder;
mod images;
mod pooled;
mod read;
mod rebuild;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use columns::Selected;
pub use condition::Condition;
pub use edit::{Enrollment, Stored};
pub use images::{Details, EnrolledImage, NewImage};
use pooled::{Estimate, Pooling};
pub use rebuild::Staged;
use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

use crate::{Checksum, Error, Result};

/// A folder that holds `gallery.sqlite` and `model.hfr`.
///
/// Each change is one durable transaction, and several processes may use a gallery at once. A subject with
/// several images is scored by their [pooled](crate::pool) template. Reading never writes: a gallery of format
/// 1 is read as it lies, and its first change migrates it.
#[derive(Debug)]
pub struct Gallery {
    folder: PathBuf,
    database: Connection,
    model: Checksum,
    dimensions: usize,
    /// As of the latest transaction, since another process may migrate the gallery.
    format: Cell<u32>,
    /// Kept until the database changes.
    pooling: RefCell<Option<Arc<Pooling>>>,
    data_version: Cell<i64>,
}

/// A subject in a gallery.
#[derive(Debug, Clone, PartialEq)]
pub struct Subject {
    /// The name it was enrolled under.
    pub name: String,
    /// Its images, oldest first. There is at least one.
    pub images: Vec<EnrolledImage>,
    /// Their pooled template, which for one image is its own.
    pub template: Vec<f32>,
}

/// A subject and its score against one probe.
#[derive(Debug, Clone, PartialEq)]
pub struct Hit {
    /// The subject.
    pub subject: Subject,
    /// The inner product of the probe and the subject's template.
    pub score: f32,
}

/// What goes wrong inside a gallery, before the gallery's path is attached.
enum Fault {
    Sql(rusqlite::Error),
    Damage(String),
    Other(Error),
}

type Attempt<T> = std::result::Result<T, Fault>;

impl From<rusqlite::Error> for Fault {
    fn from(cause: rusqlite::Error) -> Self {
        Self::Sql(cause)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl Fault {
    fn at(self, folder: &Path) -> Error {
        match self {
            Self::Other(error) => error,
            Self::Damage(cause) => Error::damaged(folder, cause),
            // Our statements only fail to fit the tables, or to find their rows, in an altered file.
            Self::Sql(cause) => match cause.sqlite_error_code() {
                None | Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) => {
                    Error::damaged(folder, cause)
                }
                Some(_) => Error::Database { path: folder.to_owned(), cause },
            },
        }
    }
}

impl Gallery {
    /// The checksum of the model that made every template.
    pub fn model_checksum(&self) -> &Checksum {
        &self.model
    }

    /// The length of a template.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The version of its format: 2, or 1 until its first change.
    pub fn format(&self) -> u32 {
        self.format.get()
    }

    /// Runs `work` on one unchanging state of the gallery.
    fn reading<T>(&self, work: impl FnOnce() -> Attempt<T>) -> Result<T> {
        self.transaction(TransactionBehavior::Deferred, work)
    }

    /// Runs `work` as the only writer, and then brings up to date all that follows from the slots that it
    /// names as changed. Either all of that is stored, with the migration from format 1, or none.
    fn writing<T>(
        &self,
        estimate: Estimate,
        work: impl FnOnce(&mut BTreeSet<usize>) -> Attempt<T>,
    ) -> Result<T> {
        let format = self.format.get();
        let outcome = self.transaction(TransactionBehavior::Immediate, || {
            let migrates = self.format.replace(folder::FORMAT) == 1;
            if migrates {
                self.database.execute_batch(include_str!("format-2.sql"))?;
            }
            let mut changed = BTreeSet::new();
            let value = work(&mut changed)?;
            self.refresh_scales(&mut changed, if migrates { Estimate::Now } else { estimate })?;
            self.refresh_blocks(&changed)?;
            Ok(value)
        });
        if outcome.is_err() {
            self.format.set(format);
            self.pooling.take();
        }
        outcome
    }

    fn transaction<T>(&self, behaviour: TransactionBehavior, work: impl FnOnce() -> Attempt<T>) -> Result<T> {
        let attempt = || {
            let transaction = Transaction::new_unchecked(&self.database, behaviour)?;
            self.follow_other_processes()?;
            let value = work()?;
            transaction.commit()?;
            Ok(value)
        };
        attempt().map_err(|fault: Fault| fault.at(&self.folder))
    }

    fn follow_other_processes(&self) -> Attempt<()> {
        let version = self.database.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?;
        if version != self.data_version.get() {
            let (format, model, _) = folder::header(&self.database, &self.folder)?;
            if model != self.model {
                return Err(Error::Rebuilt { path: self.folder.clone() }.into());
            }
            self.format.set(format);
            self.pooling.take();
            self.data_version.set(version);
        }
        Ok(())
    }

    fn check_template(&self, template: &[f32]) -> Result<()> {
        let fits = template.len() == self.dimensions && template.iter().all(|value| value.is_finite());
        if fits { Ok(()) } else { Err(Error::BadTemplate { expected: self.dimensions }) }
    }
}
