use std::path::PathBuf;

/// Why a network could not be tuned.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// This build has no libtorch.
    #[error("fine-tuning needs libtorch, which this build lacks; build with the feature `torch`")]
    NotBuilt,
    /// A setting is out of range.
    #[error("{0}")]
    Parameter(String),
    /// There is nothing to learn from.
    #[error("fine-tuning needs a probe and a photo of at least two subjects who are not held out; give more")]
    TooFewSubjects,
    /// An image is not in the network's frame.
    #[error("an image of {}x{} pixels is not in the network's frame of {}x{}; cut each face in that frame", found.0, found.1, expected.0, expected.1)]
    NotInFrame {
        /// The image's width and height.
        found: (usize, usize),
        /// The frame's.
        expected: (usize, usize),
    },
    /// The graph holds something that cannot be run in libtorch.
    #[error("cannot fine-tune {} ({cause}); give a convolutional network in 32-bit floats, or use it untuned", path.display())]
    Unsupported {
        /// The network's file.
        path: PathBuf,
        /// What it holds, such as an operator's name.
        cause: String,
    },
    /// The loss became NaN or infinite.
    #[error("fine-tuning diverged at step {step}; lower `rate`")]
    Diverged {
        /// The step, from 1.
        step: u64,
    },
    /// A checkpoint could not be written.
    #[error("cannot write the checkpoint {} ({cause}); {}", path.display(), hfr_base::io_remedy(cause))]
    Checkpoint {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: std::io::Error,
    },
    /// libtorch failed, most often for want of device memory.
    #[error("libtorch could not fine-tune the network ({0}); free the device's memory or use the CPU")]
    Libtorch(String),
    /// The network could not be read or run.
    #[error(transparent)]
    Network(#[from] hfr_features::Error),
    /// A synthesizer failed.
    #[error(transparent)]
    Synthesis(#[from] hfr_synth::Error),
}

impl<T: std::fmt::Display> From<hfr_base::OutOfRange<T>> for Error {
    fn from(cause: hfr_base::OutOfRange<T>) -> Self {
        Self::Parameter(cause.to_string())
    }
}

/// This crate's result type.
pub type Result<T> = std::result::Result<T, Error>;
