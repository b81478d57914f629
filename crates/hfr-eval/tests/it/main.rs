//! Agreement with independent implementations, and files as people have them.

mod bob;
mod metrics;
mod quality;
mod splits;
mod statistics;
mod stranger_chance;

use hfr_eval::{Label, ScoreTable};
use proptest::test_runner::{Config, RngSeed};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A label for each subject number, keyed by its position.
fn labels(subjects: impl IntoIterator<Item = usize>) -> Vec<Label> {
    let label = |(key, subject): (usize, usize)| Label::new(format!("{key}.png"), subject.to_string());
    subjects.into_iter().enumerate().map(label).collect()
}

/// A table with the mates on its diagonal.
fn square(subjects: usize, scores: Vec<f32>) -> ScoreTable {
    ScoreTable::new(labels(0..subjects), labels(0..subjects), scores).unwrap()
}

fn through_bincode<T: Serialize + DeserializeOwned>(value: &T) -> T {
    let format = bincode::config::standard();
    bincode::serde::decode_from_slice(&bincode::serde::encode_to_vec(value, format).unwrap(), format)
        .unwrap()
        .0
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
