//! Data sets whose makers' folders do not say who is who, and `cargo xtask prepare`, which gives them a manifest.

pub mod fs2k;
mod rap3df;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use hfr::pipeline::Role;
use hfr_data::{Entry, MANIFEST_NAME, Split};

use crate::checkout::in_checkout;

#[derive(clap::Args)]
pub struct Prepare {
    /// Which data set it is
    set: Set,
    /// Its folder, as its makers ship it
    source: PathBuf,
    /// Where the manifest goes, with any images that must be converted [default: data/SET]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Set {
    Fs2k,
    Rap3df,
}

impl Prepare {
    pub fn run(&self) -> Result<()> {
        let name = match self.set {
            Set::Fs2k => "fs2k",
            Set::Rap3df => "rap3df",
        };
        let out = self.out.clone().unwrap_or_else(|| in_checkout("data").join(name));
        let manifest = out.join(MANIFEST_NAME);
        let is_free = !manifest.exists() && (matches!(self.set, Set::Fs2k) || is_empty(&out));
        ensure!(
            is_free,
            "{} already holds files, which were left as they are; choose another --out",
            out.display()
        );
        let entries = match self.set {
            Set::Fs2k => fs2k::entries(&std::path::absolute(&self.source)?)?,
            Set::Rap3df => rap3df::convert(&self.source, &out)?,
        };
        std::fs::create_dir_all(&out)
            .with_context(|| format!("cannot make {}; choose another --out", out.display()))?;
        hfr_data::write_manifest(&manifest, &entries)?;
        Ok(hfr::command::console::print(format!(
            "listed {} images in {}",
            entries.len(),
            manifest.display()
        ))?)
    }
}

fn is_empty(folder: &Path) -> bool {
    folder.read_dir().map_or(true, |mut files| files.next().is_none())
}

/// A photo and the probe that shows the same picture.
struct Shot<'a> {
    subject: &'a str,
    name: &'a str,
    split: Split,
    /// `Gallery` is the photo's role and `Probe` the probe's. The other image of the two is not named.
    role: Option<Role>,
}

impl Shot<'_> {
    fn entries(&self, photo: PathBuf, probe: PathBuf, probe_modality: &str) -> [Entry; 2] {
        [(photo, "photos", Role::Gallery), (probe, probe_modality, Role::Probe)].map(
            |(path, modality, role)| {
                let mut entry = Entry {
                    path,
                    subject: self.subject.into(),
                    modality: modality.into(),
                    ..Entry::default()
                };
                entry.split = Some(self.split);
                entry.attributes.insert(Entry::SHOT_COLUMN.into(), self.name.into());
                entry
                    .attributes
                    .extend((self.role == Some(role)).then(|| (Role::COLUMN.into(), role.name().into())));
                entry
            },
        )
    }
}
