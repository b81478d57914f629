//! Compares the adaptation with plain cosine on simulated embeddings, as the training set grows.
#![allow(clippy::print_stdout)]

use hfr_adapt::hfr_linalg::{Threads, multiply, normalize_rows, top_k};
use hfr_adapt::{Embeddings, Matrix, Params};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// A sketch and a photo of each of some people. The artist is unsure of the first values, and has a style.
fn people(count: usize, random: &mut ChaCha8Rng) -> [Matrix; 2] {
    let mut noise = || random.sample::<f32, _>(StandardNormal);
    let mut photos = Matrix::from_fn(count, 64, |_, _| noise());
    let error = |col| if col < 12 { 4.0 } else { 1.2 };
    let sketches = Matrix::from_fn(count, 64, |row, col| photos[(row, col)] + error(col) * noise() + 0.7);
    normalize_rows(&mut photos);
    [sketches, photos]
}

fn found_first(probes: &Matrix, references: &Matrix) -> usize {
    let scores = multiply(probes.view(), references.t(), Threads::All);
    scores.iter_rows().enumerate().filter(|(mate, row)| top_k(row, 1)[0].index == *mate).count()
}

fn main() -> hfr_adapt::Result<()> {
    let random = &mut ChaCha8Rng::seed_from_u64(0);
    let [sketches, photos] = people(1000, random);
    println!("plain cosine: {} of 1000 at rank 1", found_first(&sketches, &photos));
    for count in [10, 100, 1000] {
        let (known, subjects) = (people(count, random), Vec::from_iter(0..count));
        let [probes, references] = known.each_ref().map(|rows| Embeddings { rows, subjects: &subjects });
        let model = Params::default().fit(probes, references)?;
        let found = found_first(&model.embed_probes(&sketches)?, &model.embed_references(&photos)?);
        println!("adapted with {count} subjects: {found}");
    }
    Ok(())
}
