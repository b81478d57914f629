//! A data set's faces in two modalities.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use hfr_align::Frame;
use hfr_data::{DataSet, Entry, Eyes, Image, Point, Roles, Split};
use hfr_store::Key;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::pipeline::{Aligner, Alignment, Face, Placement, Runtime, Side};
use crate::{Error, Result};

/// Enough faces for a steady median of their eye positions.
const FACES_TO_MEASURE: usize = 25;

/// The names of the modalities being matched.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Modalities {
    /// That of the probes, such as `sketches`.
    pub probe: String,
    /// That of the gallery, such as `photos`.
    pub gallery: String,
}

impl Modalities {
    /// The probe modality of a model that takes probes of every kind.
    pub const ANY: &str = "any";

    /// The modality of one side.
    pub fn of(&self, side: Side) -> &str {
        match side {
            Side::Probe => &self.probe,
            Side::Reference => &self.gallery,
        }
    }
}

impl From<Roles> for Modalities {
    fn from(Roles { probe, gallery }: Roles) -> Self {
        Self { probe, gallery }
    }
}

/// A file in which no single face was found. In a test it counts as a miss.
#[derive(Debug, Clone)]
pub struct Unaligned {
    /// The role it would have had.
    pub side: Side,
    /// The file.
    pub entry: Entry,
}

/// The aligned faces of the subjects that a data set shows in both modalities.
#[derive(Debug, Clone)]
pub struct FaceSet {
    /// The set's name in results.
    pub name: String,
    /// How every face is aligned.
    pub alignment: Alignment,
    /// What the two sides are.
    pub modalities: Modalities,
    /// The faces in the probe modality, by subject.
    pub probes: Vec<Face>,
    /// The faces in the gallery modality, by subject.
    pub references: Vec<Face>,
    /// Corresponding faces, as indices into `probes` and `references`.
    pub pairs: Vec<(usize, usize)>,
    /// The files that could not be aligned.
    pub unaligned: Vec<Unaligned>,
}

impl FaceSet {
    /// Reads and aligns a data set. Unpaired files and files with no single face are named in warnings.
    pub fn load(name: &str, data: &DataSet, modalities: Modalities, aligner: Aligner) -> Result<Self> {
        let pairing = data.pairs(&modalities.probe, &modalities.gallery).pairs;
        let mut set = Self::empty(name, aligner.alignment, modalities);
        let mut places = BTreeMap::new();
        for side in Side::BOTH {
            let mut seen = HashSet::new();
            let indices =
                pairing.iter().map(|&(probe, reference)| if side == Side::Probe { probe } else { reference });
            let indices: Vec<usize> = indices.filter(|&index| seen.insert(index)).collect();
            let entries: Vec<Entry> = indices.iter().map(|&index| data.entries[index].clone()).collect();
            for (face, index) in aligner.align_all(&entries)?.into_iter().zip(indices) {
                match face {
                    Ok(face) => drop(places.insert(index, set.push(side, face))),
                    Err(error @ Error::Unaligned { .. }) => {
                        tracing::warn!("{error}");
                        set.unaligned.push(Unaligned { side, entry: data.entries[index].clone() });
                    }
                    Err(error) => return Err(error),
                }
            }
        }
        set.pairs = pairing.iter().filter_map(|(a, b)| Some((*places.get(a)?, *places.get(b)?))).collect();
        set.require_subjects(1)?;
        Ok(set)
    }

    /// Reads a data set whose images are already aligned alike.
    pub fn load_aligned(
        name: &str,
        data: &DataSet,
        modalities: Modalities,
        runtime: &Runtime,
    ) -> Result<Self> {
        let references: Vec<_> =
            data.entries.iter().filter(|entry| entry.modality == modalities.gallery).collect();
        let missing = || Error::MissingModality { name: name.into(), modality: modalities.gallery.clone() };
        let first = Image::open(&references.first().ok_or_else(missing)?.path)?;
        let alignment = Alignment::AsGiven { width: first.width(), height: first.height(), eyes: None };
        Self::load(name, data, modalities, Aligner::new(runtime, alignment, Placement::Aligned))
    }

    /// A set from (probe, reference) pairs that are already in memory.
    pub fn from_pairs(
        name: &str,
        alignment: Alignment,
        modalities: Modalities,
        pairs: impl IntoIterator<Item = (Face, Face)>,
    ) -> Self {
        let mut set = Self::empty(name, alignment, modalities);
        for (probe, reference) in pairs {
            let pair = (set.push(Side::Probe, probe), set.push(Side::Reference, reference));
            set.pairs.push(pair);
        }
        set
    }

    fn empty(name: &str, alignment: Alignment, modalities: Modalities) -> Self {
        let (probes, references, pairs, unaligned) = Default::default();
        Self { name: name.into(), alignment, modalities, probes, references, pairs, unaligned }
    }

    fn push(&mut self, side: Side, face: Face) -> usize {
        let faces = if side == Side::Probe { &mut self.probes } else { &mut self.references };
        faces.push(face);
        faces.len() - 1
    }

    /// The faces of one side.
    pub fn side(&self, side: Side) -> &[Face] {
        if side == Side::Probe { &self.probes } else { &self.references }
    }

    /// One side's face of each pair.
    pub fn paired(&self, side: Side) -> Vec<&Face> {
        let index =
            |&(probe, reference): &(usize, usize)| if side == Side::Probe { probe } else { reference };
        self.pairs.iter().map(|pair| &self.side(side)[index(pair)]).collect()
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        Side::BOTH.into_iter().flat_map(|side| self.entries_of(side))
    }

    /// The files of one side, whether or not a face was found in them.
    pub fn entries_of(&self, side: Side) -> impl Iterator<Item = &Entry> {
        let unaligned = self.unaligned.iter().filter(move |file| file.side == side).map(|file| &file.entry);
        self.side(side).iter().map(|face| &*face.entry).chain(unaligned)
    }

    /// Every subject's name, sorted.
    pub fn subjects(&self) -> Vec<&str> {
        self.entries().map(|entry| &*entry.subject).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The subjects that the set's makers put in `split`.
    pub fn subjects_in(&self, split: Split) -> Vec<String> {
        let entries = self.entries().filter(|entry| entry.split == Some(split));
        entries.map(|entry| entry.subject.clone()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The part of the set that shows these subjects.
    pub fn select(&self, subjects: &[impl AsRef<str>]) -> Self {
        let wanted: HashSet<&str> = subjects.iter().map(AsRef::as_ref).collect();
        self.filter(|entry| wanted.contains(&*entry.subject))
    }

    /// The part of the set whose files `keep` accepts.
    pub(crate) fn filter(&self, keep: impl Fn(&Entry) -> bool) -> Self {
        let mut part = Self::empty(&self.name, self.alignment, self.modalities.clone());
        let [probes, references] = Side::BOTH.map(|side| {
            let place = |face: &Face| keep(&face.entry).then(|| part.push(side, face.clone()));
            self.side(side).iter().map(place).collect::<Vec<_>>()
        });
        part.pairs = self.pairs.iter().filter_map(|&(a, b)| probes[a].zip(references[b])).collect();
        part.unaligned = self.unaligned.iter().filter(|file| keep(&file.entry)).cloned().collect();
        part
    }

    /// This set made ready to train synthesizers for `faces`: grey on each side where those are.
    pub fn as_synthesis_set_for(mut self, faces: &Self) -> Result<Self> {
        if let Some(side) =
            Side::BOTH.into_iter().find(|&side| self.modalities.of(side) != faces.modalities.of(side))
        {
            return Err(Error::MissingModality {
                name: self.name,
                modality: faces.modalities.of(side).into(),
            });
        }
        for (own, theirs) in [(&mut self.probes, &faces.probes), (&mut self.references, &faces.references)] {
            if theirs.iter().all(|face| face.image.channels() == 1) {
                *own = own.iter().map(Face::grey).collect();
            }
        }
        Ok(self)
    }

    /// Fails if two of the named sets share a reference image.
    pub(crate) fn check_disjoint<'a>(sets: impl IntoIterator<Item = (&'static str, &'a Self)>) -> Result<()> {
        let mut seen = HashMap::new();
        for (second, set) in sets {
            // The file's hash finds the same image where it was aligned in another way.
            let keys: Vec<_> = set.references.par_iter().map(Face::keys).collect();
            for (face, keys) in set.references.iter().zip(keys) {
                let mut holders = keys.into_iter().map(|key| *seen.entry(key).or_insert(second));
                if let Some(first) = holders.find(|&first| first != second) {
                    return Err(Error::Overlap { path: face.entry.path.clone(), first, second });
                }
            }
        }
        Ok(())
    }

    /// Fails unless this many subjects have a pair.
    pub fn require_subjects(&self, needed: usize) -> Result<()> {
        let found = self.paired(Side::Probe).into_iter().map(Face::subject).collect::<HashSet<_>>().len();
        if found >= needed {
            return Ok(());
        }
        let Modalities { probe, gallery } = self.modalities.clone();
        Err(Error::TooFewSubjects { name: self.name.clone(), found, needed, probe, gallery })
    }

    /// A hash of the pixels, subjects and pairs. It does not depend on where the files are.
    pub fn fingerprint(&self) -> Key {
        let faces = self.probes.par_iter().chain(&self.references);
        let faces: Vec<Key> = faces.map(Face::fingerprint).collect();
        let unaligned: Vec<_> = self.unaligned.iter().map(|file| (file.side, &file.entry.subject)).collect();
        Key::of(&(self.alignment, faces, &self.pairs, unaligned))
    }

    /// The set's frame, if it can be known without a download.
    pub(crate) fn frame_at_hand(&self, runtime: &Runtime) -> Option<Frame> {
        let has_eyes = self.references.iter().take(FACES_TO_MEASURE).any(|face| face.entry.eyes.is_some());
        (has_eyes || runtime.weights.find(&hfr_weights::YUNET).is_some()).then(|| self.frame(runtime).ok())?
    }

    /// The set's frame. If its makers aligned it, the eyes come from its manifest or from the detector.
    pub fn frame(&self, runtime: &Runtime) -> Result<Frame> {
        if let Some(frame) = self.alignment.frame() {
            return Ok(frame);
        }
        let faces = &self.references[..self.references.len().min(FACES_TO_MEASURE)];
        let mut found: Vec<Eyes> = faces.iter().filter_map(|face| face.entry.eyes).collect();
        if found.is_empty() {
            let detector = runtime.detector()?;
            found = faces.par_iter().filter_map(|face| detector.eyes(&face.image).ok()).collect();
        }
        if found.is_empty() {
            return Err(Error::Unaligned { path: self.name.clone().into(), cause: hfr_align::Error::NoFace });
        }
        let median = |coordinate: fn(&Eyes) -> f32| {
            let mut values: Vec<f32> = found.iter().map(coordinate).collect();
            values.sort_by(f32::total_cmp);
            values[values.len() / 2]
        };
        let left = Point { x: median(|eyes| eyes.left.x), y: median(|eyes| eyes.left.y) };
        let right = Point { x: median(|eyes| eyes.right.x), y: median(|eyes| eyes.right.y) };
        let (width, height) = self.alignment.size();
        Ok(Frame { width, height, eyes: Eyes { left, right } })
    }
}
