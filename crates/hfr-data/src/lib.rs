//! Face images, data sets on disk, and a generator of photos, sketches and near-infrared faces.
//!
//! - [`Image`] holds pixels, and reads and writes image files.
//! - [`DataSet`] and [`list`] find the images in folders and manifests, without loading them.
//! - [`Generator`] draws people who do not exist.

mod dataset;
mod error;
mod file;
mod generate;
mod raster;

pub use dataset::{
    DataSet, Entry, MANIFEST_NAME, Pairing, Roles, Split, SubjectFrom, check_stems, list, manifest_csv,
    manifest_in, manifest_rows, write_manifest,
};
pub use error::{Error, ImageError, ManifestError};
pub use file::MAX_PIXELS;
pub use generate::{Canvas, Generator, Look, Portrait};
pub use raster::{Eyes, Image, Point};

/// This crate's source, which callers hash so that a cached result never outlives the code that made it.
#[doc(hidden)]
pub static SOURCE: include_dir::Dir<'static> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
