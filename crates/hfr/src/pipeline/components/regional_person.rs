//! The regional matcher, set to match a person in another photo.

use std::collections::BTreeMap;

use hfr_linalg::Matrix;
use hfr_regional::{Goal, Model, Params};
use hfr_store::Key;
use serde::{Deserialize, Serialize};

use super::regional::fit_to_pairs;
use crate::Result;
use crate::pipeline::{Batch, Component, Fold, Matcher, Needs, Row, TrainingData};

/// `matcher.regional-person`, with the settings of `matcher.regional`. It learns from each probe with another photo of
/// its subject, where there is one, and for [`Goal::SamePerson`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RegionalPerson(pub Params);

impl Component for RegionalPerson {
    const NAME: &'static str = "regional-person";

    fn source() -> Key {
        Params::source().and(include_str!("regional_person.rs"))
    }

    fn needs(&self) -> Needs {
        self.0.needs()
    }

    fn check(&self) -> Result<()> {
        Ok(self.0.check()?)
    }
}

impl Matcher for RegionalPerson {
    type Fitted = Model;

    fn fit(&self, training: &TrainingData) -> Result<Model> {
        Ok(self.fit_and_hold_out(training, &[])?.0)
    }

    fn embed(model: &Model, batch: &Batch) -> Result<Matrix> {
        Params::embed(model, batch)
    }

    fn fit_and_hold_out(&self, training: &TrainingData, folds: &[Fold]) -> Result<(Model, Vec<Matrix>)> {
        let shots = Vec::from_iter(training.faces.faces().iter().map(|face| face.entry.shot()));
        fit_to_pairs(&self.0, training, folds, &other_photo_pairs(&training.rows, &shots), Goal::SamePerson)
    }
}

/// Each probe with the reference after its own, among those of its subject.
///
/// Its own is the one of its shot. Without one, a subject's probes and references are presumably listed in one order.
fn other_photo_pairs(rows: &[Row], shots: &[String]) -> Vec<[usize; 2]> {
    let mut subjects = BTreeMap::<usize, [Vec<usize>; 2]>::new();
    for (index, row) in rows.iter().enumerate() {
        subjects.entry(row.subject).or_default()[row.side as usize].push(index);
    }
    let mut pairs = Vec::new();
    for mut sides in subjects.into_values().filter(|[_, references]| !references.is_empty()) {
        sides.iter_mut().for_each(|rows| rows.sort_by_key(|&row| &shots[row]));
        let [probes, references] = sides;
        for (place, &probe) in probes.iter().enumerate() {
            let own = references.binary_search_by_key(&&shots[probe], |&row| &shots[row]).unwrap_or(place);
            pairs.push([probe, references[(own + 1) % references.len()]]);
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pipeline::Side::{Probe, Reference};

    #[test]
    fn a_probe_gets_its_own_photo_only_if_there_is_no_other() {
        let images = [
            (0, Probe, "b"),
            (0, Reference, "a"),
            (0, Reference, "b"),
            (1, Probe, "sketch2"),
            (1, Probe, "sketch1"),
            (1, Reference, "image1"),
            (1, Reference, "image2"),
            (2, Probe, "only"),
            (2, Reference, "only"),
            (3, Probe, "unpaired"),
        ];
        let rows = images.map(|(subject, side, _)| Row { subject, side, synthesizer: None });
        assert_eq!(
            other_photo_pairs(&rows, &images.map(|image| image.2.into())),
            [[0, 1], [4, 6], [3, 5], [7, 8]]
        );
    }
}
