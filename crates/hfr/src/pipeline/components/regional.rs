//! The matcher that makes one template of all its maps, by channel and by face region.

use hfr_features::Layout;
use hfr_linalg::{Matrix, Threads, multiply};
use hfr_regional::{FeatureMap, Goal, Model, Params, TrainingSet, View};

use super::source_of;
use crate::Result;
use crate::pipeline::{Batch, Component, Fold, Map, Matcher, Needs, Pca, TrainingData};

impl Component for Params {
    const NAME: &'static str = "regional";
    source_of!("regional.rs", hfr_regional, hfr_eval);

    fn needs(&self) -> Needs {
        Needs { all_maps: true, pca: Pca::Rejected, ..Needs::default() }
    }

    fn check(&self) -> Result<()> {
        Ok(Params::check(self)?)
    }
}

impl Matcher for Params {
    type Fitted = Model;

    fn fit(&self, training: &TrainingData) -> Result<Model> {
        Ok(Matcher::fit_and_hold_out(self, training, &[])?.0)
    }

    fn embed(model: &Model, batch: &Batch) -> Result<Matrix> {
        Ok(model.embed(&with_layouts(batch.faces.maps()?)?)?)
    }

    fn fit_and_hold_out(&self, training: &TrainingData, folds: &[Fold]) -> Result<(Model, Vec<Matrix>)> {
        fit_to_pairs(self, training, folds, &own_pairs(training), Goal::SamePicture)
    }
}

pub(super) fn own_pairs(training: &TrainingData) -> Vec<[usize; 2]> {
    training.pairs.iter().map(|&pair| pair.into()).collect()
}

pub(super) fn fit_to_pairs(
    params: &Params,
    training: &TrainingData,
    folds: &[Fold],
    pairs: &[[usize; 2]],
    goal: Goal,
) -> Result<(Model, Vec<Matrix>)> {
    let subjects: Vec<usize> = training.rows.iter().map(|row| row.subject).collect();
    let set = TrainingSet { subjects: &subjects, pairs, goal, seed: training.seed() };
    let own_folds = Vec::from_iter(folds.iter().map(fold_of));
    let (model, templates) = params.fit_and_hold_out(set, &own_folds, |views| describe(training, views))?;
    Ok((model, folds.iter().zip(&templates).map(|(fold, templates)| fold_scores(fold, templates)).collect()))
}

/// Asks for the templates of a fold's probes, and then of its references.
pub(super) fn fold_of(fold: &Fold) -> hfr_regional::Fold {
    let images = [&fold.probes[..], &fold.references].concat();
    hfr_regional::Fold { held_out: fold.held_out.iter().copied().collect(), images }
}

pub(super) fn fold_scores(fold: &Fold, templates: &Matrix) -> Matrix {
    let rows = |range| templates.view().row_range(range);
    multiply(rows(0..fold.probes.len()), rows(fold.probes.len()..templates.rows()).t(), Threads::All)
}

pub(super) fn describe(training: &TrainingData, views: &[(usize, View)]) -> Result<Vec<FeatureMap>> {
    let rows: Vec<usize> = views.iter().map(|view| view.0).collect();
    with_layouts(training.faces.maps_of_copies(&rows, |index, image| views[index].1.of(image))?)
}

pub(super) fn with_layouts(maps: Vec<Map>) -> Result<Vec<FeatureMap>> {
    let with_layout = |map: Map| {
        let Layout { rows, columns, channels, channels_first } =
            map.layout.ok_or(hfr_regional::Error::Layout)?;
        Ok(FeatureMap { rows, columns, channels, channels_first, values: map.features })
    };
    maps.into_iter().map(with_layout).collect()
}
