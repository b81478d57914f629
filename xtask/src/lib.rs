//! Declares and drives the papers' experiments. All composition lives in the `hfr` crate.

#[cfg(feature = "torch")]
mod bench;
mod checkout;
mod experiment;
mod layouts;
mod mask;
mod plan;
mod programme;
mod provenance;
#[cfg(feature = "torch")]
mod release;
mod reproduce;
mod run;
mod sets;
mod settings;
mod shard;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};
use hfr::command::console::{self, Options};

use checkout::in_checkout;

/// Reruns the experiments of the AJL and JDL papers.
#[derive(Parser)]
#[command(name = "xtask", bin_name = "cargo xtask")]
struct Arguments {
    #[command(subcommand)]
    task: Task,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Task {
    /// Run the experiments whose data is present, and write results.csv and report.html
    Reproduce(reproduce::Reproduce),
    /// Give FS2K or RAP3DF a manifest, for the experiments and the hfr command
    Prepare(layouts::Prepare),
    /// Write the report of a run whose shards have all finished
    Merge {
        /// The shards' --out folder [default: results]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Check the last commit as users of single crates and of installs meet it
    #[cfg(feature = "torch")]
    ReleaseCheck {
        /// Which checks to run [default: all]
        checks: Vec<release::Check>,
    },
    /// Time hfr beside its peers, check that their answers agree, and write bench.csv
    #[cfg(feature = "torch")]
    Bench(bench::Bench),
    #[cfg(feature = "torch")]
    #[command(hide = true)]
    Measure(bench::Measure),
    /// Show the size of the cache
    Cache {
        /// Then empty it
        #[arg(long)]
        clear: bool,
    },
}

/// Runs `cargo xtask` on this process's arguments. Register your own methods first, and experiments can name them.
pub fn main() -> ExitCode {
    console::exit(run(Arguments::parse()).map(|()| ExitCode::SUCCESS))
}

fn run(Arguments { task, mut options }: Arguments) -> Result<()> {
    options.cache.get_or_insert_with(|| in_checkout("cache"));
    match task {
        Task::Reproduce(reproduce) => reproduce.run(&options),
        Task::Prepare(prepare) => prepare.run(),
        Task::Merge { out } => shard::merge(&out.unwrap_or_else(|| in_checkout("results")), options),
        #[cfg(feature = "torch")]
        Task::ReleaseCheck { checks } => release::check(&options.start(in_checkout("models"))?, &checks),
        #[cfg(feature = "torch")]
        Task::Bench(bench) => bench.run(options),
        #[cfg(feature = "torch")]
        Task::Measure(measure) => measure.run(),
        Task::Cache { clear } => {
            let cache = options.start(in_checkout("models"))?.cache;
            let sizes = cache.sizes();
            let megabytes = |bytes: u64| bytes as f64 / 1e6;
            for size in &sizes {
                console::print(format!(
                    "{:24}{:8} files {:10.1} MB",
                    size.stage,
                    size.files,
                    megabytes(size.bytes)
                ))?;
            }
            if clear {
                cache.clear()?;
            }
            let total = megabytes(sizes.iter().map(|size| size.bytes).sum());
            Ok(console::print(format!("{total:.1} MB {}", if clear { "cleared" } else { "in all" }))?)
        }
    }
}
