use std::path::PathBuf;
use std::process::ExitCode;

use crate::pipeline::{Recipe, Runtime};
use crate::workflows::Inputs;

use super::arguments::ImageOptions;

/// Find each face and write it in the frame, as a PNG
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hfr align scans --out aligned")]
pub struct Align {
    /// Images, folders or manifests
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Where to write. Sub-folders are kept
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The recipe whose frame to use
    #[arg(long, value_name = "NAME|FILE", default_value = "default")]
    recipe: String,
    #[command(flatten)]
    images: ImageOptions,
}

impl Align {
    pub fn run(self, runtime: &Runtime) -> anyhow::Result<ExitCode> {
        let images = Inputs::all(&self.paths, &self.images.reading())?;
        let skipped =
            crate::workflows::align(runtime, &images, Recipe::open(&self.recipe)?.frame, &self.out)?;
        super::wrote("aligned faces", &self.out, images.entries.len(), &skipped)
    }
}
