//! The adaptation against NumPy, and on simulated people.

use hfr_adapt::hfr_linalg::{Threads, dot, multiply, normalize_rows, top_k};
use hfr_adapt::{Embeddings, Error, MAX_DIMENSIONS, Matrix, Model, Params};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn scores(model: &Model, [probes, references]: &[Matrix; 2]) -> Matrix {
    let (probes, references) =
        (model.embed_probes(probes).unwrap(), model.embed_references(references).unwrap());
    multiply(probes.view(), references.t(), Threads::One)
}

fn cosines(people: &[Matrix; 2]) -> Matrix {
    let mut people = people.clone();
    people.iter_mut().for_each(normalize_rows);
    multiply(people[0].view(), people[1].t(), Threads::One)
}

fn fit(people: &[Matrix; 2]) -> hfr_adapt::Result<Model> {
    let subjects = Vec::from_iter(0..people[0].rows());
    let [probes, references] = people.each_ref().map(|rows| Embeddings { rows, subjects: &subjects });
    Params::default().fit(probes, references)
}

/// Probes are noisy in a quarter of their values, and all shifted alike.
fn people(count: usize, seed: u64) -> [Matrix; 2] {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let references = Matrix::from_fn(count, 64, |_, _| random.random_range(-1.0..1.0));
    let probe = |row, col| {
        references[(row, col)] + random.random_range(-1.0..1.0) * if col % 4 == 0 { 4.0 } else { 1.0 } + 0.4
    };
    [Matrix::from_fn(count, 64, probe), references]
}

fn found_first(scores: &Matrix) -> usize {
    scores.iter_rows().enumerate().filter(|(mate, row)| top_k(row, 1)[0].index == *mate).count()
}

fn assert_close(found: &[f32], expected: &[f32]) {
    assert_eq!(found.len(), expected.len());
    found
        .iter()
        .zip(expected)
        .for_each(|(found, expected)| assert!((found - expected).abs() < 1e-4, "{found} {expected}"));
}

#[test]
fn scores_are_numpys_for_uneven_and_unpaired_subjects() {
    let subjects: [&[usize]; 2] = [&[0, 1, 1, 2, 3, 3, 3, 4, 5, 9], &[5, 4, 4, 3, 2, 2, 1, 0, 0, 0, 7]];
    let rows = [(subjects[0], 1.0), (subjects[1], 0.0)].map(|(subjects, side)| {
        Matrix::from_fn(subjects.len(), 6, |row, col| {
            let (subject, row, col) = (subjects[row] as f64, row as f64, col as f64);
            let identity = (1.7 * (subject + 1.0) * (col + 2.0)).sin();
            (identity + 0.6 * (2.3 * (row + side) * (col + 1.0)).cos() + 0.4 * side) as f32
        })
    });
    let [probes, references] = [0, 1].map(|side| Embeddings { rows: &rows[side], subjects: subjects[side] });
    let model = Params { ridge: 0.5, shrinkage: 0.25 }.fit(probes, references).unwrap();
    let oracle =
        include_str!("../fixtures/oracle.txt").split_whitespace().map(|value| value.parse().unwrap());
    assert_close(scores(&model, &rows).as_slice(), &Vec::from_iter(oracle));
}

#[test]
fn ten_subjects_stay_near_cosine_and_many_beat_it() {
    for seed in 0..5 {
        let test = people(400, 100 + seed);
        let plain = cosines(&test);
        let [few, many] = [10, 400].map(|count| scores(&fit(&people(count, seed)).unwrap(), &test));
        let [a, b] = [few.as_slice(), plain.as_slice()];
        assert!(dot(a, b) > 0.93 * (dot(a, a) * dot(b, b)).sqrt());
        let [plain, few, many] = [plain, few, many].each_ref().map(found_first);
        assert!(few + 8 >= plain && many > plain + 80, "{plain} {few} {many}");
    }
}

#[test]
fn neither_the_scale_nor_the_order_of_values_matters() {
    for seed in 0..5 {
        let (known, test) = (people(30, seed), people(8, 100 + seed));
        let change = |people: &[Matrix; 2]| {
            people.each_ref().map(|rows| {
                Matrix::from_fn(rows.rows(), 64, |row, col| {
                    (1 + 40 * row) as f32 * rows[(row, (5 * col + 3) % 64)]
                })
            })
        };
        let changed = scores(&fit(&change(&known)).unwrap(), &change(&test));
        assert_close(changed.as_slice(), scores(&fit(&known).unwrap(), &test).as_slice());
    }
}

#[test]
fn training_rows_that_teach_nothing_still_give_finite_scores() {
    let [rows, _] = people(5, 0);
    let (same, mut opposite) = (rows.select_rows(&[0; 5]), rows.clone());
    opposite.scale(-1.0);
    let zeros = Matrix::zeros(5, 64);
    for known in
        [[same.clone(), same], [rows.clone(), rows.clone()], [rows, opposite], [zeros.clone(), zeros]]
    {
        assert_eq!(scores(&fit(&known).unwrap(), &people(4, 1)).first_non_finite_row(), None);
    }
}

#[test]
fn bad_input_is_named() {
    let [probes, references] = people(4, 0);
    let mut holed = probes.clone();
    holed.row_mut(2)[0] = f32::NAN;
    let wide = Matrix::zeros(4, MAX_DIMENSIONS + 1);
    assert_eq!(fit(&people(1, 0)), Err(Error::TooFewSubjects { found: 1 }));
    assert_eq!(fit(&[holed, references.clone()]), Err(Error::NonFinite { row: 2 }));
    assert_eq!(
        fit(&[probes.clone(), references.select_rows(&[0])]),
        Err(Error::WrongLength { rows: 1, found: 4 })
    );
    assert!(matches!(fit(&[wide.clone(), wide.clone()]), Err(Error::Dimensions { .. })));
    let model = fit(&[probes, references]).unwrap();
    assert_eq!(model.embed_probes(&wide), Err(Error::WrongWidth { expected: 64, found: MAX_DIMENSIONS + 1 }));
    let message = Params { ridge: f64::NAN, ..Params::default() }.check().unwrap_err().to_string();
    assert!(message.contains("`ridge` is NaN"), "{message}");
}

#[test]
fn a_stored_model_whose_matrices_disagree_is_an_error() {
    let config = bincode::config::standard();
    let stored = bincode::serde::encode_to_vec([64, 64, 3].map(Matrix::<f32>::identity), config).unwrap();
    let (model, _): (Model, _) = bincode::serde::decode_from_slice(&stored, config).unwrap();
    assert_eq!(model.embed_references(&people(1, 0)[1]), Err(Error::Damaged));
}
