//! What a fine-tuning is given, and what it gives.

use std::collections::BTreeSet;
use std::path::Path;

use hfr_data::Image;
use hfr_features::{FaceNetInput, OnnxNetwork};
use serde::{Deserialize, Serialize};

use crate::{Error, Params, Result};

/// A face in the network's frame, and whose it is.
#[derive(Debug, Clone, Copy)]
pub struct Labelled<'a> {
    /// The face. It is seen in grey.
    pub image: &'a Image,
    /// A number for the subject.
    pub subject: usize,
}

/// Everything that a fine-tuning depends on. The order of `probes` and of `photos` is not among it.
#[derive(Clone)]
pub struct Tuning<'a> {
    /// The network to copy. It stays as it is, for the photos.
    pub network: &'a OnnxNetwork,
    /// The scale of its input.
    pub input: FaceNetInput,
    /// The settings.
    pub params: Params,
    /// Real images in the new modality.
    pub probes: Vec<Labelled<'a>>,
    /// Photos of their subjects. A probe learns from the one whose inner maps are most like its own.
    pub photos: Vec<Labelled<'a>>,
    /// Photos of anyone else, to synthesize more probes from.
    pub unpaired: Vec<&'a Image>,
    /// Subjects who are left out of the first half, so that [`Tuned::halfway`] can be tested on them.
    pub held_out: BTreeSet<usize>,
    /// Fixes every random choice.
    pub seed: u64,
    /// The CUDA device to train on, or `None` for the CPU.
    pub gpu: Option<usize>,
    /// A folder for checkpoints. A run that finds its own there goes on from it, on a CPU to the very same result.
    pub folder: Option<&'a Path>,
}

/// The tuned copy, as ONNX files that take the same input as the original.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tuned {
    /// After the last step.
    #[serde(with = "serde_bytes")]
    pub network: Vec<u8>,
    /// After half of the steps, when it had seen nothing of the held-out subjects.
    #[serde(with = "serde_bytes")]
    pub halfway: Vec<u8>,
}

impl<'a> Tuning<'a> {
    /// A fine-tuning on the CPU with the default settings, and with nobody held out.
    pub fn new(network: &'a OnnxNetwork, probes: Vec<Labelled<'a>>, photos: Vec<Labelled<'a>>) -> Self {
        let (input, params, unpaired, held_out, seed, gpu, folder) = Default::default();
        Self { network, input, params, probes, photos, unpaired, held_out, seed, gpu, folder }
    }

    /// Trains, on as many threads as the current rayon pool has. Progress goes to `tracing` under the target `progress`.
    ///
    /// # Errors
    ///
    /// If a setting or an image is unfit, an operator is not supported, a checkpoint cannot be written, or the build has
    /// no libtorch.
    pub fn run(&self) -> Result<Tuned> {
        self.params.check()?;
        let frame = self.network.input_format(self.input)?.frame;
        let faces = self
            .probes
            .iter()
            .chain(&self.photos)
            .map(|face| face.image)
            .chain(self.unpaired.iter().copied());
        let expected = (frame.width, frame.height);
        if let Some(found) = faces.map(|face| (face.width(), face.height())).find(|&size| size != expected) {
            return Err(Error::NotInFrame { found, expected });
        }
        let [with_probes, with_photos] = [&self.probes, &self.photos]
            .map(|faces| BTreeSet::from_iter(faces.iter().map(|face| face.subject)));
        if (&(&with_probes & &with_photos) - &self.held_out).len() < 2 {
            return Err(Error::TooFewSubjects);
        }
        crate::engine::run(self)
    }

    /// A hash of all that decides the result, this crate's code included.
    pub fn fingerprint(&self) -> [u8; 32] {
        let Self { network, input, params, held_out, seed, gpu, .. } = self;
        let mut hasher = blake3::Hasher::new();
        hasher.update(
            format!("{} {input:?} {params:?} {held_out:?} {seed} {}", network.sha256(), gpu.is_some())
                .as_bytes(),
        );
        for faces in [&self.probes, &self.photos] {
            for Labelled { image, subject } in in_order(faces) {
                hasher.update(format!("{subject} {image:?}").as_bytes()).update(image.pixels());
            }
            hasher.update(b"end");
        }
        for image in self.unpaired.iter().filter(|_| params.synthesizes()) {
            hasher.update(format!("{image:?}").as_bytes()).update(image.pixels());
        }
        let mut files = Vec::from_iter(
            crate::SOURCE.files().chain(crate::SOURCE.dirs().flat_map(|folder| folder.files())),
        );
        files.retain(|file| !file.path().ends_with("tests.rs"));
        files.sort_by_key(|file| file.path());
        for file in files {
            hasher.update(file.contents());
        }
        hasher.finalize().into()
    }
}

/// The faces in an order that does not depend on how they were listed.
pub(crate) fn in_order<'a>(faces: &[Labelled<'a>]) -> Vec<Labelled<'a>> {
    let mut faces = faces.to_vec();
    faces.sort_by_key(|face| (face.subject, face.image.pixels()));
    faces
}
