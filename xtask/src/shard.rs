//! Spreading a run over several processes that share a cache, and joining them.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, ensure};
use hfr::Runtime;
use hfr::command::console::Options;
use hfr::pipeline::DeviceChoice;
use hfr_store::Key;
use serde::{Deserialize, Serialize};

use crate::checkout::in_checkout;
use crate::programme::Programme;
use crate::run;
use crate::settings::Settings;

const FOLDER: &str = "shards";

/// Part `index` of `count`, counted from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    index: usize,
    count: usize,
}

/// What a shard leaves when it has finished: how to repeat its run, and a hash of what that depended on.
#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    shard: Shard,
    key: String,
    /// Relative paths below start here.
    directory: PathBuf,
    settings: Settings,
    cache: Option<PathBuf>,
    models: Option<PathBuf>,
    face_net: Option<PathBuf>,
    device: DeviceChoice,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers =
            text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard = numbers.map(|(index, count)| Self { index, count });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("write I/N with I from 1 to N, such as 2/8")
    }
}

impl Shard {
    /// Fills the cache with this shard's share: first synthesizers, then splits.
    pub fn run(
        self,
        runtime: &Runtime,
        programme: &Programme,
        settings: &Settings,
        options: &Options,
        out: &Path,
    ) -> Result<()> {
        let mut turns = (1..=self.count).cycle();
        let mut is_ours = || turns.next() == Some(self.index);
        for plan in &programme.plans {
            for trial in &plan.trials {
                for (synthesis, sides) in plan.syntheses().into_iter().filter(|_| is_ours()) {
                    synthesis.synthesize_training(runtime, &trial.training(), sides)?;
                }
            }
            for synthesis in run::judged_syntheses(plan).filter(|_| is_ours()) {
                run::judge(runtime, plan, synthesis)?;
            }
        }
        for plan in &programme.plans {
            for (index, trial) in plan.trials.iter().enumerate().filter(|_| is_ours()) {
                tracing::info!("{}: split {} of {}", plan.experiment.name, index + 1, plan.trials.len());
                trial.run(runtime, &plan.recipes)?;
                plan.sweep.iter().try_for_each(|recipe| trial.sweep_subsets(runtime, recipe).map(drop))?;
            }
        }
        let Options { cache, models, face_net, device, .. } = options.clone();
        let (key, directory) = (programme_key(runtime, programme)?, std::env::current_dir()?);
        let receipt = Receipt {
            shard: self,
            key,
            directory,
            settings: settings.clone(),
            cache,
            models,
            face_net,
            device,
        };
        let path = out.join(FOLDER).join(format!("{}-of-{}.json", self.index, self.count));
        hfr_store::write_atomically(&path, |file| Ok(serde_json::to_writer_pretty(file, &receipt)?))?;
        tracing::info!(
            "shard {}/{} is done; when all are, run `cargo xtask merge --out {}`",
            self.index,
            self.count,
            out.display()
        );
        Ok(())
    }
}

/// Writes the report that an unsharded run would.
pub fn merge(out: &Path, options: Options) -> Result<()> {
    let out = std::path::absolute(out)?;
    let receipt = Receipt::agreed(&out)?;
    let Receipt { directory, settings, cache, models, face_net, device, .. } = receipt.clone();
    std::env::set_current_dir(&directory)
        .with_context(|| format!("the shards ran in {}, which is gone", directory.display()))?;
    let runtime = Options { cache, models, face_net, device, ..options }.start(in_checkout("models"))?;
    receipt.report(&runtime, &Programme::new(&runtime, &settings, settings.chosen()?)?, &out)
}

fn programme_key(runtime: &Runtime, programme: &Programme) -> Result<String> {
    Ok(Key::of(&programme.plans.iter().map(|plan| plan.key(runtime)).collect::<Result<Vec<_>>>()?)
        .to_string())
}

impl Receipt {
    /// One receipt, once every shard has left its own and all agree.
    pub fn agreed(out: &Path) -> Result<Self> {
        let folder = &out.join(FOLDER);
        let files = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
        let read = |path: PathBuf| -> Result<Receipt> {
            serde_json::from_slice(&std::fs::read(&path)?)
                .map_err(|cause| anyhow!("{} is damaged ({cause}); run that shard again", path.display()))
        };
        let mut receipts = files
            .filter(|path| path.extension().is_some_and(|end| end == "json"))
            .map(read)
            .collect::<Result<Vec<_>>>()?;
        receipts.sort_by_key(|receipt| (receipt.shard.count, receipt.shard.index));
        let first = receipts
            .first()
            .with_context(|| format!("{} holds no finished shard; check --out", folder.display()))?;
        let name = |receipt: &Receipt| format!("{}/{}", receipt.shard.index, receipt.shard.count);
        for other in &receipts {
            ensure!(
                (&other.key, other.shard.count, &other.cache)
                    == (&first.key, first.shard.count, &first.cache),
                "shards {} and {} were made with different settings, data or code; empty {} and run them alike",
                name(first),
                name(other),
                folder.display()
            );
        }
        let count = first.shard.count;
        if let Some(missing) =
            (1..=count).find(|&index| receipts.iter().all(|receipt| receipt.shard.index != index))
        {
            anyhow::bail!("shard {missing}/{count} has not finished; wait for it, or run it again");
        }
        Ok(receipts.swap_remove(0))
    }

    pub fn report(&self, runtime: &Runtime, programme: &Programme, out: &Path) -> Result<()> {
        ensure!(
            programme_key(runtime, programme)? == self.key,
            "the data, weights, code or device differ from those of the shards; merge where they ran, or run them again"
        );
        programme.report(runtime, &self.settings, out)
    }
}
