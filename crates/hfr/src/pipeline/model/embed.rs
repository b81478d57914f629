//! From aligned faces to templates.

use hfr_linalg::Matrix;

use super::Model;
use crate::pipeline::features::BATCH;
use crate::pipeline::matching::Extraction;
use crate::pipeline::{Batch, Face, Runtime, Side};
use crate::{Error, Result, progress};

impl Model {
    /// A template for each face. It does not depend on the other faces.
    ///
    /// # Errors
    ///
    /// If a network's file cannot be had or is not the one that trained the model, or the model is damaged.
    pub fn embed(&self, runtime: &Runtime, side: Side, faces: &[Face]) -> Result<Matrix> {
        self.check_weights(runtime)?;
        let redraw = self.redraw.as_ref().filter(|_| side == Side::Reference);
        let redrawn = redraw.map(|fitted| fitted.synthesize(runtime, &Vec::from_iter(faces))).transpose()?;
        let redrawn = redrawn.map(|images| {
            Vec::from_iter(faces.iter().zip(images).map(|(face, image)| face.with_image(image)))
        });
        let mut templates = Matrix::zeros(0, 0);
        for batch in redrawn.as_deref().unwrap_or(faces).chunks(BATCH) {
            for template in self.embed_batch(runtime, side, batch)?.iter_rows() {
                // No inner product exceeds the larger of two squared lengths, so scores are finite too.
                if template.is_empty() || !(2.0 * hfr_linalg::dot(template, template)).is_finite() {
                    return Err(Error::DamagedModel { cause: "its templates are empty or not finite" });
                }
                templates.push_row(template);
            }
            if faces.len() > BATCH {
                progress("making templates", templates.rows(), faces.len());
            }
        }
        Ok(templates)
    }

    fn check_weights(&self, runtime: &Runtime) -> Result<()> {
        for (branch, hashes) in self.recipe.branches.iter().zip(&self.weights_sha256) {
            for (side, expected) in Side::BOTH.into_iter().zip(hashes) {
                let extractor = branch.extractor(runtime, self.alignment, side)?;
                if extractor.weights_sha256() != expected.as_deref() {
                    return Err(Error::OtherWeights {
                        extractor: extractor.name(),
                        found: extractor.weights_sha256().unwrap_or_default().into(),
                        expected: expected.clone().unwrap_or_default(),
                    });
                }
            }
        }
        Ok(())
    }

    fn embed_batch(&self, runtime: &Runtime, side: Side, faces: &[Face]) -> Result<Matrix> {
        let extraction =
            Extraction::new(runtime, self.alignment, &self.recipe.branches, faces, vec![side; faces.len()]);
        let mut parts = Vec::new();
        for part in &self.parts {
            let batch = Batch::new(side, extraction.select(&part.maps)?, &part.reductions);
            let mut values = batch.checked(part.fitted.name(), part.fitted.0.embed(&batch)?)?;
            // Half of each weight on each side keeps the parts alike in size, which a gallery's scan needs.
            values.scale(part.weight.sqrt());
            parts.push(values);
        }
        Ok(Matrix::join_columns(&Vec::from_iter(&parts)))
    }
}
