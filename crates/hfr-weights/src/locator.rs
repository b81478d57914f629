//! Where weight files are looked for.

use std::path::{Path, PathBuf};

use crate::hub::Token;
use crate::{Entry, Error, Hub, Result};

/// Finds weights in the caller's folders, and downloads those that are missing if given a place for them.
#[derive(Debug, Clone, Default)]
pub struct Locator {
    folders: Vec<PathBuf>,
    downloads: Option<(Hub, PathBuf)>,
    token: Option<Token>,
}

/// `hfr/models` in the user's data folder, if the system has one.
pub fn default_download_folder() -> Option<PathBuf> {
    dirs::data_local_dir().map(|folder| folder.join("hfr").join("models"))
}

impl Locator {
    /// Looks in `folders`, in order, and never downloads.
    pub fn new(folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { folders: folders.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// Also looks in `folder`, last, and downloads there from [`Hub::from_environment`], with `HF_TOKEN` if it is set.
    pub fn downloading_to(self, folder: impl Into<PathBuf>) -> Self {
        let token = std::env::var("HF_TOKEN").ok().and_then(Token::new);
        Self { token, ..self.downloading_from(Hub::from_environment(), folder) }
    }

    /// Also looks in `folder`, last, and downloads there from `hub`.
    pub fn downloading_from(self, hub: Hub, folder: impl Into<PathBuf>) -> Self {
        Self { downloads: Some((hub, folder.into())), token: None, ..self }
    }

    /// The folders looked in, in order.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.folders.iter().chain(self.downloads.iter().map(|(_, folder)| folder)).map(PathBuf::as_path)
    }

    /// The file, if it is on disk. Reads nothing and never uses the network.
    pub fn find(&self, entry: &Entry) -> Option<PathBuf> {
        let mut paths = self.folders().flat_map(|folder| entry.files.iter().map(|file| folder.join(file)));
        paths.find(|path| path.is_file())
    }

    /// The file, downloaded first if no folder holds it.
    ///
    /// # Errors
    ///
    /// If it is missing, and cannot or may not be downloaded and saved.
    pub fn fetch(&self, entry: &Entry) -> Result<PathBuf> {
        if let Some(path) = self.find(entry) {
            return Ok(path);
        }
        let (Some(remote), Some(file)) = (&entry.remote, entry.files.first()) else {
            return Err(self.missing(entry, "they are not on the hub"));
        };
        let (hub, folder) =
            self.downloads.as_ref().ok_or_else(|| self.missing(entry, "downloads are off"))?;
        if hub.offline {
            return Err(self.missing(entry, "HF_HUB_OFFLINE forbids a download"));
        }
        let unsaved = |cause| Error::Save { folder: folder.clone(), cause };
        std::fs::create_dir_all(folder).map_err(unsaved)?;
        let megabytes = remote.bytes as f64 / 1e6;
        tracing::info!("downloading {} ({megabytes:.1} MB) to {}", remote.model, folder.display());
        let bytes =
            hub.download(entry.name, remote, self.token.as_ref()).map_err(|cause| Error::Download {
                url: hub.public_url(remote),
                cause: cause.to_string(),
                by_hand: entry.by_hand.into(),
                folder: folder.clone(),
            })?;
        let path = folder.join(file);
        hfr_base::replace_file(&path, |file| file.write_all(&bytes)).map_err(unsaved)?;
        Ok(path)
    }

    fn missing(&self, entry: &Entry, why_no_download: &str) -> Error {
        let folders: Vec<_> = self.folders().map(|folder| folder.display().to_string()).collect();
        let places = if folders.is_empty() { "no folder".into() } else { folders.join(", ") };
        let reason = format!("looked in {places}; {why_no_download}");
        Error::Missing { name: entry.name.into(), reason, by_hand: entry.by_hand.into() }
    }
}
