//! The Python programs in `xtask/peers`, and the environment that they run in.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use hfr::workflows::NpyWriter;
use hfr_linalg::Matrix;
use serde_json::Value;

use super::process::output;
use crate::checkout::in_checkout;

const REQUIREMENTS: &str = "xtask/peers/requirements.txt";

pub struct Peers<'a> {
    python: OnceCell<PathBuf>,
    folder: &'a Path,
}

impl<'a> Peers<'a> {
    /// Without a `python`, the peers are installed when the first is wanted.
    pub fn new(python: Option<PathBuf>, folder: &'a Path) -> Self {
        Self { python: python.map(OnceCell::from).unwrap_or_default(), folder }
    }

    /// Runs `script` on these matrices, with as many threads as we have unless `settings` says otherwise.
    pub fn run(
        &self,
        script: &str,
        mut settings: Value,
        matrices: &[(&str, &Matrix)],
    ) -> Result<HashMap<String, f64>> {
        let python = match self.python.get() {
            Some(python) => python.clone(),
            None => install()?,
        };
        let folder = tempfile::tempdir_in(self.folder)?;
        for (name, matrix) in matrices {
            let mut file = BufWriter::new(File::create(folder.path().join(format!("{name}.npy")))?);
            let mut rows = NpyWriter::new(&mut file, matrix.rows(), matrix.cols())?;
            rows.push(matrix.as_slice())?;
            rows.finish()?;
            file.flush()?;
            // Or the system would be writing it out while the peer is timed.
            file.get_ref().sync_all()?;
        }
        if settings["threads"].is_null() {
            settings["threads"] = rayon::current_num_threads().into();
        }
        let is_path = python.components().count() > 1;
        let mut command = Command::new(if is_path { std::path::absolute(python)? } else { python });
        command.arg("-B").arg(in_checkout(&format!("xtask/peers/{script}.py"))).arg(settings.to_string());
        for variable in ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"] {
            command.env(variable, settings["threads"].to_string());
        }
        // These pin OpenBLAS to a slow kernel on some hosts, which would flatter us.
        command.env_remove("OPENBLAS_CORETYPE").env_remove("OPENBLAS_L2_SIZE").current_dir(folder.path());
        command.envs(widest_openblas_kernels().map(|kernels| ("OPENBLAS_CORETYPE", kernels)));
        let printed = output(&mut command, &format!("the peer {script}.py"))?;
        serde_json::from_str(printed.lines().last().unwrap_or_default())
            .with_context(|| format!("the peer {script}.py gave no finite figures"))
    }
}

/// FAISS and SPAMS bundle an OpenBLAS that chooses by the processor's name, and knows no recent ones.
fn widest_openblas_kernels() -> Option<&'static str> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx512vl") {
        return Some("SkylakeX");
    } else if is_x86_feature_detected!("avx2") {
        return Some("Haswell");
    }
    None
}

/// The `torch` folder of the peers' environment: a whole libtorch, unlike the one that hfr trims for itself.
pub fn installed_libtorch() -> Result<PathBuf> {
    let mut python = Command::new(install()?);
    Ok(output(python.args(["-c", "import torch; print(torch.__path__[0])"]), "finding PyTorch")?
        .trim()
        .into())
}

/// Makes the environment beside the build, unless it holds these requirements already.
fn install() -> Result<PathBuf> {
    let folder = std::env::current_exe()?.with_file_name("peers");
    let python = folder.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
    let (wanted, installed) = (fs::read(in_checkout(REQUIREMENTS))?, folder.join("requirements.txt"));
    if fs::read(&installed).is_ok_and(|found| found == wanted) {
        return Ok(python);
    }
    tracing::info!("installing the peers in {}, which takes some minutes and gigabytes", folder.display());
    let remedy = "(it takes Python 3.11 or later; or give --python)";
    let mut venv = Command::new(if cfg!(windows) { "python" } else { "python3" });
    output(venv.args(["-m", "venv", "--clear"]).arg(&folder), &format!("making an environment {remedy}"))?;
    let mut pip = Command::new(&python);
    pip.args([
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-input",
        "--no-compile",
        "--disable-pip-version-check",
    ]);
    output(pip.arg("-r").arg(in_checkout(REQUIREMENTS)), &format!("installing the peers {remedy}"))?;
    fs::write(installed, wanted)?;
    Ok(python)
}
