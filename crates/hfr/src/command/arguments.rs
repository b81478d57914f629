//! Options that several commands share.

use std::path::PathBuf;

use crate::pipeline::{Recipe, Unpaired};
use crate::workflows::{FaceFiles, Reading};
use hfr_data::SubjectFrom;

/// How loose images are read.
#[derive(clap::Args)]
#[command(next_help_heading = "Images")]
pub struct ImageOptions {
    /// Take the images as already aligned, and do not look for their eyes
    #[arg(long)]
    aligned: bool,
    /// What names the subject of an image in a sub-folder
    #[arg(long, value_name = "folder|file")]
    subject_from: Option<SubjectFrom>,
}

impl ImageOptions {
    pub fn reading(&self) -> Reading {
        Reading { aligned: self.aligned, subject_from: self.subject_from, ..Reading::default() }
    }
}

/// How a data set is read and learned from.
#[derive(clap::Args)]
#[command(next_help_heading = "Data set")]
pub struct DataSetOptions {
    /// The modality to search with, unless there are two and the other is photos
    #[arg(long, value_name = "NAME")]
    probe_modality: Option<String>,
    /// The modality to search in, unless there are two and this is photos
    #[arg(long, value_name = "NAME")]
    gallery_modality: Option<String>,
    /// A data set of other people to train the recipe's synthesizers on
    #[arg(long, value_name = "DATASET")]
    pub synthesis_set: Option<PathBuf>,
    /// Photos of other people, from which the recipe `tuned` synthesizes more probes
    #[arg(long, value_name = "DIR")]
    unpaired: Option<PathBuf>,
    /// Fixes every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    #[command(flatten)]
    images: ImageOptions,
}

impl DataSetOptions {
    pub fn reading(&self) -> Reading {
        let (probe_modality, gallery_modality) = (self.probe_modality.clone(), self.gallery_modality.clone());
        Reading { probe_modality, gallery_modality, ..self.images.reading() }
    }

    /// Gives `files` the unpaired photos, which one of `recipes` must have a use for.
    pub fn add_unpaired(&self, files: &mut FaceFiles, recipes: &[Recipe]) -> anyhow::Result<()> {
        let Some(path) = &self.unpaired else { return Ok(()) };
        anyhow::ensure!(
            recipes.iter().any(Recipe::uses_unpaired),
            "no recipe here learns from unpaired photos; add --recipe tuned, or leave out --unpaired"
        );
        files.unpaired = Some(Unpaired::open(path, &files.modalities)?);
        Ok(())
    }

    pub fn synthesis_files(&self, like: &FaceFiles) -> crate::Result<Option<FaceFiles>> {
        let reading = self.reading().with_modalities(&like.modalities);
        self.synthesis_set.as_ref().map(|path| FaceFiles::open(path, &reading)).transpose()
    }
}
