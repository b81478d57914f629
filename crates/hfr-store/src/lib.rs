//! What hfr keeps on disk: the [`Cache`] of finished stages, the checksummed [`Container`] that holds a
//! model, and the [`Gallery`] of enrolled templates.
//!
//! Nothing here knows what a face is. Every write is all or nothing, and every read is checked.

mod atomic;
mod cache;
mod container;
mod error;
mod gallery;
mod key;
mod memory;
mod pooling;

pub use atomic::{check_output, starts_with, write_atomically};
pub use cache::{Cache, StageSize, Workspace};
pub use container::{Checksum, Container, ContainerFile};
pub use error::{Error, Result};
pub use gallery::{
    Condition, Details, EnrolledImage, Enrollment, Gallery, Hit, NewImage, Selected, Staged, Stored, Subject,
};
pub use hfr_linalg::{self, Matrix};
pub use key::Key;
pub use pooling::pool;

/// The source of [`pool`], which callers hash so that a cached result never outlives the code that made it.
#[doc(hidden)]
pub const POOLING_SOURCE: &str = include_str!("pooling.rs");
