//! One template for a person with several images.
//!
//! The mean `m` of a person's templates lies nearer to the population's centre `c` than one template does, so
//! it seldom reaches the top of a list. The pooled template is `c + scale (m - c)`, with the scale at which
//! strangers' scores spread as widely as they do against the person's single images. The weights sum to one,
//! so constant and bias coordinates keep their meaning, and the rule needs to know nothing of the model.

use hfr_linalg::{Matrix, Threads, column_means, multiply, subtract_from_rows, top_k};
use rayon::prelude::*;

/// The most subjects that stand for the population.
pub(crate) const SAMPLE: usize = 512;

/// How many coordinates may be biases or squared lengths.
const OUTSIZED: usize = 8;

/// A template for each subject, given the rows of `templates` that are its images. One image keeps its own.
///
/// A [`Gallery`](crate::Gallery) pools by the same rule, with its subjects in the order of their names.
///
/// Panics if a row does not exist.
pub fn pool(templates: &Matrix, subjects: &[Vec<usize>]) -> Matrix {
    let mean = |rows: &Vec<usize>| column_means(&templates.select_rows(rows));
    let sample = Vec::from_iter(spread_over(subjects.len(), SAMPLE));
    let population = Population::new(Matrix::from_rows(sample.iter().map(|&place| mean(&subjects[place]))));
    let pooled = subjects.par_iter().enumerate().map(|(place, rows)| match rows.len() {
        0 | 1 => mean(rows),
        _ => {
            let scale = population.scale(templates.select_rows(rows), sample.binary_search(&place).ok());
            stretch(mean(rows), &population.centre, scale)
        }
    });
    Matrix::from_vec(subjects.len(), templates.cols(), pooled.flatten_iter().collect())
}

/// At most `count` of the places below `length`, evenly spaced.
pub(crate) fn spread_over(length: usize, count: usize) -> impl Iterator<Item = usize> {
    let count = count.min(length);
    (0..count).map(move |place| place * length / count)
}

pub(crate) fn stretch(mut mean: Vec<f32>, centre: &[f32], scale: f32) -> Vec<f32> {
    mean.iter_mut().zip(centre).for_each(|(value, centre)| *value = centre + scale * (*value - centre));
    mean
}

/// A sample of subjects, who stand in for the probes of strangers.
pub(crate) struct Population {
    pub centre: Vec<f32>,
    strangers: Matrix,
}

impl Population {
    /// Takes each sampled subject's mean template.
    pub fn new(mut means: Matrix) -> Self {
        let centre = column_means(&means);
        subtract_from_rows(&mut means, &centre);
        let mut variances = vec![0.0; means.cols()];
        for row in means.iter_rows() {
            variances.iter_mut().zip(row).for_each(|(sum, value)| *sum += value * value);
        }
        // A real probe meets a bias with a constant, where a stand-in would square it. So the few coordinates
        // that vary most count no more than the next one.
        let widest = top_k(&variances, OUTSIZED + 1);
        let ordinary = widest.iter().rfind(|column| column.score > 0.0).map_or(0.0, |column| column.score);
        for row in means.iter_rows_mut() {
            for column in widest.iter().filter(|column| column.score > ordinary) {
                row[column.index] *= ordinary / column.score;
            }
        }
        Self { centre, strangers: means }
    }

    /// The scale for a subject with these templates, who may itself be row `own` of the sample.
    ///
    /// It is 1 for copies of one image, and at most the square root of their number, as for unrelated images.
    pub fn scale(&self, mut templates: Matrix, own: Option<usize>) -> f32 {
        subtract_from_rows(&mut templates, &self.centre);
        let scores = multiply(templates.view(), self.strangers.t(), Threads::One);
        let variance = |scores: &[f32]| {
            let others = scores.iter().enumerate().filter(|&(row, _)| Some(row) != own);
            let others = Vec::from_iter(others.map(|(_, &score)| f64::from(score)));
            let mean = others.iter().sum::<f64>() / others.len() as f64;
            others.iter().map(|score| (score - mean).powi(2)).sum::<f64>()
        };
        let count = templates.rows() as f64;
        let single = scores.iter_rows().map(variance).sum::<f64>() / count;
        let ratio = single / variance(&column_means(&scores));
        // Fewer than two strangers show no spread.
        if ratio.is_nan() { 1.0 } else { ratio.clamp(1.0, count).sqrt() as f32 }
    }
}
