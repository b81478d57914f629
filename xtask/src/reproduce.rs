//! `cargo xtask reproduce`: choose the experiments, run them and write the report.

use std::path::PathBuf;

use anyhow::Result;
use hfr::Runtime;
use hfr::command::console::{self, Options};
use hfr_report::NotRun;

use crate::checkout::in_checkout;
use crate::programme::{Programme, left_out};
use crate::sets::Sets;
use crate::settings::Settings;
use crate::shard::Shard;

#[derive(clap::Args)]
pub struct Reproduce {
    #[command(flatten)]
    settings: Settings,
    /// Where the report goes [default: results]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// List the experiments and the data that each needs
    #[arg(long)]
    list: bool,
    /// Read the data, fetch the weights and say how much work is ahead, but do none of it
    #[arg(long)]
    dry_run: bool,
    /// Do part I of N of the work, for `cargo xtask merge` to join. The shards share --out and --cache
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl Reproduce {
    pub fn run(&self, options: &Options) -> Result<()> {
        let runtime = options.start(in_checkout("models"))?;
        if self.list {
            return list(&runtime, &self.settings);
        }
        let out = self.out.clone().unwrap_or_else(|| in_checkout("results"));
        let programme = Programme::new(&runtime, &self.settings, self.settings.chosen()?)?;
        for plan in &programme.plans {
            tracing::info!("{}", plan.work_ahead(&runtime)?);
            if let Some(NotRun { experiment, remedy }) = left_out(plan) {
                tracing::warn!("left out {experiment}; {remedy}");
            }
        }
        match self.shard {
            _ if self.dry_run => Ok(()),
            Some(shard) => shard.run(&runtime, &programme, &self.settings, options, &out),
            None => programme.report(&runtime, &self.settings, &out),
        }
    }
}

fn list(runtime: &Runtime, settings: &Settings) -> Result<()> {
    let sets = Sets::new(runtime, &settings.data_folder())?;
    for experiment in settings.chosen()? {
        let state =
            sets.remedy(&experiment.sets()).map_or("ready".into(), |remedy| format!("no data: {remedy}"));
        console::print(format!("{:24}{}\n{:24}{state}", experiment.name, experiment.title, ""))?;
    }
    Ok(())
}
