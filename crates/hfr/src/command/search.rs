use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use hfr_store::Condition;

use super::arguments::ImageOptions;
use crate::pipeline::{Runtime, Side};
use crate::workflows::{Fuse, Gallery, SearchOptions};

const EXAMPLES: &str = "\
Examples:
  hfr search gallery sketch.png --html candidates.html
  hfr search gallery sketches --top 50 --format csv > candidates.csv
  hfr search gallery first.png second.png --fuse --where sex=m --where age=20..35";

/// Rank a gallery's subjects for each probe
///
/// The result is a list of candidates for a person to examine. Someone comes first even if the person sought is not enrolled, so read the stranger chance first.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Search {
    /// The gallery's folder
    gallery: PathBuf,
    /// Images, folders, manifests or data sets
    #[arg(required = true, value_name = "PROBE")]
    probes: Vec<PathBuf>,
    /// How many candidates to give for each probe
    #[arg(long, value_name = "N", default_value = "10")]
    top: NonZeroUsize,
    /// Search only those whose manifest had this value, or a number in LOW..HIGH, LOW.. or ..HIGH
    ///
    /// Repeat it for more columns, which must all fit, or for more values of one column, of which one must.
    #[arg(long = "where", value_name = "COLUMN=VALUE")]
    conditions: Vec<Condition>,
    /// The probes show one person: give one list for them all
    #[arg(long)]
    fuse: bool,
    /// Give one list for each subject of the probes, as a manifest or --subject-from folder names them
    #[arg(long, conflicts_with = "fuse")]
    fuse_by_subject: bool,
    /// How to print them
    #[arg(long, default_value = "table")]
    format: Format,
    /// Also write a page that shows each probe beside its candidates
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    images: ImageOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Table,
    Csv,
    Json,
}

impl Search {
    pub fn run(self, runtime: &Runtime) -> anyhow::Result<ExitCode> {
        let gallery = Gallery::open(&self.gallery)?;
        let probes = gallery.model().inputs(Side::Probe, &self.probes, &self.images.reading())?;
        self.html.iter().try_for_each(|path| hfr_store::check_output(path, b"<!DOCTYPE html>"))?;
        let options = SearchOptions {
            top: self.top.get(),
            conditions: self.conditions,
            fuse: self.fuse.then_some(Fuse::All).or(self.fuse_by_subject.then_some(Fuse::BySubject)),
            pictures: self.html.is_some(),
        };
        let lists = gallery.search_with(runtime, &probes, &options)?;
        super::warn_of(&lists.warnings);
        let failures: Vec<_> = lists.searches.iter().flat_map(|search| &search.failure).collect();
        failures.iter().for_each(super::name_skipped);
        let status = super::status(failures.len(), probes.entries.len())?;
        crate::command::console::print(match self.format {
            Format::Table => lists.table(),
            Format::Csv => lists.csv(),
            Format::Json => lists.json(),
        })?;
        if let Some(path) = &self.html {
            hfr_store::write_atomically(path, |file| file.write_all(lists.html().as_bytes()))?;
        }
        Ok(status)
    }
}
