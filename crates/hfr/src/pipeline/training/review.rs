//! What held-out scores say of a model, and of mistakes in its training set.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::path::PathBuf;

use hfr_eval::Summary;
use hfr_linalg::Matrix;
use serde::{Deserialize, Serialize};

use super::folds::{HeldOut, Search};

/// In standard deviations of a probe's scores against other people: nine in ten of those lie below the first, and
/// hardly any above the second.
const LIKE_A_STRANGER: f64 = 1.3;
const STANDS_OUT: f64 = 3.0;

/// How much of their own scores two subjects must reach with each other to look like one person.
const SAME_PERSON_SHARE: f64 = 0.8;

/// How often a training probe found its subject first, by a fit that had not seen that subject.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct HeldOutRank1 {
    /// The share of the probes.
    pub rate: f64,
    /// The number of probes.
    pub probes: usize,
    /// The mean number of subjects that each was searched among.
    pub subjects: usize,
}

impl HeldOutRank1 {
    /// Whether guessing could do as well: the rate is within three standard errors of chance.
    pub fn is_near_chance(&self) -> bool {
        let chance = (self.subjects.max(1) as f64).recip();
        self.rate
            < (chance + 3.0 * (chance * (1.0 - chance) / self.probes as f64).sqrt()).min((1.0 + chance) / 2.0)
    }
}

impl fmt::Display for HeldOutRank1 {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rate, probes, subjects } = self;
        write!(formatter, "{:.1}% of {probes} probes, each among {subjects} held-out subjects", 100.0 * rate)
    }
}

pub(super) fn rank1(held_out: &HeldOut, scores: &[Matrix]) -> HeldOutRank1 {
    let (mut found, mut probes, mut subjects) = (0, 0, 0);
    for search in held_out.searches(scores) {
        let best = search.mates().map(|(_, score)| score).fold(f32::NEG_INFINITY, f32::max);
        found += usize::from(search.non_mates().all(|score| score < best));
        (probes, subjects) = (probes + 1, subjects + search.fold.held_out.len());
    }
    let probes = usize::max(probes, 1);
    HeldOutRank1 { rate: found as f64 / probes as f64, probes, subjects: (subjects + probes / 2) / probes }
}

/// A probe that is no more like its subject's references than a stranger's would be.
#[derive(Debug, Clone, PartialEq)]
pub struct Mismatch {
    /// Its file.
    pub probe: PathBuf,
    /// The subject that it is listed under.
    pub subject: String,
    /// Another subject whose reference stands out for it, if there is one.
    pub looks_like: Option<String>,
}

/// The parts of a training set that a person should check. They were trained on all the same.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Review {
    /// The pairs that look mismatched, clearest first.
    pub mismatches: Vec<Mismatch>,
    /// Subjects whose probes match each other's references about as well as their own.
    pub look_alikes: Vec<[String; 2]>,
}

impl Review {
    pub(super) fn new(held_out: &HeldOut, scores: &[Matrix]) -> Self {
        let images = held_out.images;
        let names: HashMap<usize, &str> =
            images.rows.iter().zip(&images.faces).map(|(row, face)| (row.subject, face.subject())).collect();
        let (mut mismatches, mut confusions) = (Vec::new(), BTreeSet::new());
        for search in held_out.searches(scores) {
            let mut standing = standings(&search);
            let Some(own) = standing.remove(&search.subject) else { continue };
            let Some((rival, theirs)) = standing.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)) else {
                continue;
            };
            if own < LIKE_A_STRANGER {
                let looks_like = (theirs > STANDS_OUT).then(|| names[&rival].into());
                let probe = images.faces[search.probe].entry.path.clone();
                mismatches.push((
                    theirs - own,
                    Mismatch { probe, subject: names[&search.subject].into(), looks_like },
                ));
            } else if own.min(theirs) > STANDS_OUT && theirs > SAME_PERSON_SHARE * own {
                confusions.insert([search.subject, rival]);
            }
        }
        mismatches.sort_by(|a, b| b.0.total_cmp(&a.0));
        let is_mutual =
            |&&[first, second]: &&[usize; 2]| first < second && confusions.contains(&[second, first]);
        Self {
            mismatches: mismatches.into_iter().map(|(_, mismatch)| mismatch).collect(),
            look_alikes: confusions
                .iter()
                .filter(is_mutual)
                .map(|pair| pair.map(|subject| names[&subject].into()))
                .collect(),
        }
    }
}

/// Each subject's best score, in standard deviations above the mean of the strangers.
///
/// The best of the others is not counted among the strangers, since it may be the true mate.
fn standings(search: &Search) -> BTreeMap<usize, f64> {
    let mut best = BTreeMap::<usize, f64>::new();
    for (_, subject, score) in search.references() {
        let known = best.entry(subject).or_insert(score.into());
        *known = known.max(score.into());
    }
    let mut strangers = Vec::from_iter(
        best.iter().filter(|(subject, _)| **subject != search.subject).map(|(_, &score)| score),
    );
    strangers.sort_by(f64::total_cmp);
    strangers.pop();
    match Summary::of(&strangers) {
        Some(Summary { mean, std: Some(spread), .. }) if spread > 0.0 => {
            best.into_iter().map(|(subject, score)| (subject, (score - mean) / spread)).collect()
        }
        _ => BTreeMap::new(),
    }
}
