use std::path::{Path, PathBuf};
use std::process::ExitCode;

use hfr_data::{MANIFEST_NAME, SubjectFrom};

use crate::pipeline::Runtime;
use crate::workflows::{FoundFaces, find_faces};

/// List every face with its eyes, as a manifest to edit and enroll
///
/// Each face has a row, the largest first. Keep the rows that you want, and name their subjects.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hfr faces party.jpg --draw numbered > party.csv")]
pub struct Faces {
    /// Images, folders or manifests
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Also write each image here, with its faces boxed and numbered
    #[arg(long, value_name = "DIR")]
    draw: Option<PathBuf>,
    /// What names the subject of an image in a sub-folder
    #[arg(long, value_name = "folder|file")]
    subject_from: Option<SubjectFrom>,
}

impl Faces {
    pub fn run(self, runtime: &Runtime) -> anyhow::Result<ExitCode> {
        let images = hfr_data::list(&self.paths, self.subject_from)?;
        let FoundFaces { entries, files, skipped } = find_faces(runtime, &images, self.draw.as_deref())?;
        skipped.iter().for_each(|file| super::name_skipped(&file.cause));
        let status = super::status(skipped.len(), files)?;
        // No image lies under a manifest, so every path is absolute and the text may be saved anywhere.
        super::console::print(hfr_data::manifest_csv(Path::new(MANIFEST_NAME), &entries)?)?;
        Ok(status)
    }
}
