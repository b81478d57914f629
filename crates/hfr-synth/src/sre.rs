//! Sparse representation-based enhancement.

use hfr_base::check_range;
use hfr_linalg::{
    DictionaryParams, Lasso, Matrix, Threads, dot, gram, multiply, normalize, normalize_rows,
    solve_positive_definite,
};
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::detail::{self, Draft, Example, Refine};
use crate::engine::{Blend, ExemplarMethod, Exemplars, Finder, Grid, Plane, Rect, Scene};
use crate::{Error, Patches, Result, Sfs};

/// First and second derivatives, across and down.
const FILTERS: usize = 4;

/// Sparse representation-based enhancement (Gao et al.): the [`Sfs`] image plus learned detail.
///
/// A small patch's features `f` are the derivatives of what the first estimate's neighbours miss of
/// the input, scaled to unit length. Feature atoms `F` and detail atoms `H` share their codes: they
/// minimise `Σ ½|(f, h) − (F, H) a|² + penalty |a|₁` over training patches with true detail `h`.
/// A new patch is coded over `F` alone and gains `H a`, so `H` is then refitted to such codes.
///
/// ```
/// let larger_dictionary = hfr_synth::Sre { atoms: 256, ..Default::default() };
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Sre {
    /// The first estimate.
    pub first: Sfs,
    /// The grid of the detail (default 6, overlapping by 3).
    pub detail_patches: Patches,
    /// The pairs of atoms (default 64).
    pub atoms: usize,
    /// The weight of the codes' absolute sum (default 0.25).
    pub penalty: f32,
    /// The training patches (default 40,000).
    pub samples: usize,
}

impl Default for Sre {
    fn default() -> Self {
        let detail_patches = Patches { size: 6, overlap: 3 };
        Self { first: Sfs::default(), detail_patches, atoms: 64, penalty: 0.25, samples: 40_000 }
    }
}

/// The coupled dictionary of [`Sre`]: row `k` of each half is one atom.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CoupledAtoms {
    features: Matrix,
    details: Matrix,
}

/// Each pixel's [`FILTERS`] derivatives, as channels.
fn derivatives(draft: &Draft) -> Plane {
    let (&Plane { width, height, .. }, padded) = (&draft.missed, draft.missed.padded(1).values);
    let mut values = Vec::with_capacity(width * height * FILTERS);
    for at in (1..=height).flat_map(|y| (1..=width).map(move |x| y * (width + 2) + x)) {
        for step in [1, width + 2] {
            let (before, after) = (padded[at - step], padded[at + step]);
            values.extend([after - before, before + after - 2.0 * padded[at]]);
        }
    }
    Plane { width, height, channels: FILTERS, values }
}

/// One unit row of features for each square, and the lengths that they had.
fn features(derivatives: &Plane, squares: &[Rect]) -> (Matrix, Vec<f32>) {
    let mut rows = derivatives.crop_all(squares);
    let lengths = rows.iter_rows_mut().map(normalize).collect();
    (rows, lengths)
}

impl Sre {
    /// One row of coefficients for each row of features, in its units before scaling.
    fn codes(&self, atoms: &Matrix, products: &Matrix, (features, lengths): &(Matrix, Vec<f32>)) -> Matrix {
        let mut codes = Matrix::zeros(features.rows(), atoms.rows());
        let correlations = multiply(features.view(), atoms.t(), Threads::One);
        Lasso::new(self.penalty.into()).refine_rows(products, &correlations, &mut codes, Threads::All);
        for (code, length) in codes.iter_rows_mut().zip(lengths) {
            code.iter_mut().for_each(|weight| *weight *= length);
        }
        codes
    }
}

impl Refine for Sre {
    const NAME: &str = "sre";
    type Detail = CoupledAtoms;

    fn check(&self, frame: (usize, usize)) -> Result<()> {
        check_range("detail-patches.size", self.detail_patches.size, 2..=12)?;
        check_range("atoms", self.atoms, 1..=1024)?;
        check_range("penalty", self.penalty, 0.001..=1.0)?;
        check_range("samples", self.samples, 100..=200_000)?;
        Grid::new(self.detail_patches, frame, Blend::Feathered)?;
        self.first.check(frame)
    }

    fn finder<'a>(&self, exemplars: &'a Exemplars) -> Result<Finder<'a>> {
        self.first.finder(exemplars)
    }

    fn weights(&self, scene: &Scene) -> Result<Vec<f32>> {
        Ok(self.first.weights(scene))
    }

    fn learn(&self, examples: &[Example], rng: &mut ChaCha8Rng) -> Result<CoupledAtoms> {
        /// The share of the samples that shape the atoms; all of them fit the detail.
        const THINNING: usize = 6;
        let (side, area) = (self.detail_patches.size, self.detail_patches.size.pow(2));
        let (mut inputs, mut details) =
            ((Matrix::zeros(0, area * FILTERS), Vec::new()), Matrix::zeros(0, area));
        let mut joint = Matrix::zeros(0, area * (FILTERS + 1));
        for example in examples {
            let squares = example.sample(side, self.samples.div_ceil(examples.len()), rng);
            let (rows, lengths) = features(&derivatives(&example.draft), &squares);
            for ((row, length), detail) in
                rows.iter_rows().zip(lengths).zip(example.detail.crop_all(&squares).iter_rows())
            {
                if details.rows().is_multiple_of(THINNING) {
                    // Most detail cannot be predicted, and must not outweigh the features.
                    let scale = 0.25 / length.max(dot(detail, detail).sqrt()).max(1.0);
                    joint.push_row(&Vec::from_iter(
                        row.iter().copied().chain(detail.iter().map(|value| value * scale)),
                    ));
                }
                inputs.0.push_row(row);
                inputs.1.push(length);
                details.push_row(detail);
            }
        }
        let learner = DictionaryParams {
            atoms: self.atoms,
            penalty: self.penalty.into(),
            rounds: 8,
            tolerance: 1e-3,
            seed: rng.random(),
        };
        let mut atoms =
            learner.fit(&joint, Threads::All).atoms.view().col_range(0..area * FILTERS).to_matrix();
        normalize_rows(&mut atoms);

        let codes = self.codes(&atoms, &gram(atoms.view(), Threads::One), &inputs);
        let mut usage = gram(codes.t(), Threads::One);
        usage.add_to_diagonal(0.05 * usage.trace() / self.atoms as f32 + 1.0);
        let mut solution = multiply(details.t(), codes.view(), Threads::One);
        solve_positive_definite(usage.as_mut_slice(), self.atoms, solution.as_mut_slice(), Threads::One)?;
        Ok(CoupledAtoms { features: atoms, details: solution.t().to_matrix() })
    }

    fn predict(&self, atoms: &CoupledAtoms, draft: &Draft) -> Result<Plane> {
        let (Plane { width, height, .. }, side) = (&draft.tone, self.detail_patches.size);
        let is_sound = |half: &Matrix, length| {
            (half.rows(), half.cols()) == (self.atoms, length) && half.first_non_finite_row().is_none()
        };
        if !is_sound(&atoms.features, side * side * FILTERS) || !is_sound(&atoms.details, side * side) {
            return Err(Error::DamagedModel { cause: "its dictionary does not match its settings" });
        }
        let grid = Grid::new(self.detail_patches, (*width, *height), Blend::Feathered)?;
        let (derivatives, products) = (derivatives(draft), gram(atoms.features.view(), Threads::One));
        let mut detail = Plane::zeros(*width, *height, 1);
        for nodes in Vec::from_iter(grid.nodes()).chunks(512) {
            let squares: Vec<Rect> = nodes.iter().map(|&node| grid.rect(node)).collect();
            let codes = self.codes(&atoms.features, &products, &features(&derivatives, &squares));
            let patches = multiply(codes.view(), atoms.details.view(), Threads::One);
            nodes
                .iter()
                .zip(patches.iter_rows())
                .for_each(|(&node, patch)| detail.add_patch(&grid, node, patch, side));
        }
        Ok(detail)
    }
}

detail::impl_fit!(Sre, CoupledAtoms);
