//! Figures that only some experiments have.

use anyhow::Result;
use hfr::Runtime;
use hfr_data::Image;
use hfr_report::{Axis, Bar, Bars, Figure, Outcome, Picture, PictureGrid, Plot, Row, Series};

use crate::plan::Plan;

const ATOMS_SHOWN: usize = 8;

/// Each method's mean and spread in the first metric.
fn first_metric<'a>(plan: &Plan, rows: &'a [Row]) -> impl Iterator<Item = (&'a Row, f64, Option<f64>)> {
    let metric = plan.experiment.metrics[0].to_string();
    rows.iter().filter_map(move |row| match row.outcome {
        Outcome::Measured { mean, std, .. } if row.metric == metric => Some((row, mean, std)),
        _ => None,
    })
}

pub fn bars(plan: &Plan, rows: &[Row]) -> Figure {
    let bars =
        first_metric(plan, rows).map(|(row, value, spread)| Bar { label: row.method.clone(), value, spread });
    Bars {
        title: plan.experiment.title.clone(),
        axis: format!("{} (%)", plan.experiment.metrics[0]),
        bars: bars.collect(),
    }
    .into()
}

pub fn pca_sweep(plan: &Plan, rows: &[Row]) -> Figure {
    let sizes = plan.recipes.iter().map(|recipe| recipe.branches[0].pca);
    let points =
        sizes.zip(first_metric(plan, rows)).filter_map(|(size, (_, mean, _))| Some((size? as f64, mean)));
    Plot {
        title: plan.experiment.title.clone(),
        x: Axis::linear("PCA dimensions"),
        y: Axis::linear(format!("{} (%)", plan.experiment.metrics[0])),
        series: vec![Series::line("ajl", points.collect::<Vec<_>>())],
    }
    .into()
}

/// The first paired atoms of the last method's dictionary, on the first split.
pub fn atoms(runtime: &Runtime, plan: &Plan) -> Result<Option<Figure>> {
    let (Some(recipe), trial) = (plan.recipes.last(), &plan.trials[0]) else { return Ok(None) };
    let model = trial.fit(runtime, recipe)?;
    let shape = recipe.branches[0].features.shape(trial.train.alignment.size());
    let Some((dictionary, (width, height))) = model.fitted::<hfr_jdl::JdlParams>().zip(shape) else {
        return Ok(None);
    };
    let picture = |atom: &[f32], modality: &str| {
        let peak = atom.iter().fold(f32::MIN_POSITIVE, |peak, value| peak.max(value.abs()));
        let grey: Vec<f32> = atom.iter().map(|value| 127.5 * (1.0 + value / peak)).collect();
        Picture::new(Image::from_values(width, height, 1, &grey), modality)
    };
    let modalities = model.modalities();
    let halves =
        [(dictionary.reference_atoms(), &modalities.gallery), (dictionary.probe_atoms(), &modalities.probe)];
    let rows = halves.map(|(atoms, modality)| {
        atoms.iter_rows().take(ATOMS_SHOWN).map(|atom| picture(atom, modality)).collect()
    });
    Ok(Some(
        PictureGrid {
            title: "Paired atoms of the joint dictionary".into(),
            columns: Vec::new(),
            rows: rows.into(),
        }
        .into(),
    ))
}
