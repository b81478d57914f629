//! Steps in proportion to each tensor's own size, so that one rate suits any network.

use tch::{Kind, Tensor};

use crate::Result;

const BETAS: [f64; 2] = [0.9, 0.99];

pub(super) struct Optimiser {
    pub weights: Vec<Tensor>,
    pub means: Vec<Tensor>,
    pub squares: Vec<Tensor>,
    sizes: Vec<Tensor>,
}

pub(super) fn knob(name: &str, absent: f64) -> f64 {
    std::env::var(name).map_or(absent, |text| text.parse().unwrap())
}

fn root_mean_square(tensor: &Tensor) -> Result<Tensor> {
    Ok(tensor.f_square()?.f_mean(None)?.f_sqrt()?)
}

impl Optimiser {
    pub fn new(weights: Vec<Tensor>) -> Result<Self> {
        let zeros = || weights.iter().map(|weight| Ok(weight.f_zeros_like()?)).collect::<Result<_>>();
        let sizes = weights.iter().map(root_mean_square).collect::<Result<_>>()?;
        Ok(Self { means: zeros()?, squares: zeros()?, sizes, weights })
    }

    /// Takes step number `step`, counted from 0.
    pub fn descend(&mut self, gradients: &[Tensor], rate: f64, step: u64, kind: Kind) -> Result<()> {
        let [first, second] = BETAS.map(|beta| 1.0 - beta.powf((step + 1) as f64));
        let muon = knob("MUON", 0.0);
        for (index, gradient) in gradients.iter().enumerate() {
            let mean = self.means[index].f_lerp_(gradient, 1.0 - BETAS[0])?;
            let direction = if muon > 0.0 && gradient.dim() > 1 && gradient.size()[1] >= 16 {
                orthogonalised(&mean.f_lerp(gradient, 1.0 - BETAS[0])?, kind)?.f_mul_scalar(muon)?
            } else {
                let square = self.squares[index].f_lerp_(&gradient.f_square()?, 1.0 - BETAS[1])?;
                mean.f_div(&square.f_sqrt()?.f_add_scalar(1e-12)?)?.f_mul_scalar(second.sqrt() / first)?
            };
            drop(self.weights[index].f_addcmul_(&direction, &self.sizes[index].f_mul_scalar(-rate * (1.0 - index as f64 / gradients.len() as f64).powf(knob("DEPTH", 0.0)))?)?);
        }
        Ok(())
    }
}

/// The matrix with its singular values brought near each other by Newton-Schulz steps, and entries of unit size.
fn orthogonalised(tensor: &Tensor, kind: Kind) -> Result<Tensor> {
    let matrix = tensor.f_flatten(1, -1)?;
    let tall = matrix.size()[0] > matrix.size()[1];
    let turn = |matrix: Tensor| if tall { matrix.f_transpose(0, 1) } else { Ok(matrix) };
    let mut wide = turn(matrix.f_div(&matrix.f_norm()?.f_add_scalar(1e-20)?)?)?.f_to_kind(kind)?;
    for _ in 0..5 {
        let gram = wide.f_matmul(&wide.f_transpose(0, 1)?)?;
        let factor = gram.f_matmul(&gram)?.f_mul_scalar(2.0315)?.f_add(&gram.f_mul_scalar(-4.775)?)?;
        wide = factor.f_matmul(&wide)?.f_add(&wide.f_mul_scalar(3.4445)?)?;
    }
    let even = turn(wide)?.f_to_kind(Kind::Float)?.f_reshape(tensor.size())?;
    Ok(even.f_div(&root_mean_square(&even)?.f_add_scalar(1e-20)?)?)
}
