use std::path::PathBuf;
use std::process::ExitCode;

use hfr_eval::Calibration;

use super::arguments::ImageOptions;
use crate::pipeline::{Model, Runtime};
use crate::workflows::{Gallery, Verification};

const EXAMPLES: &str = "\
Examples:
  hfr verify model.hfr sketch.png photo.jpg
  hfr verify gallery/model.hfr sketch.png photo.jpg --cohort gallery";

const MEANING: &str = "\
The non-mate rate is how often one stranger scores as high for this probe.
It holds if the cohort's images are of the same kind as this reference.
It is not the chance that these two are different people.";

/// Score one probe against one reference
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Verify {
    /// The model file
    model: PathBuf,
    /// An image of the model's probe modality, such as a sketch
    probe: PathBuf,
    /// An image of its gallery modality, such as a photo
    reference: PathBuf,
    /// A gallery of this model, with 20 or more people in images like the reference. It gives the score a non-mate rate
    #[arg(long, value_name = "GALLERY")]
    cohort: Option<PathBuf>,
    #[command(flatten)]
    images: ImageOptions,
}

impl Verify {
    pub fn run(self, runtime: &Runtime) -> anyhow::Result<ExitCode> {
        let (model, checksum) = Model::load_with_checksum(&self.model)?;
        let reading = self.images.reading();
        let Verification { score, non_mate_rate } = match &self.cohort {
            None => model.verify(runtime, &self.probe, &self.reference, &reading)?,
            Some(folder) => {
                let cohort = Gallery::open(folder)?;
                anyhow::ensure!(
                    *cohort.store().model_checksum() == checksum,
                    "{} was enrolled with another model than {}; give {}, or a cohort of this model",
                    folder.display(),
                    self.model.display(),
                    cohort.store().model_file().display()
                );
                cohort.verify(runtime, &self.probe, &self.reference, &reading)?
            }
        };
        super::warn_of(model.warnings());
        let (rate, meaning) = match non_mate_rate {
            Some(rate) => (rate.to_string(), MEANING.into()),
            None => ("unknown".into(), no_cohort()),
        };
        super::done(format!("score: {score:.3}\nnon-mate rate: {rate}\n\n{meaning}"))
    }
}

fn no_cohort() -> String {
    format!(
        "A score alone says little, since strangers score higher with some artists and cameras.\n\
         For a rate, give --cohort GALLERY, with {} or more people in images like this reference.",
        Calibration::FEWEST_GALLERY_SCORES
    )
}
