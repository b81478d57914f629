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
    #[error("cannot use the gallery {path}: {cause}; {}", database_remedy(cause))]
    Database { path: PathBuf, cause: rusqlite::Error },
    #[error(
        "the change was stored, but {path} may keep traces of the old templates until it is rewritten ({cause}); free twice its size and repeat the command"
    )]
    NotRewritten { path: PathBuf, cause: rusqlite::Error },
    #[error("there is no gallery at {path}; make one with `hfr enroll GALLERY PATH...`")]
    NoGallery { path: PathBuf },
    #[error("{path} already holds other files; give the gallery a new or empty folder")]
    FolderInUse { path: PathBuf },
    #[error(
        "the gallery {path} was enrolled with another model; leave the model out, or move the gallery to it with `hfr gallery rebuild`"
    )]
    OtherModel { path: PathBuf },
    #[error(
        "the gallery has no subject {name:?}, so nothing was removed; `hfr gallery list` shows the names, and --image takes a file"
    )]
    NoSuchSubject { name: String },
    #[error(
        "a template must hold {expected} finite values, and this one does not; use the gallery's own model"
    )]
    BadTemplate { expected: usize },
    #[error("the gallery {path} was moved to another model while this command ran; run it again")]
    Rebuilt { path: PathBuf },
    #[error(
        "{images} images of {path} have no template of the new model yet, so it keeps the old one; repeat the rebuild"
    )]
    RebuildUnfinished { path: PathBuf, images: usize },
    #[error("{text:?} is not a condition: {cause}; write one as sex=f, age=20..35, age=20.. or age=..35")]
    BadCondition { text: String, cause: &'static str },
    #[error("the gallery has no column {name:?}; {}", column_remedy(present))]
    NoSuchColumn { name: String, present: Vec<String> },
}

/// This crate's result type.
pub type Result<T> = std::result::Result<T, Error>;

fn database_remedy(cause: &rusqlite::Error) -> &'static str {
    use rusqlite::ErrorCode::{DatabaseBusy, DiskFull, SystemIoFailure};
    match cause.sqlite_error_code() {
        Some(DiskFull) => "free some space and try again",
        // A quota or a limit on the size of files is reported so.
        Some(SystemIoFailure) => "its disk may be full: free some space and try again",
        Some(DatabaseBusy) => "try again when the other command has finished",
        _ => "check its permissions",
    }
}

fn column_remedy(present: &[String]) -> String {
    match present {
        [] => "enroll its images again from a manifest that has the column".into(),
        _ => format!("its columns are {present:?}"),
    }
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { action, path: path.to_owned(), cause }
    }

    pub(crate) fn damaged(path: &Path, cause: impl ToString) -> Self {
        // SQLite may quote the damaged text.
        Self::Damaged { path: path.to_owned(), cause: cause.to_string().replace(char::is_control, " ") }
    }
}
