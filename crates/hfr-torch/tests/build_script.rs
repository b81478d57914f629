//! The build script's decisions, for machines unlike this one.

#[path = "../build/platform.rs"]
mod platform;
#[expect(dead_code, clippy::print_stdout, reason = "the rest talks to cargo")]
#[path = "../build/store.rs"]
mod store;

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

#[test]
fn intel_macs_arm_windows_and_musl_have_no_wheel() {
    assert!([["linux", "aarch64", "gnu"], ["macos", "aarch64", ""]].into_iter().all(platform::has_wheel));
    let without = [["macos", "x86_64", ""], ["windows", "aarch64", "msvc"], ["linux", "x86_64", "musl"]];
    assert!(!without.into_iter().any(platform::has_wheel));
}

#[test]
fn cuda_13_needs_a_recent_driver_and_one_recent_gpu() {
    let obstacle = |driver: &str, capabilities: &str| {
        let answer = |field: &str| if field == "compute_cap" { capabilities } else { driver };
        platform::cuda_13_obstacle(|field| format!("{field}\n{}\n", answer(field))).unwrap_or_default()
    };
    assert_eq!(obstacle("580.65.06", "7.5"), "");
    assert_eq!(obstacle("590.44.01", "6.0\n12.0"), "");
    assert_eq!(obstacle("NVIDIA-SMI has failed.", "[N/A]"), "");
    assert!(obstacle("580.65.06", "7.0").ends_with("compute capability 7.5, and this machine has 7"));
    assert!(
        obstacle("470.256.02", "not a valid field").ends_with("driver 580, and this machine has 470.256")
    );
}

#[test]
fn without_file_locks_the_first_build_to_finish_wins() {
    let data = tempfile::tempdir().unwrap();
    let whole = data.path().join("libtorch-2.11.0");
    let no_lock = |_: &File| io::Result::Err(ErrorKind::Unsupported.into());
    let sign =
        |folder: &Path, name: &str| fs::write(folder.join("maker"), name).map_err(|cause| cause.to_string());
    assert_eq!(store::make(&whole, no_lock, |_| Err("no pip".into())), Err("no pip".into()));
    let overtaken = |folder: &Path| {
        store::make(&whole, no_lock, |folder| sign(folder, "quick"))?;
        sign(folder, "slow")
    };
    store::make(&whole, no_lock, overtaken).unwrap();
    assert_eq!(fs::read_to_string(whole.join("maker")).unwrap(), "quick");
    assert_eq!(fs::read_dir(&data).unwrap().count(), 2, "only the folder and its lock file stay");
}
