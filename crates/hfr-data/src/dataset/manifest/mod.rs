//! CSV manifests, as spreadsheets save them.

mod columns;
mod write;

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use columns::Columns;
use hfr_sheet::Sheet;
pub use write::{manifest_csv, manifest_rows, write_manifest};

use super::walk::has_extension;
use crate::{Entry, Error, ManifestError};

/// Room for some ten million rows.
const MAX_BYTES: u64 = 1 << 30;

/// Bounds the comparisons between the rows of one file. The detector finds no more faces than this.
const MAX_FACES_COMPARED: usize = 2000;

const WORKBOOK_EXTENSIONS: &[&str] = &["xlsx", "xlsm", "xlsb", "xls", "ods", "fods", "numbers"];
/// How the containers of workbooks start: ZIP, and Microsoft's compound file.
const WORKBOOK_SIGNATURES: [&[u8]; 2] = [b"PK\x03\x04", b"\xD0\xCF\x11\xE0"];

/// Whether a file is meant as a manifest, by its extension.
pub(super) fn is_manifest(path: &Path) -> bool {
    has_extension(path, &["csv", "tsv", "txt"]) || is_workbook(path)
}

pub(super) fn is_workbook(path: &Path) -> bool {
    has_extension(path, WORKBOOK_EXTENSIONS)
}

/// Whether every row must name a modality.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Modality {
    Required,
    Optional,
}

pub(super) fn read(path: &Path, modality: Modality) -> Result<Vec<Entry>, Error> {
    let in_file = |cause| Error::Manifest { path: path.into(), cause };
    let bytes = path.metadata().map_err(Error::reading(path))?.len();
    if bytes > MAX_BYTES {
        return Err(in_file(ManifestError::TooLarge { bytes, limit: MAX_BYTES }));
    }
    let bytes = fs::read(path).map_err(Error::reading(path))?;
    let is_renamed = is_manifest(path) && WORKBOOK_SIGNATURES.iter().any(|start| bytes.starts_with(start));
    if is_workbook(path) || is_renamed {
        return Err(in_file(ManifestError::Workbook));
    }
    let text = hfr_sheet::decode(&bytes).map_err(|_| in_file(ManifestError::NotText))?;
    let sheet = Sheet::find(&text, columns::name, columns::known).map_err(|cause| in_file(cause.into()))?;
    let mut sheet = sheet.ok_or_else(|| in_file(ManifestError::NoHeader))?;
    let columns = Columns::new(sheet.names(), modality).map_err(in_file)?;

    let folder = path.parent().unwrap_or(path);
    let mut entries = Vec::<Entry>::new();
    let mut rows_of_file = HashMap::<_, Vec<(u64, usize)>>::new();
    while sheet.advance().map_err(|cause| in_file(cause.into()))? {
        let line = sheet.line();
        let in_line = |cause| Error::ManifestLine { path: path.into(), line, cause };
        let entry = columns.entry(&sheet, folder).map_err(in_line)?;
        let rows = rows_of_file.entry(entry.path.clone()).or_default();
        match rows
            .iter()
            .take(MAX_FACES_COMPARED)
            .find(|&&(_, index)| !are_two_faces(&entries[index], &entry))
        {
            Some(&(_, index)) if entries[index] == entry => {}
            Some(&(first, _)) => return Err(in_line(ManifestError::Contradiction { first })),
            None => {
                rows.push((line, entries.len()));
                entries.push(entry);
            }
        }
    }
    if entries.is_empty() {
        return Err(in_file(ManifestError::NoRows));
    }
    Ok(entries)
}

/// Whether two rows of one file are about different people in it, as for a group photo.
fn are_two_faces(first: &Entry, second: &Entry) -> bool {
    first.subject != second.subject
        && first.eyes.zip(second.eyes).is_some_and(|(first, second)| first != second)
}
