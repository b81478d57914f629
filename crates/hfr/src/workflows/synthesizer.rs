//! One synthesis method, fitted to a data set, with its file.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use hfr_align::Frame;
use hfr_data::{Image, Split};
use hfr_store::Key;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::inputs::digests;
use super::outputs::Output;
use crate::pipeline::stored::SYNTHESIZER;
use crate::pipeline::{
    Aligner, Alignment, Face, FaceSet, Modalities, Runtime, SavedSynthesizer, Side, Synthesis,
    SynthesisMethod, Training,
};
use crate::workflows::{FaceFiles, Inputs, Protected, Skipped};
use crate::{Result, progress};

const OUTPUT: Output = Output { command: "hfr synthesize" };

/// Faces in memory at once. RSLCR prepares for seconds on each call, so it is many.
const BATCH: usize = 600;

/// Redraws faces of a data set's probe modality as its gallery modality.
///
/// The patch methods keep their training images, so its file is as personal as the data set.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Synthesizer {
    saved: SavedSynthesizer,
    /// The hash of each training file that it may be asked for, and its image from other people's pairs.
    #[serde(skip)]
    held_out: HashMap<Key, Image>,
}

impl Synthesizer {
    /// Fits `method` to all but the data set's test subjects.
    ///
    /// A face that is drawn from its own pair comes out as a copy of that pair. So the subjects of `inputs`
    /// are left out, or if they are most of the set, each of them is drawn from the pairs of others.
    pub fn fit(
        runtime: &Runtime,
        files: &FaceFiles,
        method: SynthesisMethod,
        inputs: Option<&Inputs>,
        seed: u64,
    ) -> Result<Self> {
        let mut faces = files.without(Split::Test).faces(runtime, Frame::default())?;
        let asked = digests(inputs.iter().flat_map(|inputs| &inputs.entries).map(|entry| &*entry.path));
        let sources = source_digests(&faces)?;
        let drawn =
            faces.paired(Side::Probe).into_iter().zip(&sources).filter(|(_, key)| asked.contains(key));
        let drawn: HashSet<&str> = drawn.map(|(face, _)| face.subject()).collect();
        let rest: Vec<&str> = faces.subjects().into_iter().filter(|name| !drawn.contains(name)).collect();

        let (synthesis, mut held_out) = (Synthesis::Method(method), HashMap::new());
        if drawn.len() > rest.len() {
            let training = Training { seed, ..Training::on(&faces) };
            let images = synthesis.synthesize_training(runtime, &training, &[Side::Reference])?.concat();
            held_out.extend(sources.into_iter().zip(images));
        } else if !drawn.is_empty() {
            tracing::info!("leaving the {} subjects to be drawn out of the training pairs", drawn.len());
            faces = faces.select(&rest);
        }
        let mut alignment = faces.alignment;
        if let Alignment::AsGiven { eyes, .. } = &mut alignment {
            *eyes = faces.frame_at_hand(runtime).map(|frame| frame.eyes);
        }
        let saved = SavedSynthesizer {
            name: synthesis.describe(runtime)?,
            alignment,
            fitted: synthesis.fit(runtime, &faces, &[Side::Reference], seed)?.remove(0),
            sources: source_digests(&faces)?,
            modalities: faces.modalities,
        };
        Ok(Self { saved, held_out })
    }

    /// Whether `path` starts as a saved synthesizer does.
    pub fn is_saved_in(path: &Path) -> bool {
        hfr_store::starts_with(path, &SYNTHESIZER.magic)
    }

    /// Fails now if [`Synthesizer::save`] would fail later, or would replace another kind of file.
    pub fn check_output(path: &Path) -> Result<()> {
        Ok(hfr_store::check_output(path, &SYNTHESIZER.magic)?)
    }

    /// Writes it atomically.
    pub fn save(&self, path: &Path) -> Result<()> {
        self.saved.save(path)
    }

    /// Reads and checks a file, to draw on the runtime's device.
    pub fn load(runtime: &Runtime, path: &Path) -> Result<Self> {
        let saved = SavedSynthesizer::load(path)?;
        let fitted = saved.fitted.on(runtime.device()?);
        Ok(Self { saved: SavedSynthesizer { fitted, ..saved }, held_out: HashMap::new() })
    }

    /// The method with its patches or size, such as `rslcr 20/14` or `pix2pix-compact`.
    pub fn name(&self) -> &str {
        &self.saved.name
    }

    /// It draws the `probe` modality as the `gallery` one.
    pub fn modalities(&self) -> &Modalities {
        &self.saved.modalities
    }

    /// Fails now if [`Synthesizer::synthesize_files`] could not write under `out`.
    pub fn check_outputs(images: &Inputs, out: &Path, protected: &Protected) -> Result<()> {
        OUTPUT.paths(&images.entries, out, protected).map(drop)
    }

    /// Draws each image as a PNG under `out`, and gives the files that were left out.
    pub fn synthesize_files(
        &self,
        runtime: &Runtime,
        images: &Inputs,
        out: &Path,
        protected: &Protected,
    ) -> Result<Vec<Skipped>> {
        let paths = OUTPUT.paths(&images.entries, out, protected)?;
        let (aligner, mut skipped) =
            (Aligner::new(runtime, self.saved.alignment, images.placement), Vec::new());
        let mut done = 0;
        for (entries, paths) in images.entries.chunks(BATCH).zip(paths.chunks(BATCH)) {
            let (mut faces, mut targets) = (Vec::new(), Vec::new());
            for ((face, entry), path) in aligner.align_all(entries)?.into_iter().zip(entries).zip(paths) {
                match face.and_then(|face| Ok((Key::of_file(&entry.path)?, face))) {
                    Err(cause) => skipped.push(Skipped { path: entry.path.clone(), cause }),
                    Ok((digest, _)) if self.held_out.contains_key(&digest) => {
                        OUTPUT.save(&self.held_out[&digest], &entry.path, path)?
                    }
                    Ok((digest, _)) if self.saved.sources.contains(&digest) => {
                        let path = entry.path.clone();
                        skipped.push(Skipped { cause: crate::Error::OwnPair { path: path.clone() }, path });
                    }
                    Ok((_, face)) => {
                        faces.push(face);
                        targets.push((&entry.path, path));
                    }
                }
            }
            let drawn = self.saved.fitted.synthesize(runtime, &faces.iter().collect::<Vec<&Face>>())?;
            drawn
                .par_iter()
                .zip(targets)
                .try_for_each(|(image, (source, path))| OUTPUT.save(image, source, path))?;
            done += entries.len();
            progress("synthesizing", done, images.entries.len());
        }
        Ok(skipped)
    }
}

fn source_digests(faces: &FaceSet) -> Result<Vec<Key>> {
    faces.paired(Side::Probe).par_iter().map(|face| Ok(Key::of_file(&face.entry.path)?)).collect()
}
