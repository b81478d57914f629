//! One path from a face to a matcher.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::pipeline::{Alignment, Crop, Features, LoadedExtractor, MatcherParams, Runtime, Side};
use crate::{Error, Result};

/// Features, an optional PCA and a matcher. Each map of the features gets its own PCA and matcher, unless the matcher
/// [takes all maps](crate::pipeline::Needs::all_maps) of the branches that name it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Branch {
    /// What describes a face.
    pub features: Features,
    /// What describes a probe, if not `features`. It must give maps of the same shapes.
    pub probe_features: Option<Features>,
    /// A crop of the original image for the features, in place of the recipe's frame.
    pub crop: Option<Crop>,
    /// The places of the maps to take, from 0, or from -1 for the last. By default all are taken.
    pub maps: Option<Vec<isize>>,
    /// Centre each modality, scale to unit length, and keep at most this many dimensions.
    pub pca: Option<usize>,
    /// What compares two faces.
    pub matcher: MatcherParams,
    /// How much its matcher counts in the sum, once every matcher's non-mate scores have the same spread. By default 1.
    pub weight: Option<f32>,
    /// Whether it is left out when its weights are absent, such as a face network that was not given.
    #[serde(default)]
    pub optional: bool,
}

impl Branch {
    /// What describes the faces of one side.
    pub fn features_for(&self, side: Side) -> &Features {
        self.probe_features.as_ref().filter(|_| side == Side::Probe).unwrap_or(&self.features)
    }

    /// The extractor for one side's faces in `alignment`.
    ///
    /// # Errors
    ///
    /// As [`Features::load`].
    pub fn extractor(
        &self,
        runtime: &Runtime,
        alignment: Alignment,
        side: Side,
    ) -> Result<Rc<LoadedExtractor>> {
        self.features_for(side).load(runtime, alignment, self.crop)
    }

    pub(super) fn all_features(&self) -> impl Iterator<Item = &Features> {
        std::iter::once(&self.features).chain(&self.probe_features)
    }

    /// Whether all of its weights are on this machine or could be downloaded.
    pub fn is_obtainable(&self, runtime: &Runtime) -> bool {
        self.all_features().all(|features| features.0.is_obtainable(runtime))
    }

    /// Whether it would run here if it were optional.
    pub fn runs_if_optional(&self, runtime: &Runtime) -> bool {
        self.all_features().all(|features| features.0.runs_if_optional(runtime))
    }

    pub(crate) fn needs_eyes(&self) -> bool {
        self.crop.is_some() || self.all_features().any(|features| features.needs().eyes)
    }

    /// The places of its maps among its extractor's, from 0. There is at least one.
    pub(crate) fn chosen_maps(&self, runtime: &Runtime, alignment: Alignment) -> Result<Vec<usize>> {
        let extractor = self.extractor(runtime, alignment, Side::Reference)?;
        let count = extractor.maps().len();
        let place = |&place: &isize| {
            usize::try_from(place).ok().or(count.checked_add_signed(place)).filter(|&place| place < count)
        };
        let places: Option<Vec<usize>> = match &self.maps {
            Some(places) => places.iter().map(place).collect(),
            None => Some((0..count).collect()),
        };
        places.filter(|places| !places.is_empty()).ok_or_else(|| Error::Recipe {
            origin: extractor.name(),
            cause: format!(
                "it has {count} maps, and `maps` is {:?}; count from 0",
                self.maps.as_deref().unwrap_or_default()
            ),
        })
    }
}
