//! Where the project's own files are.

use std::path::{Path, PathBuf};

/// A path in the checkout, wherever the command is run from.
pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}
