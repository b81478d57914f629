//! From a score to how often a different person scores as high.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::threshold::Sorted;
use crate::{Error, Result};

/// The fewest gallery scores above a point of the tail, so that a mate or two among them hardly move it.
const TAIL_SCORES: usize = 5;

/// How often one comparison of two different people scores at least as high as a given score.
///
/// It is not the chance that a candidate is the wrong person: in a gallery of 10,000, a rate of 1% is
/// reached by about a hundred strangers.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NonMateRate {
    /// About this fraction of the time.
    About(f64),
    /// Less often than this fraction, which is the finest that the calibration supports.
    Below(f64),
}

impl NonMateRate {
    /// The fraction, whether estimate or bound.
    pub fn fraction(self) -> f64 {
        let (Self::About(fraction) | Self::Below(fraction)) = self;
        fraction
    }

    /// The fraction rounded up to two significant figures, which is all that should be shown of it.
    pub fn rounded(self) -> f64 {
        round_up(self.fraction())
    }

    /// `about` or `below`.
    pub fn relation(self) -> &'static str {
        match self {
            Self::About(_) => "about",
            Self::Below(_) => "below",
        }
    }
}

/// Shows the rounded rate as a percentage, such as `below 1.2%`.
impl fmt::Display for NonMateRate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}%", self.relation(), percent(self.rounded()))
    }
}

/// Rounds a fraction up to two significant figures.
pub(crate) fn round_up(fraction: f64) -> f64 {
    let scale = 10f64.powi((1.0 - fraction.log10().floor()).clamp(0.0, 15.0) as i32);
    (fraction * scale - 1e-9).ceil().abs() / scale
}

/// In single precision, so that 0.07 prints as 7.
pub(crate) fn percent(fraction: f64) -> f32 {
    (fraction * 100.0) as f32
}

/// The upper tail of the non-mate scores of held-out subjects, in a few hundred numbers at most.
///
/// `n` subjects give `n (n - 1)` non-mate scores, but not that many independent ones, so rates come in
/// steps of `1 / n` and are rounded up. Nor is a step finer than three scores' worth, the usual 95% bound
/// on an event that was never seen.
///
/// ```
/// use hfr_eval::{Calibration, NonMateRate};
///
/// let scores: Vec<f32> = (0..2450).map(|step| step as f32 / 2450.0).collect();
/// let calibration = Calibration::fit(&scores, 50)?;
/// assert_eq!(calibration.rate(0.91), NonMateRate::About(0.1));
/// assert_eq!(calibration.rate(7.0).to_string(), "below 2%");
/// # Ok::<(), hfr_eval::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// Falling scores and rising rates: any higher score is reached by less than that share of non-mates.
    #[serde(deserialize_with = "sound_steps")]
    steps: Vec<(f32, f64)>,
    subjects: usize,
}

fn sound_steps<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Vec<(f32, f64)>, D::Error> {
    let steps = Vec::<(f32, f64)>::deserialize(deserializer)?;
    let sound = steps.iter().all(|&(bar, rate)| bar.is_finite() && rate > 0.0 && rate <= 1.0)
        && steps.is_sorted_by(|high, low| high.0 >= low.0 && high.1 <= low.1);
    sound.then_some(steps).ok_or_else(|| de::Error::custom("its non-mate rates are out of order or range"))
}

impl Calibration {
    /// With fewer scores against a gallery, nothing shows whether the rates hold for a probe.
    pub const FEWEST_GALLERY_SCORES: usize = 4 * TAIL_SCORES;

    /// Fits on scores between different people, none of whom the scoring model was trained on.
    pub fn fit(non_mate_scores: &[f32], subjects: usize) -> Result<Self> {
        if let Some(&score) = non_mate_scores.iter().find(|score| !score.is_finite()) {
            return Err(Error::NonFiniteValue(score.into()));
        }
        let count = non_mate_scores.len();
        let resolution = subjects.min(count / 3);
        if resolution < 2 {
            return Err(Error::TooFewNonMates { scores: count, subjects });
        }
        let sorted = Sorted::new(non_mate_scores.to_vec());
        // Steps widen to a twentieth of the rate, which two significant figures hardly show.
        let multiples = std::iter::successors(Some(1), |multiple| Some(multiple + (multiple / 20).max(1)));
        let steps = multiples.take_while(|&multiple| multiple < resolution).map(|multiple| {
            let score = sorted.scores()[(multiple * count).div_ceil(resolution) - 1];
            (score, multiple as f64 / resolution as f64)
        });
        Ok(Self { steps: steps.collect(), subjects })
    }

    /// The calibration for one probe, given its scores against a sample of the gallery.
    ///
    /// Faces that all differ from the training faces in one way, such as by artist or camera, score higher with
    /// each other. Nearly all of a gallery are non-mates of any probe, so they show by how much. The steps are
    /// shifted and stretched until the median and one point of the upper tail agree with theirs. No step is
    /// lowered, and fewer than 20 scores change nothing.
    pub fn raised_to(&self, gallery_scores: &[f32]) -> Self {
        let (count, sorted) = (gallery_scores.len(), Sorted::new(gallery_scores.to_vec()));
        // A step's own bar, and the gallery's at that step's rate.
        let bars = |rate: f64| {
            let &(bar, rate) = self.steps.iter().find(|step| step.1 >= rate)?;
            Some((bar, *sorted.scores().get((rate * count as f64) as usize)?))
        };
        let tail_rate = (TAIL_SCORES as f64 / count as f64).max(0.01);
        let (Some(middle), Some(tail), true) =
            (bars(0.5), bars(tail_rate), count >= Self::FEWEST_GALLERY_SCORES)
        else {
            return self.clone();
        };
        let stretch = Some((tail.1 - middle.1) / (tail.0 - middle.0)).filter(|stretch| stretch.is_finite());
        let raise =
            |&(bar, rate): &(f32, f64)| (bar.max(middle.1 + (bar - middle.0) * stretch.unwrap_or(1.0)), rate);
        Self { steps: self.steps.iter().map(raise).collect(), subjects: self.subjects }
    }

    /// The rates that hold for one probe, given its scores against a sample of the gallery.
    ///
    /// They are those of [`Self::raised_to`], but no finer than one in the sample's size, which is all that it
    /// can confirm. There are none for under [`Self::FEWEST_GALLERY_SCORES`] scores.
    pub fn for_gallery(&self, gallery_scores: &[f32]) -> Option<Self> {
        (gallery_scores.len() >= Self::FEWEST_GALLERY_SCORES).then(|| {
            let mut raised = self.raised_to(gallery_scores);
            raised.steps.retain(|&(_, rate)| rate >= 1.0 / gallery_scores.len() as f64);
            raised
        })
    }

    /// How often a non-mate scores at least `score`.
    pub fn rate(&self, score: f32) -> NonMateRate {
        match self.steps.iter().position(|&(bar, _)| score > bar) {
            Some(0) => NonMateRate::Below(self.steps[0].1),
            Some(step) => NonMateRate::About(self.steps[step].1),
            None => NonMateRate::About(1.0),
        }
    }

    /// The number of subjects behind the estimate.
    pub fn subjects(&self) -> usize {
        self.subjects
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Evenly spaced quantiles of a logistic distribution.
    fn logistic(count: usize, centre: f32, scale: f32) -> Vec<f32> {
        let quantile = |step: usize| ((step as f32 + 0.5) / ((count - step) as f32 - 0.5)).ln();
        (0..count).map(|step| centre + scale * quantile(step)).collect()
    }

    #[test]
    fn a_gallery_that_scores_higher_gets_its_true_rates() {
        let trained = Calibration::fit(&logistic(100_000, 0.0, 1.0), 2000).unwrap();
        let mut gallery = logistic(500, 3.0, 1.5);
        gallery.push(1e6);
        for rate in [0.1, 0.01, 0.001_f32] {
            let score = 3.0 + 1.5 * (1.0 / rate - 1.0).ln();
            let stated = |calibration: &Calibration| calibration.rate(score).fraction() as f32 / rate;
            assert!(stated(&trained) <= 0.5);
            assert!((0.9..=2.0).contains(&stated(&trained.raised_to(&gallery))), "{rate}");
        }
    }

    #[test]
    fn a_gallery_confirms_no_rate_finer_than_its_size() {
        let trained = Calibration::fit(&logistic(10_000, 0.0, 1.0), 100).unwrap();
        let finest = |size| trained.for_gallery(&logistic(size, 3.0, 1.0)).map(|raised| raised.rate(1e6));
        let expected = [None, Some(NonMateRate::Below(0.05)), Some(NonMateRate::Below(0.01))];
        assert_eq!([19, 20, 500].map(finest), expected);
    }

    #[test]
    fn a_small_or_low_scoring_gallery_changes_nothing() {
        let trained = Calibration::fit(&logistic(10_000, 0.0, 1.0), 100).unwrap();
        for gallery in [vec![], logistic(19, 3.0, 1.0), logistic(500, -3.0, 1.0)] {
            assert_eq!(trained.raised_to(&gallery), trained);
        }
    }
}
