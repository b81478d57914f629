//! Several methods on the same splits, as a section of a report.

mod difference;
mod figures;
mod method;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use hfr_eval::{Metric, ScoreTable, Summary};
use hfr_report::{Row, Section};

pub use method::{ComparedMethod, run_trials};

use crate::Result;
use crate::pipeline::{Runtime, Side, Test};

/// More distinct values than this make a manifest column an identifier, not a grouping.
const MAX_GROUPS: usize = 20;

/// The lines of a report's provenance that every run has.
pub fn provenance(runtime: &Runtime, seed: u64) -> Result<Vec<(String, String)>> {
    let device = format!("{}, {} threads", runtime.device()?.name(), rayon::current_num_threads());
    let version =
        format!("{} (pipeline source {:.12})", env!("CARGO_PKG_VERSION"), crate::pipeline::source_key());
    Ok(vec![("hfr".into(), version), ("Seed".into(), seed.to_string()), ("Device".into(), device)])
}

/// Methods that were tested on the same faces.
#[derive(Debug, Clone, Copy)]
pub struct Comparison<'a> {
    /// The experiment's name in the rows.
    pub experiment: &'a str,
    /// The data set's name in the rows.
    pub dataset: &'a str,
    /// The test of each split.
    pub tests: &'a [&'a Test],
    /// How many subjects each split trained on.
    pub training_subjects: usize,
    /// The methods.
    pub methods: &'a [ComparedMethod],
    /// What to measure. Differences are taken at the first rank among them, or else at rank 1.
    pub metrics: &'a [Metric],
}

/// A row with the mean and spread of `values`.
pub fn measured(row: Row, values: &[f64]) -> Row {
    match Summary::of(values) {
        Some(Summary { mean, std, repeats }) => row.measured(mean, std, repeats),
        None => row,
    }
}

impl Comparison<'_> {
    /// Rows for every method and metric, and the curves and worst misses of the methods at `shown`.
    pub fn section(&self, shown: &[usize]) -> Result<Section> {
        let mut section = Section { title: self.experiment.into(), ..Section::default() };
        for method in self.methods {
            section.rows.extend(self.rows(self.dataset, method, &method.scores)?);
        }
        let shown: Vec<&ComparedMethod> = shown.iter().map(|&index| &self.methods[index]).collect();
        if let Some(last) = shown.last() {
            section.figures = figures::curves(&shown)?;
            section.figures.extend(self.worst_misses(last));
        }
        Ok(section)
    }

    /// The rows of each group of probes that a manifest column makes.
    pub fn rows_by_group(&self, column: &str) -> Result<Vec<Row>> {
        let entries = self.tests.iter().flat_map(|test| test.faces.entries_of(Side::Probe));
        let group_of: HashMap<String, &String> = entries
            .filter_map(|entry| Some((Test::label(entry).key, entry.attributes.get(&column.to_lowercase())?)))
            .collect();
        let groups = group_of.values().collect::<BTreeSet<_>>().len();
        if !(1..=MAX_GROUPS).contains(&groups) {
            return Err(crate::Error::Groups { column: column.into(), found: groups, most: MAX_GROUPS });
        }
        let mut rows = Vec::new();
        for method in self.methods {
            let mut tables = BTreeMap::<String, Vec<ScoreTable>>::new();
            for scores in &method.scores {
                for (group, table) in
                    scores.by_group(|probe| group_of.get(&probe.key).map(|&group| group.clone()))
                {
                    tables.entry(group).or_default().push(table);
                }
            }
            for (group, tables) in tables {
                rows.extend(self.rows(&format!("{} ({column} = {group})", self.dataset), method, &tables)?);
            }
        }
        Ok(rows)
    }

    fn rows(&self, dataset: &str, method: &ComparedMethod, tables: &[ScoreTable]) -> Result<Vec<Row>> {
        let splits =
            tables.iter().map(|table| table.measure(self.metrics)).collect::<hfr_eval::Result<Vec<_>>>()?;
        let row = |(index, metric): (usize, &Metric)| {
            let percents: Vec<f64> = splits.iter().map(|split| 100.0 * split[index]).collect();
            measured(Row::new(self.experiment, dataset, &method.name, metric.to_string()), &percents)
                .notes(&method.notes)
        };
        Ok(self.metrics.iter().enumerate().map(row).collect())
    }
}
