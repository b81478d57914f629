//! The `hfr` command. Each module here parses one command's arguments, calls the library and prints.

mod align;
mod arguments;
pub mod console;
mod doctor;
mod enroll;
mod evaluate;
mod export_network;
mod faces;
mod features;
mod gallery;
mod generate;
mod info;
mod search;
mod synthesize;
mod train;
mod verify;

use std::process::ExitCode;

use crate::pipeline::{Recipe, Runtime};
use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use console::Options;
use hfr_store::Cache;

const WALK_THROUGH: &str = "\
From nothing to a candidate list, with no download:
  hfr generate faces
  hfr train faces/train --recipe classic --output model.hfr
  hfr enroll gallery faces/test/photos --model model.hfr
  hfr search gallery faces/test/sketches/person-0150.png

Exit status: 0 done; 1 failed; 2 wrong arguments; 3 done, but for the files named as skipped.";

/// Searches photos with sketches or near-infrared images, and measures how well that works.
#[derive(Parser)]
#[command(name = "hfr", version, after_help = WALK_THROUGH)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    Generate(generate::Generate),
    Align(align::Align),
    Faces(faces::Faces),
    Train(train::Train),
    Enroll(enroll::Enroll),
    Search(search::Search),
    Verify(verify::Verify),
    Evaluate(Box<evaluate::Evaluate>),
    Synthesize(synthesize::Synthesize),
    Features(features::Features),
    ExportNetwork(export_network::ExportNetwork),
    Info(info::Info),
    /// List, check, export, remove from or rebuild a gallery
    #[command(subcommand)]
    Gallery(gallery::Gallery),
    /// Print a recipe with every default spelt out, to start your own from
    #[command(after_help = "Example:\n  hfr recipe classic > mine.toml")]
    Recipe {
        /// A built-in recipe or a TOML file
        #[arg(value_name = "NAME|FILE", default_value = "default")]
        recipe: String,
    },
    /// Check libtorch, the device and the weights, without using the network
    Doctor,
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(hfr completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the command on this process's arguments. Register your own methods first, and it can use them.
pub fn main() -> ExitCode {
    let Arguments { command, options } = Arguments::parse();
    console::exit(options.start("models".into()).and_then(|runtime| run(command, runtime)))
}

fn run(command: Command, mut runtime: Runtime) -> Result<ExitCode> {
    if matches!(command, Command::Enroll(_) | Command::Search(_) | Command::Verify(_) | Command::Gallery(_)) {
        // A cached feature would outlive `gallery remove`.
        runtime.cache = Cache::default();
    }
    match command {
        Command::Generate(command) => command.run(),
        Command::Align(command) => command.run(&runtime),
        Command::Faces(command) => command.run(&runtime),
        Command::Train(command) => command.run(&runtime),
        Command::Enroll(command) => command.run(&runtime),
        Command::Search(command) => command.run(&runtime),
        Command::Verify(command) => command.run(&runtime),
        Command::Evaluate(command) => command.run(runtime),
        Command::Synthesize(command) => command.run(&runtime),
        Command::Features(command) => command.run(&runtime),
        Command::ExportNetwork(command) => command.run(),
        Command::Info(command) => command.run(),
        Command::Gallery(command) => command.run(&runtime),
        Command::Recipe { recipe } => {
            done(Recipe { name: String::new(), ..Recipe::open(&recipe)? }.to_toml())
        }
        Command::Doctor => doctor::run(&runtime),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "hfr", &mut script);
            done(String::from_utf8(script)?)
        }
    }
}

/// Prints a command's result.
fn done(result: impl std::fmt::Display) -> Result<ExitCode> {
    console::print(result)?;
    Ok(ExitCode::SUCCESS)
}

/// Names a file that was left out, by an error that holds its path.
fn name_skipped(cause: impl ToString) {
    tracing::warn!("skipped: {}", hfr_report::printable(&cause.to_string()));
}

/// Logs a model's or a search's warnings.
fn warn_of(warnings: &[String]) {
    warnings.iter().for_each(|warning| tracing::warn!("{}", hfr_report::printable(warning)));
}

/// The exit status of a command that left out `skipped` of its `files`.
fn status(skipped: usize, files: usize) -> Result<ExitCode> {
    anyhow::ensure!(skipped < files, "no file could be used; the lines above say why");
    Ok(ExitCode::from(if skipped == 0 { 0 } else { 3 }))
}

/// Ends a command that wrote something for each of `files` but the skipped ones.
fn wrote(
    what: &str,
    to: &std::path::Path,
    files: usize,
    skipped: &[crate::workflows::Skipped],
) -> Result<ExitCode> {
    skipped.iter().for_each(|file| name_skipped(&file.cause));
    let status = status(skipped.len(), files)?;
    console::print(format!(
        "{what}: {} written to {}, {} skipped",
        files - skipped.len(),
        to.display(),
        skipped.len()
    ))?;
    Ok(status)
}
