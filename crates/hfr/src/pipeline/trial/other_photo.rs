//! The protocol of real use: the gallery holds one photo of each person, and no probe comes from that photo.

use std::collections::{HashMap, HashSet};

use hfr_data::Entry;

use super::Test;
use crate::pipeline::{FaceSet, Side};
use crate::{Error, Result};

/// Which of a test subject's images take part.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum TestImages {
    /// Every probe, against all of its subject's references.
    #[default]
    All,
    /// One reference a subject, and only the probes of other [shots](Entry::shot).
    OtherPhoto,
    /// The same gallery, with the probes of its own shots too. [`Test::probes_of_the_gallery`] tells the two apart.
    OtherAndSamePhoto,
}

/// What a manifest's `role` column says of a test image.
///
/// A subject with no `Gallery` image has its first in the gallery. If any image is a `Probe`, no other is searched with.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Its subject's one reference.
    Gallery,
    /// One of the probes.
    Probe,
}

impl Role {
    /// The manifest column.
    pub const COLUMN: &str = "role";

    /// `gallery` or `probe`.
    pub fn name(self) -> &'static str {
        if self == Self::Gallery { "gallery" } else { "probe" }
    }

    /// The role of this name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        [Self::Gallery, Self::Probe].into_iter().find(|role| role.name().eq_ignore_ascii_case(name))
    }

    /// The role that its manifest gives an image.
    ///
    /// # Errors
    ///
    /// If the cell holds any other word.
    pub fn of(entry: &Entry) -> Result<Option<Self>> {
        let named = |name: &String| {
            Self::named(name).ok_or_else(|| {
                fault(entry, format!("its `role` is {name:?}; write gallery, probe or nothing"))
            })
        };
        entry.attributes.get(Self::COLUMN).map(named).transpose()
    }
}

fn fault(entry: &Entry, cause: String) -> Error {
    Error::OtherPhoto { path: entry.path.clone(), cause }
}

impl TestImages {
    /// The images of `faces` that take part. Files with no face found are chosen like any other, and count as misses.
    ///
    /// # Errors
    ///
    /// If it is not known which photo a probe comes from, or no probe comes from another photo than the gallery's.
    pub fn of(self, faces: FaceSet) -> Result<FaceSet> {
        if self == Self::All {
            return Ok(faces);
        }
        let gallery = gallery_photos(&faces)?;
        let shots: HashSet<_> =
            faces.entries_of(Side::Reference).map(|entry| (&entry.subject, entry.shot())).collect();
        let are_named =
            faces.entries_of(Side::Probe).any(|entry| matches!(Role::of(entry), Ok(Some(Role::Probe))));
        let (mut kept, mut others) = (HashSet::new(), 0);
        for entry in faces.entries_of(Side::Probe) {
            // Taking it for another photo's would flatter the result.
            if !entry.attributes.contains_key(Entry::SHOT_COLUMN)
                && !shots.contains(&(&entry.subject, entry.shot()))
            {
                let cause = "no photo of its subject has its name, so it is not known which it comes from; name them alike, or give a manifest with a `shot` column";
                return Err(fault(entry, cause.into()));
            }
            let is_same = gallery.get(&*entry.subject).is_some_and(|photo| photo.shot() == entry.shot());
            let is_other = !is_same && (Role::of(entry)? == Some(Role::Probe) || !are_named);
            others += usize::from(is_other);
            if is_other || (is_same && self == Self::OtherAndSamePhoto) {
                kept.insert((&entry.subject, &entry.path));
            }
        }
        if others == 0 {
            let cause = "every test probe comes from its subject's gallery photo; give people several photos, or a manifest whose `shot` column says that a probe comes from none";
            return Err(Error::OtherPhoto { path: faces.name.clone().into(), cause: cause.into() });
        }
        kept.extend(gallery.values().map(|photo| (&photo.subject, &photo.path)));
        let mut chosen = faces.filter(|entry| kept.contains(&(&entry.subject, &entry.path)));
        let photo_of: HashMap<&str, usize> =
            chosen.references.iter().map(|face| face.subject()).zip(0..).collect();
        let pairs = chosen
            .probes
            .iter()
            .enumerate()
            .filter_map(|(probe, face)| Some((probe, *photo_of.get(face.subject())?)));
        chosen.pairs = pairs.collect();
        Ok(chosen)
    }
}

/// Each subject's one photo: that with the role, or else the first by its path.
fn gallery_photos(faces: &FaceSet) -> Result<HashMap<&str, &Entry>> {
    let mut gallery = HashMap::<&str, &Entry>::new();
    for entry in faces.entries_of(Side::Reference) {
        let held = gallery.entry(&entry.subject).or_insert(entry);
        match [Role::of(held)?, Role::of(entry)?].map(|role| role == Some(Role::Gallery)) {
            [true, true] if held.path != entry.path => {
                return Err(fault(
                    entry,
                    format!("{} also has the role gallery for its subject; keep one", held.path.display()),
                ));
            }
            [false, is_named] if is_named || entry.path < held.path => *held = entry,
            _ => {}
        }
    }
    Ok(gallery)
}

impl Test {
    /// The [labels](Test::label)' keys of the probes that come from a photo in the gallery.
    pub fn probes_of_the_gallery(&self) -> HashSet<String> {
        let shots: HashSet<_> =
            self.faces.entries_of(Side::Reference).map(|entry| (&entry.subject, entry.shot())).collect();
        let same = self
            .faces
            .entries_of(Side::Probe)
            .filter(|entry| shots.contains(&(&entry.subject, entry.shot())));
        same.map(|entry| Self::label(entry).key).collect()
    }
}
