//! Fitting the steps in turn, with the maps of a bounded number of pairs in memory.

use std::collections::{BTreeSet, HashMap, HashSet};

use hfr_linalg::Matrix;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::channels::ChannelFilter;
use crate::maps::{self, Map, RowPair};
use crate::model::Projection;
use crate::weights::{HeldOutScores, weigh};
use crate::whitening::Whitening;
use crate::{Error, FeatureMap, Goal, Model, Params, Result, View};

/// The most pairs whose maps are held in memory, at about 2.5 MB each. The rest count in the whitening alone.
const CORE_PAIRS: usize = 1000;

/// Views that are described at a time.
const BATCH: usize = 126;

/// With fewer subjects, the maps keep equal weights.
const SUBJECTS_TO_WEIGH: usize = 10;

/// Who the training images show. The images themselves stay with the caller, who numbers them from 0.
#[derive(Debug, Clone, Copy)]
pub struct TrainingSet<'a> {
    /// A number for the subject of each image.
    pub subjects: &'a [usize],
    /// A probe and a reference of one subject. An image may be in several pairs.
    pub pairs: &'a [[usize; 2]],
    /// What the model is to match, whatever the pairs show.
    pub goal: Goal,
    /// Fixes every random choice.
    pub seed: u64,
}

/// One round of cross-validation.
#[derive(Debug, Clone, Default)]
pub struct Fold {
    /// The subjects whose pairs are left out.
    pub held_out: Vec<usize>,
    /// The images to embed with what the other pairs give.
    pub images: Vec<usize>,
}

impl Params {
    /// Learns from a training set. `describe` gives the maps of some [`View`]s of the training images.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, fewer than two subjects have a pair, or `describe` fails or gives unusable maps.
    pub fn fit<E: From<Error>>(
        &self,
        set: TrainingSet,
        describe: impl FnMut(&[(usize, View)]) -> std::result::Result<Vec<FeatureMap>, E>,
    ) -> std::result::Result<Model, E> {
        Ok(self.fit_and_hold_out(set, &[], describe)?.0)
    }

    /// Also gives the templates of each fold's images, while describing every image only once.
    ///
    /// The maps' few weights are not estimated again for each fold.
    ///
    /// # Errors
    ///
    /// As [`Params::fit`].
    pub fn fit_and_hold_out<E: From<Error>>(
        &self,
        set: TrainingSet,
        folds: &[Fold],
        describe: impl FnMut(&[(usize, View)]) -> std::result::Result<Vec<FeatureMap>, E>,
    ) -> std::result::Result<(Model, Vec<Matrix>), E> {
        self.fit_with_core(set, folds, describe, CORE_PAIRS)
    }

    pub(crate) fn fit_with_core<E: From<Error>>(
        &self,
        set: TrainingSet,
        folds: &[Fold],
        mut describe: impl FnMut(&[(usize, View)]) -> std::result::Result<Vec<FeatureMap>, E>,
        core_pairs: usize,
    ) -> std::result::Result<(Model, Vec<Matrix>), E> {
        self.check()?;
        set.check(folds)?;
        let pairs = set.in_turns();
        let (core, rest) = pairs.split_at(pairs.len().min(core_pairs));
        let mut rows = Rows::new(self, set.seed);
        core.iter().flat_map(|pair| pair.images).for_each(|image| rows.add(image, true));
        let core_rows = rows.views.len();
        let others =
            rest.iter().flat_map(|pair| &pair.images).chain(folds.iter().flat_map(|fold| &fold.images));
        others.for_each(|&image| rows.add(image, false));
        let mut maps_of =
            |views: &[(usize, View)]| Ok::<_, E>(maps::normalize(self, &describe(views)?, views.len())?);

        let mut maps: Vec<Map> = Vec::new();
        for batch in rows.views[..core_rows].chunks(BATCH) {
            append(&mut maps, maps_of(batch)?)?;
            progress("describing training images", maps[0].values.rows(), core_rows);
        }
        let weights = self.weigh_maps(&maps, &rows, core)?;

        // The model itself is the round that holds nobody out.
        let (whole, mut rounds) = (Fold::default(), Vec::new());
        for fold in std::iter::once(&whole).chain(folds) {
            let held_out: HashSet<usize> = fold.held_out.iter().copied().collect();
            let is_kept = |pair: &Pair| !held_out.contains(&set.subjects[pair.images[0]]);
            let [core, rest] =
                [core, rest].map(|pairs| pairs.iter().copied().filter(is_kept).collect::<Vec<_>>());
            let (mut matched, jitters) = (rows.matched(&core), rows.jitters(&core));
            let (projection, projected) = Projection::fit(self, &maps, &weights, &matched)?;
            matched.extend(rest.iter().map(|pair| rows.plain(pair)));
            rounds.push(Round { projection, projected, matched, jitters });
            progress("fitting regions", rounds.len(), 1 + folds.len());
        }
        let grids: Vec<_> = maps.into_iter().map(|map| map.grid).collect();
        for batch in rows.views[core_rows..].chunks(BATCH) {
            let maps = maps_of(batch)?;
            if !maps.iter().map(|map| &map.grid).eq(&grids) {
                return Err(Error::Layout.into());
            }
            for Round { projection, projected, .. } in &mut rounds {
                projection.project(&maps).iter_rows().for_each(|row| projected.push_row(row));
            }
            progress("describing more training images", rounds[0].projected.rows(), rows.views.len());
        }

        let templates = folds.iter().zip(&rounds[1..]).map(|(fold, round)| {
            let wanted: Vec<usize> = fold.images.iter().map(|image| rows.first[image]).collect();
            Ok(round.whitening(set.goal)?.apply(&round.projected.select_rows(&wanted)))
        });
        let templates = templates.collect::<Result<_>>()?;
        let round = rounds.swap_remove(0);
        Ok((
            Model { params: *self, whitening: round.whitening(set.goal)?, projection: round.projection },
            templates,
        ))
    }

    /// Tries each map alone on two fifths of the subjects, with a filter learned from the others.
    fn weigh_maps(&self, maps: &[Map], rows: &Rows, pairs: &[Pair]) -> Result<Vec<f32>> {
        if maps.len() == 1 || pairs.iter().all(|pair| pair.subject + 1 < SUBJECTS_TO_WEIGH) {
            return Ok(vec![1.0; maps.len()]);
        }
        let (mut tested, learned): (Vec<&Pair>, Vec<&Pair>) =
            pairs.iter().partition(|pair| pair.subject % 5 < 2);
        let mut seen = HashSet::new();
        tested.retain(|pair| seen.insert(pair.subject));
        let [learned, tested] =
            [learned, tested].map(|pairs| Vec::from_iter(pairs.into_iter().map(|pair| rows.plain(pair))));
        let score = |map: &Map| {
            let filter = ChannelFilter::fit(map, &learned, self.channels, 1.0)?;
            let values = map.values.select_rows(tested.as_flattened());
            Ok(HeldOutScores::of(&filter.apply(&Map { grid: map.grid, values }).values))
        };
        let weights = weigh(&maps.iter().map(score).collect::<Result<Vec<_>>>()?);
        tracing::debug!("the maps' weights are {weights:.2?}");
        Ok(weights)
    }
}

/// A probe and a reference, with their subject numbered from 0 at random.
#[derive(Clone, Copy)]
struct Pair {
    subject: usize,
    images: [usize; 2],
}

impl TrainingSet<'_> {
    fn check(&self, folds: &[Fold]) -> Result<()> {
        let images = self.subjects.len();
        let mut named = self.pairs.iter().flatten().chain(folds.iter().flat_map(|fold| &fold.images));
        if let Some(&index) = named.find(|&&index| index >= images) {
            return Err(Error::NoSuchImage { index, images });
        }
        let paired: BTreeSet<usize> = self.pairs.iter().map(|pair| self.subjects[pair[0]]).collect();
        let kept = |fold: &Fold| paired.difference(&fold.held_out.iter().copied().collect()).count();
        match folds.iter().map(kept).fold(paired.len(), usize::min) {
            found @ ..2 => Err(Error::TooFewSubjects { found }),
            _ => Ok(()),
        }
    }

    /// The pairs in a random order that puts everyone's first before anyone's second.
    fn in_turns(&self) -> Vec<Pair> {
        let mut pairs = self.pairs.to_vec();
        pairs.shuffle(&mut ChaCha8Rng::seed_from_u64(self.seed));
        let (mut seen, mut turns) = (HashMap::new(), Vec::new());
        for images in pairs {
            let next = seen.len();
            let (subject, turn) = seen.entry(self.subjects[images[0]]).or_insert((next, 0));
            turns.push((*turn, Pair { subject: *subject, images }));
            *turn += 1;
        }
        turns.sort_by_key(|&(turn, _)| turn);
        turns.into_iter().map(|(_, pair)| pair).collect()
    }
}

/// What each row shows. An image's views take consecutive rows: plain, then mirrored, then jittered.
struct Rows {
    copies: Vec<View>,
    views: Vec<(usize, View)>,
    /// The row of each image's plain view.
    first: HashMap<usize, usize>,
}

impl Rows {
    fn new(params: &Params, seed: u64) -> Self {
        let copies = [params.mirror.then_some(View::Mirrored), params.jitter.then_some(View::Jittered(seed))];
        Self { copies: copies.into_iter().flatten().collect(), views: Vec::new(), first: HashMap::new() }
    }

    fn add(&mut self, image: usize, with_copies: bool) {
        if *self.first.entry(image).or_insert(self.views.len()) == self.views.len() {
            self.views.push((image, View::Plain));
            self.views.extend(self.copies.iter().filter(|_| with_copies).map(|&view| (image, view)));
        }
    }

    fn plain(&self, pair: &Pair) -> RowPair {
        pair.images.map(|image| self.first[&image])
    }

    /// The pairs and their mirror images.
    fn matched(&self, pairs: &[Pair]) -> Vec<RowPair> {
        let offsets = 0..=usize::from(self.copies.contains(&View::Mirrored));
        let views = |pair| offsets.clone().map(move |offset| self.plain(pair).map(|row| row + offset));
        pairs.iter().flat_map(views).collect()
    }

    /// Each image of the pairs with its jittered copy.
    fn jitters(&self, pairs: &[Pair]) -> Vec<RowPair> {
        let is_jittered = matches!(self.copies.last(), Some(View::Jittered(_)));
        let rows = pairs.iter().filter(|_| is_jittered).flat_map(|pair| self.plain(pair));
        rows.map(|row| [row, row + self.copies.len()]).collect()
    }
}

/// The projection that some subjects give, with every row as it leaves them.
struct Round {
    projection: Projection,
    projected: Matrix,
    matched: Vec<RowPair>,
    jitters: Vec<RowPair>,
}

impl Round {
    fn whitening(&self, goal: Goal) -> Result<Whitening> {
        Whitening::fit(&self.projected, &self.projection.axes.regions(), &self.matched, &self.jitters, goal)
    }
}

fn append(maps: &mut Vec<Map>, more: Vec<Map>) -> Result<()> {
    if maps.is_empty() {
        *maps = more;
    } else if maps.iter().map(|map| map.grid).eq(more.iter().map(|map| map.grid)) {
        for (map, more) in maps.iter_mut().zip(more) {
            more.values.iter_rows().for_each(|row| map.values.push_row(row));
        }
    } else {
        return Err(Error::Layout);
    }
    Ok(())
}

fn progress(task: &str, done: usize, total: usize) {
    tracing::info!(target: "progress", task, done = done as u64, total = total as u64);
}
