//! Scoring a model on probes and a gallery.

use std::collections::{BTreeMap, BTreeSet};

use hfr_eval::{Label, ScoreTable};
use hfr_linalg::{Matrix, Threads, multiply};
use hfr_store::Key;
use rayon::prelude::*;

use crate::Result;
use crate::pipeline::{Face, FaceSet, Model, Runtime, Side};

/// The faces that a model is tested on.
#[derive(Debug, Clone)]
pub struct Test {
    /// The probes and their mates.
    pub faces: FaceSet,
    /// Other people in the gallery, in the same frame.
    pub distractors: Vec<Face>,
}

impl Test {
    /// Scores every probe against every gallery subject. A file with no face counts as a miss.
    pub fn score(&self, runtime: &Runtime, model: &Model) -> Result<ScoreTable> {
        let probes = model.embed(runtime, Side::Probe, &self.faces.probes)?;
        self.table(&[probes, model.embed(runtime, Side::Reference, &self.gallery())?])
    }

    /// The references and then the distractors, each of which is named as a subject of its own.
    pub fn gallery(&self) -> Vec<Face> {
        let distractors = self.distractors.iter().enumerate().map(|(index, face)| {
            let entry = hfr_data::Entry {
                subject: format!("distractor/{index}/{}", face.subject()),
                ..(*face.entry).clone()
            };
            face.with_entry(entry)
        });
        self.faces.references.iter().cloned().chain(distractors).collect()
    }

    /// How a file is named in a score table.
    pub fn label(entry: &hfr_data::Entry) -> Label {
        Label::new(entry.path.to_string_lossy(), &entry.subject)
    }

    pub(super) fn table(&self, [probes, references]: &[Matrix; 2]) -> Result<ScoreTable> {
        let gallery = self.gallery();
        let mut rows_of = BTreeMap::<&str, Vec<usize>>::new();
        gallery
            .iter()
            .enumerate()
            .for_each(|(row, face)| rows_of.entry(face.subject()).or_default().push(row));
        let pooled = hfr_store::pool(references, &Vec::from_iter(rows_of.values().cloned()));
        let table = ScoreTable::new(
            self.faces.probes.iter().map(|face| Self::label(&face.entry)).collect(),
            rows_of.keys().map(|&subject| Label::new(subject, subject)).collect(),
            multiply(probes.view(), pooled.t(), Threads::All).into_vec(),
        )?;
        let unaligned =
            |side| self.faces.unaligned.iter().filter(move |file| file.side == side).map(|file| &file.entry);
        let lost: BTreeSet<&str> = unaligned(Side::Reference).map(|entry| &*entry.subject).collect();
        let lost = lost
            .into_iter()
            .filter(|subject| !rows_of.contains_key(subject))
            .map(|name| Label::new(name, name));
        Ok(table.with_failed(unaligned(Side::Probe).map(Self::label).collect(), lost.collect())?)
    }

    pub(super) fn fingerprint(&self) -> Key {
        let distractors: Vec<Key> = self.distractors.par_iter().map(Face::fingerprint).collect();
        let labels = self
            .faces
            .probes
            .iter()
            .map(|face| &*face.entry)
            .chain(self.faces.unaligned.iter().map(|file| &file.entry));
        self.faces.fingerprint().and(&(distractors, labels.map(Self::label).collect::<Vec<_>>()))
    }
}
