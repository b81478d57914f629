//! Running a network over many faces, on every thread.

use rayon::prelude::*;
use tch::{Device, Kind, Tensor};

use crate::Result;

/// Faces in one pass on a CPU: few enough to stay in its cache. Being fixed, it gives the same sums on any number of threads.
const FACES_ON_CPU: usize = 4;
const FACES_ON_GPU: usize = 64;

/// bfloat16 where the processor multiplies it, which is several times faster.
pub(super) fn fastest_kind(device: Device) -> Kind {
    match device {
        #[cfg(target_arch = "x86_64")]
        Device::Cpu if is_x86_feature_detected!("avx512bf16") => Kind::BFloat16,
        _ => Kind::Float,
    }
}

/// Works on parts of a batch side by side, each with its own handles, since tensors are not `Sync`.
pub(super) fn in_passes<T: Sync, H: Send, R: Send>(
    device: Device,
    batch: &[T],
    handles: impl Fn() -> H,
    pass: impl Fn(&[T], H) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let size = if device == Device::Cpu { FACES_ON_CPU } else { FACES_ON_GPU };
    let passes = Vec::from_iter(batch.chunks(size).map(|part| (part, handles())));
    let run = |(part, handles)| {
        hfr_torch::set_threads(1);
        pass(part, handles)
    };
    passes.into_par_iter().map(run).collect()
}

pub(super) fn unit_rows(rows: &Tensor) -> Result<Tensor> {
    Ok(rows.f_div(&rows.f_norm_scalaropt_dim(2, 1, true)?.f_clamp_min(1e-12)?)?)
}
