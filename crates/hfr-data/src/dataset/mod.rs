//! Data sets on disk, as lists of files. No pixels are loaded.

mod entry;
mod fiducials;
mod folder;
mod manifest;
mod names;
mod pairing;
mod stems;
mod walk;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

pub use entry::{Entry, Split, SubjectFrom};
pub use manifest::{manifest_csv, manifest_rows, write_manifest};
pub use pairing::Pairing;
pub use stems::check_stems;

use crate::Error;

/// The manifest that a folder is read through, if it holds one.
pub const MANIFEST_NAME: &str = "manifest.csv";

/// Images of people in several modalities.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct DataSet {
    /// The images, in a manifest's order or else sorted by path.
    pub entries: Vec<Entry>,
}

/// Which modality is searched with, and which is searched in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Roles {
    /// The modality of the queries.
    pub probe: String,
    /// The modality of the enrolled images.
    pub gallery: String,
}

impl DataSet {
    /// Reads a CSV manifest, a folder that holds a `manifest.csv`, or a folder with a sub-folder for each
    /// modality, which may in turn be under `train` and `test`.
    ///
    /// `subject_from` is needed only if a modality's images are in further sub-folders.
    pub fn open(path: impl AsRef<Path>, subject_from: Option<SubjectFrom>) -> Result<Self, Error> {
        let path = path.as_ref();
        let manifest = if path.is_dir() { own_manifest(path)? } else { Some(path.into()) };
        let entries = match manifest {
            Some(manifest) => manifest::read(&manifest, manifest::Modality::Required)?,
            None => folder::read_data_set(path, subject_from)?,
        };
        check_splits_are_disjoint(&entries)?;
        Ok(Self { entries })
    }

    /// The modalities present, sorted.
    pub fn modalities(&self) -> Vec<&str> {
        self.distinct(|entry| &entry.modality)
    }

    /// The subjects present, sorted.
    pub fn subjects(&self) -> Vec<&str> {
        self.distinct(|entry| &entry.subject)
    }

    /// Chooses the probe and gallery modalities, given those that the user named.
    ///
    /// Of two modalities, naming one settles the other, and with neither named photos are the gallery.
    pub fn roles(&self, probe: Option<&str>, gallery: Option<&str>) -> Result<Roles, Error> {
        let present: Vec<String> = self.modalities().into_iter().map(String::from).collect();
        if present.len() < 2 {
            return Err(Error::TooFewModalities { present });
        }
        let find = |name: &str| {
            let found = present.iter().find(|&modality| *modality == names::label(name).to_lowercase());
            found.ok_or_else(|| Error::UnknownModality { name: name.into(), present: present.clone() })
        };
        let is_photos = |modality: &str| matches!(modality, "photo" | "photos");
        let (probe, gallery) =
            match (probe.map(find).transpose()?, gallery.map(find).transpose()?, &present[..]) {
                (Some(probe), Some(gallery), _) => (probe, gallery),
                (Some(probe), None, [a, b]) => (probe, if probe == a { b } else { a }),
                (None, Some(gallery), [a, b]) => (if gallery == a { b } else { a }, gallery),
                (None, None, [a, b] | [b, a]) if is_photos(b) && !is_photos(a) => (a, b),
                _ => return Err(Error::RolesUnclear { present }),
            };
        if probe == gallery {
            return Err(Error::SameModality { name: probe.clone() });
        }
        Ok(Roles { probe: probe.clone(), gallery: gallery.clone() })
    }

    fn distinct<'a>(&'a self, field: impl Fn(&'a Entry) -> &'a str) -> Vec<&'a str> {
        self.entries.iter().map(field).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

/// Lists images given as files, folders and manifests, to be enrolled or searched with.
///
/// Subjects are named as in [`DataSet::open`], but no modality is needed. Where subjects do not matter, as
/// for probes and distractors, pass [`SubjectFrom::File`]. An image file that is named but missing is listed
/// all the same, so that it fails alone when it is opened.
///
/// # Errors
///
/// If a folder or manifest cannot be read, or if it is unclear who the subjects are, as [`check_stems`] finds.
pub fn list(paths: &[impl AsRef<Path>], subject_from: Option<SubjectFrom>) -> Result<Vec<Entry>, Error> {
    let mut entries = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        let manifest = match path.is_dir() {
            true => own_manifest(path)?,
            false => manifest::is_manifest(path).then(|| path.into()),
        };
        entries.extend(match manifest {
            Some(manifest) => manifest::read(&manifest, manifest::Modality::Optional)?,
            None => folder::read_loose(path, subject_from)?,
        });
    }
    check_stems(&entries)?;
    Ok(entries)
}

/// The folder's own manifest, in whatever letter case it was saved.
///
/// # Errors
///
/// If the folder cannot be read.
pub fn manifest_in(folder: &Path) -> Result<Option<PathBuf>, Error> {
    child(folder, |path| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(MANIFEST_NAME)))
}

/// Also a workbook in the manifest's place, so that it is reported and its subjects are not passed over.
fn own_manifest(folder: &Path) -> Result<Option<PathBuf>, Error> {
    let is_named = |path: &Path| path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case("manifest"));
    match manifest_in(folder)? {
        None => child(folder, |path| is_named(path) && manifest::is_workbook(path)),
        found => Ok(found),
    }
}

fn child(folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Result<Option<PathBuf>, Error> {
    let children = std::fs::read_dir(folder).map_err(Error::reading(folder))?.flatten();
    Ok(children.map(|child| child.path()).filter(|path| is_wanted(path)).max())
}

/// A name on both sides is either a leak from training into testing, or two people taken for one.
fn check_splits_are_disjoint(entries: &[Entry]) -> Result<(), Error> {
    let side = |split| entries.iter().filter(move |entry| entry.split == Some(split));
    let training: HashMap<_, _> = side(Split::Train).map(|entry| (&entry.subject, &entry.path)).collect();
    match side(Split::Test).find_map(|entry| Some((entry, *training.get(&entry.subject)?))) {
        None => Ok(()),
        Some((entry, train)) => Err(Error::SubjectInBothSplits {
            subject: entry.subject.clone(),
            train: train.clone(),
            test: entry.path.clone(),
        }),
    }
}
