//! Runs one planned experiment and lays out its section of the report.

mod charts;
mod quality;
mod subsets;

use std::path::Path;

use anyhow::Result;
use hfr::Runtime;
use hfr::pipeline::Test;
use hfr::workflows::{ComparedMethod, Comparison, measured};
use hfr_report::{Row, Section};

pub use quality::{judge, judged_syntheses};

use crate::experiment::{Experiment, Extra, TRAINING_SECONDS};
use crate::plan::Plan;

pub fn section(runtime: &Runtime, plan: &Plan, out: &Path, bob: bool) -> Result<Section> {
    let Plan { experiment, trials, .. } = plan;
    let name = &experiment.name;
    let splits = hfr_eval::splits_to_csv(&plan.splits);
    hfr_store::write_atomically(&out.join("splits").join(format!("{name}.csv")), |file| {
        file.write_all(splits.as_bytes())
    })?;
    // First, so that drawing is timed before recognition fills the cache.
    let quality = experiment
        .extras
        .contains(&Extra::SynthesisQuality)
        .then(|| quality::section(runtime, plan))
        .transpose()?;

    let mut methods = Vec::new();
    for (method, recipe) in experiment.methods.iter().zip(&plan.recipes) {
        methods.push(ComparedMethod::new(&method.name, plan.notes(runtime, recipe)?));
    }
    hfr::workflows::run_trials(runtime, name, trials, &plan.recipes, &mut methods)?;
    if bob {
        hfr::workflows::write_bob(&out.join("bob").join(name), trials, &methods)?;
    }
    let tests: Vec<&Test> = trials.iter().map(|trial| &trial.test).collect();
    let comparison = Comparison {
        experiment: name,
        dataset: experiment.tested_set(),
        tests: &tests,
        training_subjects: plan.splits[0].train.len(),
        methods: &methods,
        metrics: &experiment.metrics,
    };
    let plotted: Vec<usize> = (0..methods.len()).filter(|&index| experiment.methods[index].plot).collect();
    let mut section = comparison.section(&plotted)?;
    for pair in &experiment.differences {
        let [first, second] =
            pair.each_ref().map(|name| &methods[experiment.method(name).expect("it was checked")]);
        section.differences.push(comparison.difference(first, second)?);
    }
    for extra in &experiment.extras {
        match extra {
            Extra::Atoms => section.figures.extend(charts::atoms(runtime, plan)?),
            Extra::Bars => section.figures.push(charts::bars(plan, &section.rows)),
            Extra::EvenSubjects => section.rows.extend(even_subjects(comparison)?),
            Extra::PcaSweep => section.figures.push(charts::pca_sweep(plan, &section.rows)),
            Extra::SynthesisQuality => {}
            Extra::TrainingTime => section.rows.extend(methods.iter().map(|method| {
                measured(row(experiment, &method.name, TRAINING_SECONDS), &method.training_seconds)
                    .notes(&method.notes)
            })),
        }
    }
    let sweep = plan.sweep.as_ref().map(|recipe| subsets::section(runtime, plan, recipe)).transpose()?;
    for more in quality.into_iter().chain(sweep) {
        section.rows.extend(more.rows);
        section.figures.extend(more.figures);
    }
    Ok(beside_the_paper(experiment, section))
}

/// The default recipe was developed on CUFSF's odd-numbered subjects, so the others are its unseen test.
fn even_subjects(comparison: Comparison) -> Result<Vec<Row>> {
    let is_even = |probe: &hfr_eval::Label| probe.subject.ends_with(['0', '2', '4', '6', '8']);
    let mut methods = comparison.methods.to_vec();
    for table in methods.iter_mut().flat_map(|method| &mut method.scores) {
        *table = table.select_probes(is_even)?;
    }
    let dataset = format!("{} (even subjects)", comparison.dataset);
    Ok(Comparison { dataset: &dataset, methods: &methods, ..comparison }.section(&[])?.rows)
}

/// The rows that an experiment would have, with no figures of ours.
pub fn without_data(experiment: &Experiment) -> Section {
    let methods = experiment
        .methods
        .iter()
        .map(|method| &*method.name)
        .chain(experiment.subsets.as_ref().map(|_| "subsets"));
    let rows = methods.map(|method| row(experiment, method, experiment.metrics[0].to_string())).collect();
    beside_the_paper(experiment, Section { rows, ..Section::default() })
}

fn row(experiment: &Experiment, method: &str, metric: impl Into<String>) -> Row {
    Row::new(&experiment.name, experiment.tested_set(), method, metric.into())
}

fn beside_the_paper(experiment: &Experiment, mut section: Section) -> Section {
    for row in &mut section.rows {
        row.paper = experiment
            .method(&row.method)
            .and_then(|index| experiment.methods[index].paper.get(&row.metric).copied());
    }
    for (system, figures) in &experiment.quoted {
        section
            .rows
            .extend(figures.iter().map(|(metric, &figure)| row(experiment, system, metric).quoted(figure)));
    }
    Section {
        title: format!("{} ({})", experiment.title, experiment.name),
        description: experiment.description.clone(),
        ..section
    }
}
