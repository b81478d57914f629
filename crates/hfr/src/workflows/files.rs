//! A data set on disk, and training on it.

use std::collections::HashSet;
use std::path::Path;

use hfr_align::Frame;
use hfr_data::{DataSet, Split, SubjectFrom};

use crate::Result;
use crate::pipeline::{
    Aligner, Alignment, FaceSet, Modalities, Model, Placement, Recipe, Runtime, Training, Unpaired,
};

/// How files are to be understood, where their layout does not say.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    /// What names the subject of an image in a sub-folder.
    pub subject_from: Option<SubjectFrom>,
    /// The modality of the probes, unless there are two and the other is photos.
    pub probe_modality: Option<String>,
    /// The modality of the gallery, unless there are two and this is photos.
    pub gallery_modality: Option<String>,
    /// The images are already aligned alike.
    pub aligned: bool,
}

impl Reading {
    /// The same reading for a data set that must have these modalities.
    pub fn with_modalities(&self, modalities: &Modalities) -> Self {
        let Modalities { probe, gallery } = modalities.clone();
        Self { probe_modality: Some(probe), gallery_modality: Some(gallery), ..self.clone() }
    }

    pub(super) fn placement(&self) -> Placement {
        if self.aligned { Placement::Aligned } else { Placement::Unknown }
    }
}

/// The files of a data set, with the two modalities to match. No pixels are loaded.
#[derive(Debug, Clone)]
pub struct FaceFiles {
    /// Its name in results.
    pub name: String,
    /// Every file.
    pub data: DataSet,
    /// What the two sides are.
    pub modalities: Modalities,
    /// Photos of other people, for recipes that synthesize probes from them. There are none at first.
    pub unpaired: Option<Unpaired>,
    pub(super) reading: Reading,
}

impl FaceFiles {
    /// Opens a manifest, or a folder with a sub-folder for each modality.
    pub fn open(path: impl AsRef<Path>, reading: &Reading) -> Result<Self> {
        let data = DataSet::open(&path, reading.subject_from)?;
        let roles = data.roles(reading.probe_modality.as_deref(), reading.gallery_modality.as_deref())?;
        Ok(Self {
            name: name_of(path.as_ref()),
            data,
            modalities: roles.into(),
            unpaired: None,
            reading: reading.clone(),
        })
    }

    /// Trains a recipe on every subject but those that the data set keeps for testing.
    ///
    /// Its synthesizers learn from `synthesis_set` if there is one.
    pub fn train(
        &self,
        runtime: &Runtime,
        recipe: &Recipe,
        synthesis_set: Option<&Self>,
        seed: u64,
    ) -> Result<Model> {
        let faces = self.without(Split::Test).faces(runtime, recipe.frame)?;
        let others = synthesis_set.map(|files| files.synthesis_faces(runtime, &faces)).transpose()?;
        if let Some(others) = &others {
            FaceSet::check_disjoint([("data set", &faces), ("synthesis set", others)])?;
        }
        tracing::info!("training {} on {} subjects", recipe.name, faces.subjects().len());
        Training {
            synthesis_set: others.as_ref(),
            unpaired: self.unpaired.as_ref(),
            seed,
            ..Training::on(&faces)
        }
        .fit(runtime, recipe)
    }

    /// Reads the faces into `frame`, unless they were said to be aligned already.
    pub fn faces(&self, runtime: &Runtime, frame: Frame) -> Result<FaceSet> {
        if self.reading.aligned {
            return FaceSet::load_aligned(&self.name, &self.data, self.modalities.clone(), runtime);
        }
        self.aligned_by(Aligner::new(runtime, Alignment::Warped(frame), Placement::Unknown))
    }

    /// Leaves out one side of the data set's own split, unless that is all it has.
    pub(super) fn without(&self, split: Split) -> Self {
        let of_split = self.data.entries.iter().filter(|entry| entry.split == Some(split));
        let left_out: HashSet<&str> = of_split.map(|entry| &*entry.subject).collect();
        let mut rest = self.clone();
        if !left_out.is_empty() && left_out.len() < self.data.subjects().len() {
            tracing::info!("leaving out the {} {} subjects of {}", left_out.len(), split.name(), self.name);
            rest.data.entries.retain(|entry| !left_out.contains(&*entry.subject));
        }
        rest
    }

    pub(super) fn aligned_by(&self, aligner: Aligner) -> Result<FaceSet> {
        FaceSet::load(&self.name, &self.data, self.modalities.clone(), aligner)
    }

    /// These faces, warped into the frame of `like` to train its synthesizers.
    pub(super) fn synthesis_faces(&self, runtime: &Runtime, like: &FaceSet) -> Result<FaceSet> {
        let alignment = Alignment::Warped(like.frame(runtime)?);
        self.aligned_by(Aligner::new(runtime, alignment, Placement::Unknown))?.as_synthesis_set_for(like)
    }
}

/// A folder's name or a file's stem. A `manifest.csv` goes by its folder.
pub(super) fn name_of(path: &Path) -> String {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let name = match path.file_stem() {
        _ if path.is_dir() => path.file_name(),
        Some(stem) if stem.eq_ignore_ascii_case("manifest") => path.parent().and_then(Path::file_name),
        stem => stem,
    };
    name.unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
