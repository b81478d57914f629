//! What SRE and SVR share: a first estimate from neighbours, and learning the detail that it lacks.

mod draft;

use hfr_data::Image;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

pub(crate) use self::draft::{Draft, Example};
use crate::engine::{Exemplars, Finder, Plane, Query, Scene};
use crate::{Pairs, Result, Synthesizer};

/// The most training pairs whose detail is studied, which bounds the time to fit.
const MOST_EXAMPLES: usize = 64;

/// A method in two stages.
pub trait Refine: Clone + Send + Sync {
    const NAME: &str;
    type Detail: Send + Sync;

    /// Rejects parameters that are out of range for this frame.
    fn check(&self, frame: (usize, usize)) -> Result<()>;
    fn finder<'a>(&self, exemplars: &'a Exemplars) -> Result<Finder<'a>>;
    /// The candidates' weights in the first estimate.
    fn weights(&self, scene: &Scene) -> Result<Vec<f32>>;
    fn learn(&self, examples: &[Example], rng: &mut ChaCha8Rng) -> Result<Self::Detail>;
    /// What to add to the brightness of a draft. `detail` may come from a damaged file.
    fn predict(&self, detail: &Self::Detail, draft: &Draft) -> Result<Plane>;
}

/// The model of SRE and SVR: their parameters, the training images, and a predictor of detail.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DetailModel<P, D> {
    params: P,
    exemplars: Exemplars,
    detail: D,
}

impl<P: Refine> Synthesizer for DetailModel<P, P::Detail> {
    fn synthesize(&self, inputs: &[&Image]) -> Result<Vec<Image>> {
        self.exemplars.check()?;
        self.params.check(self.exemplars.frame())?;
        self.exemplars.synthesize_inputs(inputs, |exemplars, queries| {
            synthesize(&self.params, &self.detail, &self.params.finder(exemplars)?, queries)
        })
    }
}

/// Implements [`Fit`](crate::Fit) for a [`Refine`] with a `first` estimate, as the one blanket
/// implementation that Rust allows is that of the methods in one stage.
macro_rules! impl_fit {
    ($params:ty, $detail:ty) => {
        impl $crate::Fit for $params {
            type Model = $crate::DetailModel<Self, $detail>;

            fn fit(&self, pairs: &$crate::Pairs, seed: u64) -> Result<Self::Model> {
                $crate::detail::fit(self, pairs, seed)
            }

            fn synthesize_held_out(&self, pairs: &$crate::Pairs, seed: u64) -> Result<Vec<hfr_data::Image>> {
                $crate::detail::synthesize_held_out(self, pairs, seed)
            }

            fn patches_mut(&mut self) -> Option<&mut $crate::Patches> {
                $crate::Fit::patches_mut(&mut self.first)
            }
        }
    };
}

pub(crate) use impl_fit;

fn synthesize<P: Refine>(
    params: &P,
    detail: &P::Detail,
    finder: &Finder,
    queries: &[Query],
) -> Result<Vec<Image>> {
    finder.map(("synthesizing with", P::NAME), queries, |scene| {
        let draft = Draft::new(scene, &params.weights(scene)?);
        let detail = params.predict(detail, &draft)?;
        Ok(draft.finish(&detail))
    })
}

/// Each example is drafted from the other subjects, so that it lacks what a new face's draft will lack.
pub(crate) fn fit<P: Refine>(params: &P, pairs: &Pairs, seed: u64) -> Result<DetailModel<P, P::Detail>> {
    pairs.require_subjects(2)?;
    let exemplars = Exemplars::new(pairs)?;
    params.check(exemplars.frame())?;
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let chosen = rand::seq::index::sample(&mut rng, pairs.len(), pairs.len().min(MOST_EXAMPLES));
    let queries: Vec<Query> = chosen.iter().map(|pair| exemplars.held_out(pair)).collect();
    let draft = |scene: &Scene| Ok(Draft::new(scene, &params.weights(scene)?));
    let drafts = params.finder(&exemplars)?.map(("training", P::NAME), &queries, draft)?;
    let example = |(draft, pair): (Draft, usize)| Example::new(draft, &exemplars.targets[pair]);
    let detail = params.learn(&Vec::from_iter(drafts.into_iter().zip(chosen).map(example)), &mut rng)?;
    Ok(DetailModel { params: params.clone(), exemplars, detail })
}

/// A draft uses every other subject. Its detail is learned wholly within the other fold, down to
/// the exemplars that drafted that fold's examples.
pub(crate) fn synthesize_held_out<P: Refine>(params: &P, pairs: &Pairs, seed: u64) -> Result<Vec<Image>> {
    pairs.require_subjects(4)?;
    let exemplars = Exemplars::new(pairs)?;
    params.check(exemplars.frame())?;
    let finder = params.finder(&exemplars)?;
    pairs.synthesize_by_folds(seed, |fold| {
        let queries: Vec<Query> = fold.held_out.iter().map(|&pair| exemplars.held_out(pair)).collect();
        synthesize(params, &fit(params, &pairs.select(&fold.train), seed)?.detail, &finder, &queries)
    })
}
