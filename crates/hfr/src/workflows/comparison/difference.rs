//! Whether one method is better than another.

use hfr_eval::{Interval, Metric, Ranks, ScoreTable};
use hfr_report::Difference;

use super::{ComparedMethod, Comparison};
use crate::Result;

const ROUNDING: f64 = 1e-9;

impl Comparison<'_> {
    /// The paired 95% interval of one method's rank-k rate less another's, at the first rank measured.
    ///
    /// Its limits are kept within 100 points, which Student's interval over a few splits need not be.
    pub fn difference(&self, first: &ComparedMethod, second: &ComparedMethod) -> Result<Difference> {
        let ranks = self
            .metrics
            .iter()
            .find_map(|metric| if let Metric::Rank(rank) = metric { Some(*rank) } else { None });
        let rank = ranks.unwrap_or(1);
        let [a, b] =
            [first, second].map(|method| method.scores.iter().map(ScoreTable::ranks).collect::<Vec<Ranks>>());
        let rates = |splits: &[Ranks]| splits.iter().map(|ranks| ranks.rate(rank)).collect::<Vec<_>>();
        let (splits, tested) = (a.len(), self.tests[0].faces.subjects().len());
        let over_splits = (splits > 1)
            .then(|| Interval::over_splits(&rates(&a), &rates(&b), self.training_subjects, tested));
        // Splits that happen to agree exactly would claim certainty.
        let (Interval { mean, low, high }, basis) = match over_splits.transpose()? {
            Some(interval) if interval.high - interval.low > ROUNDING => {
                (interval, format!("{splits} splits"))
            }
            Some(_) => (Interval::over_subjects(&a, &b, rank)?, format!("the subjects of {splits} splits")),
            None => (Interval::over_subjects(&a, &b, rank)?, "the subjects of one split".into()),
        };
        let (first, second, metric) =
            (first.name.clone(), second.name.clone(), Metric::Rank(rank).to_string());
        Ok(Difference {
            first,
            second,
            metric,
            mean: 100.0 * mean,
            low: 100.0 * low.max(-1.0),
            high: 100.0 * high.min(1.0),
            basis,
        })
    }
}

#[cfg(test)]
mod tests {
    use hfr_eval::Label;

    use super::*;
    use crate::pipeline::{Alignment, FaceSet, Modalities, Test};

    #[test]
    fn an_interval_over_two_splits_stays_within_100_points() {
        let labels = || vec![Label::new("a", "a"), Label::new("b", "b")];
        let [right, wrong] = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 1.0, 0.0]]
            .map(|scores| ScoreTable::new(labels(), labels(), scores.into()).unwrap());
        let [first, second] = [vec![right, wrong.clone()], vec![wrong; 2]]
            .map(|scores| ComparedMethod { scores, ..ComparedMethod::new("", "") });
        let modalities = Modalities { probe: "sketches".into(), gallery: "photos".into() };
        let faces = FaceSet::from_pairs("", Alignment::Warped(Default::default()), modalities, []);
        let comparison = Comparison {
            experiment: "",
            dataset: "",
            tests: &[&Test { faces, distractors: Vec::new() }],
            training_subjects: 2,
            methods: &[],
            metrics: &[Metric::Eer],
        };
        let Difference { metric, mean, low, high, .. } = comparison.difference(&first, &second).unwrap();
        assert_eq!((&*metric, mean, low, high), ("rank1", 50.0, -100.0, 100.0));
    }
}
