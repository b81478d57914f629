use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::pipeline::{Runtime, Side};
use crate::workflows::{Protected, Rebuild, list_images, remove_images};
use anyhow::Result;
use hfr_report::printable;
use hfr_store::Gallery as Store;

use super::arguments::ImageOptions;
use super::console::print;

const REMOVE_EXAMPLES: &str = "\
Examples:
  hfr gallery remove gallery person-0150
  hfr gallery remove gallery --image people/ann/2019.jpg
  hfr gallery remove gallery ann --image party.jpg";

const EXPORT_EXAMPLES: &str = "\
Examples:
  hfr gallery export gallery --output subjects.npy
  hfr gallery export gallery --output queries.npy --probes sketches";

#[derive(clap::Subcommand)]
pub enum Gallery {
    /// Print a manifest of the images, with their eyes and columns, which `hfr enroll` reads
    List {
        /// The gallery's folder
        gallery: PathBuf,
    },
    /// Erase subjects or single images, leaving nothing of them in the gallery's files
    #[command(after_help = REMOVE_EXAMPLES)]
    Remove {
        /// The gallery's folder
        gallery: PathBuf,
        /// Their names, as `hfr gallery list` gives them
        #[arg(required_unless_present = "image", value_name = "SUBJECT")]
        subjects: Vec<String>,
        /// Erase only this image: of the subjects named, or else of its one subject. May be repeated
        #[arg(long, value_name = "FILE")]
        image: Vec<PathBuf>,
    },
    /// Move the gallery to another model, by reading its files again
    ///
    /// Corrections and columns are kept. The gallery works with its old model until every image has a new template, and an interrupted run goes on where it stopped.
    #[command(after_help = "Example:\n  hfr gallery rebuild gallery --model new.hfr")]
    Rebuild {
        /// The gallery's folder
        gallery: PathBuf,
        /// The new model
        #[arg(long)]
        model: PathBuf,
        /// Erase the images whose files have gone or changed, which otherwise stop the move
        #[arg(long)]
        drop_missing: bool,
        /// Take the images that hfr 0.1 enrolled as already aligned
        #[arg(long)]
        aligned: bool,
    },
    /// Bring a gallery of hfr 0.1 to the present format, as its first change would
    Migrate {
        /// The gallery's folder
        gallery: PathBuf,
    },
    /// Verify the model, every template and the index
    Check {
        /// The gallery's folder
        gallery: PathBuf,
    },
    /// Write vectors whose inner product is the score, for FAISS or a vector database
    #[command(after_help = EXPORT_EXAMPLES)]
    Export {
        /// The gallery's folder
        gallery: PathBuf,
        /// The matrix to write. FILE.csv says what each row is
        #[arg(long, short, value_name = "FILE.npy")]
        output: PathBuf,
        /// Write the vectors of these probes instead of the subjects'
        #[arg(long, num_args = 1.., value_name = "PROBE")]
        probes: Vec<PathBuf>,
        #[command(flatten)]
        images: ImageOptions,
    },
}

impl Gallery {
    pub fn run(self, runtime: &Runtime) -> Result<ExitCode> {
        match self {
            // The rows are gathered first, so that a slow reader such as a pager does not hold up an enrollment.
            Self::List { gallery } => super::done(list_images(&Store::open(&gallery)?)?),
            Self::Rebuild { gallery, model, drop_missing, aligned } => {
                rebuild(runtime, &gallery, &model, Rebuild { drop_missing, aligned })
            }
            Self::Migrate { gallery } => {
                let mut store = Store::open(&gallery)?;
                store.settle()?;
                super::done(format!("the gallery has format {}", store.format()))
            }
            Self::Remove { gallery, subjects, image } => {
                let mut store = Store::open(&gallery)?;
                let images = match image.is_empty() {
                    true => store.remove(&subjects)?,
                    false => remove_images(&mut store, &image, &subjects)?,
                };
                super::done(format!(
                    "erased {images} images; the gallery has {} subjects",
                    store.subject_count()?
                ))
            }
            Self::Check { gallery } => {
                let (subjects, images) = crate::workflows::Gallery::open(&gallery)?.store().check()?;
                super::done(format!("the gallery is whole: {subjects} subjects, {images} images"))
            }
            Self::Export { gallery, output, probes, images } => {
                let gallery = crate::workflows::Gallery::open(&gallery)?;
                if probes.is_empty() {
                    let (subjects, length) = (gallery.export(&output)?, gallery.store().dimensions());
                    return super::done(format!(
                        "wrote {subjects} vectors of {length} values to {}",
                        output.display()
                    ));
                }
                let inputs = gallery.model().inputs(Side::Probe, &probes, &images.reading())?;
                let skipped =
                    gallery.export_probes(runtime, &inputs, &output, &Protected::default().and(&probes))?;
                super::wrote("probe vectors", &output, inputs.entries.len(), &skipped)
            }
        }
    }
}

fn rebuild(runtime: &Runtime, folder: &Path, model: &Path, options: Rebuild) -> Result<ExitCode> {
    let (mut stored, mut missing, mut printed) = (0, 0, Ok(()));
    let gallery = crate::workflows::Gallery::open(folder)?.rebuild(runtime, model, options, |batch| {
        batch.missing.iter().for_each(|file| super::name_skipped(&file.cause));
        (stored, missing) = (stored + batch.stored, missing + batch.missing.len());
        if batch.stored > 0 && printed.is_ok() {
            printed = print(format!("stored {stored}"));
        }
    })?;
    printed?;
    let (images, subjects) = (gallery.store().image_count()?, gallery.store().subject_count()?);
    let recipe = printable(&gallery.model().recipe().name);
    print(format!("rebuilt with recipe {recipe}: {images} images of {subjects} subjects, {missing} erased"))?;
    Ok(ExitCode::from(if missing == 0 { 0 } else { 3 }))
}
