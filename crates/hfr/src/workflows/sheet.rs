//! Pictures for a sheet of candidates.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use hfr_align::Frame;
use hfr_data::{Entry, Image};
use hfr_report::CandidateLists;
use hfr_store::Key;
use rayon::prelude::*;

use super::manifests::Manifests;
use crate::pipeline::{Aligner, Alignment, Placement, Runtime};
use crate::workflows::Gallery;
use crate::{Error, Result};

/// The longer side of a picture that could not be aligned.
const SIDE: usize = 250;

/// More than a browser shows with ease.
const MAX_PICTURES: usize = 10_000;

impl Gallery {
    /// Gives each probe and candidate a picture, for [`CandidateLists::html`].
    ///
    /// A gallery keeps none, so a candidate whose file has gone or changed since it was enrolled gets none.
    pub fn add_pictures(&self, runtime: &Runtime, lists: &mut CandidateLists) -> Result<()> {
        let found = lists.searches.iter().map(|search| 1 + search.candidates.len()).sum();
        if found > MAX_PICTURES {
            return Err(Error::TooManyPictures { found, most: MAX_PICTURES });
        }
        let candidates = lists.searches.iter().flat_map(|search| &search.candidates);
        let (mut subjects, mut paths) = (Vec::new(), Vec::new());
        for (subject, path) in candidates.map(|one| (&one.subject, &one.path)).collect::<BTreeSet<_>>() {
            match Key::of_file(Path::new(path)) {
                Ok(digest) if self.store().holds(subject, &digest)? => {
                    subjects.push(subject.clone());
                    paths.push(path);
                }
                _ => tracing::warn!("no picture of {subject:?}: {path:?} has gone or changed"),
            }
        }
        let of_subject: HashMap<_, _> = subjects.into_iter().zip(pictures(runtime, paths)?).collect();
        let probes = pictures(runtime, lists.searches.iter().map(|search| &search.probe).collect())?;
        for (search, image) in lists.searches.iter_mut().zip(probes) {
            search.image = image;
            for candidate in &mut search.candidates {
                candidate.image = of_subject.get(&candidate.subject).cloned().flatten();
            }
        }
        Ok(())
    }
}

/// Faces at one scale are easier to compare, but are not worth a download: failing that, the whole image is shown.
fn pictures(runtime: &Runtime, paths: Vec<&String>) -> Result<Vec<Option<Image>>> {
    let mut entries: Vec<_> =
        paths.into_iter().map(|path| Entry { path: path.into(), ..Entry::default() }).collect();
    let mut manifests = Manifests::default();
    entries.iter_mut().for_each(|entry| manifests.annotate(entry));
    let can_detect = runtime.weights.find(&hfr_weights::YUNET).is_some();
    let alignable: Vec<Entry> =
        entries.iter().filter(|entry| can_detect || entry.eyes.is_some()).cloned().collect();
    let aligner = Aligner::new(runtime, Alignment::Warped(Frame::default()), Placement::Unknown);
    let faces = aligner.align_all(&alignable)?.into_iter().flatten();
    let aligned: HashMap<_, _> = faces.map(|face| (face.entry.path.clone(), face.image)).collect();
    let picture = |Entry { path, .. }: &Entry| {
        aligned.get(path).map(|image| (**image).clone()).or_else(|| thumbnail(path))
    };
    Ok(entries.par_iter().map(picture).collect())
}

fn thumbnail(path: &Path) -> Option<Image> {
    let image = Image::open(path).ok()?;
    let longer = image.width().max(image.height()).max(SIDE);
    Some(image.resize((image.width() * SIDE).div_ceil(longer), (image.height() * SIDE).div_ceil(longer)))
}
