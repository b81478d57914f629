//! Trials and their scores in the formats of bob.bio.base.

use std::path::Path;

use hfr_eval::bob::{Group, Protocol, Sample, write_scores};

use crate::Result;
use crate::pipeline::{Face, Test, Trial};
use crate::workflows::ComparedMethod;

/// Writes `split-N/` for each trial: its protocol, and `scores/METHOD.csv` for each method.
pub fn write_bob(folder: &Path, trials: &[Trial], methods: &[ComparedMethod]) -> Result<()> {
    // Readers take every split in the folder, so none of an earlier, longer run may stay beside these.
    let stale = folder.join(format!("split-{}", trials.len() + 1));
    if stale.exists() {
        return Err(crate::Error::StaleSplits { path: stale });
    }
    let sample = |face: &Face, template: &str| Sample {
        path: Test::label(&face.entry).key,
        subject: face.subject().into(),
        template: template.into(),
    };
    let alone = |face: &Face| sample(face, &Test::label(&face.entry).key);
    for (index, Trial { train, test, .. }) in trials.iter().enumerate() {
        let folder = folder.join(format!("split-{}", index + 1));
        let references = test.gallery().iter().map(|face| sample(face, face.subject())).collect();
        let dev = Group { references, probes: test.faces.probes.iter().map(alone).collect() };
        let train = train.probes.iter().chain(&train.references).map(alone).collect();
        Protocol { train, dev, eval: None }.write(&folder)?;
        for ComparedMethod { name, scores, .. } in methods {
            let path = folder.join("scores").join(format!("{}.csv", name.replace(['/', '\\'], "-")));
            hfr_store::write_atomically(&path, |file| {
                write_scores(&scores[index], file).map_err(std::io::Error::other)
            })?;
        }
    }
    Ok(())
}
