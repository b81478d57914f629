//! What a command must not write over.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use hfr_data::Entry;

use crate::{Error, Result};

/// The files that a command reads, and so must not write over.
#[derive(Debug, Clone, Default)]
pub struct Protected(HashSet<PathBuf>);

impl Protected {
    /// Also protects these files.
    #[must_use]
    pub fn and(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        self.0.extend(paths.into_iter().filter_map(|path| path.as_ref().canonicalize().ok()));
        self
    }

    /// Also protects these images.
    #[must_use]
    pub fn and_images(self, entries: &[Entry]) -> Self {
        self.and(entries.iter().map(|entry| &entry.path))
    }

    /// Fails if `output` is a protected file, or a folder that holds one.
    pub fn check(&self, output: &Path) -> Result<()> {
        let Ok(real) = output.canonicalize() else { return Ok(()) };
        if self.0.contains(&real) || (real.is_dir() && self.0.iter().any(|file| file.starts_with(&real))) {
            return Err(Error::OverwritesInput { path: output.into() });
        }
        Ok(())
    }
}

/// Fails if writing a report into `folder` would replace a file that no report made.
pub fn check_report_folder(folder: &Path) -> Result<()> {
    let starts = [
        ("report.html", "<!DOCTYPE html>"),
        ("results.csv", "experiment,dataset,method,"),
        ("results.md", "# hfr"),
        ("results.tex", "% Needs \\usepackage{booktabs}."),
    ];
    Ok(starts
        .iter()
        .try_for_each(|(name, start)| hfr_store::check_output(&folder.join(name), start.as_bytes()))?)
}
