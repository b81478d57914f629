//! Extractors as recipes name them.

mod extraction;

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use hfr_align::Frame;
use hfr_features::Extractor;
use serde::{Deserialize, Serialize};

pub(crate) use extraction::BATCH;
pub use extraction::LoadedExtractor;

use super::registry::{AnyComponent, Family, Kind, Named};
use super::{Alignment, Component, Runtime};
use crate::{Error, Result};

/// The settings of an [`Extractor`]. Add yours with [`add_extractor`](super::registry::add_extractor).
pub trait ExtractorParams: Component {
    /// Makes the extractor for faces in `alignment`. It is called once for each runtime.
    ///
    /// # Errors
    ///
    /// If its weights cannot be read. [`Error::Unavailable`] lets a recipe go on with its `fallback`.
    fn load(&self, runtime: &Runtime, alignment: Alignment) -> Result<Box<dyn Extractor>>;

    /// For a branch with `crop = "own"`: the extractor, and the frame that its faces are to be cut in.
    ///
    /// # Errors
    ///
    /// As [`ExtractorParams::load`]. By default an extractor has no frame of its own.
    fn load_with_own_frame(&self, _runtime: &Runtime) -> Result<(Box<dyn Extractor>, Frame)> {
        let cause = "it has no frame of its own; leave `crop` out, or give it `width`, `height` and `eyes`";
        Err(Error::Recipe { origin: Self::NAME.into(), cause: cause.into() })
    }

    /// Checks, before anything is trained with them, that its weights work as they are fed.
    ///
    /// # Errors
    ///
    /// If they would give features that do not tell people apart.
    fn check_weights(&self, _runtime: &Runtime) -> Result<()> {
        Ok(())
    }

    /// Whether its weights are on this machine or could be downloaded. It must not use the network.
    fn is_obtainable(&self, _runtime: &Runtime) -> bool {
        true
    }

    /// Whether an `optional` branch with it runs.
    fn runs_if_optional(&self, runtime: &Runtime) -> bool {
        self.is_obtainable(runtime)
    }

    /// The settings that a trained model keeps, if they say more than these, such as where the weights were.
    fn remembered(&self, _runtime: &Runtime) -> Option<Self> {
        None
    }

    /// The width and height of a row as a picture, if it is one, for faces of this size.
    fn shape(&self, _width: usize, _height: usize) -> Option<(usize, usize)> {
        None
    }

    /// Whether its rows take longer to compute than to read from a disk.
    fn is_worth_caching(&self) -> bool {
        true
    }
}

/// [`ExtractorParams`] of any type.
pub trait AnyExtractor: AnyComponent {
    fn load(&self, runtime: &Runtime, alignment: Alignment) -> Result<Box<dyn Extractor>>;
    fn load_with_own_frame(&self, runtime: &Runtime) -> Result<(Box<dyn Extractor>, Frame)>;
    fn check_weights(&self, runtime: &Runtime) -> Result<()>;
    fn is_obtainable(&self, runtime: &Runtime) -> bool;
    fn runs_if_optional(&self, runtime: &Runtime) -> bool;
    fn remembered(&self, runtime: &Runtime) -> Option<Features>;
    fn shape(&self, width: usize, height: usize) -> Option<(usize, usize)>;
    fn is_worth_caching(&self) -> bool;
}

impl<T: ExtractorParams> AnyExtractor for T {
    fn load(&self, runtime: &Runtime, alignment: Alignment) -> Result<Box<dyn Extractor>> {
        T::load(self, runtime, alignment)
    }

    fn load_with_own_frame(&self, runtime: &Runtime) -> Result<(Box<dyn Extractor>, Frame)> {
        T::load_with_own_frame(self, runtime)
    }

    fn check_weights(&self, runtime: &Runtime) -> Result<()> {
        T::check_weights(self, runtime)
    }

    fn is_obtainable(&self, runtime: &Runtime) -> bool {
        T::is_obtainable(self, runtime)
    }

    fn runs_if_optional(&self, runtime: &Runtime) -> bool {
        T::runs_if_optional(self, runtime)
    }

    fn remembered(&self, runtime: &Runtime) -> Option<Features> {
        T::remembered(self, runtime).map(Features::new)
    }

    fn shape(&self, width: usize, height: usize) -> Option<(usize, usize)> {
        T::shape(self, width, height)
    }

    fn is_worth_caching(&self) -> bool {
        T::is_worth_caching(self)
    }
}

impl Family for dyn AnyExtractor {
    const KIND: Kind = Kind::Extractor;

    fn as_any(&self) -> &dyn Any {
        self
    }
}

/// Any extractor with its settings: what `features.NAME` says in a recipe.
pub type Features = Named<dyn AnyExtractor>;

/// A crop that a branch cuts from the original image, in place of the recipe's frame.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", expecting = "\"own\", or a table with `width`, `height` and `eyes`")]
pub enum Crop {
    /// The frame that the extractor was made for, such as a face network's.
    Own,
    /// Any frame.
    #[serde(untagged)]
    Frame(Frame),
}

impl Features {
    /// These settings as a branch's features.
    pub fn new(params: impl ExtractorParams) -> Self {
        Self(Arc::new(params))
    }

    /// The extractor for faces in `alignment`, or for a crop of their originals. It is loaded once for each runtime.
    ///
    /// # Errors
    ///
    /// If its settings are out of range or its weights cannot be had.
    pub fn load(
        &self,
        runtime: &Runtime,
        alignment: Alignment,
        crop: Option<Crop>,
    ) -> Result<Rc<LoadedExtractor>> {
        let key = self.key().and(&(crop, (crop.is_none() && self.needs().eyes).then_some(alignment)));
        if let Some(loaded) = runtime.extractors.borrow().get(&key) {
            return Ok(Rc::clone(loaded));
        }
        self.check_build()?;
        let (extractor, frame) = match crop {
            None => (self.0.load(runtime, alignment)?, None),
            Some(Crop::Frame(frame)) => (self.0.load(runtime, Alignment::Warped(frame))?, Some(frame)),
            Some(Crop::Own) => self.0.load_with_own_frame(runtime).map(|(own, frame)| (own, Some(frame)))?,
        };
        let device = self.needs().device.then(|| runtime.device()).transpose()?;
        let rows_key = key.and(&(extractor.weights_sha256(), device.map(super::Device::name)));
        let loaded = Rc::new(LoadedExtractor::new(extractor, frame, rows_key, self.0.is_worth_caching()));
        runtime.extractors.borrow_mut().insert(key, Rc::clone(&loaded));
        Ok(loaded)
    }

    /// Runs [`ExtractorParams::check_weights`], once for each runtime.
    pub(crate) fn check_weights(&self, runtime: &Runtime) -> Result<()> {
        if !runtime.checked_weights.borrow().contains(&self.key()) {
            self.0.check_weights(runtime)?;
            runtime.checked_weights.borrow_mut().insert(self.key());
        }
        Ok(())
    }

    /// The width and height of a row as a picture, if it is one, for faces of this size.
    pub fn shape(&self, (width, height): (usize, usize)) -> Option<(usize, usize)> {
        self.0.shape(width, height)
    }
}
