//! Methods whose model is the training images themselves.

use std::borrow::Cow;

use hfr_data::Image;
use serde::{Deserialize, Serialize};

use super::{Padding, Patches};
use crate::pairs::{check_sizes, has_colour, in_order};
use crate::{Error, Fit, Pairs, Result, Synthesizer};

/// Training pairs, each side with one number of channels.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Exemplars {
    pub(crate) sources: Vec<Image>,
    pub(crate) targets: Vec<Image>,
    pub(crate) subjects: Vec<usize>,
}

/// An image to synthesize, in the exemplars' size and channels.
pub struct Query<'a> {
    pub(crate) image: Cow<'a, Image>,
    /// A subject whose exemplars must not be used. There is always another.
    pub(crate) excluded: Option<usize>,
}

impl Exemplars {
    pub(crate) fn new(pairs: &Pairs) -> Result<Self> {
        let (_, _, source_channels, target_channels) = pairs.shape()?;
        let convert = |images: &[&Image], channels| {
            images.iter().map(|image| with_channels(image, channels).into_owned()).collect()
        };
        Ok(Self {
            sources: convert(&pairs.sources, source_channels),
            targets: convert(&pairs.targets, target_channels),
            subjects: pairs.subjects.clone(),
        })
    }

    /// The width and height.
    pub(crate) fn frame(&self) -> (usize, usize) {
        (self.sources[0].width(), self.sources[0].height())
    }

    /// The padding of each target.
    pub(crate) fn paddings(&self) -> Vec<Padding> {
        self.targets.iter().map(Padding::find).collect()
    }

    /// Checks exemplars that may have come from a file.
    pub(crate) fn check(&self) -> Result<()> {
        let pairs = Pairs {
            sources: self.sources.iter().collect(),
            targets: self.targets.iter().collect(),
            subjects: self.subjects.clone(),
        };
        let is_uniform =
            |images: &[Image]| images.iter().all(|image| image.channels() == images[0].channels());
        if pairs.check().is_err() || !is_uniform(&self.sources) || !is_uniform(&self.targets) {
            return Err(Error::DamagedModel { cause: "its training images do not pair up" });
        }
        Ok(())
    }

    /// Hands new inputs to `synthesize` in the sources' channels, and returns its images in their order.
    ///
    /// An input with no colour would be far from every colour source, so it meets grey copies of them.
    pub(crate) fn synthesize_inputs(
        &self,
        inputs: &[&Image],
        synthesize: impl Fn(&Self, &[Query]) -> Result<Vec<Image>>,
    ) -> Result<Vec<Image>> {
        check_sizes("input", inputs, self.frame())?;
        let synthesize_from = |exemplars: &Self, indices: &[usize]| {
            let channels = exemplars.sources[0].channels();
            let query =
                |&index: &usize| Query { image: with_channels(inputs[index], channels), excluded: None };
            synthesize(exemplars, &Vec::from_iter(indices.iter().map(query)))
        };
        let (suited, colourless): (Vec<usize>, Vec<usize>) = (0..inputs.len())
            .partition(|&index| self.sources[0].channels() == 1 || has_colour(inputs[index]));
        let mut synthesized = if suited.is_empty() { Vec::new() } else { synthesize_from(self, &suited)? };
        if !colourless.is_empty() {
            let sources = self.sources.iter().map(|source| source.grey().into_owned()).collect();
            let grey = Self { sources, targets: self.targets.clone(), subjects: self.subjects.clone() };
            synthesized.extend(synthesize_from(&grey, &colourless)?);
        }
        Ok(in_order(suited.into_iter().chain(colourless).zip(synthesized).collect()))
    }

    /// A training source, to be synthesized from the other subjects.
    pub(crate) fn held_out(&self, pair: usize) -> Query<'_> {
        Query { image: Cow::Borrowed(&self.sources[pair]), excluded: Some(self.subjects[pair]) }
    }
}

fn with_channels(image: &Image, channels: usize) -> Cow<'_, Image> {
    if channels == 1 { image.grey() } else { image.rgb() }
}

/// A method that learns nothing ahead of time, and so can leave out one subject at a time.
pub trait ExemplarMethod: Clone + Send {
    fn geometry(&mut self) -> &mut Patches;

    /// Rejects parameters that are out of range for this frame.
    fn check(&self, frame: (usize, usize)) -> Result<()>;

    fn synthesize(&self, exemplars: &Exemplars, queries: &[Query], seed: u64) -> Result<Vec<Image>>;
}

/// The model of RSLCR, LLE, MRF, MWF and SFS: their parameters, a seed and the training images.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ExemplarModel<P> {
    params: P,
    seed: u64,
    exemplars: Exemplars,
}

impl<P: ExemplarMethod> Synthesizer for ExemplarModel<P> {
    fn synthesize(&self, inputs: &[&Image]) -> Result<Vec<Image>> {
        self.exemplars.check()?;
        self.params.check(self.exemplars.frame())?;
        self.exemplars.synthesize_inputs(inputs, |exemplars, queries| {
            self.params.synthesize(exemplars, queries, self.seed)
        })
    }
}

impl<P: ExemplarMethod> Fit for P {
    type Model = ExemplarModel<P>;

    fn fit(&self, pairs: &Pairs, seed: u64) -> Result<Self::Model> {
        let exemplars = Exemplars::new(pairs)?;
        self.check(exemplars.frame())?;
        Ok(ExemplarModel { params: self.clone(), seed, exemplars })
    }

    fn synthesize_held_out(&self, pairs: &Pairs, seed: u64) -> Result<Vec<Image>> {
        pairs.require_subjects(2)?;
        let exemplars = self.fit(pairs, seed)?.exemplars;
        let queries: Vec<Query> = (0..pairs.len()).map(|pair| exemplars.held_out(pair)).collect();
        self.synthesize(&exemplars, &queries, seed)
    }

    fn patches_mut(&mut self) -> Option<&mut Patches> {
        Some(self.geometry())
    }
}
