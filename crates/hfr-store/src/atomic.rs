use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

pub(crate) use hfr_base::{PARTIAL_PREFIX, sync_folder};
use hfr_base::{folder_of, replace_file};
use tempfile::NamedTempFile;

use crate::{Error, Result};

/// Replaces `path` with what `fill` writes, durably. After a crash the file is whole, old or new.
///
/// A file that is replaced hands its permissions on. Missing folders are made.
///
/// # Errors
///
/// If `fill` or the file system fails.
pub fn write_atomically(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    make_folder(folder_of(path)).and_then(|()| replace_file(path, fill)).map_err(Error::io("write", path))
}

/// Fails now if `path` could not be written later, or holds something that should not be replaced.
///
/// Only a file that is empty or starts with `magic`, being an earlier output of the same kind, may be replaced.
pub fn check_output(path: &Path, magic: &[u8]) -> Result<()> {
    let is_folder_name = path.as_os_str().to_string_lossy().ends_with(std::path::is_separator);
    let is_empty = |file: fs::Metadata| file.is_file() && file.len() == 0;
    if is_folder_name || path.metadata().is_ok_and(|file| !is_empty(file) && !starts_with(path, magic)) {
        return Err(Error::Occupied { path: path.to_owned() });
    }
    write_beside(path, |_| Ok(())).map(drop).map_err(Error::io("write", path))
}

/// Whether `path` is a regular file that starts with `magic`.
pub fn starts_with(path: &Path, magic: &[u8]) -> bool {
    let mut start = vec![0; magic.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == magic
}

/// Fills a file in `path`'s folder that is deleted unless it is persisted.
pub(crate) fn write_beside(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    make_folder(folder_of(path))?;
    hfr_base::write_beside(path, fill)
}

/// A new folder's name is in its parent, and a power cut that lost it would lose all that is inside.
fn make_folder(folder: &Path) -> io::Result<()> {
    let missing: Vec<_> =
        folder.ancestors().take_while(|path| !path.as_os_str().is_empty() && !path.exists()).collect();
    fs::create_dir_all(folder)?;
    missing.into_iter().try_for_each(|made| sync_folder(folder_of(made)))
}

/// Waits for sole use of the lock file at `path`, until the returned file is dropped.
pub(crate) fn lock(path: &Path) -> Result<File> {
    let file = open_lock_file(path)?;
    file.lock().map_err(|cause| Error::NoLocks { path: path.to_owned(), cause })?;
    Ok(file)
}

pub(crate) fn open_lock_file(path: &Path) -> Result<File> {
    make_folder(folder_of(path))
        .and_then(|()| File::options().create(true).append(true).open(path))
        .map_err(Error::io("lock", path))
}
