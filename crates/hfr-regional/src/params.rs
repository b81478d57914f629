//! The settings.

use serde::{Deserialize, Serialize};

use crate::cells::MAX_CHANNELS;
use crate::{Error, Result};

pub(crate) const MAX_BANDS: usize = 16;
const MAX_TEMPLATE: usize = 4096;

/// The settings of the regional matcher.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Params {
    /// Whether each face's channels are standardised over its cells, which removes much of its style. On by default.
    pub standardize: bool,
    /// The most channels that a map keeps, 128 by default.
    pub channels: usize,
    /// The regions from top to bottom, 5 by default.
    pub rows: usize,
    /// The regions from left to right, 3 by default.
    pub columns: usize,
    /// The most values in a template, 1,024 by default.
    pub template: usize,
    /// Whether each training pair is also learned in mirror image. On by default.
    pub mirror: bool,
    /// Whether slightly warped training images make it tolerate errors of shape. On by default.
    pub jitter: bool,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            standardize: true,
            channels: 128,
            rows: 5,
            columns: 3,
            template: 1024,
            mirror: true,
            jitter: true,
        }
    }
}

impl Params {
    /// Checks the settings without training.
    ///
    /// # Errors
    ///
    /// [`Error::Parameter`] names one that is out of range.
    pub fn check(&self) -> Result<()> {
        let limits = [
            ("channels", self.channels.min(MAX_CHANNELS), MAX_CHANNELS),
            ("rows", self.rows, MAX_BANDS),
            ("columns", self.columns, MAX_BANDS),
            ("template", self.template, MAX_TEMPLATE),
        ];
        match limits.into_iter().find(|(_, value, most)| !(1..=*most).contains(value)) {
            Some((name, value, most)) => Err(Error::Parameter { name, value, most }),
            None => Ok(()),
        }
    }
}
