//! Each step against its formula written out, and the properties that the method relies on.

use hfr_data::{Generator, Look};
use hfr_linalg::{Threads, dot, gram, solve_positive_definite};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::cells::{self, Grid};
use crate::channels::ChannelFilter;
use crate::maps::{Map, RowPair};
use crate::regions::RegionAxes;
use crate::weights::{HeldOutScores, weigh};
use crate::whitening::{ACROSS_REGIONS, Goal, JITTER, Whitening};
use crate::{Error, FeatureMap, Fold, Matrix, Params, TrainingSet, View};

fn noise(rows: usize, cols: usize, seed: u64) -> Matrix {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    Matrix::from_fn(rows, cols, |_, _| random.random_range(-1.0..1.0))
}

fn pairs(count: usize) -> Vec<RowPair> {
    (0..count).map(|pair| [2 * pair, 2 * pair + 1]).collect()
}

/// Pairs of rows that are equal in the columns that `shared` accepts, and independent in the others.
fn agreeing(count: usize, cols: usize, seed: u64, shared: impl Fn(usize) -> bool) -> Matrix {
    let noise = noise(2 * count, cols, seed);
    Matrix::from_fn(2 * count, cols, |row, col| noise[(if shared(col) { row & !1 } else { row }, col)])
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32]) {
    let close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(close && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

#[test]
fn cells_follow_their_formula_in_either_layout() {
    let face = noise(1, 12 * 4 * 3, 0);
    let normalize = |values, channels_first| {
        cells::normalize(&FeatureMap { rows: 12, columns: 4, channels: 3, channels_first, values }, true)
            .values
    };
    let pooled = |cell: usize, channel: usize| -> f32 {
        [0, 1, 4, 5]
            .iter()
            .map(|offset| face[(0, (cell / 2 * 8 + cell % 2 * 2 + offset) * 3 + channel)])
            .sum()
    };
    let unit = |cell, channel| {
        pooled(cell, channel) / (0..3).map(|other| pooled(cell, other).powi(2)).sum::<f32>().sqrt()
    };
    let centred =
        |cell, channel| unit(cell, channel) - (0..12).map(|other| unit(other, channel)).sum::<f32>() / 12.0;
    let variance = |channel| (0..12).map(|cell| centred(cell, channel).powi(2)).sum::<f32>() / 12.0;
    let floor = 0.09 * (0..3).map(variance).sum::<f32>() / 3.0;
    let expected: Vec<f32> =
        (0..36).map(|at| centred(at / 3, at % 3) / (variance(at % 3) + floor).sqrt()).collect();

    assert_close(normalize(face.clone(), false).row(0), &expected);
    let planes = Matrix::from_fn(1, 144, |_, at| face[(0, at % 48 * 3 + at / 48)]);
    assert_close(normalize(planes, true).row(0), &expected);
    assert_close(normalize(Matrix::zeros(1, 144), true).row(0), &[0.0; 36]);
}

#[test]
fn a_filter_keeps_the_channels_that_agree_and_ignores_the_mean_faces() {
    let grid = Grid { rows: 3, columns: 2, channels: 8 };
    let faces = |seed, boldness: f32| {
        let values = agreeing(200, 48, seed, |col| col % 8 < 2);
        let mean = |row: usize, col: usize| if col % 8 == 6 + row % 2 { 20.0 * boldness } else { 0.0 };
        Map { grid, values: Matrix::from_fn(400, 48, |row, col| values[(row, col)] + mean(row, col)) }
    };
    let filter = ChannelFilter::fit(&faces(0, 1.0), &pairs(200), 2, 3.0).unwrap();
    let filtered = filter.apply(&faces(1, 1.5)).values;
    assert_eq!(filtered.cols(), 12);
    assert_close(&[dot(filtered.row(0), filtered.row(0))], &[3.0]);
    let scores = HeldOutScores::of(&filtered);
    assert!(scores.mates.iter().all(|&score| score > 2.8), "{:?}", scores.mates);
    assert!(scores.non_mates.iter().sum::<f32>().abs() < 0.1 * scores.non_mates.len() as f32);
}

#[test]
fn regions_cover_every_cell_once_and_the_strongest_get_the_template() {
    let map = |rows, columns, seed| Map {
        grid: Grid { rows, columns, channels: 2 },
        values: noise(80, rows * columns * 2, seed),
    };
    let (mut maps, params) = ([map(4, 3, 0), map(1, 1, 1)], Params::default());
    let projected = RegionAxes::fit(&params, &maps, &pairs(40)).unwrap().project(&maps);
    let whole = Matrix::join_columns(&[&maps[0].values, &maps[1].values]);
    let [found, expected] = [projected, whole].map(|rows| gram(rows.view(), Threads::One));
    assert_close(found.as_slice(), expected.as_slice());

    maps[0].values.iter_rows_mut().for_each(|face| face[..2].iter_mut().for_each(|value| *value *= 10.0));
    let axes = RegionAxes::fit(&Params { template: 6, ..params }, &maps, &pairs(40)).unwrap();
    assert!(axes.regions().len() == 6 && axes.regions()[..2] == [0, 0], "{:?}", axes.regions());
}

#[test]
fn scores_are_the_cosine_under_the_stated_covariance() {
    assert_whitened_for(Goal::SamePicture);
    assert_whitened_for(Goal::SamePerson);
}

fn assert_whitened_for(goal: Goal) {
    let (rows, regions) = (noise(30, 4, 0), [0, 0, 1, 1]);
    let (pairs, jitters) = (pairs(10), (20..30).map(|row| [row - 20, row]).collect::<Vec<_>>());
    let moment = |pairs: &[RowPair], sign: f32, i, j| {
        let at = |&[a, b]: &RowPair, col| rows[(a, col)] + sign * rows[(b, col)];
        pairs.iter().map(|pair| at(pair, i) * at(pair, j)).sum::<f32>() / pairs.len() as f32
    };
    let real = |i, j| moment(&pairs, -1.0, i, j) + goal.sums() * moment(&pairs, 1.0, i, j);
    let ridge = goal.shrinkage() * (0..4).map(|i| real(i, i)).sum::<f32>() / 4.0;
    let mut covariance = Matrix::from_fn(4, 4, |i, j| {
        let taper = if regions[i] == regions[j] { 1.0 } else { ACROSS_REGIONS };
        taper * (real(i, j) + JITTER * moment(&jitters, -1.0, i, j)) + if i == j { ridge } else { 0.0 }
    });
    let mut solved = rows.clone();
    solve_positive_definite(covariance.as_mut_slice(), 4, solved.as_mut_slice(), Threads::One).unwrap();
    let inner = |a, b| dot(rows.row(a), solved.row(b));
    let expected = Matrix::from_fn(30, 30, |a, b| inner(a, b) / (inner(a, a) * inner(b, b)).sqrt());

    let templates = Whitening::fit(&rows, &regions, &pairs, &jitters, goal).unwrap().apply(&rows);
    assert_close(gram(templates.view(), Threads::One).as_slice(), expected.as_slice());
}

#[test]
fn a_map_without_identity_loses_its_weight_as_the_evidence_grows() {
    let useless = |subjects| {
        let scores = [true, false].map(|shared| HeldOutScores::of(&agreeing(subjects, 200, 0, |_| shared)));
        let weights = weigh(&scores);
        assert_close(&[weights[0] + weights[1]], &[2.0]);
        weights[1]
    };
    assert!(useless(4) > 0.8 && useless(300) < 0.1);
}

#[test]
fn a_jittered_view_is_near_its_image_and_fixed_by_its_seed() {
    let [sketch, photo] = [Look::Sketch, Look::Photo].map(|look| Generator::new(0).framed(0, look, 0).image);
    let distance = |a: &crate::Image, b: &crate::Image| {
        a.pixels().iter().zip(b.pixels()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>()
    };
    let [plain, moved] = [View::Plain, View::Jittered(0)].map(|view| view.of(&photo));
    assert!((1..distance(&plain, &sketch.grey())).contains(&distance(&plain, &moved)));
    assert!(moved == View::Jittered(0).of(&photo) && moved != View::Jittered(1).of(&photo));
    assert!(View::Mirrored.of(&photo).mirror() == plain);
}

/// Images `2 i` and `2 i + 1` show subject `i`, and agree in half of their channels.
fn map_of(values: &Matrix, images: impl IntoIterator<Item = usize>) -> Vec<FeatureMap> {
    let values = values.select_rows(&Vec::from_iter(images));
    vec![FeatureMap { rows: 4, columns: 3, channels: 8, channels_first: false, values }]
}

#[test]
fn a_fold_scores_as_a_fit_without_its_subjects_and_leaves_the_model_as_it_is() {
    let values = agreeing(160, 96, 0, |col| col % 8 < 2);
    let params = Params { channels: 2, template: 24, mirror: false, ..Params::default() };
    let (subjects, pairs) = (Vec::from_iter((0..320).map(|image| image / 2)), pairs(160));
    let folds = [Fold { held_out: Vec::from_iter(0..40), images: Vec::from_iter(0..80) }];
    let fit = |pairs, folds, core_pairs| {
        let set = TrainingSet { subjects: &subjects, pairs, goal: Goal::SamePicture, seed: 0 };
        let describe =
            |views: &[(usize, View)]| Ok::<_, Error>(map_of(&values, views.iter().map(|view| view.0)));
        let (model, held_out) = params.fit_with_core(set, folds, describe, core_pairs).unwrap();
        (model.embed(&map_of(&values, 0..80)).unwrap(), held_out)
    };
    let [by_fold, by_fit] = [fit(&pairs[..], &folds[..], 160).1.remove(0), fit(&pairs[40..], &[], 160).0];
    let [found, expected] = [by_fold, by_fit].map(|templates| gram(templates.view(), Threads::One));
    assert!(found.as_slice().iter().zip(expected.as_slice()).all(|(a, b)| (a - b).abs() < 1e-2));

    // Here most of the held-out images are beyond the pairs whose maps are kept.
    let (templates, held_out) = fit(&pairs, &folds, 60);
    assert_close(templates.as_slice(), fit(&pairs, &[], 60).0.as_slice());
    let scores = HeldOutScores::of(&held_out[0]);
    let mean = |scores: &[f32]| scores.iter().sum::<f32>() / scores.len() as f32;
    assert!(mean(&scores.mates) > mean(&scores.non_mates) + 0.5);
}

#[test]
fn a_folds_templates_do_not_depend_on_its_subjects_pairs() {
    let params = Params { channels: 4, template: 32, ..Params::default() };
    let (subjects, pairs) = (Vec::from_iter((0..60).map(|image| image / 2)), pairs(30));
    let folds = [Fold { held_out: vec![0, 1, 2], images: vec![10, 11] }];
    let [first, second] = [0, 1].map(|seed| {
        let (own, others) = (noise(60, 96, 7 + seed), agreeing(30, 96, 0, |col| col % 8 < 2));
        let values =
            Matrix::from_fn(60, 96, |row, col| if row < 6 { own[(row, col)] } else { others[(row, col)] });
        let describe =
            |views: &[(usize, View)]| Ok::<_, Error>(map_of(&values, views.iter().map(|view| view.0)));
        let set = TrainingSet { subjects: &subjects, pairs: &pairs, goal: Goal::SamePicture, seed: 0 };
        params.fit_and_hold_out(set, &folds, describe).unwrap().1.remove(0)
    });
    assert_eq!(first, second);
}

#[test]
fn unusable_input_is_refused() {
    let values = noise(4, 96, 0);
    let fit = |subjects: &[usize], pairs: &[RowPair], channels| {
        let describe = |views: &[(usize, View)]| {
            let map = map_of(&values, views.iter().map(|view| view.0)).remove(0);
            Ok(vec![FeatureMap { channels, ..map }])
        };
        Params::default().fit(TrainingSet { subjects, pairs, goal: Goal::SamePicture, seed: 0 }, describe)
    };
    assert!(fit(&[0, 0, 1, 1], &pairs(2), 8).is_ok());
    assert!(matches!(fit(&[0, 0, 1, 1], &pairs(2), 7), Err(Error::Layout)));
    assert!(matches!(fit(&[0, 0, 0, 0], &pairs(2), 8), Err(Error::TooFewSubjects { found: 1 })));
    assert!(matches!(fit(&[0, 0, 1, 1], &pairs(3), 8), Err(Error::NoSuchImage { index: 4, .. })));
}
