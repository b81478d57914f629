use std::path::PathBuf;
use std::process::ExitCode;

use hfr_report::printable;

/// Describe a model or a gallery
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hfr info model.hfr\n  hfr info gallery")]
pub struct Info {
    /// A model's file or a gallery's folder
    #[arg(value_name = "MODEL|GALLERY")]
    path: PathBuf,
}

impl Info {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let facts = crate::workflows::describe(&self.path)?;
        let lines = facts.iter().map(|(name, fact)| format!("{name}: {}", printable(fact)));
        super::done(Vec::from_iter(lines).join("\n"))
    }
}
