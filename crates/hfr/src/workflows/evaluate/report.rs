//! An evaluation's figures as a report.

use hfr_report::Report;

use super::Evaluation;
use crate::Result;
use crate::pipeline::{FaceSet, Runtime, Side, Test, TestImages, Trial};
use crate::workflows::{ComparedMethod, Comparison, provenance};

/// More curves than this cannot be told apart.
const MAX_CURVES: usize = 8;

/// All of a report but the scores.
pub(super) struct Page<'a> {
    evaluation: &'a Evaluation,
    dataset: &'a str,
    tests: Vec<&'a Test>,
    training_subjects: usize,
    data_notes: String,
    notes: Vec<String>,
    provenance: Vec<(String, String)>,
}

impl<'a> Page<'a> {
    pub(super) fn new(
        evaluation: &'a Evaluation,
        runtime: &Runtime,
        faces: &'a FaceSet,
        trials: &'a [Trial],
        mut notes: Vec<String>,
    ) -> Result<Self> {
        let Trial { train, test, .. } = &trials[0];
        let (training_subjects, tested) = (train.subjects().len(), test.faces.subjects().len());
        let mut data_notes = match training_subjects {
            0 => format!("{tested} test subjects"),
            trained => format!("{trained} training and {tested} test subjects"),
        };
        if evaluation.test_images != TestImages::All {
            let probes = test.faces.entries_of(Side::Probe).count();
            data_notes += &format!("; one photo a person, and {probes} probes from other photos");
        }
        trials[0].data_notes().iter().for_each(|note| data_notes += &format!("; {note}"));
        if !faces.unaligned.is_empty() {
            notes.push(format!(
                "No single face was found in {} files. In a test they count as misses.",
                faces.unaligned.len()
            ));
        }
        let mut provenance = provenance(runtime, evaluation.seed)?;
        provenance.push((format!("Data: {}", faces.name), format!("{:.16}", faces.fingerprint())));
        let tests = trials.iter().map(|trial| &trial.test).collect();
        let page = Self {
            evaluation,
            dataset: &faces.name,
            tests,
            training_subjects,
            data_notes,
            notes,
            provenance,
        };
        // With no methods this only checks the columns, which is better done before the training.
        for column in &evaluation.group_by {
            page.comparison(&[]).rows_by_group(column)?;
        }
        Ok(page)
    }

    pub(super) fn add_weights(&mut self, weights: Vec<(String, String)>) {
        for line in weights {
            if !self.provenance.contains(&line) {
                self.provenance.push(line);
            }
        }
    }

    /// Each later method is compared with the first.
    pub(super) fn report(self, methods: &mut [ComparedMethod]) -> Result<Report> {
        methods.iter_mut().for_each(|method| method.notes += &format!("; {}", self.data_notes));
        let comparison = self.comparison(methods);
        let mut section = comparison.section(&Vec::from_iter(0..methods.len().min(MAX_CURVES)))?;
        for column in &self.evaluation.group_by {
            section.rows.extend(comparison.rows_by_group(column)?);
        }
        for other in &methods[1..] {
            section.differences.push(comparison.difference(other, &methods[0])?);
        }
        let crate::pipeline::Modalities { probe, gallery } = &self.tests[0].faces.modalities;
        (section.title, section.notes) = (format!("Searching {gallery} with {probe}"), self.notes);
        Ok(Report {
            title: format!("hfr: evaluation on {}", self.dataset),
            summary: "Rates are in percent. Every method met the same subjects, and a tie counts against the probe.".into(),
            provenance: self.provenance,
            sections: vec![section],
            not_run: Vec::new(),
        })
    }

    fn comparison<'b>(&'b self, methods: &'b [ComparedMethod]) -> Comparison<'b> {
        Comparison {
            experiment: "evaluate",
            dataset: self.dataset,
            tests: &self.tests,
            training_subjects: self.training_subjects,
            methods,
            metrics: &self.evaluation.metrics,
        }
    }
}
