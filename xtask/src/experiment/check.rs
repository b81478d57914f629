//! Slips in an experiment's file that can be found before any data is read.

use anyhow::{Result, bail, ensure};
use hfr_eval::Metric;

use super::{Experiment, Extra, Method, Part, QUALITY_METRICS, Subjects, Subsets, TRAINING_SECONDS};

impl Experiment {
    pub(super) fn check(&self) -> Result<()> {
        ensure!(
            !self.recipes.is_empty() && !self.metrics.is_empty(),
            "`recipes` and `metrics` must not be empty"
        );
        ensure!(self.repeats > 0, "`repeats` must be at least 1");
        ensure!(!self.methods.is_empty() || self.subsets.is_some(), "it has no [[method]]; add one");
        for (index, Method { name, .. }) in self.methods.iter().enumerate() {
            ensure!(
                !name.is_empty() && self.method(name) == Some(index),
                "each [[method]] needs a `name` of its own"
            );
        }
        ensure!(
            self.test.is_some() || !matches!(self.train.subjects, Subjects::Part(Part::All)),
            "`train` takes every subject, which leaves none to test; give it `subjects = N`, or name another set as `test`"
        );
        ensure!(
            self.other_photo || !self.extras.contains(&Extra::SamePhoto),
            "the extra `same-photo` goes with `other-photo = true`"
        );
        let papers = self.methods.iter().map(|method| (&method.name, &method.paper));
        for (name, figures) in papers.chain(&self.quoted) {
            if let Some(metric) = figures.keys().find(|metric| !self.measures(metric)) {
                let metrics: Vec<String> = self.metrics.iter().map(Metric::to_string).collect();
                bail!(
                    "{name} has a figure for {metric:?}, which is not measured; write one of {}, or add it to `metrics`",
                    metrics.join(", ")
                );
            }
        }
        for name in self.differences.iter().flatten() {
            ensure!(self.method(name).is_some(), "`differences` names {name:?}, which is no [[method]]");
        }
        if let Some(Subsets { synthesizers, named }) = &self.subsets {
            ensure!(synthesizers.len() <= 12, "more than 12 synthesizers have too many subsets");
            ensure!(
                named.iter().all(|subset| subset >> synthesizers.len() == 0),
                "a `named` subset has too many bits"
            );
        }
        Ok(())
    }

    /// Whether its methods get rows of this name.
    fn measures(&self, name: &str) -> bool {
        let quality = name.split("-to-").next().unwrap_or(name);
        self.metrics.iter().any(|metric| metric.to_string() == name)
            || (self.extras.contains(&Extra::TrainingTime) && name == TRAINING_SECONDS)
            || (self.extras.contains(&Extra::SynthesisQuality) && QUALITY_METRICS.contains(&quality))
    }
}
