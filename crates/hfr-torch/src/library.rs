//! The libtorch that this process loaded.

use std::path::PathBuf;

use tch::{Device, Kind, TchError, Tensor};

/// The release that tch binds.
pub(crate) const VERSION: &str = "2.11.0";

/// Asks the loader, since `LD_LIBRARY_PATH` may have overruled the folder known when building.
#[cfg(unix)]
pub(crate) fn folder() -> Option<PathBuf> {
    use std::ffi::{CStr, OsStr};
    use std::os::unix::ffi::OsStrExt;

    // SAFETY: the name is a C string, `Dl_info` is valid when zeroed, and the file name that
    // `dladdr` reports on success lives as long as libtorch, which is never unloaded.
    let file = unsafe {
        let get_num_threads = libc::dlsym(libc::RTLD_DEFAULT, c"_ZN2at15get_num_threadsEv".as_ptr());
        let mut info: libc::Dl_info = std::mem::zeroed();
        if get_num_threads.is_null() || libc::dladdr(get_num_threads, &mut info) == 0 {
            return None;
        }
        CStr::from_ptr(info.dli_fname)
    };
    std::path::Path::new(OsStr::from_bytes(file.to_bytes())).parent().map(PathBuf::from)
}

#[cfg(not(unix))]
pub(crate) fn folder() -> Option<PathBuf> {
    None
}

/// Runs a convolution and a matrix product, which between them reach oneDNN and BLAS on a CPU and
/// cuDNN and cuBLAS on a GPU. The error is one line.
pub(crate) fn try_out(device: Device) -> Result<(), String> {
    let compute = || -> Result<f64, TchError> {
        let ones = |shape: &[i64]| Tensor::f_ones(shape, (Kind::Float, device));
        let nines = ones(&[2, 1, 4, 4])?.f_conv2d(&ones(&[1, 1, 3, 3])?, None::<Tensor>, 1, 0, 1, 1)?;
        nines.f_reshape([2, 4])?.f_matmul(&ones(&[4, 2])?)?.f_sum(None)?.f_double_value(&[])
    };
    match compute() {
        Ok(144.0) => Ok(()),
        Ok(other) => Err(format!("it gave {other} for 144")),
        Err(cause) => Err(cause.to_string().lines().next().unwrap_or_default().to_owned()),
    }
}
