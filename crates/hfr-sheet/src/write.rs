//! Tables as text, and text as files.

use std::path::{Path, PathBuf};

use hfr_base::write_beside;

use crate::{WriteError, is_formula};

/// Rows of text as CSV, with an apostrophe before anything that a spreadsheet would run as a formula.
pub fn to_csv<Cell: AsRef<str>>(rows: impl IntoIterator<Item = impl IntoIterator<Item = Cell>>) -> String {
    let guard = |text: &str| if is_formula(text) { format!("'{text}") } else { text.into() };
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row.into_iter().map(|cell| guard(cell.as_ref()))).expect("memory takes any row");
    }
    String::from_utf8(writer.into_inner().expect("memory needs no flushing")).expect("the cells were text")
}

/// Writes each text to its path, in a folder that exists. No earlier file is replaced until all the new ones
/// are whole on disk, and one that is replaced hands its permissions on.
pub fn write_whole(files: &[(PathBuf, String)]) -> Result<(), WriteError> {
    let unwritten = |path: &Path, cause| WriteError { path: path.into(), cause };
    let mut staged = Vec::new();
    for (path, text) in files {
        // A link is written through, not replaced.
        let path = path.canonicalize().unwrap_or(path.clone());
        let partial = write_beside(&path, |file| file.write_all(text.as_bytes()))
            .and_then(|partial| partial.as_file().sync_all().map(|()| partial));
        staged.push((partial.map_err(|cause| unwritten(&path, cause))?, path));
    }
    for (partial, path) in staged {
        partial.persist(&path).map_err(|failure| unwritten(&path, failure.error))?;
    }
    Ok(())
}
