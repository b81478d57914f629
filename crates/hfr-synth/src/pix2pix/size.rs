//! The two sizes of pix2pix.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Pix2pixError;

/// Which networks are trained. It displays and parses as `paper` or `compact`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Pix2pixSize {
    /// The authors' U-Net-256 and 70x70 PatchGAN with 64 base filters, on frames stretched to 256x256.
    Paper,
    /// Ours, for a CPU: a four-level U-Net, trained on 96x96 crops at the frame's resolution, that
    /// synthesizes the difference from the mean training target.
    Compact,
}

impl Pix2pixSize {
    /// The name for results: `pix2pix-paper` or `pix2pix-compact`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Paper => "pix2pix-paper",
            Self::Compact => "pix2pix-compact",
        }
    }
}

impl fmt::Display for Pix2pixSize {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name().trim_start_matches("pix2pix-"))
    }
}

impl FromStr for Pix2pixSize {
    type Err = Pix2pixError;

    fn from_str(text: &str) -> Result<Self, Pix2pixError> {
        [Self::Paper, Self::Compact]
            .into_iter()
            .find(|size| text.eq_ignore_ascii_case(&size.to_string()))
            .ok_or_else(|| Pix2pixError::UnknownSize(text.to_owned()))
    }
}
