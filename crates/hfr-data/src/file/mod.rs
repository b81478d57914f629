//! Images as files.

mod decode;
mod density;
mod encode;
mod flatten;
mod jpeg;
mod limits;
mod pages;
mod tiff;

pub use limits::MAX_PIXELS;
