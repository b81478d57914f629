//! The options that decide a run's results.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::checkout::in_checkout;
use crate::experiment::Experiment;

/// What decides a run's results.
#[derive(Debug, Clone, Default, clap::Args, Serialize, Deserialize)]
pub struct Settings {
    /// Names from --list, first words of such names (beyond), or paths of experiment files [default: all whose data is present]
    #[arg(value_name = "EXPERIMENT")]
    pub experiments: Vec<String>,
    /// The folder that holds a folder for each data set [default: data]
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// Run this many random splits in place of the paper's number
    #[arg(long, value_name = "N")]
    pub repeats: Option<NonZeroUsize>,
    /// Fixes the splits and every other random choice
    #[arg(long, default_value_t = 0, value_name = "N")]
    pub seed: u64,
    /// Train the synthesizers once on these other people, so that all splits share their images
    #[arg(long, value_name = "DIR")]
    pub synthesis_set: Option<PathBuf>,
    /// Photos of other people for the recipe `tuned`, in place of an experiment's own `unpaired`
    #[arg(long, value_name = "DIR")]
    pub unpaired: Option<PathBuf>,
    /// Also write every split's protocol and scores in bob.bio.base's formats
    #[arg(long)]
    pub bob: bool,
}

impl Settings {
    pub fn data_folder(&self) -> PathBuf {
        self.data.clone().unwrap_or_else(|| in_checkout("data"))
    }

    /// The named experiments, or all of them.
    pub fn chosen(&self) -> Result<Vec<Experiment>> {
        let all = Experiment::all_in(&in_checkout("xtask").join("experiments"))?;
        let mut chosen = Vec::new();
        for name in &self.experiments {
            let is_named = |experiment: &&Experiment| {
                let family = experiment.name.split('-').next().unwrap_or_default();
                [family, &experiment.name].iter().any(|own| own.eq_ignore_ascii_case(name))
            };
            match all.iter().filter(is_named).cloned().collect::<Vec<_>>() {
                named if !named.is_empty() => chosen.extend(named),
                _ if Path::new(name).is_file() => chosen.push(Experiment::open(Path::new(name))?),
                _ => bail!("there is no experiment {name:?}; `cargo xtask reproduce --list` shows them"),
            }
        }
        Ok(if self.experiments.is_empty() { all } else { chosen })
    }
}
