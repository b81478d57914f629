use std::path::PathBuf;
use std::process::ExitCode;

use crate::pipeline::Model;

/// Write a model's fine-tuned probe network as an ONNX file
///
/// It takes the same input as the original network. Compare its embedding of a probe with the original's of a photo, by cosine.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hfr export-network model.hfr --output sketches.onnx")]
pub struct ExportNetwork {
    /// A model that was trained with the recipe `tuned`
    model: PathBuf,
    /// The file to write
    #[arg(long, short, value_name = "FILE.onnx")]
    output: PathBuf,
}

impl ExportNetwork {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        Model::load(&self.model)?.export_network(&self.output)?;
        super::done(hfr_report::printable(&format!("wrote {}", self.output.display())))
    }
}
