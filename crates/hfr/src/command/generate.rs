use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use hfr_data::{Canvas, DataSet, Entry, Generator, Look, Split};

/// Draw a data set of people who do not exist
///
/// Half of them go under DIR/train and half under DIR/test. The manifests give their eyes, so no detector is needed.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  hfr generate faces\n  hfr generate night --probes nir --subjects 60")]
pub struct Generate {
    /// A new folder
    dir: PathBuf,
    /// How many people
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(2..=1_000_000))]
    subjects: u32,
    /// What to draw besides photos
    #[arg(long, default_value = "sketches", value_delimiter = ',', value_parser = ["sketches", "nir"])]
    probes: Vec<String>,
    /// Draw each head at some size, tilt and place, as raw images have them
    #[arg(long)]
    unaligned: bool,
    /// Another seed gives other people
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl Generate {
    pub fn run(self) -> Result<ExitCode> {
        let (subjects, folder) = (self.subjects as usize, self.dir.display());
        let is_wanted =
            |look: &Look| *look == Look::Photo || self.probes.iter().any(|name| name == look.modality());
        let looks: Vec<Look> = Look::ALL.into_iter().filter(is_wanted).collect();
        ensure!(
            self.is_free(subjects, &looks),
            "{folder} already holds other files; give a new or empty folder"
        );

        let canvas = if self.unaligned { Canvas::Unaligned } else { Canvas::Framed };
        let (half, mut entries) = (subjects.div_ceil(2), Vec::new());
        for (split, people) in [(Split::Train, 0..half), (Split::Test, half..subjects)] {
            let part =
                Generator::new(self.seed).write(self.dir.join(split.name()), people, &looks, canvas)?;
            entries.extend(part.entries.into_iter().map(|entry| Entry { split: Some(split), ..entry }));
        }
        hfr_data::write_manifest(self.dir.join("manifest.csv"), &entries)?;
        super::done(format!(
            "drew {} images of {half} training and {} test subjects in {folder}",
            entries.len(),
            subjects - half
        ))
    }

    /// An earlier set is drawn again only if none of its files would be left over.
    fn is_free(&self, subjects: usize, looks: &[Look]) -> bool {
        let would_be_redrawn = |entry: &Entry| {
            entry.attributes.contains_key("generator_seed")
                && looks.iter().any(|look| look.modality() == entry.modality)
        };
        let is_alike =
            |set: DataSet| set.subjects().len() == subjects && set.entries.iter().all(would_be_redrawn);
        self.dir.read_dir().map_or(true, |mut children| children.next().is_none())
            || DataSet::open(self.dir.join("manifest.csv"), None).is_ok_and(is_alike)
    }
}
