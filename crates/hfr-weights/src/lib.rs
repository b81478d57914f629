//! Finding, downloading, checking and reading network weight files.
//!
//! ```no_run
//! use hfr_weights::{Locator, VGG16_IMAGENET, read_tensors};
//!
//! let path = Locator::new(["models"]).downloading_to("downloads").fetch(&VGG16_IMAGENET)?;
//! let first = read_tensors(&path, &[("features.0.weight", [64, 3, 3, 3])])?;
//! assert_eq!(first.values[0].len(), 1728);
//! # Ok::<(), hfr_weights::Error>(())
//! ```

mod catalogue;
mod error;
mod hub;
mod locator;
mod tensors;

pub use catalogue::{CATALOGUE, Entry, Remote, SFACE, VGG_FACE, VGG16_IMAGENET, YUNET};
pub use error::{Error, Result};
pub use hub::Hub;
pub use locator::{Locator, default_download_folder};
pub use tensors::{Tensors, file_sha256, read_tensors};

/// This crate's source, which callers hash so that a cached result never outlives the code that made it.
#[doc(hidden)]
pub static SOURCE: include_dir::Dir<'static> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
