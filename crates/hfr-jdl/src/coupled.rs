use hfr_base::check_range;
use hfr_linalg::{
    Centring, DictionaryParams, Lasso, Matrix, Span, Threads, add_scaled, dot, gram, multiply, multiply_into,
    solve_positive_definite, update_dictionary,
};
use serde::{Deserialize, Serialize};

use crate::coder::{Coder, check_used, learning, penalty};
use crate::distance::{Distance, Side, impl_matching};
use crate::error::{Error, Result};

/// Coupled dictionary learning, after Huang and Wang (ICCV 2013).
///
/// Each modality has its own atoms `D` and codes `A`, and a square matrix `V` that ties its codes to
/// the pairs' points `P` in a common space. Summed over both modalities, it minimises
///
/// `‖X − A D‖² + lambda ‖A‖₁ + coupling (‖A − P V‖² + ridge ‖V‖² + ridge ‖P‖²)`
///
/// with atoms of length at most 1. An image is coded with its modality's atoms, and the code is taken
/// to the common space by the ridge inverse of `V`.
///
/// ```
/// use hfr_jdl::{CdlParams, Matrix};
///
/// let photos = Matrix::from_fn(8, 30, |image, pixel| ((image * pixel) as f32).sin());
/// let sketches = Matrix::from_fn(8, 30, |image, pixel| 1.0 - photos[(image, pixel)]);
/// let model = CdlParams { atoms: 6, ..Default::default() }.fit(&sketches, &photos)?;
/// let (probes, gallery) = (model.embed_probes(&sketches)?, model.embed_references(&photos)?);
/// assert!(hfr_linalg::dot(probes.row(3), gallery.row(3)) > 0.99);
/// # Ok::<(), hfr_jdl::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct CdlParams {
    /// The number of atoms of each modality, and of dimensions in the common space (default 50).
    pub atoms: usize,
    /// The weight of sparsity (default 0.01).
    pub lambda: f64,
    /// The weight of agreement in the common space (default 1).
    pub coupling: f64,
    /// The regulariser of the maps and points (default 0.01).
    pub ridge: f64,
    /// The number of alternations (default 30).
    pub rounds: usize,
    /// How points of the common space are compared (default cosine).
    pub distance: Distance,
    /// Chooses the pairs that the atoms start from (default 0).
    pub seed: u64,
}

impl Default for CdlParams {
    fn default() -> Self {
        Self {
            atoms: 50,
            lambda: 0.01,
            coupling: 1.0,
            ridge: 0.01,
            rounds: 30,
            distance: Distance::Cosine,
            seed: 0,
        }
    }
}

impl CdlParams {
    /// Learns from paired rows, each modality in the span of its own. The two sides may differ in width.
    pub fn fit(&self, probes: &Matrix, references: &Matrix) -> Result<Cdl> {
        let learning = learning(self.atoms, self.lambda, self.rounds, self.seed)?;
        check_range("coupling", self.coupling, 1e-6..=1e3)?;
        check_range("ridge", self.ridge, 1e-6..=1e3)?;
        let centrings = Centring::fit_pairs(probes, references)?;
        let mut sides = [
            Modality::start(centrings[0].apply(probes)?, learning)?,
            Modality::start(centrings[1].apply(references)?, learning)?,
        ];
        let mut objective = f64::INFINITY;
        for _ in 0..self.rounds {
            let points = self.common_points(&sides)?;
            let [probes, references] = &mut sides;
            let losses = rayon::join(|| probes.improve(&points, self), || references.improve(&points, self));
            objective = losses.0? + losses.1?;
        }
        sides.iter().try_for_each(|side| check_used(&side.codes, self.lambda))?;
        tracing::debug!(pairs = probes.rows(), atoms = self.atoms, objective, "learned coupled dictionaries");
        let coders = sides
            .each_ref()
            .map(|side| Coder::new(side.span.lift(&side.atoms, side.rows.view(), Threads::All), self.lambda));
        let maps = [sides[0].inverse_map(self.ridge)?, sides[1].inverse_map(self.ridge)?];
        Ok(Cdl { centrings, coders, maps, objective, distance: self.distance })
    }

    /// `P = (Σ A V') (Σ V V' + 2 ridge I)⁻¹`.
    fn common_points(&self, [probes, references]: &[Modality; 2]) -> Result<Matrix<f64>> {
        let codes = Matrix::join_columns(&[&probes.codes, &references.codes]);
        let maps = Matrix::join_columns(&[&probes.map, &references.map]);
        ridge_regression(&codes, &maps, 2.0 * self.ridge)
    }
}

/// One modality during training.
struct Modality {
    rows: Matrix,
    span: Span,
    atoms: Matrix<f64>,
    codes: Matrix<f64>,
    map: Matrix<f64>,
}

impl Modality {
    /// One seed starts both modalities from the same pairs, so their codes agree and `V = I` fits.
    fn start(rows: Matrix, learning: DictionaryParams) -> Result<Self> {
        let span = Span::of(rows.view(), Threads::All)?;
        let first = DictionaryParams { rounds: 0, ..learning }.fit(&span.coordinates, Threads::All);
        Ok(Self { rows, span, atoms: first.atoms, codes: first.codes, map: Matrix::identity(learning.atoms) })
    }

    /// Updates the codes, atoms and map for fixed `points`, and returns this modality's share of the objective.
    ///
    /// Expanding `coupling ‖A − P V‖²` adds `coupling * I` to the lasso's Gram matrix and
    /// `coupling * P V` to its correlations.
    fn improve(&mut self, points: &Matrix<f64>, params: &CdlParams) -> Result<f64> {
        const SWEEPS: usize = 3;
        let samples = &self.span.coordinates;
        let mut correlations = multiply(samples.view(), self.atoms.t(), Threads::One);
        let pull = Some(params.coupling);
        multiply_into(correlations.as_mut_slice(), pull, points.view(), self.map.view(), Threads::One);
        let products = ridge_gram(&self.atoms, params.coupling);
        Lasso::new(penalty(params.lambda)).refine_rows(
            &products,
            &correlations,
            &mut self.codes,
            Threads::All,
        );
        update_dictionary(&mut self.atoms, samples, &self.codes, SWEEPS);
        let transposed =
            ridge_regression(&self.codes.t().to_matrix(), &points.t().to_matrix(), params.ridge)?;
        self.map = transposed.t().to_matrix();

        let sparsity: f64 = self.codes.as_slice().iter().map(|weight| weight.abs()).sum();
        let agreement =
            misfit(&self.codes, points, &self.map) + params.ridge * (energy(&self.map) + energy(points));
        Ok(misfit(samples, &self.codes, &self.atoms) + params.lambda * sparsity + params.coupling * agreement)
    }

    /// The matrix that takes a code to the point which best explains it.
    fn inverse_map(&self, ridge: f64) -> Result<Matrix> {
        Ok(ridge_regression(&Matrix::identity(self.map.rows()), &self.map, ridge)?.cast())
    }
}

/// The `W` that minimises `‖targets − W * basis‖² + ridge ‖W‖²`.
fn ridge_regression(targets: &Matrix<f64>, basis: &Matrix<f64>, ridge: f64) -> Result<Matrix<f64>> {
    let mut weights = multiply(targets.view(), basis.t(), Threads::One);
    let mut products = ridge_gram(basis, ridge);
    solve_positive_definite(products.as_mut_slice(), basis.rows(), weights.as_mut_slice(), Threads::One)?;
    Ok(weights)
}

fn ridge_gram(rows: &Matrix<f64>, ridge: f64) -> Matrix<f64> {
    let mut products = gram(rows.view(), Threads::One);
    (0..rows.rows()).for_each(|index| products[(index, index)] += ridge);
    products
}

/// `‖targets − weights * basis‖²`.
fn misfit(targets: &Matrix<f64>, weights: &Matrix<f64>, basis: &Matrix<f64>) -> f64 {
    let mut residuals = multiply(weights.view(), basis.view(), Threads::One);
    add_scaled(residuals.as_mut_slice(), -1.0, targets.as_slice());
    energy(&residuals)
}

fn energy(matrix: &Matrix<f64>) -> f64 {
    dot(matrix.as_slice(), matrix.as_slice())
}

/// Fitted dictionaries and their maps into the common space; see [`CdlParams`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cdl {
    centrings: [Centring; 2],
    coders: [Coder; 2],
    maps: [Matrix; 2],
    objective: f64,
    distance: Distance,
}

impl Cdl {
    /// The value of the objective that training reached.
    pub fn objective(&self) -> f64 {
        self.objective
    }

    fn encode(&self, rows: &Matrix, side: Side) -> Result<Matrix> {
        let codes = Coder::checked(&self.coders, side)?.code_rows(&self.centrings[side as usize], rows)?;
        let map = &self.maps[side as usize];
        if [map.rows(), map.cols()] != [codes.cols(); 2] {
            return Err(Error::DamagedModel);
        }
        Ok(multiply(codes.view(), map.view(), Threads::One))
    }
}

impl_matching!(Cdl);
