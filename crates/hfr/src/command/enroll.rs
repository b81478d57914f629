use std::path::PathBuf;
use std::process::ExitCode;

use crate::command::console::print;
use crate::pipeline::{Model, Runtime, Side};
use crate::workflows::Gallery;
use hfr_report::printable;

use super::arguments::ImageOptions;

const EXAMPLES: &str = "\
Examples:
  hfr enroll gallery photos --model model.hfr
  hfr enroll gallery people --subject-from folder
  hfr enroll gallery list.csv";

/// Add images to a gallery, making it if need be
///
/// A subject is named by its file's stem, or by a manifest. A file that the gallery holds already adds nothing, so an interrupted run can be repeated.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Enroll {
    /// The gallery's folder
    gallery: PathBuf,
    /// Images, folders, manifests or data sets
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The model of a new gallery, which keeps its own copy
    #[arg(long)]
    model: Option<PathBuf>,
    #[command(flatten)]
    images: ImageOptions,
}

impl Enroll {
    pub fn run(self, runtime: &Runtime) -> anyhow::Result<ExitCode> {
        let list = |model: &Model| model.inputs(Side::Reference, &self.paths, &self.images.reading());
        let (images, mut gallery) = match &self.model {
            // Listed first, so that a mistyped path leaves no empty gallery behind.
            Some(file) => {
                (list(&Model::load(file)?)?, Gallery::open_or_create(runtime, &self.gallery, file)?)
            }
            None => Gallery::open(&self.gallery).and_then(|gallery| Ok((list(gallery.model())?, gallery)))?,
        };
        let (mut stored, mut held, mut skipped, mut printed) = (0, 0, 0, Ok(()));
        gallery.enroll(runtime, &images, |batch| {
            batch.skipped.iter().for_each(|file| super::name_skipped(&file.cause));
            (stored, held, skipped) =
                (stored + batch.stored.len(), held + batch.held, skipped + batch.skipped.len());
            if let (Some(last), true) = (batch.stored.last(), printed.is_ok()) {
                printed =
                    print(format!("stored {stored}, up to {}", printable(&last.path.to_string_lossy())));
            }
        })?;
        printed?;
        let subjects = gallery.store().subject_count()?;
        print(format!(
            "{stored} added, {held} already held, {skipped} skipped; the gallery has {subjects} subjects"
        ))?;
        super::status(skipped, images.entries.len())
    }
}
