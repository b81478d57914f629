//! Finds the user's libtorch, or installs one with pip, which knows their mirror, proxy and platform.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{platform, store};

/// The release that tch binds.
pub const VERSION: &str = "2.11.0";

/// All that the Linux wheel's `libtorch_cpu` needs beside itself.
const CPU_COMPANIONS: [&str; 2] = ["nvidia-cuda-runtime==13.0.96", "nvidia-cuda-cupti==13.0.85"];

/// The wheel's largest files, which are of no use without CUDA's libraries or Python.
const UNUSED_ON_CPU: [&str; 4] =
    ["libtorch.so", "libtorch_cuda.so", "libtorch_cuda_linalg.so", "libtorch_python.so"];

/// The wheel is never imported, so any Python may install the one for this version.
const WHEEL_PYTHON: [&str; 3] = ["--python-version=3.11", "--implementation=cp", "--abi=cp311"];

const OTHER_WAYS: &str = "build hfr without libtorch (`--no-default-features --features cli`), or set LIBTORCH to \
                          the folder of a libtorch";

/// Returns the folder that holds libtorch's `include` and `lib`.
pub fn obtain() -> Result<PathBuf, String> {
    if let Some(folder) = store::variable("LIBTORCH") {
        return checked(folder.into());
    }
    let [os, arch, c_library] = ["OS", "ARCH", "ENV"].map(store::target);
    if !platform::has_wheel([&os, &arch, &c_library]) {
        return Err(format!("PyTorch has no wheel for {os} {arch} {c_library}: {OTHER_WAYS} {VERSION}"));
    }
    let name = |flavour| format!("libtorch-{VERSION}-{arch}-{flavour}");
    let cuda = match store::variable("HFR_CUDA") {
        None => store::path(&name("cuda"))?.exists() || has_suitable_gpu(),
        Some(value) if value == "1" && os == "linux" => true,
        Some(value) if value == "1" => {
            return Err(format!(
                "PyTorch's wheel for {os} has no CUDA: unset HFR_CUDA, or set LIBTORCH to a CUDA build of libtorch {VERSION}"
            ));
        }
        Some(value) if value == "0" => false,
        Some(value) => return Err(format!("HFR_CUDA is {value:?}: set it to 1 or 0, or unset it")),
    };
    let folder = store::folder(&name(if cuda { "cuda" } else { "cpu" }), |folder| install(folder, cuda))?;
    Ok(folder.join("torch"))
}

/// Spares a machine the gigabytes of a CUDA that it cannot run.
fn has_suitable_gpu() -> bool {
    if !has_nvidia_driver() {
        return false;
    }
    let query = |field: &str| {
        let output =
            Command::new("nvidia-smi").arg(format!("--query-gpu={field}")).arg("--format=csv").output();
        output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default()
    };
    let Some(obstacle) = platform::cuda_13_obstacle(query) else { return true };
    println!(
        "cargo::warning={obstacle}, so libtorch will use the CPU. For the GPU, install PyTorch {VERSION} for CUDA 12.6 \
         and set LIBTORCH to its `torch` folder: see hfr-torch's README"
    );
    false
}

fn has_nvidia_driver() -> bool {
    ["/proc/driver/nvidia/version", "/dev/nvidiactl", "/usr/lib/wsl/lib/libcuda.so.1"]
        .iter()
        .any(|sign| Path::new(sign).exists())
}

fn checked(folder: PathBuf) -> Result<PathBuf, String> {
    let header = folder.join("include/torch/headeronly/version.h");
    let matches = fs::read_to_string(&header).is_ok_and(|text| text.contains(&format!("\"{VERSION}\"")));
    if !(matches && folder.is_absolute() && folder.join("lib").is_dir()) {
        return Err(format!(
            "LIBTORCH is {}, which is not the absolute path of a libtorch {VERSION} (a folder with include and lib): \
             correct it, or unset it to have libtorch installed with pip",
            folder.display()
        ));
    }
    println!("cargo::rerun-if-changed={}", header.display());
    Ok(folder)
}

fn install(folder: &Path, cuda: bool) -> Result<(), String> {
    let python = if cfg!(windows) { "python" } else { "python3" };
    let pip = || {
        let mut command = Command::new(python);
        command.args(["-m", "pip"]);
        command
    };
    let no_pip = format!(
        "libtorch is installed with pip, but `{python} -m pip` does not run: install Python with pip, {OTHER_WAYS} {VERSION}"
    );
    if !pip().arg("--version").output().is_ok_and(|output| output.status.success()) {
        return Err(no_pip);
    }
    let mut command = pip();
    command.args(["install", "--quiet", "--no-input", "--no-user", "--no-compile", "--only-binary=:all:"]);
    command.arg("--disable-pip-version-check").arg("--target").arg(folder).arg(format!("torch=={VERSION}"));
    command.args(WHEEL_PYTHON);
    // pip unpacks gigabytes, more than the system's temporary folder may hold.
    command.env("TMPDIR", folder);
    if !cuda {
        command.arg("--no-deps");
        if store::target("OS") == "linux" {
            command.args(CPU_COMPANIONS);
        }
    }
    let output = command.output().map_err(|_| no_pip)?;
    if !output.status.success() {
        let log = String::from_utf8_lossy(&output.stderr);
        let cause = log.lines().rfind(|line| line.starts_with("ERROR")).or(log.lines().last());
        return Err(format!(
            "pip could not install torch {VERSION} ({}): check the network, pip's index, free space and that a Linux \
             has glibc 2.28 or later; else {OTHER_WAYS} {VERSION}",
            cause.unwrap_or("it gave no reason")
        ));
    }
    if !cuda {
        for library in UNUSED_ON_CPU {
            fs::remove_file(folder.join("torch/lib").join(library)).ok();
        }
    }
    Ok(())
}
