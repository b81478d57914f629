//! What can go wrong with pix2pix alone.

use std::path::PathBuf;

/// Why pix2pix cannot train or synthesize.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Pix2pixError {
    /// The crate was built without libtorch.
    #[error(
        "pix2pix needs libtorch, which this build leaves out; build hfr with its default feature `torch` \
         (drop `--no-default-features`), or hfr-synth with `bundled`"
    )]
    NotBuilt,
    /// The text names no size.
    #[error("{0:?} is not a size of pix2pix: choose paper or compact")]
    UnknownSize(String),
    /// A loss stopped being finite.
    #[error("pix2pix's loss is no longer finite by step {step}: try another seed")]
    Diverged {
        /// The step at which it was noticed.
        step: u64,
    },
    /// A checkpoint, log or sample sheet cannot be written.
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable {
        /// The file or folder.
        path: PathBuf,
        /// What the system said, and the remedy.
        cause: String,
    },
    /// The weights do not fit the network.
    #[error("the pix2pix model is damaged or from another version: train it again")]
    Damaged,
    /// libtorch failed, most often for want of memory.
    #[error("libtorch failed in pix2pix ({0}): free some memory, or try the compact size or the CPU")]
    Libtorch(String),
}
