//! The data sets of `sets.toml`, found under the data folder and read once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use hfr::pipeline::{Aligner, Alignment, Face, Modalities, Placement};
use hfr::workflows::Inputs;
use hfr::{FaceSet, Runtime};
use hfr_align::Frame;
use hfr_data::{DataSet, Entry, Generator, Look};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::Deserialize;

use crate::experiment::Distractors;
use crate::layouts::fs2k;

/// A file in a set's folder whose text goes beside every figure, such as where the copy came from.
const NOTE: &str = "note.txt";

const GENERATOR_SEED: u64 = 0;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Declared {
    pub about: String,
    /// How many subjects the makers' set has.
    pub subjects: Option<usize>,
    pub frame: Option<Frame>,
    /// The probes' modality, if not `sketches`.
    probes: Option<String>,
    pub generated: bool,
    /// What must stand beside its figures, whoever's copy it is.
    pub note: Option<String>,
}

impl Declared {
    pub fn probe_modality(&self) -> &str {
        self.probes.as_deref().unwrap_or(Look::Sketch.modality())
    }

    /// How generated probes of this set look.
    pub fn probe_look(&self) -> Result<Look> {
        let probes = self.probe_modality();
        Look::ALL.into_iter().find(|look| look.modality() == probes).context("no such faces can be generated")
    }
}

/// How an experiment frames its images.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SetFrame {
    pub frame: Frame,
    /// Whether the detector is used even where a set's own frame is known.
    pub detect: bool,
}

impl From<Frame> for SetFrame {
    fn from(frame: Frame) -> Self {
        Self { frame, detect: false }
    }
}

pub struct Sets<'a> {
    runtime: &'a Runtime,
    data: PathBuf,
    declared: BTreeMap<String, Declared>,
    loaded: Vec<(PathBuf, SetFrame, FaceSet)>,
}

impl<'a> Sets<'a> {
    pub fn new(runtime: &'a Runtime, data: &Path) -> Result<Self> {
        let declared = hfr::pipeline::parse_toml("xtask/sets.toml", include_str!("../sets.toml"))?;
        Ok(Self { runtime, data: data.to_owned(), declared, loaded: Vec::new() })
    }

    /// A set that is not declared is a plain folder under the data folder.
    pub fn declared(&self, name: &str) -> Declared {
        self.declared
            .get(name)
            .cloned()
            .unwrap_or_else(|| Declared { about: format!("the set {name}"), ..Declared::default() })
    }

    /// The frame of a set's makers, or else the default one.
    #[cfg(any(test, feature = "torch"))]
    pub fn frame(&self, name: &str) -> Frame {
        self.declared(name).frame.unwrap_or_default()
    }

    /// What to put where, for those of `names` that are missing.
    pub fn remedy(&self, names: &[&str]) -> Option<String> {
        let missing =
            names.iter().filter(|name| !self.declared(name).generated && !self.data.join(name).is_dir());
        let places = missing
            .map(|name| format!("{} in {}", self.declared(name).about, self.data.join(name).display()));
        let places: Vec<String> = places.collect();
        (!places.is_empty()).then(|| format!("put {} (see data/README.md)", places.join(", and ")))
    }

    pub fn note(&self, name: &str) -> Option<String> {
        let text = std::fs::read_to_string(self.data.join(name).join(NOTE)).ok()?;
        Some(text.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// The pairs of a named set, aligned.
    pub fn faces(&mut self, name: &str, set_frame: impl Into<SetFrame>) -> Result<FaceSet> {
        self.faces_at(name, &self.data.join(name), set_frame.into())
    }

    /// The pairs in any folder, which is known by the declared set of the same name if there is one.
    pub fn faces_in(&mut self, folder: &Path, set_frame: SetFrame) -> Result<FaceSet> {
        let name =
            std::path::absolute(folder)?.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        self.faces_at(&name, folder, set_frame)
    }

    fn faces_at(&mut self, name: &str, folder: &Path, set_frame: SetFrame) -> Result<FaceSet> {
        if let Some((.., faces)) =
            self.loaded.iter().find(|(path, how, _)| path == folder && *how == set_frame)
        {
            return Ok(faces.clone());
        }
        let declared = self.declared(name);
        let faces = if declared.generated {
            generate(name, &declared, set_frame.frame)?
        } else {
            let data = match fs2k::is_in(folder) && hfr_data::manifest_in(folder)?.is_none() {
                true => DataSet { entries: fs2k::entries(folder)? },
                false => DataSet::open(folder, None).map_err(|error| reworded(name, error))?,
            };
            let roles =
                data.roles(declared.probes.as_deref(), None).map_err(|error| reworded(name, error))?;
            FaceSet::load(name, &data, roles.into(), self.aligner(name, set_frame))?
        };
        self.loaded.push((folder.to_owned(), set_frame, faces.clone()));
        Ok(faces)
    }

    /// A seeded choice of a set's images in the gallery's modality, aligned. Each that the detector refuses
    /// gives way to the next.
    pub fn distractors(
        &self,
        wanted: &Distractors,
        modalities: &Modalities,
        set_frame: SetFrame,
        seed: u64,
    ) -> Result<Vec<Face>> {
        ensure!(
            !self.declared(&wanted.set).generated,
            "`distractors.set` names a folder of images, and {:?} is drawn in memory; write other people under --data with `hfr generate DIR --seed 1`, and name that folder",
            wanted.set
        );
        let folder = self.data.join(&wanted.set);
        let mut entries = Inputs::distractors(&folder, modalities)?.entries;
        let (found, images) = (entries.len(), wanted.images);
        ensure!(
            found >= images,
            "{} has {found} {}, and the protocol takes {images}; add the rest",
            folder.display(),
            modalities.gallery
        );
        entries.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        let (mut faces, mut untried) = (Vec::new(), &entries[..]);
        while faces.len() < images && !untried.is_empty() {
            let (next, rest) = untried.split_at(untried.len().min(images - faces.len()));
            faces.extend(self.aligner(&wanted.set, set_frame).distractors(next)?);
            untried = rest;
        }
        ensure!(
            faces.len() == images,
            "only {} images in {} show one face, and the protocol takes {images}; add more",
            faces.len(),
            folder.display()
        );
        Ok(faces)
    }

    fn aligner(&self, name: &str, SetFrame { frame, detect }: SetFrame) -> Aligner<'a> {
        let placement =
            self.declared(name).frame.filter(|_| !detect).map_or(Placement::Unknown, Placement::Within);
        Aligner::new(self.runtime, Alignment::Warped(frame), placement)
    }
}

/// Replaces the remedies that name options of the `hfr` command.
fn reworded(name: &str, error: hfr_data::Error) -> anyhow::Error {
    match error {
        hfr_data::Error::SubjectUnclear { path } => anyhow!(
            "{} is in a sub-folder, which may be a person or only a batch; give {name} a manifest.csv that names each image's subject (see data/README.md)",
            path.display()
        ),
        hfr_data::Error::RolesUnclear { present } => anyhow!(
            "{name} has the modalities {}; keep two, and call the gallery's `photos` or declare the set's `probes` in xtask/sets.toml",
            present.join(", ")
        ),
        other => other.into(),
    }
}

fn generate(name: &str, declared: &Declared, frame: Frame) -> Result<FaceSet> {
    let look = declared.probe_look()?;
    let face = |subject: usize, look: Look| -> Result<Face> {
        let (portrait, subject) =
            (Generator::new(GENERATOR_SEED).framed(subject, look, 0), Generator::subject_name(subject));
        let (path, modality) =
            (format!("{name}/{}/{subject}.png", look.modality()).into(), look.modality().into());
        let attributes = [(Face::GENERATOR_COLUMN.into(), GENERATOR_SEED.to_string())].into();
        let entry = Entry { path, subject, modality, attributes, ..Entry::default() };
        Ok(Face::new(entry, frame.warp(&portrait.image, portrait.eyes)?))
    };
    let pair = |subject| Ok((face(subject, look)?, face(subject, Look::Photo)?));
    let pairs: Vec<_> =
        (0..declared.subjects.unwrap_or_default()).into_par_iter().map(pair).collect::<Result<_>>()?;
    let modalities = Modalities { probe: look.modality().into(), gallery: Look::Photo.modality().into() };
    Ok(FaceSet::from_pairs(name, Alignment::Warped(frame), modalities, pairs))
}
