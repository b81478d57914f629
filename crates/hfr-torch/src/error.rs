//! What can go wrong.

use crate::NoCuda;

/// Why libtorch cannot be used as asked.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text names no device.
    #[error("{0:?} is not a device: choose auto, cpu or cuda")]
    UnknownDevice(String),
    /// CUDA was asked for and is not to be had.
    #[error("cannot use CUDA: {0}; or choose the device cpu")]
    Cuda(#[from] NoCuda),
    /// libtorch loaded but does not compute.
    #[error("libtorch fails a small computation on the CPU ({0}): install it again")]
    Broken(String),
}
