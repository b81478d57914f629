use std::path::PathBuf;
use std::process::ExitCode;

use crate::command::console::print;
use crate::pipeline::{Model, Runtime, Side};
use crate::workflows::{Enrolled, Gallery, Inputs, starter_model};
use hfr_report::printable;

use super::arguments::ImageOptions;

const EXAMPLES: &str = "\
Examples:
  hfr enroll gallery photos
  hfr enroll gallery photos
  hfr enroll gallery photos --model model.hfr
  hfr enroll gallery people --subject-from folder
  hfr enroll gallery list.csv";

/// Add images to a gallery, making it if need be
///
/// A subject is named by its file's stem, or by a manifest. A file that the gallery holds already adds nothing, so an interrupted run can be repeated. A manifest that gives it other eyes, or a file that has changed, replaces its template.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Enroll {
    /// The gallery's folder
    gallery: PathBuf,
    /// Images, folders, manifests or data sets
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The model of a new gallery, which keeps its own copy [default: the starter model, which needs no training]
    #[arg(long)]
    model: Option<PathBuf>,
    #[command(flatten)]
    images: ImageOptions,
}

impl Enroll {
    pub fn run(self, runtime: &Runtime) -> anyhow::Result<ExitCode> {
        let (images, mut gallery) = self.open(runtime)?;
        let (mut total, mut stored, mut skipped, mut printed) = (Enrolled::default(), 0, 0, Ok(()));
        gallery.enroll(runtime, &images, |batch| {
            batch.skipped.iter().for_each(|file| super::name_skipped(&file.cause));
            (stored, skipped) = (stored + batch.stored.len(), skipped + batch.skipped.len());
            total.replaced += batch.replaced;
            total.held += batch.held;
            total.updated += batch.updated;
            if let (Some(last), true) = (batch.stored.last(), printed.is_ok()) {
                printed =
                    print(format!("stored {stored}, up to {}", printable(&last.path.to_string_lossy())));
            }
        })?;
        printed?;
        let Enrolled { replaced, held, updated, .. } = total;
        let changes = [(replaced, "replaced"), (updated, "of those held updated")].into_iter();
        let changes = String::from_iter(
            changes.filter(|&(count, _)| count > 0).map(|(count, what)| format!(", {count} {what}")),
        );
        let (added, subjects) = (stored - replaced, gallery.store().subject_count()?);
        print(format!(
            "{added} added, {held} already held, {skipped} skipped{changes}; the gallery has {subjects} subjects"
        ))?;
        super::status(skipped, images.entries.len())
    }

    fn open(&self, runtime: &Runtime) -> anyhow::Result<(Inputs, Gallery)> {
        let list = |model: &Model| model.inputs(Side::Reference, &self.paths, &self.images.reading());
        let file = &match &self.model {
            Some(file) => file.clone(),
            None if hfr_store::Gallery::exists(&self.gallery) => {
                let gallery = Gallery::open(&self.gallery)?;
                return Ok((list(gallery.model())?, gallery));
            }
            None => {
                // A mistyped path is told at once, and not after the model is built.
                Inputs::all(&self.paths, &self.images.reading())?;
                starter_model(runtime)?
            }
        };
        // The images come first, so that a mistake in them leaves no empty gallery behind.
        let model = Model::load(file)?;
        let images = list(&model)?;
        if !hfr_store::Gallery::exists(&self.gallery)
            && let Some(skipped) = images.all_unusable(model.aligner(runtime, images.placement))?
        {
            skipped.iter().for_each(|file| super::name_skipped(&file.cause));
            super::status(skipped.len(), images.entries.len())?;
        }
        if self.model.is_none() {
            model.warnings().iter().for_each(|warning| tracing::warn!("{warning}"));
            print(format!("using the starter model, {}", printable(&file.to_string_lossy())))?;
        }
        drop(model);
        Ok((images, Gallery::open_or_create(runtime, &self.gallery, file)?))
    }
}
