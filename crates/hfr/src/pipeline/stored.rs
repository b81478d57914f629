//! The files of models and of synthesizers.
//!
//! Format 2 starts with the names of the methods in the file, so that one which this program lacks is told from damage.

use std::path::Path;

use hfr_store::{Checksum, Container, ContainerFile};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::registry::{self, Kind};
use crate::{Error, Result};

const VERSION: u32 = 2;
pub(crate) const MODEL: Container = Container { kind: "model", magic: *b"HFRMODEL", version: VERSION };
pub(crate) const SYNTHESIZER: Container =
    Container { kind: "synthesizer", magic: *b"HFRSYNTH", version: VERSION };

type Methods = Vec<(Kind, String)>;

pub(super) fn save<T: Serialize>(
    format: Container,
    path: &Path,
    methods: &[(Kind, &str)],
    value: &T,
) -> Result<()> {
    Ok(format.save(path, &(methods, value))?)
}

/// Reads a file of either format. `migrate` reads format 1.
pub(super) fn load<T: DeserializeOwned>(
    format: Container,
    path: &Path,
    migrate: fn(&ContainerFile) -> Result<T>,
) -> Result<(T, Checksum)> {
    let file = format.read(path)?;
    if file.version == 1 {
        return Ok((migrate(&file)?, file.checksum));
    }
    let is_missing = |(kind, name): &(Kind, String)| !registry::names(*kind).contains(&name.as_str());
    if let Some((kind, name)) = file.decode_start::<Methods>()?.into_iter().find(is_missing) {
        return Err(Error::Unregistered { path: path.into(), kind, name });
    }
    Ok((file.decode::<(Methods, T)>()?.1, file.checksum))
}

/// A checksum shows that a file is as it was written, and not that it was written well.
pub(super) fn require(path: &Path, holds: bool, cause: &str) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(hfr_store::Error::Damaged { path: path.into(), cause: cause.into() }.into())
    }
}
