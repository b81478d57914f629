//! Every subset of the synthesizers, numbered as in the AJL paper's Figure 5.

use anyhow::Result;
use hfr::workflows::measured;
use hfr::{Recipe, Runtime};
use hfr_report::{Axis, Bar, Bars, Plot, Section, Series};

use super::row;
use crate::plan::Plan;

const BEST_SHOWN: usize = 4;

pub fn section(runtime: &Runtime, plan: &Plan, recipe: &Recipe) -> Result<Section> {
    let splits = plan
        .trials
        .iter()
        .map(|trial| trial.sweep_subsets(runtime, recipe))
        .collect::<hfr::Result<Vec<_>>>()?;
    let percents = |subset: usize| splits.iter().map(|rates| 100.0 * rates[subset]).collect::<Vec<_>>();
    let means: Vec<f64> = (0..splits[0].len())
        .map(|subset| percents(subset).iter().sum::<f64>() / splits.len() as f64)
        .collect();
    let name = |subset: usize| {
        let bits = (0..recipe.synthesizers.len()).rev();
        let used = recipe.synthesizers.iter().zip(bits).filter(|(_, bit)| subset >> bit & 1 == 1);
        let names: Vec<String> = used.map(|(synthesis, _)| synthesis.to_string()).collect();
        format!("{subset}: {}", if names.is_empty() { "none".into() } else { names.join("+") })
    };

    let mut shown: Vec<usize> = (0..means.len()).collect();
    shown.sort_by(|&a, &b| means[b].total_cmp(&means[a]).then(a.count_ones().cmp(&b.count_ones())));
    shown.truncate(BEST_SHOWN);
    let named = plan.experiment.subsets.iter().flat_map(|subsets| subsets.named.iter().copied());
    for subset in named.chain([0, means.len() - 1]) {
        if !shown.contains(&subset) {
            shown.push(subset);
        }
    }
    let notes = plan.notes(runtime, recipe)?;
    let summary = |&subset: &usize| {
        measured(row(&plan.experiment, &name(subset), "rank1"), &percents(subset)).notes(&notes)
    };
    let points: Vec<_> = means.iter().enumerate().map(|(subset, &mean)| (subset as f64, mean)).collect();
    let all = Plot {
        title: "Every subset".into(),
        x: Axis::linear("Subset, with the first synthesizer as the highest bit"),
        y: Axis::linear("rank1 (%)"),
        series: vec![Series::points("ajl", points)],
    };
    let bars =
        shown.iter().map(|&subset| Bar { label: name(subset), value: means[subset], spread: None }).collect();
    let best =
        Bars { title: "The best subsets, the paper's, none and all".into(), axis: "rank1 (%)".into(), bars };
    Ok(Section {
        rows: shown.iter().map(summary).collect(),
        figures: vec![all.into(), best.into()],
        ..Section::default()
    })
}
