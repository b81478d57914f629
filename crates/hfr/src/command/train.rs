use std::path::PathBuf;
use std::process::ExitCode;

use crate::pipeline::{Modalities, Model, Recipe, Runtime};
use crate::workflows::FaceFiles;

use super::arguments::DataSetOptions;
use super::console::print;
use crate::pipeline::Mismatch;
use hfr_report::printable;

/// The most findings of one kind that are named.
const LISTED: usize = 20;

const EXAMPLES: &str = "\
Examples:
  hfr train faces/train --output model.hfr
  hfr train pairs.csv --recipe classic --probe-modality nir --gallery-modality vis --output night.hfr";

/// Learn a model from people who are shown in both modalities
///
/// Subjects that the data set keeps for testing are left out.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Train {
    /// A CSV manifest, or a folder with a sub-folder for each modality
    dataset: PathBuf,
    /// The model file to write
    #[arg(long, short, value_name = "MODEL")]
    output: PathBuf,
    /// default, tuned, viewed, classic (needs no weights), ajl-paper, ajl-standin, jdl-paper, or a TOML file
    #[arg(long, value_name = "NAME|FILE", default_value = "default")]
    recipe: String,
    #[command(flatten)]
    data: DataSetOptions,
}

impl Train {
    pub fn run(self, runtime: &Runtime) -> anyhow::Result<ExitCode> {
        let recipe = Recipe::open(&self.recipe)?;
        let mut files = FaceFiles::open(&self.dataset, &self.data.reading())?;
        self.data.add_unpaired(&mut files, std::slice::from_ref(&recipe))?;
        let others = self.data.synthesis_files(&files)?;
        Model::check_output(&self.output)?;
        let model = files.train(runtime, &recipe, others.as_ref(), self.data.seed)?;
        model.save(&self.output)?;
        let (Modalities { probe, gallery }, subjects) = (model.modalities(), model.training_subjects());
        let (path, name) = (self.output.display(), &model.recipe().name);
        let line = format!(
            "wrote {path}: recipe {name}, trained on {subjects} subjects, searches {gallery} with {probe}"
        );
        print(printable(&line))?;
        report(&model)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// What to check in the training set, and last the held-out rank-1.
fn report(model: &Model) -> std::io::Result<()> {
    let warn = |line: &str| tracing::warn!("{}", printable(line));
    super::warn_of(model.warnings());
    let Some((review, rank1)) = model.review().zip(model.held_out_rank1()) else { return Ok(()) };
    let mismatches = review.mismatches.iter().map(|Mismatch { probe, subject, looks_like }| {
        let rival = looks_like.as_ref().map_or(String::new(), |other| format!(", and looks like {other}"));
        format!("{} looks no more like {subject} than like a stranger{rival}", probe.display())
    });
    let look_alikes =
        review.look_alikes.iter().map(|[first, second]| format!("{first} and {second} look like one person"));
    list("pairs look mismatched, or are very hard", mismatches)?;
    list("pairs of subjects may be one person under two names", look_alikes)?;
    if rank1.is_near_chance() {
        warn(
            "this model does little better than chance; check that each probe is listed under the right subject",
        );
    }
    print(format!("held-out rank-1: {rank1}"))
}

fn list(finding: &str, lines: impl ExactSizeIterator<Item = String>) -> std::io::Result<()> {
    let count = lines.len();
    if count > 0 {
        let shown = if count > LISTED { format!(" the first {LISTED}") } else { String::new() };
        print(format!("{count} {finding}; check{shown}:"))?;
    }
    lines.take(LISTED).try_for_each(|line| print(format!("  {}", printable(&line))))
}
