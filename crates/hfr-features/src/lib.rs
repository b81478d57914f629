//! Face features: VGG-16, dense descriptors and ONNX networks, with the PCA stage.
//!
//! Every [`Extractor`] turns a batch of aligned faces into one row each. [`Reduction`] then
//! brings the rows down to the size that a matcher can learn on.
//!
//! ```
//! use hfr_data::Image;
//! use hfr_features::{Extractor, Sift};
//!
//! let face = Image::new(200, 250, 1, (0..50_000).map(|pixel| (pixel % 251) as u8).collect());
//! let features = Sift::default().extract(&[&face])?;
//! assert_eq!((features.rows(), features.cols()), (1, 28_288));
//! # Ok::<(), hfr_features::Error>(())
//! ```

mod descriptors;
mod error;
mod extractor;
mod face_net;
mod normalise;
mod pixels;
mod reduction;
mod vgg;

pub use descriptors::{Gabor, Hog, Sift, Surf};
pub use error::{Error, Result};
pub use extractor::{Extractor, Layout};
pub use face_net::{FaceNet, FaceNetEmbedding, FaceNetInput, FaceNetParams, InputFormat, OnnxNetwork};
pub use hfr_align::{self, Frame};
pub use hfr_data::{self, Image};
pub use hfr_linalg::{self, Matrix};
pub use hfr_weights::{self, Locator};
pub use pixels::Pixels;
pub use reduction::Reduction;
pub use rten_onnx::onnx;
pub use vgg::{Vgg, VggLayer, VggParams, VggWeights};

/// This crate's source, which callers hash so that a cached result never outlives the code that made it.
#[doc(hidden)]
pub static SOURCE: include_dir::Dir<'static> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
