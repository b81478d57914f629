//! Several images help their person and do not crowd strangers' lists, whatever the templates are like.

use hfr_linalg::{dot, normalize, top_k};
use hfr_store::{Matrix, pool};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const PEOPLE: usize = 400;
const FEATURES: usize = 48;

/// Turns features into the template of a probe, or else of a reference.
type Embed = fn(&[f32], bool) -> Vec<f32>;

fn cosine(features: &[f32], _: bool) -> Vec<f32> {
    // Far from centred, as histograms are.
    let mut template = Vec::from_iter(features.iter().map(|value| value + 2.0));
    normalize(&mut template);
    template
}

fn distance(features: &[f32], is_probe: bool) -> Vec<f32> {
    let square = dot(features, features);
    let (scale, extra) = if is_probe { (2.0, [-square, -1.0]) } else { (1.0, [1.0, square]) };
    features.iter().map(|value| scale * value).chain(extra).collect()
}

fn fused(features: &[f32], is_probe: bool) -> Vec<f32> {
    let (first, second) = features.split_at(FEATURES / 2);
    let weighted = |part: Vec<f32>, weight: f32| part.into_iter().map(move |value| weight * value);
    weighted(cosine(first, is_probe), 3.0).chain(weighted(distance(second, is_probe), 0.2)).collect()
}

/// With a fifth of the people given `photos` images: their rank-1, and their share of strangers' top tens
/// over their share of the gallery.
fn trial(embed: Embed, photos: usize) -> (f32, f32) {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut draw = || Vec::from_iter((0..FEATURES).map(|_| random.random_range(-1.0..1.0f32)));
    let people = Vec::from_iter((0..2 * PEOPLE).map(|_| draw()));
    let mut image = |person: usize, is_probe| {
        embed(
            &Vec::from_iter(people[person].iter().zip(draw()).map(|(own, noise)| own + 1.2 * noise)),
            is_probe,
        )
    };
    let (mut templates, mut subjects) = (Matrix::zeros(0, 0), Vec::new());
    for person in 0..PEOPLE {
        let (first, count) = (templates.rows(), if person < PEOPLE / 5 { photos } else { 1 });
        (0..count).for_each(|_| templates.push_row(&image(person, false)));
        subjects.push(Vec::from_iter(first..first + count));
    }
    let pooled = pool(&templates, &subjects);
    let mut best = |person| {
        let probe = image(person, true);
        top_k(&Vec::from_iter(pooled.iter_rows().map(|row| dot(&probe, row))), 10)
    };
    let found = (0..PEOPLE).map(|at| at / 5).filter(|&person| best(person)[0].index == person).count();
    let listed = (PEOPLE..2 * PEOPLE).flat_map(best).filter(|hit| hit.index < PEOPLE / 5).count();
    (found as f32 / PEOPLE as f32, listed as f32 / (2 * PEOPLE) as f32)
}

#[test]
fn five_photos_help_and_take_a_fair_share_of_strangers_lists() {
    for (name, embed) in [("cosine", cosine as Embed), ("distance", distance), ("fused", fused)] {
        let ((with_one, _), (with_five, share)) = (trial(embed, 1), trial(embed, 5));
        assert!(with_five > with_one + 0.05, "{name}: {with_one} became {with_five}");
        assert!((0.67..1.5).contains(&share), "{name}: {share}");
    }
}

#[test]
fn one_image_or_its_copies_keep_their_template_and_constants_stay() {
    let templates = Matrix::from_rows((0..30).map(|seed| distance(&crate::template(seed), false)));
    let mut subjects = vec![vec![0, 0, 0], vec![1, 2, 3]];
    subjects.extend((4..30).map(|row| vec![row]));
    let pooled = pool(&templates, &subjects);
    assert!(pooled.row(0).iter().zip(templates.row(0)).all(|(now, then)| (now - then).abs() < 1e-5));
    assert_eq!(pooled.row(1)[crate::DIMENSIONS], 1.0);
    assert_eq!(pooled.row(2), templates.row(4));
}

#[test]
fn with_too_few_people_to_show_a_spread_it_is_the_mean() {
    let templates = Matrix::from_rows([[1.0, 0.0], [0.0, 1.0], [4.0, 4.0]]);
    assert_eq!(pool(&templates, &[vec![0, 1]]).row(0), [0.5, 0.5]);
    assert_eq!(pool(&templates, &[vec![0, 1], vec![2]]).row(0), [0.5, 0.5]);
    assert_eq!(pool(&templates, &[]).rows(), 0);
}
