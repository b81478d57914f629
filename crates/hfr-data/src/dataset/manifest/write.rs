//! Writing a manifest.

use std::collections::BTreeSet;
use std::io;
use std::path::{self, MAIN_SEPARATOR, Path};

use hfr_sheet::{to_csv, write_whole};

use super::columns::{EYES, INVERTED, MODALITY, PATH, SPLIT, SUBJECT, UPSIDE_DOWN, is_like_eyes};
use crate::dataset::entry::is_upside_down;
use crate::{Entry, Error, Eyes, Split};

/// Writes entries as a CSV manifest, with only the optional columns that some entry fills.
///
/// Images under the manifest's folder get relative paths, so that the two can be moved together. Text that a
/// spreadsheet would run as a formula gets a leading apostrophe, which reading removes. An earlier file is
/// replaced only once the new one is whole.
///
/// # Errors
///
/// If the file cannot be written.
pub fn write_manifest(path: impl AsRef<Path>, entries: &[Entry]) -> Result<(), Error> {
    let path = path.as_ref();
    let text = manifest_csv(path.parent().unwrap_or(path), entries).map_err(Error::writing(path))?;
    write_whole(&[(path.into(), text)]).map_err(|failure| Error::writing(path)(failure.cause))
}

/// The text that [`write_manifest`] would write to a file in `folder`.
///
/// # Errors
///
/// If a path is empty, or is relative while the working folder has gone.
pub fn manifest_csv(folder: &Path, entries: &[Entry]) -> io::Result<String> {
    manifest_rows(Some(folder), entries).map(to_csv)
}

/// The header and the rows of [`manifest_csv`]. With no folder, every path is absolute.
///
/// # Errors
///
/// As [`manifest_csv`].
pub fn manifest_rows(folder: Option<&Path>, entries: &[Entry]) -> io::Result<Vec<Vec<String>>> {
    let folder =
        folder.map(|folder| path::absolute(Path::new(".").join(folder))).transpose()?.unwrap_or_default();
    let upside_down = |entry: &Entry| entry.eyes.is_some_and(is_upside_down);
    let has_upside_down = entries.iter().any(upside_down);
    let has_inverted = entries.iter().any(|entry| entry.inverted.is_some());
    let has_modality = entries.iter().any(|entry| !entry.modality.is_empty());
    let has_split = entries.iter().any(|entry| entry.split.is_some());
    let others: BTreeSet<&str> =
        entries.iter().flat_map(|entry| entry.attributes.keys()).map(String::as_str).collect();
    // A column such as `eyewear_index` is read only beside the real eye columns.
    let has_eyes =
        entries.iter().any(|entry| entry.eyes.is_some()) || others.iter().any(|name| is_like_eyes(name));

    let mut header = vec![PATH, SUBJECT];
    header.extend(has_modality.then_some(MODALITY));
    header.extend(has_split.then_some(SPLIT));
    header.extend(EYES.iter().filter(|_| has_eyes));
    header.extend(has_upside_down.then_some(UPSIDE_DOWN));
    header.extend(has_inverted.then_some(INVERTED));
    header.extend(&others);
    let mut rows = vec![header.into_iter().map(String::from).collect()];

    for entry in entries {
        let image = path::absolute(&entry.path)?;
        let image =
            image.strip_prefix(&folder).unwrap_or(&image).to_string_lossy().replace(MAIN_SEPARATOR, "/");
        let mut row = vec![image, entry.subject.clone()];
        row.extend(has_modality.then(|| entry.modality.clone()));
        row.extend(has_split.then(|| entry.split.map_or("", Split::name).into()));
        if has_eyes {
            let numbers =
                |Eyes { left, right }| [left.x, left.y, right.x, right.y].map(|value| value.to_string());
            row.extend(entry.eyes.map(numbers).unwrap_or_default());
        }
        let word = |answer| String::from(if answer { "yes" } else { "no" });
        row.extend(has_upside_down.then(|| word(upside_down(entry))));
        row.extend(has_inverted.then(|| entry.inverted.map(word).unwrap_or_default()));
        row.extend(others.iter().map(|&name| entry.attributes.get(name).cloned().unwrap_or_default()));
        rows.push(row);
    }
    Ok(rows)
}
