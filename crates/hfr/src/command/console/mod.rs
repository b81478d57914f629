//! What the `hfr` and `xtask` commands share: their options, their log and their exit.

mod bars;

use std::io::{IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::LazyLock;

use hfr_store::Cache;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::pipeline::{DeviceChoice, Runtime};

static BARS: LazyLock<bars::Bars> = LazyLock::new(Default::default);

/// Options that say what to compute with.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "Machine")]
pub struct Options {
    /// A folder of weight files, looked in before any download
    #[arg(long, global = true, env = "HFR_MODELS", value_name = "DIR")]
    pub models: Option<PathBuf>,
    /// An ONNX face network, in place of SFace. A model remembers where its own is
    #[arg(long, global = true, value_name = "FILE.onnx")]
    pub face_net: Option<PathBuf>,
    /// Keep synthesized images, features and finished splits in this folder, and reuse them
    #[arg(long, global = true, value_name = "DIR")]
    pub cache: Option<PathBuf>,
    /// Where networks run: auto, cpu or cuda
    #[arg(long, global = true, default_value = "auto")]
    pub device: DeviceChoice,
    /// How many threads to use [default: all]
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Log each step
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

impl Options {
    /// Starts the log and the threads, and makes the runtime. Call it once.
    ///
    /// Weights are looked for in `--models` and then in `models`.
    pub fn start(&self, models: PathBuf) -> anyhow::Result<Runtime> {
        start_log(if self.verbose { Level::DEBUG } else { Level::INFO });
        rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from)).build_global()?;
        if let Some(folder) = self.models.as_ref().filter(|folder| !folder.is_dir()) {
            anyhow::bail!(
                "the models folder {} does not exist; check --models and HFR_MODELS",
                folder.display()
            );
        }
        let mut runtime = Runtime::new(self.models.iter().cloned().chain([models]).collect(), self.device);
        runtime.face_net.clone_from(&self.face_net);
        runtime.cache = self.cache.as_deref().map(Cache::at).unwrap_or_default();
        if self.device == DeviceChoice::Cuda {
            runtime.device()?;
        }
        Ok(runtime)
    }
}

fn start_log(level: Level) {
    let bars = BARS.clone();
    let ours = Targets::new().with_target("hfr", level).with_target("xtask", level);
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(bars.clone())
        .with_ansi(std::io::stderr().is_terminal())
        .with_target(false)
        .without_time();
    let progress = Targets::new().with_target("progress", Level::INFO);
    tracing_subscriber::registry()
        .with(lines.with_filter(ours))
        .with(tracing_subscriber::Layer::with_filter(bars, progress))
        .init();
}

/// Writes results to standard output. A reader that has left, such as `head`, is no error.
pub fn print(text: impl std::fmt::Display) -> std::io::Result<()> {
    let text = text.to_string();
    match BARS.aside(|| writeln!(std::io::stdout().lock(), "{}", text.trim_end_matches('\n'))) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// The exit status of a command. An error is written as one line.
pub fn exit(result: anyhow::Result<ExitCode>) -> ExitCode {
    result.unwrap_or_else(|error| {
        BARS.abandon();
        let _ = writeln!(std::io::stderr(), "error: {}", hfr_report::printable(&error.to_string()));
        ExitCode::FAILURE
    })
}
