//! Listing and removing what a gallery holds. Neither needs its model.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hfr_data::Entry;
use hfr_store::{EnrolledImage, Key};

use super::StoredFace;
use super::enroll::is_same_file;
use crate::{Error, Result};

/// The entry that would enroll an image again just as it is.
pub(super) fn image_entry(subject: &str, image: &EnrolledImage) -> Entry {
    let location = StoredFace::of(image).and_then(StoredFace::location);
    Entry {
        path: image.path.clone().into(),
        subject: subject.into(),
        eyes: location.map(|location| location.eyes),
        inverted: location.map(|location| location.inverted),
        attributes: image.details.columns.clone(),
        ..Entry::default()
    }
}

/// A manifest of a gallery's images, with their eyes and columns. It starts with `subject,path`.
///
/// # Errors
///
/// If the gallery cannot be read.
pub fn list_images(store: &hfr_store::Gallery) -> Result<String> {
    let (mut entries, mut aligned) = (Vec::new(), 0);
    store.for_each_subject(|subject| {
        entries.extend(subject.images.iter().map(|image| image_entry(&subject.name, image)));
        aligned +=
            subject.images.iter().filter(|image| StoredFace::of(image) == Some(StoredFace::Aligned)).count();
        Result::Ok(())
    })?;
    if aligned > 0 {
        tracing::info!("{aligned} images have no eyes here, since they were enrolled with --aligned");
    }
    let mut rows = hfr_data::manifest_rows(None, &entries).map_err(Error::other)?;
    rows.iter_mut().for_each(|row| row.swap(0, 1));
    Ok(hfr_sheet::to_csv(rows))
}

/// Erases the images that were enrolled from `files`, or else are copies of them, and gives their number.
///
/// If `subjects` are named, only theirs are erased.
///
/// # Errors
///
/// If no such image is held, or several subjects hold it and none is named. Nothing is then erased.
pub fn remove_images(
    store: &mut hfr_store::Gallery,
    files: &[PathBuf],
    subjects: &[String],
) -> Result<usize> {
    let digests = Vec::from_iter(files.iter().map(|file| Key::of_file(file).ok()));
    let mut found = vec![[Vec::new(), Vec::new()]; files.len()];
    store.for_each_subject(|subject| {
        let images =
            subject.images.iter().filter(|_| subjects.is_empty() || subjects.contains(&subject.name));
        for image in images {
            for ((file, digest), [by_path, by_digest]) in files.iter().zip(&digests).zip(&mut found) {
                let held = || (subject.name.clone(), image.digest);
                by_path.extend(is_same_file(&image.path, file).then(held));
                by_digest.extend((*digest == Some(image.digest)).then(held));
            }
        }
        Result::Ok(())
    })?;
    let mut unwanted = Vec::new();
    for (file, [by_path, by_digest]) in files.iter().zip(&found) {
        let images = if by_path.is_empty() { by_digest } else { by_path };
        check_holders(store, file, images, subjects)?;
        unwanted.extend(images.iter().map(|(subject, digest)| (&**subject, *digest)));
    }
    Ok(store.remove_images(&unwanted)?)
}

fn check_holders(
    store: &hfr_store::Gallery,
    file: &Path,
    images: &[(String, Key)],
    named: &[String],
) -> Result<()> {
    let holders = Vec::from_iter(BTreeSet::from_iter(images.iter().map(|(subject, _)| subject.clone())));
    match holders.len() {
        // An interrupted removal took its images out, so repeating it does not name unknown ones.
        0 if !store.is_rewrite_due() => Err(Error::NoSuchImage { path: file.into() }),
        2.. if named.is_empty() => Err(Error::SharedImage { path: file.into(), subjects: holders }),
        _ => Ok(()),
    }
}
