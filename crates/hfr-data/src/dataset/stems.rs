//! Keeping apart the files that share a name by chance, such as `ann/1.jpg` and `bob/1.jpg`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::{Entry, Error};

/// Checks that no two files of one modality in different folders became one subject only by their stem.
///
/// [`list`](crate::list) does this. Call it again on entries that were gathered from several listings.
///
/// # Errors
///
/// [`Error::StemsAlike`], for the first two such files.
pub fn check_stems(entries: &[Entry]) -> Result<(), Error> {
    let mut firsts = HashMap::new();
    for Entry { path, subject, modality, .. } in entries.iter().filter(|entry| entry.named_by_stem) {
        let first: &PathBuf = firsts.entry((subject, modality)).or_insert(path);
        if first.parent() != path.parent() && real_folder(first) != real_folder(path) {
            return Err(Error::StemsAlike {
                subject: subject.clone(),
                first: first.clone(),
                second: path.clone(),
            });
        }
    }
    Ok(())
}

/// One spelling for the folder that holds a file.
fn real_folder(file: &Path) -> PathBuf {
    let folder = Path::new(".").join(file.parent().unwrap_or(file));
    folder.canonicalize().unwrap_or(folder)
}
