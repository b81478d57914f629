//! Keeping the starter model from one run to the next.

use std::io::ErrorKind;
use std::path::PathBuf;

use crate::pipeline::{Model, Runtime, Starter};
use crate::{Error, Result};

/// The file of the [`Starter`] model for the runtime's face network, in `hfr/starters` in the user's data folder.
///
/// It is built if it is missing or damaged.
///
/// # Errors
///
/// If that folder cannot be written, or as [`Starter::fit`].
pub fn starter_model(runtime: &Runtime) -> Result<PathBuf> {
    let Some(folder) = hfr_weights::default_download_folder().map(|models| models.with_file_name("starters"))
    else {
        return Err(Error::StarterFolder {
            folder: "a home folder".into(),
            cause: ErrorKind::NotFound.into(),
        });
    };
    let starter = Starter::default();
    let file = folder.join(format!("starter-{:.16}.hfr", starter.key(runtime)?.to_string()));
    if Model::load(&file).is_err() {
        std::fs::create_dir_all(&folder).map_err(|cause| Error::StarterFolder { folder, cause })?;
        tracing::info!("building the starter model from generated faces, once");
        starter.fit(runtime)?.save(&file)?;
    }
    Ok(file)
}
