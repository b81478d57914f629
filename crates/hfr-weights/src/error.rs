use std::path::PathBuf;

/// Why weights could not be had.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No folder holds the weights, and they may not be downloaded.
    #[error("the {name} weights were not found ({reason}); put {by_hand} in a models folder")]
    Missing {
        /// The catalogue's name.
        name: String,
        /// Where they were looked for, and why no download was tried.
        reason: String,
        /// The file to get.
        by_hand: String,
    },
    /// The hub could not be reached, refused, or sent other bytes than expected.
    #[error(
        "could not download {url} ({cause}); check the network and HF_ENDPOINT, or put {by_hand} in the models folder {}",
        folder.display()
    )]
    Download {
        /// The address asked for.
        url: String,
        /// What went wrong.
        cause: String,
        /// The file to get instead.
        by_hand: String,
        /// Where to put it.
        folder: PathBuf,
    },
    /// A download could not be saved.
    #[error("could not save weights in {} ({cause}); {}", folder.display(), hfr_base::io_remedy(cause))]
    Save {
        /// The download folder.
        folder: PathBuf,
        /// The system's error.
        cause: std::io::Error,
    },
    /// A file could not be opened or read.
    #[error("could not read {} ({cause}); check the path and its permissions", path.display())]
    Read {
        /// The file.
        path: PathBuf,
        /// The system's error.
        cause: std::io::Error,
    },
    /// A file is damaged or holds another network.
    #[error("{} is not the expected weight file ({cause}); delete it and get it again", path.display())]
    WrongFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

/// This crate's result type.
pub type Result<T> = std::result::Result<T, Error>;
