//! `cargo xtask bench`: hfr beside the tools that it replaces, and its commands as whole processes.

mod commands;
mod cuda;
mod duel;
mod experiments;
mod injection;
mod learning;
mod networks;
mod peers;
mod process;
mod search;
mod synthesis;
mod table;
mod workload;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use hfr::command::console::{self, Options};
use hfr::pipeline::DeviceChoice;
use hfr_synth::Pix2pixSize;
use hfr_torch::Device;

use self::commands::Commands;
use self::duel::Duel;
use self::peers::Peers;
pub use self::peers::installed_libtorch;
pub use self::process::Measure;
use self::process::Program;
use self::table::Table;
use self::workload::Workload;
use crate::checkout::in_checkout;

#[derive(clap::Args)]
pub struct Bench {
    /// What to time [default: all but cuda, commands, limits and experiments]
    #[arg(value_name = "NAME")]
    names: Vec<Name>,
    /// The folder that holds `cuhk`, and `cufsf` if you have it [default: use generated faces]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Write the tables here and leave docs/performance.md alone [default: results]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Shrink all work, to try the set-up. The times then mean little
    #[arg(long)]
    quick: bool,
    /// A Python that has the peers already [default: install them in the target folder]
    #[arg(long, value_name = "FILE")]
    python: Option<PathBuf>,
    /// The hfr program to time [default: build it]
    #[arg(long, value_name = "FILE")]
    hfr: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
enum Name {
    /// RSLCR against PyTorch
    Rslcr,
    /// Joint dictionary learning against SPAMS
    Jdl,
    /// AJL's EM against NumPy
    Em,
    /// PCA against scikit-learn
    Pca,
    /// One probe in a million templates against FAISS
    Search,
    /// The same for 256 probes
    SearchBatch,
    /// Enrolment against VGG-16 in PyTorch
    Enroll,
    /// VGG-16 in tch against PyTorch
    Vgg,
    /// VGG-16 as hfr runs it on a CPU against PyTorch
    VggWinograd,
    /// A training step against PyTorch
    Pix2pix,
    /// The same for the compact networks
    Pix2pixCompact,
    /// A GPU's features and ranks against the CPU's, and its speed against PyTorch
    Cuda,
    /// Every hfr command, small and ten times larger
    Commands,
    /// The largest stated sizes of hfr search and hfr train
    Limits,
    /// Every experiment, small and ten times larger
    Experiments,
}

impl Bench {
    pub fn run(mut self, mut options: Options) -> Result<()> {
        if self.names.is_empty() {
            self.names.extend(Name::value_variants().iter().filter(|&&name| name < Name::Cuda));
        }
        self.names.sort_unstable();
        self.names.dedup();
        // Only `cuda` uses a GPU, and nothing is cached.
        let gpu = if options.device == DeviceChoice::Cpu { DeviceChoice::Cpu } else { DeviceChoice::Cuda };
        (options.device, options.cache) = (DeviceChoice::Cpu, None);
        let runtime = options.start(in_checkout("models"))?;
        if self.names.contains(&Name::Cuda) {
            hfr::Runtime::new(Vec::new(), gpu).device()?;
        }
        let out = std::path::absolute(self.out.clone().unwrap_or_else(|| in_checkout("results")))?;
        let unwritable = || format!("cannot write in {}; give another --out", out.display());
        std::fs::create_dir_all(&out).with_context(unwritable)?;
        let scratch = tempfile::tempdir_in(&out).with_context(unwritable)?;
        let work = Workload::new(&runtime, self.data.as_deref(), scratch.path(), self.quick)?;
        let peers = Peers::new(self.python.clone(), scratch.path());

        let (mut duels, mut on_cpu) = (Vec::new(), 0);
        for &name in self.names.iter().filter(|&&name| name <= Name::Cuda) {
            for duel in name.duels(&work, &peers, gpu)? {
                tracing::info!("{duel}");
                duels.push(duel);
            }
            on_cpu += usize::from(name < Name::Cuda);
            std::fs::write(out.join("bench.csv"), duel::csv(&duels))?;
        }
        let (on_cpu, on_gpu) = duels.split_at(on_cpu);
        let caption = format!("{} Faces: {}.", table::machine(), work.faces_name());
        self.publish(&out, duel::table("peers", &caption, on_cpu), on_cpu.len() == Name::Cuda as usize)?;
        self.publish(&out, duel::table("cuda", &caption, on_gpu), gpu == DeviceChoice::Cuda)?;

        if self.names.iter().any(|&name| matches!(name, Name::Commands | Name::Limits)) {
            let program = self.hfr.clone().map_or_else(commands::build, Ok)?;
            let commands = Commands { work: &work, hfr: Program::new(&program, &runtime, &options)? };
            if self.names.contains(&Name::Commands) {
                self.publish(&out, commands.at_two_sizes()?, true)?;
            }
            if self.names.contains(&Name::Limits) {
                self.publish(&out, commands.at_the_limits()?, true)?;
            }
        }
        if self.names.contains(&Name::Experiments) {
            let xtask = Program::new(&std::env::current_exe()?, &runtime, &options)?;
            self.publish(&out, experiments::at_two_sizes(&work, &xtask)?, true)?;
        }
        let wrong: Vec<&str> = duels.iter().filter(|duel| !duel.agrees).map(|duel| &*duel.name).collect();
        ensure!(wrong.is_empty(), "the answers of {} do not agree; the table says how", wrong.join(", "));
        Ok(())
    }

    /// Prints and saves a table. One that is not `whole` only updates rows measured on a like machine.
    fn publish(&self, out: &std::path::Path, mut table: Table, whole: bool) -> Result<()> {
        if table.rows.is_empty() {
            return Ok(());
        }
        if self.quick {
            table.caption += " Shrunken by `--quick`.";
        }
        console::print(&table)?;
        std::fs::write(out.join(format!("bench-{}.md", table.name)), table.to_string())?;
        let path = in_checkout("docs/performance.md");
        if self.out.is_none()
            && !self.quick
            && let Some(page) = table.placed_in(&std::fs::read_to_string(&path).unwrap_or_default(), whole)
        {
            std::fs::write(&path, page)?;
            tracing::info!("updated {}", path.display());
        }
        Ok(())
    }
}

impl Name {
    fn duels(self, work: &Workload, peers: &Peers, gpu: DeviceChoice) -> Result<Vec<Duel>> {
        let duel = match self {
            Self::Rslcr => synthesis::rslcr(work, peers),
            Self::Jdl => learning::jdl(work, peers),
            Self::Em => learning::em(work, peers),
            Self::Pca => learning::pca(work, peers),
            Self::Search => search::search(work, peers, 1),
            Self::SearchBatch => search::search(work, peers, 256),
            Self::Enroll => networks::enroll(work, peers),
            Self::Vgg => networks::vgg(work, peers, Some(Device::Cpu)),
            Self::VggWinograd => networks::vgg(work, peers, None),
            Self::Pix2pix => synthesis::pix2pix(work, peers, Pix2pixSize::Paper, Device::Cpu),
            Self::Pix2pixCompact => synthesis::pix2pix(work, peers, Pix2pixSize::Compact, Device::Cpu),
            Self::Cuda => return cuda::check(work, peers, gpu),
            Self::Commands | Self::Limits | Self::Experiments => return Ok(Vec::new()),
        };
        Ok(vec![duel?])
    }
}
