//! A fine-tuning as far as it got.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Progress {
    /// The number of steps taken.
    pub step: u64,
    pub optimiser: Vec<Vec<f32>>,
    /// Empty until half of the steps are taken.
    #[serde(with = "serde_bytes")]
    pub halfway: Vec<u8>,
}

/// The file of one fine-tuning. It ends with a hash keyed by the fingerprint, which a damaged file cannot match.
pub(super) struct Checkpoint {
    path: PathBuf,
    fingerprint: [u8; 32],
}

impl Checkpoint {
    pub fn new(folder: &Path, fingerprint: [u8; 32]) -> Self {
        Self {
            path: folder
                .join(format!("tuning-{:.16}.bin", blake3::Hash::from(fingerprint).to_hex().as_str())),
            fingerprint,
        }
    }

    pub fn load(&self) -> Option<Progress> {
        let bytes = std::fs::read(&self.path).ok()?;
        match bytes.split_last_chunk() {
            Some((body, hash)) if blake3::keyed_hash(&self.fingerprint, body) == *hash => {
                Some(bincode::serde::decode_from_slice(body, bincode::config::standard()).ok()?.0)
            }
            _ => {
                tracing::warn!("the checkpoint {} is damaged: starting afresh", self.path.display());
                None
            }
        }
    }

    pub fn save(&self, progress: &Progress) -> Result<()> {
        let mut bytes = bincode::serde::encode_to_vec(progress, bincode::config::standard())
            .expect("memory takes any bytes");
        bytes.extend(*blake3::keyed_hash(&self.fingerprint, &bytes).as_bytes());
        std::fs::create_dir_all(hfr_base::folder_of(&self.path))
            .and_then(|()| hfr_base::replace_file(&self.path, |file| file.write_all(&bytes)))
            .map_err(|cause| Error::Checkpoint { path: self.path.clone(), cause })
    }
}
