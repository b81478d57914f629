use std::path::PathBuf;
use std::process::ExitCode;

use crate::pipeline::SynthesisMethod;
use crate::pipeline::registry::{self, Kind};
use crate::pipeline::{Modalities, Runtime, Side};
use crate::workflows::{FaceFiles, Inputs, Protected, Reading, Synthesizer};
use anyhow::{Result, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::arguments::ImageOptions;

const EXAMPLES: &str = "\
Examples:
  hfr synthesize faces/train faces/test/photos --method rslcr --to sketches --out drawn
  hfr synthesize faces/train --method pix2pix --to photos --save painter.hfr
  hfr synthesize painter.hfr sketch.png --out painted";

/// Draw faces in another modality, such as photos as sketches
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Synthesize {
    /// The pairs to learn from, or a synthesizer that --save wrote
    dataset: PathBuf,
    /// The images to draw: files, folders or manifests
    #[arg(value_name = "INPUT", required_unless_present = "save", requires = "out")]
    inputs: Vec<PathBuf>,
    /// The method to fit
    #[arg(long, value_name = "NAME", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(registry::names(Kind::Synthesizer)).try_map(|name| SynthesisMethod::with_defaults(&name)))]
    method: Option<SynthesisMethod>,
    /// The modality to draw in
    #[arg(long, value_name = "MODALITY")]
    to: Option<String>,
    /// The modality of the inputs, if the data set has more than two
    #[arg(long, value_name = "MODALITY")]
    from: Option<String>,
    /// Where to write the drawings
    #[arg(long, value_name = "DIR", requires = "inputs")]
    out: Option<PathBuf>,
    /// Keep the fitted synthesizer in this file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Fixes every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    images: ImageOptions,
}

impl Synthesize {
    pub fn run(self, runtime: &Runtime) -> Result<ExitCode> {
        self.save.iter().try_for_each(|path| Synthesizer::check_output(path))?;
        let mut protected = Protected::default();
        let (synthesizer, inputs) = if Synthesizer::is_saved_in(&self.dataset) {
            let saved = self.load(runtime)?;
            let inputs = self.inputs(saved.modalities(), &protected)?;
            (saved, inputs)
        } else {
            let (Some(method), Some(to)) = (self.method.clone(), self.to.clone()) else {
                bail!(
                    "{} is no saved synthesizer; give --method and --to to fit one",
                    self.dataset.display()
                );
            };
            let reading = Reading {
                probe_modality: self.from.clone(),
                gallery_modality: Some(to),
                ..self.images.reading()
            };
            let files = match FaceFiles::open(&self.dataset, &reading) {
                Err(crate::Error::Data(hfr_data::Error::RolesUnclear { present })) => {
                    bail!(
                        "the data set has {}; name the modality of the inputs with --from",
                        present.join(", ")
                    )
                }
                files => files?,
            };
            protected = protected.and_images(&files.data.entries);
            let inputs = self.inputs(&files.modalities, &protected)?;
            (Synthesizer::fit(runtime, &files, method, inputs.as_ref(), self.seed)?, inputs)
        };
        if let Some(path) = &self.save {
            synthesizer.save(path)?;
            crate::command::console::print(format!("saved {} to {}", synthesizer.name(), path.display()))?;
        }
        let Some((inputs, out)) = inputs.zip(self.out) else { return Ok(ExitCode::SUCCESS) };
        let skipped = synthesizer.synthesize_files(runtime, &inputs, &out, &protected)?;
        super::wrote(&format!("drawings by {}", synthesizer.name()), &out, inputs.entries.len(), &skipped)
    }

    /// Options that were given must agree with the file.
    fn load(&self, runtime: &Runtime) -> Result<Synthesizer> {
        let saved = Synthesizer::load(runtime, &self.dataset)?;
        let (name, Modalities { probe: from, gallery: to }) = (saved.name(), saved.modalities());
        let agrees = |given: &Option<String>, own: &str| {
            given.as_ref().is_none_or(|given| given.to_lowercase() == own)
        };
        let same_method = self.method.as_ref().is_none_or(|method| name.starts_with(method.name()));
        ensure!(
            same_method && agrees(&self.from, from) && agrees(&self.to, to),
            "{} draws {from} as {to} by {name}; leave out --method, --from and --to, or give a data set",
            self.dataset.display()
        );
        Ok(saved)
    }

    fn inputs(&self, modalities: &Modalities, protected: &Protected) -> Result<Option<Inputs>> {
        let Some(out) = &self.out else { return Ok(None) };
        let inputs = Inputs::for_side(&self.inputs, &self.images.reading(), modalities, Side::Probe)?;
        Synthesizer::check_outputs(&inputs, out, protected)?;
        Ok(Some(inputs))
    }
}
