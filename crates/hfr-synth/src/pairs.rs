//! Training pairs and their subject folds.

use std::collections::BTreeSet;

use hfr_data::Image;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::{Error, Result};

const LONGEST_SIDE: usize = 2048;

/// Aligned images of one size: `targets[i]` is what `sources[i]` should become.
#[derive(Debug, Clone, Default)]
pub struct Pairs<'a> {
    /// Images in the modality to synthesize from.
    pub sources: Vec<&'a Image>,
    /// Images in the modality to synthesize.
    pub targets: Vec<&'a Image>,
    /// Who each pair shows. A subject may have several pairs.
    pub subjects: Vec<usize>,
}

/// One half of a split by subject, as indices of pairs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fold {
    /// The pairs to learn from.
    pub train: Vec<usize>,
    /// The pairs whose sources to synthesize, none of whose subjects is in `train`.
    pub held_out: Vec<usize>,
}

impl Pairs<'_> {
    /// The number of pairs.
    pub fn len(&self) -> usize {
        self.sources.len()
    }

    /// Whether there are no pairs.
    pub fn is_empty(&self) -> bool {
        self.sources.is_empty()
    }

    /// Checks that there is a pair, that the lists line up, and that all images have one size.
    pub fn check(&self) -> Result<()> {
        let (sources, targets, subjects) = (self.sources.len(), self.targets.len(), self.subjects.len());
        if sources != targets || sources != subjects {
            return Err(Error::Unpaired { sources, targets, subjects });
        }
        let first = self.sources.first().ok_or(Error::TooFewSubjects { found: 0, needed: 1 })?;
        let (width, height) = (first.width(), first.height());
        if width.max(height) > LONGEST_SIDE {
            return Err(Error::FrameTooLarge { width, height, limit: LONGEST_SIDE });
        }
        check_sizes("source", &self.sources, (width, height))?;
        check_sizes("target", &self.targets, (width, height))
    }

    /// The width, the height, and the channels of the sources and of the targets, after [`Self::check`].
    ///
    /// A side has three channels if all its images do, and they are not merely grey saved as RGB.
    pub fn shape(&self) -> Result<(usize, usize, usize, usize)> {
        self.check()?;
        let first = self.sources[0];
        Ok((first.width(), first.height(), shared_channels(&self.sources), shared_channels(&self.targets)))
    }

    /// The pairs at `indices`. Panics if one is out of range.
    pub fn select(&self, indices: &[usize]) -> Self {
        Self {
            sources: indices.iter().map(|&index| self.sources[index]).collect(),
            targets: indices.iter().map(|&index| self.targets[index]).collect(),
            subjects: indices.iter().map(|&index| self.subjects[index]).collect(),
        }
    }

    /// Splits the subjects at random into halves. Each pair is held out by exactly one fold.
    pub fn folds(&self, seed: u64) -> Result<[Fold; 2]> {
        let mut subjects = Vec::from_iter(self.require_subjects(2)?);
        subjects.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        let half: BTreeSet<usize> = subjects.into_iter().step_by(2).collect();
        let (first, second): (Vec<_>, Vec<_>) =
            (0..self.len()).partition(|&pair| half.contains(&self.subjects[pair]));
        Ok([Fold { train: second.clone(), held_out: first.clone() }, Fold { train: first, held_out: second }])
    }

    /// The different subjects, if the pairs are sound and show at least `needed`.
    pub(crate) fn require_subjects(&self, needed: usize) -> Result<BTreeSet<usize>> {
        let subjects: BTreeSet<usize> = self.subjects.iter().copied().collect();
        if !self.is_empty() {
            self.check()?;
        }
        if self.is_empty() || subjects.len() < needed {
            return Err(Error::TooFewSubjects { found: subjects.len().min(self.len()), needed });
        }
        Ok(subjects)
    }

    /// Gathers, in the order of the pairs, the images that `synthesize` makes for each fold's held-out pairs.
    pub(crate) fn synthesize_by_folds(
        &self,
        seed: u64,
        mut synthesize: impl FnMut(&Fold) -> Result<Vec<Image>>,
    ) -> Result<Vec<Image>> {
        let mut synthesized = Vec::with_capacity(self.len());
        for fold in self.folds(seed)? {
            synthesized.extend(fold.held_out.iter().copied().zip(synthesize(&fold)?));
        }
        Ok(in_order(synthesized))
    }
}

pub(crate) fn check_sizes(role: &'static str, images: &[&Image], expected: (usize, usize)) -> Result<()> {
    let mut sizes = images.iter().map(|image| (image.width(), image.height())).enumerate();
    match sizes.find(|(_, size)| *size != expected) {
        Some((index, found)) => Err(Error::SizeMismatch { role, index, found, expected }),
        None => Ok(()),
    }
}

/// Numbered images in the order of their numbers.
pub(crate) fn in_order(mut images: Vec<(usize, Image)>) -> Vec<Image> {
    images.sort_by_key(|(index, _)| *index);
    images.into_iter().map(|(_, image)| image).collect()
}

/// False for a grey image, even one saved as RGB.
pub(crate) fn has_colour(image: &Image) -> bool {
    image.channels() == 3 && image.pixels().as_chunks().0.iter().any(|[r, g, b]| r != g || g != b)
}

fn shared_channels(images: &[&Image]) -> usize {
    if images.iter().all(|image| image.channels() == 3) && images.iter().any(|image| has_colour(image)) {
        3
    } else {
        1
    }
}
