//! Entries from the way folders are laid out.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::fiducials::PointFiles;
use super::names::{label, subject_of};
use super::walk::{self, name_of};
use crate::{Entry, Error, Split, SubjectFrom};

/// Folder names that mark a data set, in which one person has a folder under each modality.
const MODALITY_NAMES: &[&str] =
    &["photo", "photos", "sketch", "sketches", "nir", "vis", "visible", "infrared", "thermal"];

/// Reads `root/[train|test/]MODALITY/...`.
pub(super) fn read_data_set(root: &Path, subject_from: Option<SubjectFrom>) -> Result<Vec<Entry>, Error> {
    let (images, others): (Vec<_>, Vec<_>) =
        walk::files(root)?.into_iter().partition(|file| walk::is_image(file));
    let points = PointFiles::among(others);

    let mut folders = BTreeMap::<PathBuf, (Option<Split>, Vec<PathBuf>)>::new();
    let mut strays = Vec::new();
    for image in images {
        match modality_folder(root, &image) {
            Some((folder, split)) => folders.entry(folder).or_insert((split, Vec::new())).1.push(image),
            None => strays.push(image),
        }
    }
    if folders.is_empty() {
        return Err(Error::NoModalities { path: root.into() });
    }
    if let Some(first) = strays.first() {
        tracing::warn!(
            "left out {} images in no modality's folder, such as {}",
            strays.len(),
            first.display()
        );
    }

    let mut entries = Vec::new();
    for (folder, (split, images)) in folders {
        let modality = label(&name_of(&folder)).to_lowercase();
        for entry in name_subjects(&folder, images, subject_from)? {
            let eyes = points.eyes(&folder, &entry.path)?;
            entries.push(Entry { modality: modality.clone(), split, eyes, ..entry });
        }
    }
    Ok(entries)
}

/// Lists one image file, or the images under one folder.
pub(super) fn read_loose(path: &Path, subject_from: Option<SubjectFrom>) -> Result<Vec<Entry>, Error> {
    let by_folder = subject_from == Some(SubjectFrom::Folder);
    if !path.is_dir() {
        if !walk::is_image(path) {
            path.metadata().map_err(Error::reading(path))?;
            // A shell's `*` takes in Thumbs.db too.
            if walk::is_litter(path) {
                return Ok(Vec::new());
            }
        }
        let subject = if by_folder { holder_name(path)? } else { subject_of(path) };
        let named_by_stem = subject_from.is_none();
        return Ok(vec![Entry { path: path.into(), subject, named_by_stem, ..Entry::default() }]);
    }

    let (images, others): (Vec<_>, Vec<_>) =
        walk::files(path)?.into_iter().partition(|file| walk::is_image(file));
    let first = images.first().ok_or_else(|| Error::NoImages { path: path.into() })?;
    let is_flat = images.iter().all(|image| image.parent() == Some(path));
    let one_person = (by_folder && is_flat).then(|| holder_name(first)).transpose()?;
    let points = PointFiles::among(others);
    let mut entries = name_subjects(path, images, subject_from)?;
    for entry in &mut entries {
        entry.eyes = points.eyes(path, &entry.path)?;
        if let Some(name) = &one_person {
            entry.subject.clone_from(name);
        }
    }
    Ok(entries)
}

fn modality_folder(root: &Path, image: &Path) -> Option<(PathBuf, Option<Split>)> {
    let mut folders = image.parent()?.strip_prefix(root).ok()?.iter();
    let first = folders.next()?;
    match Split::named(&first.to_string_lossy()) {
        Some(split) => Some((root.join(first).join(folders.next()?), Some(split))),
        None => Some((root.join(first), None)),
    }
}

/// An image directly in `top` is named by its file, and one in a sub-folder as `subject_from` says.
fn name_subjects(
    top: &Path,
    images: Vec<PathBuf>,
    subject_from: Option<SubjectFrom>,
) -> Result<Vec<Entry>, Error> {
    let modality = |image: &Path| Some(name_of(&modality_folder(top, image)?.0).to_lowercase());
    let is_data_set =
        images.iter().filter_map(|image| modality(image)).any(|name| MODALITY_NAMES.contains(&&*name));
    let mut holders = HashMap::<_, PathBuf>::new();
    let mut entries = Vec::with_capacity(images.len());
    for path in images {
        let subject = match (path.parent().filter(|&holder| holder != top), subject_from) {
            (None, _) | (_, Some(SubjectFrom::File)) => subject_of(&path),
            (Some(_), None) => return Err(Error::SubjectUnclear { path }),
            (Some(holder), Some(SubjectFrom::Folder)) => {
                // `alice/2019` and `bob/2019` must not become one person, but `photos/ann` and `nir/ann` are.
                let key = (label(&name_of(holder)), modality(&path).filter(|_| is_data_set));
                let first = holders.entry(key).or_insert_with(|| holder.into());
                if first != holder {
                    return Err(Error::FoldersAlike { first: first.clone(), second: holder.into() });
                }
                label(&name_of(holder))
            }
        };
        entries.push(Entry { path, subject, named_by_stem: subject_from.is_none(), ..Entry::default() });
    }
    Ok(entries)
}

/// The name of the folder that holds a file, even if the path calls it `.` or `..`.
fn holder_name(file: &Path) -> Result<String, Error> {
    let holder = file.parent().unwrap_or(file);
    if holder.file_name().is_some() {
        return Ok(label(&name_of(holder)));
    }
    Ok(label(&name_of(&Path::new(".").join(holder).canonicalize().map_err(Error::reading(file))?)))
}
