use std::path::PathBuf;
use std::process::ExitCode;

use crate::pipeline::{Model, Recipe, Runtime, TestImages};
use crate::workflows::{Evaluation, FaceFiles, Protected, Protocol};
use anyhow::Result;
use hfr_eval::Metric;
use hfr_store::Cache;

use super::arguments::DataSetOptions;

/// How much is kept in memory for later splits and recipes, when there is no `--cache`.
const REUSED_BYTES: usize = 2 << 30;

const EXAMPLES: &str = "\
Examples:
  hfr evaluate faces --train 100 --recipe classic --recipe jdl-paper
  hfr evaluate faces --model model.hfr --distractors lfw
  hfr evaluate faces --splits evaluation/splits.csv --recipe default --features mine.npy --out compared";

/// Measure recipes, a model or your own method on the same splits
///
/// With none of --train, --splits and --model, the data set's own train and test subjects are the one split.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Evaluate {
    /// A CSV manifest, or a folder with a sub-folder for each modality
    dataset: PathBuf,
    /// Draw random splits with this many training subjects
    #[arg(long, value_name = "N", group = "protocol")]
    train: Option<usize>,
    /// Use the splits of an earlier run, or of a bob protocol folder
    #[arg(long, value_name = "FILE", group = "protocol")]
    splits: Option<PathBuf>,
    /// Test a trained model on the subjects that it has not seen
    #[arg(long, group = "protocol", conflicts_with_all = ["recipe", "features", "synthesized", "synthesis_set", "unpaired"])]
    model: Option<PathBuf>,
    /// A recipe to train on each split; repeat it to compare several [default: default]
    #[arg(long, value_name = "NAME|FILE")]
    recipe: Vec<String>,
    /// How many random splits to draw
    #[arg(long, value_name = "N", default_value_t = 5, requires = "train", conflicts_with_all = ["splits", "model"])]
    repeats: usize,
    /// Put one photo of each test subject in the gallery, and search only with probes that do not come from it
    #[arg(long)]
    other_photo: bool,
    /// Other people's images to add to the gallery
    #[arg(long, value_name = "DIR")]
    distractors: Option<PathBuf>,
    /// What to measure, such as rank50, eer, vr@far0.1% or dir@fpir1% [default: rank1,rank5,rank10,eer,vr@far1%]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    metrics: Vec<Metric>,
    /// Also give the results of each group of probes in this manifest column
    #[arg(long, value_name = "COLUMN")]
    group_by: Vec<String>,
    /// Where to write results.csv, report.html and splits.csv
    #[arg(long, value_name = "DIR", default_value = "evaluation")]
    out: PathBuf,
    /// Also write each split's protocol and scores for bob.bio.base, under bob/
    #[arg(long)]
    bob: bool,
    /// Your features, with a row for each image of the manifest FILE.csv
    #[arg(long, value_name = "FILE.npy", help_heading = "Your own method")]
    features: Vec<PathBuf>,
    /// Your drawings, as DIR/MODALITY/NAME.png; each recipe is also run with them
    #[arg(long, value_name = "DIR", help_heading = "Your own method")]
    synthesized: Vec<PathBuf>,
    /// Your scores, in one of bob's formats; {} in the path stands for the split's number
    #[arg(long, value_name = "FILE", help_heading = "Your own method")]
    scores: Vec<PathBuf>,
    #[command(flatten)]
    data: DataSetOptions,
}

impl Evaluate {
    pub fn run(self, mut runtime: Runtime) -> Result<ExitCode> {
        let (protocol, mut reading) = (self.protocol()?, self.data.reading());
        if let Protocol::Model(model) = &protocol {
            if !model.is_starter() {
                reading.probe_modality.get_or_insert(model.modalities().probe.clone());
            }
            reading.gallery_modality.get_or_insert(model.modalities().gallery.clone());
        } else if runtime.cache.is_off() {
            runtime.cache = Cache::in_memory(REUSED_BYTES);
        }
        let mut files = FaceFiles::open(&self.dataset, &reading)?;
        self.check_outputs()?;
        let usual = Evaluation::new(protocol, self.recipes()?);
        self.data.add_unpaired(&mut files, &usual.recipes)?;
        let evaluation = Evaluation {
            synthesis_set: self.data.synthesis_files(&files)?,
            test_images: if self.other_photo { TestImages::OtherPhoto } else { TestImages::All },
            features: self.features,
            synthesized: self.synthesized,
            scores: self.scores,
            distractors: self.distractors,
            group_by: self.group_by,
            metrics: if self.metrics.is_empty() { usual.metrics.clone() } else { self.metrics },
            seed: self.data.seed,
            ..usual
        };
        let evaluated = evaluation.run(&runtime, &files)?;
        crate::command::console::print(evaluated.report.terminal())?;
        evaluated.write(&self.out)?;
        if self.bob {
            evaluated.write_bob(&self.out.join("bob"))?;
        }
        tracing::info!("wrote results.csv, report.html and splits.csv to {}", self.out.display());
        Ok(ExitCode::SUCCESS)
    }

    fn protocol(&self) -> Result<Protocol> {
        Ok(match (self.train, &self.splits, &self.model) {
            (Some(train), ..) => Protocol::Random { train, repeats: self.repeats },
            (_, Some(path), _) => Protocol::Saved(path.clone()),
            (.., Some(path)) => Protocol::Model(Box::new(Model::load(path)?)),
            _ => Protocol::Official,
        })
    }

    /// Features and scores can be measured alone, with no recipe to wait for.
    fn recipes(&self) -> crate::Result<Vec<Recipe>> {
        let brings_method =
            !(self.features.is_empty() && self.scores.is_empty()) && self.synthesized.is_empty();
        if self.recipe.is_empty() && !brings_method {
            return Ok(vec![Recipe::open("default")?]);
        }
        self.recipe.iter().map(|name| Recipe::open(name)).collect()
    }

    fn check_outputs(&self) -> crate::Result<()> {
        let first_scores = self.scores.iter().map(|path| path.to_string_lossy().replace("{}", "1"));
        let listings = self.features.iter().map(|path| path.with_extension("csv"));
        let read =
            Protected::default().and([&self.dataset]).and(first_scores).and(listings).and(&self.distractors);
        // A run's own splits.csv may be given back to it, and is then written again as it was.
        let own_splits = self.out.join("splits.csv");
        read.check(&own_splits)?;
        let read = read.and(&self.splits);
        if !hfr_store::starts_with(&own_splits, b"repeat,subject,split\n") {
            read.check(&own_splits)?;
        }
        read.check(&self.out.join("results.csv"))?;
        if self.bob {
            read.check(&self.out.join("bob"))?;
        }
        crate::workflows::check_report_folder(&self.out)?;
        Ok(hfr_store::check_output(&own_splits, b"repeat,subject,split\n")?)
    }
}
