//! Matchers as recipes name them.

use std::any::Any;
use std::sync::Arc;

use hfr_linalg::Matrix;
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use super::{Batch, Fold, TrainingData};
use crate::Result;
use crate::pipeline::Component;
use crate::pipeline::registry::{AnyComponent, Family, HasName, Kind, Named};

/// The settings of a way to compare faces across modalities. Add yours with [`add_matcher`](crate::pipeline::registry::add_matcher).
///
/// A fitted matcher embeds probes and references so that a score is an inner product: biases and distances become extra
/// coordinates. A model's score is a weighted sum over its matchers. Most need only [`TrainingData::samples`] and
/// [`Batch::features`]; both types also give several maps, and the images themselves.
pub trait Matcher: Component {
    /// What training learns. It is stored in the model file under the matcher's name.
    type Fitted: Serialize + DeserializeOwned + Send + Sync + 'static;

    /// Learns from training subjects.
    ///
    /// # Errors
    ///
    /// If the features cannot be had or learned from. [`Error::other`](crate::Error::other) wraps your own errors.
    fn fit(&self, training: &TrainingData) -> Result<Self::Fitted>;

    /// A row for each face of the batch, whatever the other faces are. Both sides' rows have one length.
    ///
    /// # Errors
    ///
    /// If the features do not fit what was learned, which a damaged file may cause. It should not panic.
    fn embed(fitted: &Self::Fitted, batch: &Batch) -> Result<Matrix>;

    /// Also gives, for each fold, its probes' scores against its references by a fit that left its subjects out.
    ///
    /// Override it if the folds can share work. A slow matcher may score only the first folds, and at least one.
    ///
    /// # Errors
    ///
    /// As [`Matcher::fit`].
    fn fit_and_hold_out(
        &self,
        training: &TrainingData,
        folds: &[Fold],
    ) -> Result<(Self::Fitted, Vec<Matrix>)> {
        let score = |fold| {
            let rest = training.without(fold);
            let fitted = self.fit(&rest)?;
            rest.score(fold, |batch| Self::embed(&fitted, batch))
        };
        let scores = folds.iter().map(score).collect::<Result<_>>()?;
        Ok((self.fit(training)?, scores))
    }

    /// The nearest settings that learn from synthesized images, if these do not and some do.
    fn with_synthesis(&self) -> Option<Self> {
        None
    }

    /// The same settings with what they would choose by cross-validation fixed, if anything, to fit many subsets alike.
    ///
    /// # Errors
    ///
    /// As [`Matcher::fit`].
    fn settled(&self, _training: &TrainingData) -> Result<Option<Self>> {
        Ok(None)
    }
}

/// A [`Matcher`] of any type.
pub trait AnyMatcher: AnyComponent {
    fn fit(&self, training: &TrainingData, folds: &[Fold]) -> Result<(FittedMatcher, Vec<Matrix>)>;
    fn with_synthesis(&self) -> Option<MatcherParams>;
    fn settled(&self, training: &TrainingData) -> Result<Option<MatcherParams>>;
}

impl<T: Matcher> AnyMatcher for T {
    fn fit(&self, training: &TrainingData, folds: &[Fold]) -> Result<(FittedMatcher, Vec<Matrix>)> {
        let (fitted, scores) = self.fit_and_hold_out(training, folds)?;
        Ok((FittedMatcher::of::<T>(fitted), scores))
    }

    fn with_synthesis(&self) -> Option<MatcherParams> {
        T::with_synthesis(self).map(MatcherParams::new)
    }

    fn settled(&self, training: &TrainingData) -> Result<Option<MatcherParams>> {
        Ok(T::settled(self, training)?.map(MatcherParams::new))
    }
}

impl Family for dyn AnyMatcher {
    const KIND: Kind = Kind::Matcher;

    fn as_any(&self) -> &dyn Any {
        self
    }
}

/// Any matcher with its settings: what `matcher.NAME` says in a recipe.
pub type MatcherParams = Named<dyn AnyMatcher>;

impl MatcherParams {
    /// These settings as a branch's matcher.
    pub fn new(params: impl Matcher) -> Self {
        Self(Arc::new(params))
    }

    /// These settings if they learn from synthesized images, or else the nearest that do.
    pub fn with_synthesis(&self) -> Option<Self> {
        if self.needs().synthesis { Some(self.clone()) } else { self.0.with_synthesis() }
    }
}

/// What a [`Matcher`] of any type learned.
pub trait AnyFitted: HasName {
    fn embed(&self, batch: &Batch) -> Result<Matrix>;
}

pub(crate) struct FittedBy<T: Matcher>(pub T::Fitted);

impl<T: Matcher> Serialize for FittedBy<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<T: Matcher> HasName for FittedBy<T> {
    fn name(&self) -> &'static str {
        T::NAME
    }
}

impl<T: Matcher> AnyFitted for FittedBy<T> {
    fn embed(&self, batch: &Batch) -> Result<Matrix> {
        T::embed(&self.0, batch)
    }
}

impl Family for dyn AnyFitted {
    const KIND: Kind = Kind::Matcher;

    fn as_any(&self) -> &dyn Any {
        self
    }
}

pub(crate) type FittedMatcher = Named<dyn AnyFitted>;

impl FittedMatcher {
    pub(crate) fn of<T: Matcher>(fitted: T::Fitted) -> Self {
        Self(Arc::new(FittedBy::<T>(fitted)))
    }
}
