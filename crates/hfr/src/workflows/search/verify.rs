//! Scoring one pair of files.

use std::path::Path;

use hfr_eval::NonMateRate;
use hfr_linalg::{Matrix, dot};

use super::probes::warn_of_other_faces;
use super::rates::{COHORT, Rates};
use crate::pipeline::{Model, Runtime, Side};
use crate::workflows::{Gallery, Reading};
use crate::{Error, Result};

/// The comparison of one probe with one reference.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Verification {
    /// Higher is more alike.
    pub score: f32,
    /// How often one stranger scores as high for this probe. Only [`Gallery::verify`] can give it.
    pub non_mate_rate: Option<NonMateRate>,
}

impl Model {
    /// Scores one probe file against one reference file.
    ///
    /// There is no non-mate rate, since two images cannot show how high this probe's strangers score.
    ///
    /// # Errors
    ///
    /// If a path is not one image of its side's modality with one face, or the weights cannot be had.
    pub fn verify(
        &self,
        runtime: &Runtime,
        probe: &Path,
        reference: &Path,
        reading: &Reading,
    ) -> Result<Verification> {
        let (_, score) = self.compare(runtime, probe, reference, reading)?;
        Ok(Verification { score, non_mate_rate: None })
    }

    /// The probe's template, and the score.
    fn compare(
        &self,
        runtime: &Runtime,
        probe: &Path,
        reference: &Path,
        reading: &Reading,
    ) -> Result<(Matrix, f32)> {
        let template = |side, path: &Path| {
            let inputs = self.inputs(side, &[path], reading)?;
            let [entry] = &inputs.entries[..] else {
                return Err(Error::NotOneImage { path: path.into(), found: inputs.entries.len() });
            };
            let face = self.aligner(runtime, inputs.placement).align(entry)?;
            warn_of_other_faces(&face);
            self.embed(runtime, side, &[face])
        };
        let (probe, reference) = (template(Side::Probe, probe)?, template(Side::Reference, reference)?);
        let score = dot(probe.row(0), reference.row(0));
        Ok((probe, score))
    }
}

impl Gallery {
    /// Scores one pair with the gallery's model, and takes its subjects for the probe's strangers.
    ///
    /// The non-mate rate needs 20 of them, and holds if their images are of the reference's kind.
    ///
    /// # Errors
    ///
    /// As for [`Model::verify`], or if the gallery is damaged.
    pub fn verify(
        &self,
        runtime: &Runtime,
        probe: &Path,
        reference: &Path,
        reading: &Reading,
    ) -> Result<Verification> {
        let (probe, score) = self.model().compare(runtime, probe, reference, reading)?;
        let rates = Rates::new(self.model(), probe.row(0), &self.store().sample(COHORT)?);
        Ok(Verification { score, non_mate_rate: rates.map(|rates| rates.of(score)) })
    }
}
