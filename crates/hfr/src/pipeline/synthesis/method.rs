//! Synthesizers as recipes name them.

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use hfr_data::Image;
use hfr_synth::{Fit, Pairs, Synthesizer};
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use crate::pipeline::registry::{AnyComponent, Family, HasName, Kind, Named};
use crate::pipeline::{Component, Device};
use crate::{Error, Result};

/// The settings of a synthesizer, which also implement [`Fit`]. Add yours with
/// [`add_synthesizer`](crate::pipeline::registry::add_synthesizer). Most need none of these methods.
pub trait SynthesizerParams:
    Component + Clone + Fit<Model: Serialize + DeserializeOwned + Sync + 'static>
{
    /// The settings for training on `device`, with a folder if it [needs checkpoints](crate::pipeline::Needs::checkpoints).
    #[must_use]
    fn on(&self, _device: Device, _checkpoints: Option<&Path>) -> Self {
        self.clone()
    }

    /// A fitted or loaded model moved to `device`, if it runs on one.
    fn model_on(_model: &Self::Model, _device: Device) -> Option<Self::Model> {
        None
    }

    /// Its name in results: by default with its patch size and overlap.
    fn describe(&self) -> String {
        let patches = self.clone().patches_mut().copied();
        patches.map_or(Self::NAME.into(), |grid| format!("{} {}/{}", Self::NAME, grid.size, grid.overlap))
    }
}

/// [`SynthesizerParams`] of any type.
pub trait AnySynthesizer: AnyComponent {
    fn on(&self, device: Device, checkpoints: Option<&Path>) -> SynthesisMethod;
    fn describe(&self) -> String;
    fn fit(&self, pairs: &Pairs, seed: u64) -> Result<SynthesisModel>;
    fn synthesize_held_out(&self, pairs: &Pairs, seed: u64) -> Result<Vec<Image>>;
}

impl<T: SynthesizerParams> AnySynthesizer for T {
    fn on(&self, device: Device, checkpoints: Option<&Path>) -> SynthesisMethod {
        SynthesisMethod::new(SynthesizerParams::on(self, device, checkpoints))
    }

    fn describe(&self) -> String {
        SynthesizerParams::describe(self)
    }

    fn fit(&self, pairs: &Pairs, seed: u64) -> Result<SynthesisModel> {
        Ok(SynthesisModel::of::<T>(Fit::fit(self, pairs, seed)?))
    }

    fn synthesize_held_out(&self, pairs: &Pairs, seed: u64) -> Result<Vec<Image>> {
        one_each(T::NAME, Fit::synthesize_held_out(self, pairs, seed)?, &pairs.sources)
    }
}

impl Family for dyn AnySynthesizer {
    const KIND: Kind = Kind::Synthesizer;

    fn as_any(&self) -> &dyn Any {
        self
    }
}

/// Any synthesizer with its settings: what `method.NAME` says in a recipe.
pub type SynthesisMethod = Named<dyn AnySynthesizer>;

impl SynthesisMethod {
    /// These settings as a recipe's synthesizer.
    pub fn new(params: impl SynthesizerParams) -> Self {
        Self(Arc::new(params))
    }
}

/// What a synthesizer of any type learned.
pub trait AnyModel: HasName {
    fn on(&self, device: Device) -> Option<SynthesisModel>;
    fn synthesize(&self, inputs: &[&Image]) -> Result<Vec<Image>>;
}

pub(crate) struct ModelOf<T: SynthesizerParams>(pub T::Model);

impl<T: SynthesizerParams> Serialize for ModelOf<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<T: SynthesizerParams> HasName for ModelOf<T> {
    fn name(&self) -> &'static str {
        T::NAME
    }
}

impl<T: SynthesizerParams> AnyModel for ModelOf<T> {
    fn on(&self, device: Device) -> Option<SynthesisModel> {
        T::model_on(&self.0, device).map(SynthesisModel::of::<T>)
    }

    fn synthesize(&self, inputs: &[&Image]) -> Result<Vec<Image>> {
        one_each(T::NAME, self.0.synthesize(inputs)?, inputs)
    }
}

impl Family for dyn AnyModel {
    const KIND: Kind = Kind::Synthesizer;

    fn as_any(&self) -> &dyn Any {
        self
    }
}

pub(crate) type SynthesisModel = Named<dyn AnyModel>;

impl SynthesisModel {
    pub(crate) fn of<T: SynthesizerParams>(model: T::Model) -> Self {
        Self(Arc::new(ModelOf::<T>(model)))
    }

    pub(crate) fn synthesize(&self, inputs: &[&Image]) -> Result<Vec<Image>> {
        self.0.synthesize(inputs)
    }
}

fn one_each(method: &str, images: Vec<Image>, inputs: &[&Image]) -> Result<Vec<Image>> {
    match images.len() == inputs.len() {
        true => Ok(images),
        false => Err(Error::Misbehaved { method: method.into(), promise: "an image for each input" }),
    }
}
