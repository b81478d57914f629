//! The plans of one run, and its report.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use hfr::Runtime;
use hfr::command::console;
use hfr_report::{NotRun, Report};

use crate::experiment::Experiment;
use crate::plan::Plan;
use crate::sets::Sets;
use crate::settings::Settings;
use crate::{provenance, run};

/// The experiments that will run, and those that lack data.
pub struct Programme {
    pub plans: Vec<Plan>,
    /// Each with what to put where.
    pub waiting: Vec<(Experiment, String)>,
    /// Whether generated faces stand in because no data was found.
    demonstration: bool,
}

impl Programme {
    pub fn new(runtime: &Runtime, settings: &Settings, chosen: Vec<Experiment>) -> Result<Self> {
        let data = settings.data_folder();
        ensure!(
            settings.data.is_none() || data.is_dir(),
            "the data folder {} does not exist; check --data",
            data.display()
        );
        let mut sets = Sets::new(runtime, &data)?;
        let (mut ready, mut waiting) = (Vec::new(), Vec::new());
        for experiment in chosen {
            match sets.remedy(&experiment.sets()) {
                Some(remedy) => waiting.push((experiment, remedy)),
                None => ready.push(experiment),
            }
        }
        let is_real = |experiment: &Experiment| !sets.declared(&experiment.train.set).generated;
        let demonstration = settings.experiments.is_empty() && !ready.iter().any(is_real);
        if demonstration {
            tracing::warn!(
                "{} holds the data of no experiment, so this run is on generated faces",
                data.display()
            );
        } else if settings.experiments.is_empty() {
            ready.retain(is_real);
        }
        runtime.device()?;
        let plans = ready.into_iter().map(|experiment| Plan::new(runtime, &mut sets, experiment, settings));
        Ok(Self { plans: plans.collect::<Result<_>>()?, waiting, demonstration })
    }

    /// Runs whatever the cache lacks. The report is written after each experiment, so a long run shows its progress.
    pub fn report(&self, runtime: &Runtime, settings: &Settings, out: &Path) -> Result<()> {
        let summary = if self.demonstration {
            "No data set was found, so these figures come from generated faces. They show that the methods run, and say nothing about real faces."
        } else {
            "Our figures beside the papers', as the mean and standard deviation over splits. Rates are in percent."
        };
        let not_run = |(experiment, remedy): &(Experiment, String)| NotRun {
            experiment: experiment.name.clone(),
            remedy: remedy.clone(),
        };
        let mut report = Report {
            title: "hfr: the AJL and JDL experiments".into(),
            summary: summary.into(),
            provenance: provenance::gather(runtime, settings, &self.plans)?,
            sections: self.waiting.iter().map(|(experiment, _)| run::without_data(experiment)).collect(),
            not_run: self.waiting.iter().map(not_run).chain(self.plans.iter().filter_map(left_out)).collect(),
        };
        hfr::workflows::check_report_folder(out)?;
        std::fs::create_dir_all(out)
            .with_context(|| format!("cannot make the folder {}; choose another --out", out.display()))?;
        for (index, plan) in self.plans.iter().enumerate() {
            report.sections.insert(index, run::section(runtime, plan, out, settings.bob)?);
            report.write(out)?;
        }
        if let (true, Some((experiment, remedy))) = (self.plans.is_empty(), self.waiting.first()) {
            report.write(out)?;
            bail!("{} has no data; {remedy}", experiment.name);
        }
        report.sections.truncate(self.plans.len());
        console::print(report.terminal())?;
        tracing::info!("wrote results.csv and {}", out.join("report.html").display());
        Ok(())
    }
}

pub fn left_out(plan: &Plan) -> Option<NotRun> {
    let names: Vec<&str> = plan.left_out.iter().map(|(name, _)| &**name).collect();
    let experiment = format!("{} of {}", names.join(", "), plan.experiment.name);
    Some(NotRun { experiment, remedy: plan.left_out.first()?.1.clone() })
}
