use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::pipeline::{Runtime, Side};
use crate::workflows::Protected;
use anyhow::Result;
use hfr_store::Gallery as Store;

use super::arguments::ImageOptions;

const EXPORT_EXAMPLES: &str = "\
Examples:
  hfr gallery export gallery --output subjects.npy
  hfr gallery export gallery --output queries.npy --probes sketches";

#[derive(clap::Subcommand)]
pub enum Gallery {
    /// Print each image's subject and path, as CSV
    List {
        /// The gallery's folder
        gallery: PathBuf,
    },
    /// Erase subjects, leaving nothing of them in the gallery's files
    #[command(after_help = "Example:\n  hfr gallery remove gallery person-0150")]
    Remove {
        /// The gallery's folder
        gallery: PathBuf,
        /// Their names, as `hfr gallery list` gives them
        #[arg(required = true, value_name = "SUBJECT")]
        subjects: Vec<String>,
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
            Self::List { gallery } => super::done(list(&gallery)?),
            Self::Remove { gallery, subjects } => {
                let mut store = Store::open(&gallery)?;
                let images = store.remove(&subjects)?;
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

/// The rows are gathered first, so that a slow reader such as a pager does not hold up an enrollment.
fn list(folder: &Path) -> Result<String> {
    let mut rows = vec![["subject".to_owned(), "path".to_owned()]];
    Store::open(folder)?.for_each_subject(|subject| {
        rows.extend(subject.images.into_iter().map(|image| [subject.name.clone(), image.path]));
        anyhow::Ok(())
    })?;
    Ok(hfr_sheet::to_csv(rows))
}
