//! Training features with their labels.

use hfr_linalg::Matrix;

use crate::pipeline::Side;

/// What one row of training features shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Row {
    /// A number for the subject.
    pub subject: usize,
    /// The modality that the image is in.
    pub side: Side,
    /// Which of the recipe's synthesizers made it, unless it is real.
    pub synthesizer: Option<usize>,
}

impl Row {
    /// Rows of a group are centred together. Each synthesizer has a style, and so a mean, of its own.
    pub(super) fn group(&self) -> usize {
        self.side as usize + 2 * self.synthesizer.map_or(0, |index| index + 1)
    }
}

/// Training features with their labels.
#[derive(Debug, Clone)]
pub struct Samples {
    /// One row for each image: real probes, real references, then synthesized images.
    pub features: Matrix,
    /// What each row shows.
    pub rows: Vec<Row>,
    /// The rows of each real probe and its reference.
    pub pairs: Vec<(usize, usize)>,
    /// The width and height, if a row is an image's pixels.
    pub shape: Option<(usize, usize)>,
}

impl Samples {
    /// The rows that `keep` accepts.
    pub fn select(&self, keep: impl Fn(&Row) -> bool) -> Self {
        let kept: Vec<usize> = (0..self.rows.len()).filter(|&row| keep(&self.rows[row])).collect();
        Self {
            features: self.features.select_rows(&kept),
            rows: kept.iter().map(|&row| self.rows[row]).collect(),
            pairs: kept_pairs(&self.pairs, &kept),
            shape: self.shape,
        }
    }

    /// The probe and the reference features of each pair, and its subject.
    pub fn paired(&self) -> (Matrix, Matrix, Vec<usize>) {
        let (probes, references): (Vec<usize>, Vec<usize>) = self.pairs.iter().copied().unzip();
        let subjects = probes.iter().map(|&row| self.rows[row].subject).collect();
        (self.features.select_rows(&probes), self.features.select_rows(&references), subjects)
    }
}

/// The pairs both of whose rows are among the sorted `kept`, by their places there.
pub(super) fn kept_pairs(pairs: &[(usize, usize)], kept: &[usize]) -> Vec<(usize, usize)> {
    let place = |row| kept.binary_search(&row).ok();
    pairs.iter().filter_map(|&(probe, reference)| place(probe).zip(place(reference))).collect()
}
