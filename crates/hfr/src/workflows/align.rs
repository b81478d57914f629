//! Writing aligned faces.

use std::path::Path;

use hfr_align::Frame;
use hfr_data::{Entry, MANIFEST_NAME};
use rayon::prelude::*;

use super::outputs::Output;
use crate::Result;
use crate::pipeline::{Aligner, Alignment, Runtime};
use crate::workflows::{Inputs, Protected, Skipped};

const OUTPUT: Output = Output { command: "hfr align" };
/// The manifest column that says which file an aligned image came from.
const SOURCE_COLUMN: &str = "aligned_from";

/// Warps each image into `frame` and writes it as a PNG under `out`. Gives the files that were left out.
///
/// Images of a known modality are also listed in `manifest.csv`, so that an aligned data set is still one.
pub fn align(runtime: &Runtime, images: &Inputs, frame: Frame, out: &Path) -> Result<Vec<Skipped>> {
    let paths = OUTPUT.paths(&images.entries, out, &Protected::default())?;
    let manifest = hfr_data::manifest_in(out).unwrap_or_default().unwrap_or(out.join(MANIFEST_NAME));
    let manifest = images.entries.iter().any(|entry| !entry.modality.is_empty()).then_some(manifest);
    let mut written = Vec::new();
    if let Some(manifest) = manifest.as_ref().filter(|path| path.exists()) {
        let is_ours = |entry: &Entry| entry.attributes.contains_key(SOURCE_COLUMN);
        let earlier = hfr_data::list(&[manifest], None).ok().filter(|entries| entries.iter().all(is_ours));
        written = earlier.ok_or_else(|| hfr_store::Error::Occupied { path: manifest.clone() })?;
        // An earlier batch stays in the manifest, or it would drop out of the data set.
        let replaced = Protected::default().and(&paths);
        written.retain(|entry| entry.path.exists() && replaced.check(&entry.path).is_ok());
    }
    let aligner = Aligner::new(runtime, Alignment::Warped(frame), images.placement);
    let skipped = images.for_each_batch(aligner, "aligning", |places, faces| {
        places
            .par_iter()
            .zip(&faces)
            .try_for_each(|(&place, face)| OUTPUT.save(&face.image, &face.entry.path, &paths[place]))?;
        for (&place, face) in places.iter().zip(faces) {
            let mut entry =
                Entry { path: paths[place].clone(), eyes: Some(frame.eyes), ..(*face.entry).clone() };
            entry.inverted = entry.inverted.map(|_| false);
            entry.attributes.insert(SOURCE_COLUMN.into(), face.entry.path.to_string_lossy().into_owned());
            written.push(entry);
        }
        Ok(())
    })?;
    if let Some(manifest) = manifest {
        hfr_data::write_manifest(manifest, &written)?;
    }
    Ok(skipped)
}
