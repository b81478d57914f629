use hfr_base::check_range;
use hfr_linalg::{Centring, Matrix, Threads, View, multiply};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::coder::{Coder, check_used, learning};
use crate::distance::{Distance, Side, impl_matching};
use crate::error::{Error, Result};

/// The most values in one image's concatenated codes.
const LONGEST_CODE: usize = 1 << 20;

/// Patch-wise joint dictionary learning, the rival of holistic learning in the paper's Table 3.
///
/// One joint dictionary is learned from pairs of patches at equal positions, with the objective of
/// [`JdlParams`](crate::JdlParams). An image's code is those of all its patches, end to end. Images
/// are scaled so that their average patch has unit length.
///
/// ```
/// use hfr_jdl::{Matrix, PatchJdlParams};
///
/// let photos = Matrix::from_fn(6, 12 * 8, |image, pixel| ((image * pixel) as f32).sin());
/// let sketches = Matrix::from_fn(6, 12 * 8, |image, pixel| 1.0 - photos[(image, pixel)]);
/// let params = PatchJdlParams { patch: 4, overlap: 0, atoms: 10, ..Default::default() };
/// let model = params.fit(&sketches, &photos, 12, 8)?;
/// assert_eq!(model.embed_probes(&sketches)?.cols(), 3 * 2 * 10);
/// # Ok::<(), hfr_jdl::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct PatchJdlParams {
    /// The side of a square patch, in pixels (default 30).
    pub patch: usize,
    /// The pixels that neighbouring patches share (default 15).
    pub overlap: usize,
    /// The most pairs of patches to learn from, drawn at random (default 2,000).
    pub samples: usize,
    /// The number of paired atoms (default 50).
    pub atoms: usize,
    /// The weight of sparsity (default 0.01).
    pub lambda: f64,
    /// The most alternations of atoms and codes (default 10).
    pub rounds: usize,
    /// How codes are compared (default cosine).
    pub distance: Distance,
    /// Chooses the training patches and the first atoms (default 0).
    pub seed: u64,
}

impl Default for PatchJdlParams {
    fn default() -> Self {
        Self {
            patch: 30,
            overlap: 15,
            samples: 2000,
            atoms: 50,
            lambda: 0.01,
            rounds: 10,
            distance: Distance::Cosine,
            seed: 0,
        }
    }
}

impl PatchJdlParams {
    /// Learns from paired rows, each a grey image of `width` by `height` pixels, line by line.
    pub fn fit(&self, probes: &Matrix, references: &Matrix, width: usize, height: usize) -> Result<PatchJdl> {
        let learning = learning(self.atoms, self.lambda, self.rounds, self.seed)?;
        check_range("samples", self.samples as f64, 2.0..=1e6)?;
        let centrings = Centring::fit_pairs(probes, references)?;
        let grid = Grid { width, height, patch: self.patch, overlap: self.overlap };
        grid.check(probes)?;
        grid.check(references)?;
        let corners = grid.corners();
        code_length(corners.len(), self.atoms)?;

        let images = [centrings[0].apply(probes)?, centrings[1].apply(references)?];
        let pool = probes.rows() * corners.len();
        let drawn =
            rand::seq::index::sample(&mut ChaCha8Rng::seed_from_u64(self.seed), pool, self.samples.min(pool));
        let mut values = Vec::with_capacity(drawn.len() * 2 * grid.area());
        for index in drawn.iter() {
            let (pair, corner) = (index / corners.len(), corners[index % corners.len()]);
            images.iter().for_each(|side| grid.append_patch(side.row(pair), corner, &mut values));
        }
        let stacked = Matrix::from_vec(drawn.len(), 2 * grid.area(), values);
        let dictionary = learning.fit(&stacked, Threads::All);
        check_used(&dictionary.codes, self.lambda)?;
        let coders = Coder::halves(&dictionary.atoms, grid.area(), self.lambda);
        Ok(PatchJdl { centrings, coders, grid, distance: self.distance })
    }
}

fn code_length(patches: usize, atoms: usize) -> Result<usize> {
    let too_long = Error::CodesTooLong { patches, atoms, limit: LONGEST_CODE };
    Some(patches * atoms).filter(|&length| length <= LONGEST_CODE).ok_or(too_long)
}

/// A fitted pair of patch dictionaries; see [`PatchJdlParams`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PatchJdl {
    centrings: [Centring; 2],
    coders: [Coder; 2],
    grid: Grid,
    distance: Distance,
}

impl PatchJdl {
    fn encode(&self, images: &Matrix, side: Side) -> Result<Matrix> {
        let (centring, coder) = (&self.centrings[side as usize], Coder::checked(&self.coders, side)?);
        centring.check(images)?;
        if images.rows() > 0 && (self.grid.check(images).is_err() || coder.atoms.cols() != self.grid.area()) {
            return Err(Error::DamagedModel);
        }
        let corners = self.grid.corners();
        let length = code_length(corners.len(), coder.atoms.rows())?;
        let mut codes = Matrix::zeros(images.rows(), length);
        codes.as_mut_slice().par_chunks_mut(length).enumerate().for_each(|(row, code)| {
            let (mut image, mut patches) = (images.row(row).to_vec(), Vec::new());
            centring.apply_in_place(&mut image);
            corners.iter().for_each(|&corner| self.grid.append_patch(&image, corner, &mut patches));
            let patches = View::new(corners.len(), self.grid.area(), &patches);
            code.copy_from_slice(
                coder.code(&multiply(patches, coder.atoms.t(), Threads::One), Threads::One).as_slice(),
            );
        });
        Ok(codes)
    }
}

impl_matching!(PatchJdl);

/// Where an image's patches lie.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Grid {
    width: usize,
    height: usize,
    patch: usize,
    overlap: usize,
}

impl Grid {
    fn check(&self, images: &Matrix) -> Result<()> {
        if self.width.checked_mul(self.height) != Some(images.cols()) {
            return Err(Error::NotImages { found: images.cols(), width: self.width, height: self.height });
        }
        check_range("patch", self.patch as f64, 1.0..=self.width.min(self.height) as f64)?;
        Ok(check_range("overlap", self.overlap as f64, 0.0..=(self.patch - 1) as f64)?)
    }

    fn area(&self) -> usize {
        self.patch * self.patch
    }

    /// The offset of each patch's first pixel. The last row and column sit flush with the border.
    fn corners(&self) -> Vec<usize> {
        let starts = |size: usize| {
            (0..size - self.patch).step_by(self.patch - self.overlap).chain([size - self.patch])
        };
        starts(self.height)
            .flat_map(|top| starts(self.width).map(move |left| top * self.width + left))
            .collect()
    }

    /// Appends a patch of a unit-length image, scaled so that an average one has unit length too.
    fn append_patch(&self, image: &[f32], corner: usize, values: &mut Vec<f32>) {
        let scale = (image.len() as f32 / self.area() as f32).sqrt();
        for line in image[corner..].chunks(self.width).take(self.patch) {
            values.extend(line[..self.patch].iter().map(|pixel| scale * pixel));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patches_reach_the_border_and_hold_the_right_pixels() {
        let grid = Grid { width: 8, height: 2, patch: 2, overlap: 0 };
        assert_eq!(grid.corners(), [0, 2, 4, 6]);
        assert_eq!(Grid { width: 6, height: 4, patch: 3, overlap: 1 }.corners(), [0, 2, 3, 6, 8, 9]);
        let (image, mut values) = (Vec::from_iter((0..16u8).map(f32::from)), Vec::new());
        grid.append_patch(&image, 6, &mut values);
        assert_eq!(values, [12.0, 14.0, 28.0, 30.0]);
    }
}
