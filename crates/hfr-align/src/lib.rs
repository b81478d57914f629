//! Face landmarks and the warp to a common frame.
//!
//! A [`Frame`] warps an image whose eyes are known. A [`Detector`] finds them in photos, sketches and
//! near-infrared images that come without.

mod blur;
mod detect;
mod error;
mod frame;
mod location;
mod polarity;
mod similarity;
mod warp;

pub use detect::{Detector, Located};
pub use error::Error;
pub use frame::Frame;
pub use hfr_data::{self, Eyes, Image, Point};
pub use location::FaceLocation;

/// This crate's source, which callers hash so that a cached result never outlives the code that made it.
#[doc(hidden)]
pub static SOURCE: include_dir::Dir<'static> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
