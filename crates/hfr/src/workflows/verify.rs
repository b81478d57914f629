//! Scoring one pair of files.

use std::path::Path;

use hfr_eval::NonMateRate;

use crate::pipeline::{Model, Runtime, Side};
use crate::workflows::Reading;
use crate::{Error, Result};

/// The comparison of one probe with one reference.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Verification {
    /// Higher is more alike.
    pub score: f32,
    /// How often two different held-out training subjects scored as high.
    pub non_mate_rate: Option<NonMateRate>,
}

impl Model {
    /// Scores one probe file against one reference file.
    pub fn verify(
        &self,
        runtime: &Runtime,
        probe: &Path,
        reference: &Path,
        reading: &Reading,
    ) -> Result<Verification> {
        let template = |side, path: &Path| {
            let inputs = self.inputs(side, &[path], reading)?;
            let [entry] = &inputs.entries[..] else {
                return Err(Error::NotOneImage { path: path.into(), found: inputs.entries.len() });
            };
            self.embed(runtime, side, &[self.aligner(runtime, inputs.placement).align(entry)?])
        };
        let (probe, reference) = (template(Side::Probe, probe)?, template(Side::Reference, reference)?);
        let score = hfr_linalg::dot(probe.row(0), reference.row(0));
        Ok(Verification { score, non_mate_rate: self.calibration().map(|trained| trained.rate(score)) })
    }
}
