//! Replacing a file all at once.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// How the name of an unfinished file starts. Only a killed process leaves one behind.
pub const PARTIAL_PREFIX: &str = ".hfr-partial-";

/// Replaces `path`, in a folder that exists, with what `fill` writes. After a crash the file is whole, old or new.
///
/// A file that is replaced hands its permissions on.
///
/// # Errors
///
/// If `fill` or the file system fails.
pub fn replace_file(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let partial = write_beside(path, fill)?;
    partial.as_file().sync_all()?;
    partial.persist(path)?;
    sync_folder(folder_of(path))
}

/// The first half of [`replace_file`]: fills a file in `path`'s folder that is deleted unless it is persisted.
///
/// # Errors
///
/// If `fill` or the file system fails.
pub fn write_beside(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    // `File::create_new` follows the user's umask, where tempfile's own files are private.
    let partial = tempfile::Builder::new()
        .prefix(PARTIAL_PREFIX)
        .make_in(folder_of(path), |name| File::create_new(name))?;
    if let Ok(earlier) = fs::metadata(path) {
        // Some file systems have no permissions to set.
        partial.as_file().set_permissions(earlier.permissions()).ok();
    }
    let mut writer = BufWriter::new(partial.as_file());
    fill(&mut writer)?;
    writer.flush()?;
    drop(writer);
    Ok(partial)
}

/// Makes a rename survive a power cut, where the file system can: only Unix opens a folder, only a
/// readable one, and some network mounts do not sync it.
///
/// # Errors
///
/// If the folder is missing or the disk fails.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    use ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    let synced = if cfg!(unix) { File::open(folder).and_then(|folder| folder.sync_all()) } else { Ok(()) };
    match synced {
        Err(cause) if matches!(cause.kind(), InvalidInput | PermissionDenied | Unsupported) => Ok(()),
        other => other,
    }
}

/// The folder that holds `path`, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// What to tell the user to do about a file that could not be read or written.
pub fn io_remedy(cause: &io::Error) -> &'static str {
    match cause.kind() {
        ErrorKind::StorageFull => "the disk is full: free some space and try again",
        ErrorKind::QuotaExceeded => "your disk quota is used up: free some space and try again",
        ErrorKind::FileTooLarge => {
            "raise the limit on file size, or free some space on another disk and use that"
        }
        ErrorKind::ReadOnlyFilesystem | ErrorKind::Unsupported => "use a folder on another file system",
        _ => "check the path and its permissions",
    }
}
