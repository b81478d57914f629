//! Runs one planned experiment and lays out its section of the report.

mod charts;
mod quality;
mod subsets;

use std::path::Path;

use anyhow::Result;
use hfr::Runtime;
use hfr::pipeline::Test;
use hfr::workflows::{ComparedMethod, Comparison, measured};
use hfr_eval::Label;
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
    let by_photo = |same: bool| {
        let of_gallery: Vec<_> = tests.iter().map(|test| test.probes_of_the_gallery()).collect();
        with_probes(&methods, |split, probe| of_gallery[split].contains(&probe.key) == same)
    };
    let same_photo = experiment.extras.contains(&Extra::SamePhoto).then(|| by_photo(true)).transpose()?;
    let methods = if same_photo.is_some() { by_photo(false)? } else { methods };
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
    for column in &experiment.group_by {
        section.rows.extend(comparison.rows_by_group(column)?);
    }
    for extra in &experiment.extras {
        match extra {
            Extra::Atoms => section.figures.extend(charts::atoms(runtime, plan)?),
            Extra::Bars => section.figures.push(charts::bars(plan, &section.rows)),
            Extra::EvenSubjects => section.rows.extend(even_subjects(comparison)?),
            Extra::PcaSweep => section.figures.push(charts::pca_sweep(plan, &section.rows)),
            Extra::SamePhoto => section.rows.extend(rows_of(
                comparison,
                "same photo",
                same_photo.as_deref().unwrap_or_default(),
            )?),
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

/// The `viewed` recipe was developed on CUFSF's odd-numbered subjects, so the others are its unseen test.
fn even_subjects(comparison: Comparison) -> Result<Vec<Row>> {
    let is_even = |_, probe: &Label| probe.subject.ends_with(['0', '2', '4', '6', '8']);
    rows_of(comparison, "even subjects", &with_probes(comparison.methods, is_even)?)
}

/// The scores of the probes that `keep` accepts, given the place of their split.
fn with_probes(
    methods: &[ComparedMethod],
    keep: impl Fn(usize, &Label) -> bool,
) -> Result<Vec<ComparedMethod>> {
    let mut methods = methods.to_vec();
    for (split, table) in methods.iter_mut().flat_map(|method| method.scores.iter_mut().enumerate()) {
        *table = table.select_probes(|probe| keep(split, probe))?;
    }
    Ok(methods)
}

fn rows_of(comparison: Comparison, part: &str, methods: &[ComparedMethod]) -> Result<Vec<Row>> {
    let dataset = format!("{} ({part})", comparison.dataset);
    Ok(Comparison { dataset: &dataset, methods, ..comparison }.section(&[])?.rows)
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
