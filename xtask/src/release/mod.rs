//! `cargo xtask release-check`: what users of single crates and of installs rely on. Too slow for CI.

mod alone;
mod docs;
mod outside;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use hfr::Runtime;

use crate::checkout::in_checkout;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Check {
    /// Each crate's tests and examples, with only its own features
    Alone,
    /// `cargo publish --workspace --dry-run`
    Publish,
    /// `cargo install --git`, then the main commands outside the checkout
    InstallGit,
    /// The same, installed from the packaged crates
    InstallPackaged,
    /// Scratch projects on hfr-ajl alone, and on hfr-features beside their own tch
    Dependents,
    /// The commands in the README and docs
    Docs,
}

/// A clean clone of the last commit, beside an empty folder to work in.
struct Sandbox {
    folder: PathBuf,
    clone: PathBuf,
    /// Kept between runs, so that the dependencies are compiled once.
    target: PathBuf,
}

pub fn check(runtime: &Runtime, wanted: &[Check]) -> Result<()> {
    let folder = tempfile::Builder::new().prefix("hfr-release-check-").tempdir()?;
    let target = std::env::var_os("CARGO_TARGET_DIR").map_or(in_checkout("target"), PathBuf::from);
    let sandbox = Sandbox {
        folder: folder.path().into(),
        clone: folder.path().join("hfr"),
        target: std::path::absolute(target.join("release-check"))?,
    };
    run(Command::new("git")
        .args(["clone", "--quiet"])
        .arg(in_checkout("xtask").join(".."))
        .arg(&sandbox.clone))?;
    for check in Check::value_variants().iter().filter(|check| wanted.is_empty() || wanted.contains(check)) {
        match check {
            Check::Alone => alone::test_each_crate(&sandbox, runtime)?,
            Check::Publish => {
                run(sandbox.cargo(&sandbox.clone).args(["publish", "--workspace", "--dry-run", "--locked"]))?
            }
            Check::InstallGit => outside::install_from_git(&sandbox)?,
            Check::InstallPackaged => outside::install_from_packages(&sandbox)?,
            Check::Dependents => outside::build_dependents(&sandbox)?,
            Check::Docs => docs::run_commands(&sandbox)?,
        }
        hfr::command::console::print(format!("{check:?}: passed"))?;
    }
    Ok(())
}

impl Sandbox {
    /// A command that sees none of the variables by which cargo found this program's libraries.
    fn command(&self, program: impl AsRef<std::ffi::OsStr>, directory: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(directory).env("CARGO_TARGET_DIR", &self.target).env("CARGO_INCREMENTAL", "0");
        command.env_remove("LD_LIBRARY_PATH");
        command
    }

    fn cargo(&self, directory: &Path) -> Command {
        self.command("cargo", directory)
    }

    fn crates(&self) -> Result<Vec<String>> {
        names_in(&self.clone.join("crates"))
    }
}

fn names_in(folder: &Path) -> Result<Vec<String>> {
    let entries = std::fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut names: Vec<String> =
        entries.flatten().map(|entry| entry.file_name().to_string_lossy().into()).collect();
    names.sort();
    Ok(names)
}

fn run(command: &mut Command) -> Result<()> {
    let words =
        [command.get_program()].into_iter().chain(command.get_args()).map(|word| word.to_string_lossy());
    let line = words.collect::<Vec<_>>().join(" ");
    tracing::info!("{line}");
    let status = command.status().with_context(|| format!("cannot start `{line}`"))?;
    ensure!(status.success(), "`{line}` failed; its output is above");
    Ok(())
}
