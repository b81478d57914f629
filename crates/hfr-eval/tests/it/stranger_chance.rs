//! Stated chances against counts over simulated searches.

use hfr_eval::{StrangerChance, StrangerTail};
use proptest::prelude::*;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};
use statrs::distribution::{ContinuousCDF, Normal};

const SEARCHES: usize = 1000;

fn normal(quantile: f64) -> f64 {
    Normal::standard().inverse_cdf(quantile)
}

/// The first candidate's chance in many searches. `score` takes a subject's place and a random quantile.
fn first_chances(subjects: usize, score: impl Fn(usize, f64) -> f64) -> Vec<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut search = || {
        let mut quantile = || (f64::from(random.next_u32()) + 0.5) / 2f64.powi(32);
        let scores: Vec<f32> = (0..subjects).map(|place| score(place, quantile()) as f32).collect();
        let best = scores.iter().copied().fold(f32::MIN, f32::max);
        StrangerTail::fit(&scores, subjects).unwrap().chance(best).rounded()
    };
    (0..SEARCHES).map(|_| search()).collect()
}

fn share(chances: &[f64], at_most: f64) -> f64 {
    chances.iter().filter(|&&chance| chance <= at_most).count() as f64 / chances.len() as f64
}

#[test]
fn strangers_reach_a_chance_as_often_as_it_says() {
    for subjects in [10, 15, 100, 2000] {
        let chances = first_chances(subjects, |_, quantile| normal(quantile));
        let (tenth, hundredth) = (share(&chances, 0.1), share(&chances, 0.01));
        assert!((0.07..0.13).contains(&tenth) && hundredth < 0.02, "{subjects}: {tenth} {hundredth}");
    }
}

#[test]
fn skewed_scores_and_mixed_galleries_keep_it_near() {
    let galleries: [fn(usize, f64) -> f64; 4] = [
        |_, quantile| (0.1 * normal(quantile)).exp(),
        |_, quantile| -(-0.2 * normal(quantile)).exp(),
        |place, quantile| normal(quantile) + if place < 20 { 2.0 } else { 0.0 },
        |place, quantile| normal(quantile) - if place < 800 { 9.0 } else { 0.0 },
    ];
    for (kind, score) in galleries.into_iter().enumerate() {
        let tenth = share(&first_chances(1000, score), 0.1);
        assert!((0.03..0.2).contains(&tenth), "{kind}: {tenth}");
    }
}

#[test]
fn a_mate_stands_out_even_if_enrolled_under_two_names() {
    for names in [1, 2] {
        let chances =
            first_chances(300, |place, quantile| if place < names { 6.0 } else { normal(quantile) });
        assert!(share(&chances, 0.1) > 0.95, "{names}: {}", share(&chances, 0.1));
    }
}

#[test]
fn a_chance_that_cannot_be_estimated_is_not_given() {
    let scores: Vec<f32> = (0..40u8).map(f32::from).collect();
    assert!(StrangerTail::fit(&scores[..10], 10).is_some() && StrangerTail::fit(&scores[..9], 9).is_none());
    assert!(StrangerTail::fit(&scores[..StrangerTail::SCORES_NEEDED], 1_000_000_000).is_some());
    assert!(StrangerTail::fit(&scores[..StrangerTail::SCORES_NEEDED - 1], 1000).is_none());
    assert!(StrangerTail::fit(&[[1.0; 37].as_slice(), &[2.0, 3.0, 4.0]].concat(), 40).is_none());
    assert!(StrangerTail::fit(&[scores.as_slice(), &[f32::NAN]].concat(), 41).is_none());
}

#[test]
fn chances_are_rounded_up_and_never_zero() {
    let shown = [0.0, 0.0312, 0.07, 0.995].map(|fraction| StrangerChance::new(fraction).to_string());
    assert_eq!(shown, ["below 0.1%", "about 3.2%", "about 7%", "about 100%"]);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn chances_fall_with_the_score_whatever_its_scale(
        scores in prop::collection::btree_set(-9000i16..9000, 10..60),
        power in -60..60,
    ) {
        let chances = |rescale: &dyn Fn(f32) -> f32| {
            let scores: Vec<f32> = scores.iter().map(|&score| rescale(score.into())).collect();
            let tail = StrangerTail::fit(&scores, scores.len()).unwrap();
            scores.iter().map(|&score| tail.chance(score).rounded()).collect::<Vec<_>>()
        };
        let plain = chances(&|score| score);
        prop_assert!(plain.is_sorted_by(|low, high| low >= high) && plain[0] == 1.0, "{plain:?}");
        prop_assert_eq!(plain, chances(&|score| (score - 500.0) * 2f32.powi(power)));
    }
}
