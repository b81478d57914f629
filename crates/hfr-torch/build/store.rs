//! Folders in the user's data folder that are made once and shared by all builds.

use std::ffi::OsString;
use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io, process};

/// The file that marks a folder as whole.
const STAMP: &str = "complete";

/// A variable that the user may set. An empty one counts as unset.
pub fn variable(name: &str) -> Option<OsString> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty())
}

/// A property of the platform being built for, such as `OS` or `ARCH`.
pub fn target(property: &str) -> String {
    env::var(format!("CARGO_CFG_TARGET_{property}")).unwrap_or_default()
}

/// Where the folder `name` is or will be. Installed binaries load from it, so it is no cache.
pub fn path(name: &str) -> Result<PathBuf, String> {
    println!("cargo::rerun-if-env-changed=XDG_DATA_HOME");
    let data = dirs::data_local_dir().ok_or("there is no home folder to keep libtorch in: set HOME")?;
    Ok(data.join("hfr").join(name))
}

/// Returns the folder `name`, which `fill` makes if it is missing.
pub fn folder(name: &str, fill: impl FnOnce(&Path) -> Result<(), String>) -> Result<PathBuf, String> {
    let whole = path(name)?;
    println!("cargo::rerun-if-changed={}", whole.join(STAMP).display());
    make(&whole, File::lock, fill).map(|()| whole)
}

/// The folder gets its name only when whole, so an interrupted build leaves nothing that a later one would trust.
///
/// The lock only saves work: on a file system without locks, each build fills a folder of its own and the first wins.
pub fn make(
    whole: &Path,
    lock: impl FnOnce(&File) -> io::Result<()>,
    fill: impl FnOnce(&Path) -> Result<(), String>,
) -> Result<(), String> {
    let is_made = || whole.join(STAMP).exists();
    if is_made() {
        return Ok(());
    }
    let unwritable = |cause: io::Error| {
        format!(
            "cannot write {}: {cause}; mend that, or set XDG_DATA_HOME to another folder",
            whole.display()
        )
    };
    whole.parent().map_or(Ok(()), fs::create_dir_all).map_err(unwritable)?;
    let lock_file = File::create(whole.with_added_extension("lock")).map_err(unwritable)?;
    let partial = whole.with_added_extension(match lock(&lock_file) {
        Ok(()) => "partial".into(),
        // Machines that share the folder may share a process number too.
        Err(_) => format!("partial-{:x}", RandomState::new().hash_one(process::id())),
    });
    if is_made() {
        return Ok(());
    }
    for leftover in [&partial, whole].into_iter().filter(|folder| folder.exists()) {
        fs::remove_dir_all(leftover).map_err(unwritable)?;
    }
    fs::create_dir(&partial).map_err(unwritable)?;
    let made = fill(&partial).and_then(|()| {
        // Cargo would build again for a stamp younger than this run; it should only for a missing one.
        File::create(partial.join(STAMP))
            .and_then(|stamp| stamp.set_modified(SystemTime::now() - Duration::from_secs(365 * 24 * 3600)))
            .and_then(|()| fs::rename(&partial, whole))
            .map_err(unwritable)
    });
    fs::remove_dir_all(&partial).ok();
    if is_made() { Ok(()) } else { made }
}
