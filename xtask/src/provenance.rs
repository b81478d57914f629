//! What produced a report.

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::Result;
use hfr::Runtime;

use crate::checkout::in_checkout;
use crate::plan::Plan;
use crate::settings::Settings;

pub fn gather(runtime: &Runtime, settings: &Settings, plans: &[Plan]) -> Result<Vec<(String, String)>> {
    let (mut weights, mut data) = (BTreeSet::new(), BTreeSet::new());
    for plan in plans {
        for recipe in plan.all_recipes() {
            weights.extend(plan.trials[0].weights(runtime, recipe)?);
        }
        data.extend(
            plan.fingerprints.iter().map(|(set, key)| (format!("Data: {set}"), format!("BLAKE3 {key:.16}"))),
        );
    }
    let mut facts = vec![("Commit".into(), commit().unwrap_or("unknown".into()))];
    facts.extend(hfr::workflows::provenance(runtime, settings.seed)?);
    facts.extend(weights.into_iter().chain(data));
    Ok(facts)
}

fn commit() -> Option<String> {
    let mut git = Command::new("git");
    git.current_dir(in_checkout("xtask")).args([
        "describe",
        "--always",
        "--abbrev=12",
        "--dirty= with changes",
    ]);
    let output = git.output().ok().filter(|output| output.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().into())
}
