//! The regional matcher, for a model that has seen no real face.

use hfr_align::Frame;
use hfr_linalg::{Matrix, add_scaled, normalize_rows};
use hfr_regional::{Goal, Model, Params, TrainingSet, View};
use hfr_store::Key;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::drawing;
use super::regional::{describe, fold_of, fold_scores, own_pairs, with_layouts};
use crate::Result;
use crate::pipeline::{Batch, Component, Face, FaceMaps, Fold, Matcher, Needs, Side, TrainingData};

/// `matcher.regional-drawings`, with the settings of `matcher.regional`.
///
/// Generated faces never turn their heads, so a matcher that learns from them ranks real faces by pose. This one averages
/// each template with the mirror image's, which hides the side that a head is turned to. It also counts only as far as a
/// probe looks like a drawing: a camera's image is matched better by an embedding alone.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RegionalDrawings(pub Params);

impl Component for RegionalDrawings {
    const NAME: &'static str = "regional-drawings";

    fn source() -> Key {
        Params::source().and(&[include_str!("regional_drawings.rs"), include_str!("drawing.rs")])
    }

    fn needs(&self) -> Needs {
        self.0.needs()
    }

    fn check(&self) -> Result<()> {
        Ok(self.0.check()?)
    }
}

impl Matcher for RegionalDrawings {
    type Fitted = Model;

    fn fit(&self, training: &TrainingData) -> Result<Model> {
        Ok(self.fit_and_hold_out(training, &[])?.0)
    }

    fn embed(model: &Model, batch: &Batch) -> Result<Matrix> {
        let mut templates = Params::embed(model, batch)?;
        add_mirrored(&mut templates, model.embed(&with_layouts(batch.faces.mirrored_maps()?)?)?.as_slice());
        if batch.side == Side::Probe {
            keep_drawings(&mut templates, &batch.faces)?;
        }
        Ok(templates)
    }

    fn fit_and_hold_out(&self, training: &TrainingData, folds: &[Fold]) -> Result<(Model, Vec<Matrix>)> {
        // The mirror images are numbered after all the rows, so that folds can ask for them.
        let count = training.rows.len();
        let view_of =
            |(image, view)| if image < count { (image, view) } else { (image - count, View::Mirrored) };
        let mut own_folds = Vec::from_iter(folds.iter().map(fold_of));
        for fold in &mut own_folds {
            fold.images.extend(Vec::from_iter(fold.images.iter().map(|row| row + count)));
        }
        let subjects = Vec::from_iter(training.rows.iter().map(|row| row.subject)).repeat(2);
        let pairs = own_pairs(training);
        let set = TrainingSet {
            subjects: &subjects,
            pairs: &pairs,
            goal: Goal::SamePicture,
            seed: training.seed(),
        };
        let (model, templates) = self.0.fit_and_hold_out(set, &own_folds, |views| {
            describe(training, &Vec::from_iter(views.iter().copied().map(view_of)))
        })?;
        let score = |(fold, both): (&Fold, Matrix)| {
            let mut templates = both.view().row_range(0..both.rows() / 2).to_matrix();
            add_mirrored(&mut templates, &both.as_slice()[both.as_slice().len() / 2..]);
            keep_drawings(&mut templates, &training.faces.select(&fold.probes))?;
            Ok(fold_scores(fold, &templates))
        };
        Ok((model, folds.iter().zip(templates).map(score).collect::<Result<_>>()?))
    }
}

fn add_mirrored(templates: &mut Matrix, mirrored: &[f32]) {
    add_scaled(templates.as_mut_slice(), 1.0, mirrored);
    normalize_rows(templates);
}

/// Scales the first rows, one for each of `probes`, by how much it looks like a drawing.
fn keep_drawings(templates: &mut Matrix, probes: &FaceMaps) -> Result<()> {
    let alignment = probes.alignment();
    let likeness = |face: &Face| Ok(drawing::likeness(&*face.crop(alignment, Frame::ARCFACE)?));
    let shares: Vec<f32> = probes.faces().into_par_iter().map(likeness).collect::<Result<_>>()?;
    for (template, share) in templates.iter_rows_mut().zip(shares) {
        template.iter_mut().for_each(|value| *value *= share);
    }
    Ok(())
}
