use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::pipeline::{Runtime, Side};
use crate::workflows::Gallery;

use super::arguments::ImageOptions;

const EXAMPLES: &str = "\
Examples:
  hfr search gallery sketch.png --html candidates.html
  hfr search gallery sketches --top 50 --format csv > candidates.csv";

/// Rank a gallery's subjects for each probe
///
/// The result is a list of candidates for a person to examine. Someone comes first even if the person sought is not enrolled.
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
        let mut lists = gallery.search(runtime, &probes, self.top.get())?;
        let failures: Vec<_> = lists.searches.iter().flat_map(|search| &search.failure).collect();
        failures.iter().for_each(super::name_skipped);
        let status = super::status(failures.len(), probes.entries.len())?;
        crate::command::console::print(match self.format {
            Format::Table => lists.table(),
            Format::Csv => lists.csv(),
            Format::Json => lists.json(),
        })?;
        if let Some(path) = &self.html {
            gallery.add_pictures(runtime, &mut lists)?;
            hfr_store::write_atomically(path, |file| file.write_all(lists.html().as_bytes()))?;
        }
        Ok(status)
    }
}
