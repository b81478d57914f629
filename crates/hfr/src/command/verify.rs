use std::path::PathBuf;
use std::process::ExitCode;

use crate::pipeline::{Model, Runtime};
use crate::workflows::Verification;

use super::arguments::ImageOptions;

const MEANING: &str = "\
The non-mate rate is how often a comparison of two different people scores at least as high,
on images like the training ones. With another artist or camera it can be far higher.
It is not the chance that these two are different people.";

/// Score one probe against one reference
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hfr verify model.hfr sketch.png photo.jpg")]
pub struct Verify {
    /// The model file
    model: PathBuf,
    /// An image of the model's probe modality, such as a sketch
    probe: PathBuf,
    /// An image of its gallery modality, such as a photo
    reference: PathBuf,
    #[command(flatten)]
    images: ImageOptions,
}

impl Verify {
    pub fn run(self, runtime: &Runtime) -> anyhow::Result<ExitCode> {
        let Verification { score, non_mate_rate } = Model::load(&self.model)?.verify(
            runtime,
            &self.probe,
            &self.reference,
            &self.images.reading(),
        )?;
        let rate = non_mate_rate.map_or("unknown".into(), |rate| rate.to_string());
        super::done(format!("score: {score:.3}\nnon-mate rate: {rate}\n\n{MEANING}"))
    }
}
