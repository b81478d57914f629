use std::io;
use std::path::{Path, PathBuf};

use hfr_base::io_remedy;

/// Why something could not be stored or read back.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("cannot {action} {path}: {cause}; {}", io_remedy(cause))]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error(
        "cannot lock {path}: {cause}; use a folder on a file system with file locks, such as a local disk"
    )]
    NoLocks { path: PathBuf, cause: io::Error },
    #[error("{path} is a folder or another kind of file, and was left as it is; name a new file")]
    Occupied { path: PathBuf },
    #[error("{path} is not an hfr {kind}; check the path")]
    WrongKind { path: PathBuf, kind: &'static str },
    #[error("{path} has {kind} format {found}, and this hfr reads format {supported}; upgrade hfr")]
    NewerFormat { path: PathBuf, kind: &'static str, found: u32, supported: u32 },
    #[error("{path} is damaged ({cause}); restore it from a copy or make it again")]
    Damaged { path: PathBuf, cause: String },
    #[error(
        "cannot use the gallery {path}: {cause}; check its permissions and the free space, and try again"
    )]
    Database { path: PathBuf, cause: rusqlite::Error },
    #[error(
        "the subjects were removed, but {path} may keep traces until it is rewritten ({cause}); free twice its size and repeat the command"
    )]
    NotRewritten { path: PathBuf, cause: rusqlite::Error },
    #[error("there is no gallery at {path}; make one with `hfr enroll GALLERY PATH... --model MODEL`")]
    NoGallery { path: PathBuf },
    #[error("{path} already holds other files; give the gallery a new or empty folder")]
    FolderInUse { path: PathBuf },
    #[error(
        "the gallery {path} was enrolled with another model; leave the model out, or start a new gallery"
    )]
    OtherModel { path: PathBuf },
    #[error(
        "the gallery has no subject {name:?}, so nothing was removed; `hfr gallery list` shows the names"
    )]
    NoSuchSubject { name: String },
    #[error(
        "a template must hold {expected} finite values, and this one does not; use the gallery's own model"
    )]
    BadTemplate { expected: usize },
}

/// This crate's result type.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }

    pub(crate) fn damaged(path: &Path, cause: impl ToString) -> Self {
        // SQLite may quote the damaged text.
        Self::Damaged { path: path.to_owned(), cause: cause.to_string().replace(char::is_control, " ") }
    }
}
