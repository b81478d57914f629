//! The files of one training: its checkpoint, loss log and sample sheets.

use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{fs, io};

use hfr_base::{PARTIAL_PREFIX, io_remedy, replace_file};
use hfr_data::Image;
use serde::{Deserialize, Serialize};

use super::Result;
use super::adam::AdamState;
use crate::pix2pix::Pix2pixError;

const CHECKPOINT: &str = "checkpoint.bin";

/// The mean losses over the steps since the line before.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Losses {
    pub step: u64,
    pub discriminator: f32,
    pub adversarial: f32,
    pub l1: f32,
}

/// A training as far as it got. Random choices follow from the seed and the step, and need no saving.
#[derive(Serialize, Deserialize)]
pub(super) enum Checkpoint {
    Unfinished { log: Vec<Losses>, generator_adam: AdamState, discriminator_adam: AdamState },
    Finished { weights: Vec<f32> },
}

/// The folder of the training that has this fingerprint.
pub(super) struct Folder {
    pub path: PathBuf,
    fingerprint: [u8; 32],
}

impl Folder {
    pub fn create(parent: &Path, name: &str, fingerprint: blake3::Hash) -> Result<Self> {
        let path = parent.join(format!("{name}-{}", &fingerprint.to_hex()[..16]));
        fs::create_dir_all(&path).map_err(|cause| unwritable(&path, &cause))?;
        Ok(Self { path, fingerprint: fingerprint.into() })
    }

    /// The file begins with a hash keyed by the fingerprint, which neither a damaged checkpoint nor
    /// another training's can match.
    pub fn load(&self) -> Option<Checkpoint> {
        let path = self.path.join(CHECKPOINT);
        let bytes = fs::read(&path).ok()?;
        let checkpoint = (bytes.split_first_chunk())
            .filter(|(hash, body)| blake3::keyed_hash(&self.fingerprint, body) == **hash)
            .and_then(|(_, body)| bincode::serde::decode_from_slice(body, bincode::config::standard()).ok());
        if checkpoint.is_none() {
            tracing::warn!("{} is damaged or from another training: starting afresh", path.display());
        }
        checkpoint.map(|(checkpoint, _)| checkpoint)
    }

    pub fn save(&self, checkpoint: &Checkpoint) -> Result<()> {
        let body = bincode::serde::encode_to_vec(checkpoint, bincode::config::standard())
            .expect("numbers encode into memory");
        self.write(CHECKPOINT, &[blake3::keyed_hash(&self.fingerprint, &body).as_bytes(), &body])
    }

    pub fn write_log(&self, log: &[Losses]) -> Result<()> {
        let mut text = String::from("step,discriminator,adversarial,l1\n");
        for Losses { step, discriminator, adversarial, l1 } in log {
            writeln!(text, "{step},{discriminator},{adversarial},{l1}").expect("text goes into memory");
        }
        self.write("losses.csv", &[text.as_bytes()])
    }

    /// Writes a sheet with a row of source, synthesized image and target for each sample.
    pub fn write_samples(&self, step: u64, samples: &[[Image; 3]]) -> Result<()> {
        let (width, height) = (samples[0][0].width(), samples[0][0].height());
        let mut pixels = Vec::new();
        for sample in samples {
            let sample = sample.each_ref().map(Image::rgb);
            for row in 0..height {
                pixels
                    .extend(sample.iter().flat_map(|image| &image.pixels()[3 * width * row..][..3 * width]));
            }
        }
        let sheet = Image::new(3 * width, samples.len() * height, 3, pixels);
        self.write(&format!("samples-{step:06}.png"), &[&sheet.to_png()])
    }

    /// Readers see the old file or the new, never a part.
    fn write(&self, name: &str, parts: &[&[u8]]) -> Result<()> {
        let path = self.path.join(name);
        let replace = || {
            let lock = fs::File::create(self.path.join("lock"))?;
            // Under the lock, an unfinished file can only be a killed run's.
            if lock.lock().is_ok() {
                for entry in fs::read_dir(&self.path)?.flatten() {
                    if entry.file_name().to_string_lossy().starts_with(PARTIAL_PREFIX) {
                        fs::remove_file(entry.path())?;
                    }
                }
            }
            replace_file(&path, |file| parts.iter().try_for_each(|part| file.write_all(part)))
        };
        replace().map_err(|cause| unwritable(&path, &cause))
    }
}

fn unwritable(path: &Path, cause: &io::Error) -> Pix2pixError {
    Pix2pixError::Unwritable { path: path.to_owned(), cause: format!("{cause}; {}", io_remedy(cause)) }
}
