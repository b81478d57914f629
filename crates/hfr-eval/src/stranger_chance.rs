//! The chance that the best stranger in a gallery scores as high as a candidate.
//!
//! A probe's scores are nearly all strangers', so they show how high its strangers reach, whatever the artist
//! or camera. The best score may be the mate's, and is set aside. The next `k` are measured from the one after
//! them, the threshold, and these excesses are taken for the tail of a normal distribution:
//!
//! ```text
//! P(excess > x) = Q(start + slope x) / Q(start),    Q the standard normal's upper tail
//! ```
//!
//! Only the tail is fitted, since the rest of a gallery may be other kinds of photo. `start` has a normal prior
//! about the value that puts `k + 1` of the subjects above the threshold, and `ln slope` has a flat one. So few
//! scores fix them loosely, and the best fit alone would give chances that are too low: the tail is averaged
//! over the posterior, on a grid. `k + 1` times that average is the number of strangers expected to reach a
//! score, and the chance of one or more is Poisson's.

use std::fmt;

use statrs::distribution::{Continuous, ContinuousCDF, Normal};

use crate::calibration::{percent, round_up};

/// A longer tail finds few more mates, and takes in more subjects of another kind than the best ones.
const LONGEST_TAIL: usize = 30;

/// The chance that the best stranger in a gallery of this size would score as high for this probe.
///
/// It is not the chance that a candidate is the wrong person.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub struct StrangerChance(f64);

impl StrangerChance {
    /// A smaller gallery gives no chance.
    pub const FEWEST_SUBJECTS: usize = 10;
    /// The lowest chance that is stated. A fit cannot foresee rarer events, such as a twin.
    pub const FLOOR: f64 = 0.001;

    /// A chance from a fraction, which is brought between [`Self::FLOOR`] and 1.
    pub fn new(fraction: f64) -> Self {
        Self(fraction.clamp(Self::FLOOR, 1.0))
    }

    /// The fraction, rounded up to two significant figures.
    pub fn rounded(self) -> f64 {
        round_up(self.0)
    }

    /// Whether the chance is 0.1 or less.
    pub fn stands_out(self) -> bool {
        self.rounded() <= 0.1
    }
}

/// Shows the rounded chance as a percentage: `about 3.2%`, or `below 0.1%` at the floor.
impl fmt::Display for StrangerChance {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let relation = if self.0 > Self::FLOOR { "about" } else { "below" };
        write!(formatter, "{relation} {}%", percent(self.rounded()))
    }
}

/// How high one probe's strangers score in one gallery.
///
/// ```
/// use hfr_eval::StrangerTail;
///
/// let strangers = (1..200).map(|step| (step as f32 / (200 - step) as f32).ln());
/// let scores: Vec<f32> = strangers.chain([12.0]).collect();
/// let tail = StrangerTail::fit(&scores, scores.len()).unwrap();
/// assert!(tail.chance(12.0).stands_out() && !tail.chance(5.3).stands_out());
/// ```
#[derive(Debug, Clone)]
pub struct StrangerTail {
    threshold: f64,
    fits: Vec<Fit>,
}

/// One point of the grid, which expects `weight * Q(start + slope x)` strangers beyond an excess of `x`.
#[derive(Debug, Clone)]
struct Fit {
    start: f64,
    slope: f64,
    weight: f64,
}

impl StrangerTail {
    /// How many of a probe's best scores [`Self::fit`] needs, at most.
    pub const SCORES_NEEDED: usize = LONGEST_TAIL + 2;

    /// Fits on a probe's best scores, in any order, against a gallery of this many subjects.
    ///
    /// There is no fit for under [`StrangerChance::FEWEST_SUBJECTS`] subjects, for too few scores, or for
    /// scores that are not finite or are mostly tied.
    pub fn fit(best_scores: &[f32], subjects: usize) -> Option<Self> {
        if subjects < StrangerChance::FEWEST_SUBJECTS || !best_scores.iter().all(|score| score.is_finite()) {
            return None;
        }
        let mut scores: Vec<f64> = best_scores.iter().copied().map(f64::from).collect();
        scores.sort_by(|a, b| b.total_cmp(a));
        let length = subjects.saturating_mul(4).isqrt().min(LONGEST_TAIL);
        let threshold = *scores.get(length + 1)?;
        let excesses: Vec<f64> = scores[1..=length].iter().map(|score| score - threshold).collect();
        (excesses[length / 2] > 0.0).then(|| Self { threshold, fits: posterior(&excesses, subjects) })
    }

    /// The chance that the best stranger scores at least `score`.
    pub fn chance(&self, score: f32) -> StrangerChance {
        let (normal, excess) = (Normal::standard(), f64::from(score) - self.threshold);
        if excess <= 0.0 {
            return StrangerChance(1.0);
        }
        let expected: f64 =
            self.fits.iter().map(|fit| fit.weight * normal.sf(fit.start + fit.slope * excess)).sum();
        StrangerChance::new(-(-expected).exp_m1())
    }
}

fn posterior(excesses: &[f64], subjects: usize) -> Vec<Fit> {
    let (normal, count) = (Normal::standard(), excesses.len() as f64);
    let sum: f64 = excesses.iter().sum();
    let squares: f64 = excesses.iter().map(|excess| excess * excess).sum();
    let prior_start = -normal.inverse_cdf((count + 1.0) / subjects as f64);
    let halves = |from: i32, to: i32| (2 * from..=2 * to).map(|half| f64::from(half) / 2.0);

    // Both axes are in standard deviations: the prior's for the start, and the likelihood's for the slope.
    let mut grid = Vec::new();
    for shift in halves(-3, 3) {
        let start = prior_start + shift;
        let above = normal.sf(start);
        let slope_at_mean = (normal.pdf(start) / above - start) * count / sum;
        for step in halves(-5, 3) {
            let slope = slope_at_mean * (step / count.sqrt()).exp();
            let deviations = count * start * start + 2.0 * start * slope * sum + slope * slope * squares;
            let log_posterior = count * (slope / above).ln() - (deviations + shift * shift) / 2.0;
            grid.push((log_posterior, Fit { start, slope, weight: (count + 1.0) / above }));
        }
    }
    let peak = grid.iter().map(|point| point.0).fold(f64::MIN, f64::max);
    let total: f64 = grid.iter().map(|point| (point.0 - peak).exp()).sum();
    let weigh = |(log_posterior, fit): (f64, Fit)| Fit {
        weight: fit.weight * (log_posterior - peak).exp() / total,
        ..fit
    };
    grid.into_iter().map(weigh).collect()
}
