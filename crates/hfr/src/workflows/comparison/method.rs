//! Each method's scores on every split.

use hfr_eval::ScoreTable;

use crate::Result;
use crate::pipeline::{Recipe, Runtime, Trial};

/// One method's scores on every split.
#[derive(Debug, Clone)]
pub struct ComparedMethod {
    /// Its name in the rows.
    pub name: String,
    /// What really produced the scores.
    pub notes: String,
    /// A table for each split.
    pub scores: Vec<ScoreTable>,
    /// How long each split's training took, if hfr trained it.
    pub training_seconds: Vec<f64>,
}

impl ComparedMethod {
    /// A method with no scores yet.
    pub fn new(name: impl Into<String>, notes: impl Into<String>) -> Self {
        Self { name: name.into(), notes: notes.into(), scores: Vec::new(), training_seconds: Vec::new() }
    }
}

/// Runs every recipe on every trial, adding the outcomes to the method in the same place.
pub fn run_trials(
    runtime: &Runtime,
    name: &str,
    trials: &[Trial],
    recipes: &[Recipe],
    methods: &mut [ComparedMethod],
) -> Result<()> {
    for (index, trial) in trials.iter().enumerate() {
        tracing::info!("{name}: split {} of {}", index + 1, trials.len());
        for (method, outcome) in methods.iter_mut().zip(trial.run(runtime, recipes)?) {
            method.scores.push(outcome.scores);
            method.training_seconds.push(outcome.training_seconds);
        }
    }
    Ok(())
}
