//! What can go wrong, each in one line with its remedy.

use std::io;
use std::path::PathBuf;

/// Why a table could not be read. Lines count from 1.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("the file is not UTF-8 text; save it as \"CSV UTF-8\"")]
    NotText,
    #[error("no header row names the columns {0}; add one, or name another file")]
    MissingColumns(String),
    #[error("the headings {0:?} and {1:?} name the same column; rename or remove one")]
    RepeatedColumn(String, String),
    #[error("line {line}: a cell runs on over other rows; close its quotation mark")]
    OpenQuote { line: u64 },
    #[error(
        "line {line}: {found:?} lies beyond the last column; put quotes around cells that hold the separator"
    )]
    ExtraCell { line: u64, found: String },
    #[error("line {line}: found {found:?} where {expected} belongs; correct that line")]
    Cell { line: u64, found: String, expected: &'static str },
}

/// A file could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {path:?}: {cause}; {}", hfr_base::io_remedy(cause))]
pub struct WriteError {
    /// What was being written.
    pub path: PathBuf,
    /// What the system said.
    pub cause: io::Error,
}
