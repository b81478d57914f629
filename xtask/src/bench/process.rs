//! Running other programs, and measuring them whole.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use hfr::Runtime;
use hfr::command::console::{self, Options};
use serde::{Deserialize, Serialize};

use super::table::duration;
use super::workload::counted;
use crate::checkout::in_checkout;

/// How `hfr` ends if the detector missed a face, as it may among thousands.
const SOME_SKIPPED: i32 = 3;

/// What a program printed. If it fails, its last words are the error.
pub fn output(command: &mut Command, what: &str) -> Result<String> {
    output_allowing(command, what, 0)
}

fn output_allowing(command: &mut Command, what: &str, also_done: i32) -> Result<String> {
    let output = command.output().map_err(|cause| anyhow!("{what} did not start: {cause}"))?;
    let log = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success() || output.status.code() == Some(also_done),
        "{what} failed ({}): {}",
        output.status,
        log.lines().last().unwrap_or_default()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    pub seconds: f64,
    /// The peak resident memory, where the platform tells.
    pub bytes: Option<u64>,
}

impl Cost {
    pub fn memory(self) -> String {
        let megabytes = |bytes: u64| format!("{} MB", counted(bytes.div_ceil(1_000_000) as usize));
        self.bytes.map_or("unknown".into(), megabytes)
    }
}

/// `hfr` or `xtask`, to be run on the CPU with this run's threads and weights.
pub struct Program {
    path: PathBuf,
    options: Vec<OsString>,
}

impl Program {
    pub fn new(path: &Path, runtime: &Runtime, options: &Options) -> Result<Self> {
        // So that nothing is timed while it downloads.
        for entry in [&hfr_weights::YUNET, &hfr_weights::VGG16_IMAGENET] {
            runtime.weights.fetch(entry)?;
        }
        let models = std::path::absolute(options.models.clone().unwrap_or_else(|| in_checkout("models")))?;
        let threads = format!("--threads={}", rayon::current_num_threads());
        let options = vec!["--device=cpu".into(), threads.into(), "--models".into(), models.into()];
        Ok(Self { path: std::path::absolute(path)?, options })
    }

    /// Runs it in `folder` with the words of `line`.
    pub fn measure(&self, folder: &Path, line: &str) -> Result<Cost> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("measure").arg(&self.path).arg("--").args(line.split(' ')).args(&self.options);
        let cost: Cost = serde_json::from_str(&output(command.current_dir(folder), &format!("`{line}`"))?)?;
        tracing::info!("{line}: {}, {}", duration(cost.seconds), cost.memory());
        Ok(cost)
    }
}

/// Runs a program and prints its [`Cost`].
///
/// Linux counts a parent's peak memory as its child's, so the parent must be this fresh, small process.
#[derive(clap::Args)]
pub struct Measure {
    program: OsString,
    #[arg(last = true)]
    arguments: Vec<OsString>,
}

impl Measure {
    pub fn run(self) -> Result<()> {
        let start = Instant::now();
        output_allowing(
            Command::new(self.program).args(self.arguments).stdout(Stdio::null()),
            "it",
            SOME_SKIPPED,
        )?;
        let cost = Cost { seconds: start.elapsed().as_secs_f64(), bytes: peak_of_children() };
        Ok(console::print(serde_json::to_string(&cost)?)?)
    }
}

#[cfg(unix)]
fn peak_of_children() -> Option<u64> {
    // SAFETY: `rusage` is valid when zeroed, and the call only writes to it.
    let (status, usage) = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage), usage)
    };
    (status == 0).then_some(usage.ru_maxrss as u64 * if cfg!(target_os = "macos") { 1 } else { 1024 })
}

#[cfg(not(unix))]
fn peak_of_children() -> Option<u64> {
    None
}
