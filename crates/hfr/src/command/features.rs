use std::path::PathBuf;
use std::process::ExitCode;

use crate::pipeline;
use crate::pipeline::registry::{self, Kind};
use crate::pipeline::{Recipe, Runtime};
use crate::workflows::{Inputs, Protected};
use clap::builder::PossibleValuesParser;
use hfr_features::VggParams;

use super::arguments::ImageOptions;

/// Write each image's features as a row of a NumPy matrix
///
/// FILE.csv, a manifest, lists the images in the order of the rows.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hfr features faces --extractor sift --output sift.npy")]
pub struct Features {
    /// Images, folders or manifests
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What describes a face, with its default settings
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = PossibleValuesParser::new(names()))]
    extractor: String,
    /// The matrix to write
    #[arg(long, short, value_name = "FILE.npy")]
    output: PathBuf,
    /// The recipe whose frame to use
    #[arg(long, value_name = "NAME|FILE", default_value = "default")]
    recipe: String,
    #[command(flatten)]
    images: ImageOptions,
}

/// VGG with the AJL paper's settings, for weights that the user supplies.
const VGG_FACE: &str = "vgg-face";

fn names() -> Vec<&'static str> {
    [registry::names(Kind::Extractor), vec![VGG_FACE]].concat()
}

impl Features {
    pub fn run(self, runtime: &Runtime) -> anyhow::Result<ExitCode> {
        let features = match self.extractor.eq_ignore_ascii_case(VGG_FACE) {
            true => pipeline::Features::new(VggParams::paper()),
            false => pipeline::Features::with_defaults(&self.extractor)?,
        };
        let images = Inputs::all(&self.paths, &self.images.reading())?;
        let alignment = images.alignment(runtime, Recipe::open(&self.recipe)?.frame, &features)?;
        let manifests = self.paths.iter().filter_map(|folder| hfr_data::manifest_in(folder).ok()?);
        let protected = Protected::default().and(&self.paths).and(manifests);
        let skipped = crate::workflows::write_features(
            runtime,
            &images,
            alignment,
            &features,
            &self.output,
            &protected,
        )?;
        let rows = format!("rows of {}", features.load(runtime, alignment, None)?.name());
        super::wrote(&rows, &self.output, images.entries.len(), &skipped)
    }
}
