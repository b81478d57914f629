//! What the names of folders say of the images in them, given a model's modalities.

use std::path::{Path, PathBuf};

use hfr_data::Split;

use crate::pipeline::{Modalities, Side};

/// `photo` and `photos` are one modality, as are `sketch` and `sketches`.
pub(super) fn alike(first: &str, second: &str) -> bool {
    let is_plural_of = |long: &str, short| matches!(long.strip_prefix(short), Some("" | "s" | "es"));
    is_plural_of(first, second) || is_plural_of(second, first)
}

pub(super) fn is_named(folder: &Path, modality: &str) -> bool {
    folder.file_name().is_some_and(|name| alike(&name.to_string_lossy().to_lowercase(), modality))
}

/// People keep all kinds of images in a folder called `Photos`, so that name counts only within a data set.
pub(super) fn name_counts(folder: &Path, modalities: &Modalities) -> bool {
    let siblings = std::fs::read_dir(Path::new(".").join(folder).with_file_name("")).into_iter().flatten();
    let is_modality = |path: &PathBuf| Side::BOTH.into_iter().any(|side| is_named(path, modalities.of(side)));
    !is_named(folder, "photos")
        || siblings.flatten().map(|sibling| sibling.path()).filter(is_modality).count() > 1
}

/// Whether a folder with no manifest has a sub-folder for one of the modalities, perhaps under `train` or `test`.
pub(super) fn is_data_set(path: &Path, modalities: &Modalities) -> bool {
    let children = std::fs::read_dir(path).into_iter().flatten().flatten().map(|child| child.path());
    let holds_images = |child: PathBuf| {
        let is_modality = Side::BOTH.into_iter().any(|side| is_named(&child, modalities.of(side)));
        let is_split = child.file_name().and_then(|name| Split::named(name.to_str()?)).is_some();
        (is_modality && child.is_dir()) || (is_split && is_data_set(&child, modalities))
    };
    matches!(hfr_data::manifest_in(path), Ok(None)) && children.into_iter().any(holds_images)
}
