//! Loading libtorch's CUDA backend.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use libloading::{Library, library_filename};
use tch::{Cuda, Device};

use crate::library;

const DRIVER: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

const CUDA_BUILD: &str = if cfg!(windows) {
    "build again with LIBTORCH set to a CUDA build of libtorch"
} else {
    "build again with HFR_CUDA=1, or below driver 580 or compute capability 7.5 with LIBTORCH set to a CUDA 12 build"
};

/// Libraries that CUDA's others ask for by bare name, so that they get none or the system's. NVRTC, with
/// which cuDNN and libtorch compile kernels, does not even find its own builtins.
const PRELOADED: [&str; 3] = ["libnvJitLink.so.", "libnvrtc-builtins.so.", "libnvrtc.so."];

/// What is missing for CUDA.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoCuda {
    /// The driver's library does not load.
    #[error("there is no NVIDIA driver ({DRIVER} does not load): install one")]
    Driver,
    /// libtorch's CUDA backend, or a library that it needs, does not load.
    #[error("libtorch's CUDA libraries do not load ({0}): {CUDA_BUILD}")]
    Libraries(String),
    /// All libraries loaded and see no GPU.
    #[error(
        "libtorch sees no GPU: check nvidia-smi, CUDA_VISIBLE_DEVICES and that the driver is \
         recent enough (580 for CUDA 13; for an older one, build with LIBTORCH set to a CUDA 12 build)"
    )]
    Gpu,
    /// A GPU is there but does not compute.
    #[error(
        "the GPU fails a small computation ({0}): check its free memory and that libtorch supports it; below compute capability 7.5, build with LIBTORCH set to a CUDA 12 build"
    )]
    Failed(String),
}

/// The linker drops the backend, as nothing names its symbols, and libtorch remembers for good
/// whether it was there at the first call. The libraries in this static are never unloaded.
static BACKEND: LazyLock<Result<Vec<Library>, NoCuda>> = LazyLock::new(|| {
    let driver = open(DRIVER.into()).map_err(|_| NoCuda::Driver)?;
    let folder = library::folder().unwrap_or_default();
    let files = preloaded(&folder).into_iter().chain([folder.join(library_filename("torch_cuda"))]);
    let libraries = files.map(|file| open(file).map_err(|cause| NoCuda::Libraries(cause.to_string())));
    std::iter::once(Ok(driver)).chain(libraries).collect()
});

static GPUS: LazyLock<Result<usize, NoCuda>> = LazyLock::new(|| {
    BACKEND.as_ref().map_err(NoCuda::clone)?;
    if !Cuda::is_available() {
        return Err(NoCuda::Gpu);
    }
    library::try_out(Device::Cuda(0)).map_err(NoCuda::Failed)?;
    Ok(Cuda::device_count() as usize)
});

/// Those of [`PRELOADED`] that pip installed beside the libtorch in `folder`: CUDA 13 in `nvidia/cu13/lib`, and
/// CUDA 12 in a `nvidia/LIBRARY/lib` for each library.
fn preloaded(folder: &Path) -> Vec<PathBuf> {
    let list = |folder: PathBuf| std::fs::read_dir(folder).into_iter().flatten().flatten();
    let files = list(folder.join("../../nvidia")).flat_map(|package| list(package.path().join("lib")));
    let is_wanted = |name: &str| PRELOADED.iter().any(|start| name.starts_with(start));
    files.filter(|file| is_wanted(&file.file_name().to_string_lossy())).map(|file| file.path()).collect()
}

fn open(file: PathBuf) -> Result<Library, libloading::Error> {
    // SAFETY: the driver's and libtorch's initialisers have no preconditions.
    unsafe { Library::new(file) }
}

/// Loads the backend if there is a driver, without starting a GPU. Precedes every call of tch.
pub(crate) fn load() {
    LazyLock::force(&BACKEND);
}

/// The number of GPUs, the first of which has been tried out.
pub(crate) fn gpus() -> Result<usize, NoCuda> {
    GPUS.clone()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wheels_compiler_is_preloaded_and_not_its_alternative() {
        let wanted = ["libnvJitLink.so.13", "libnvrtc-builtins.so.13.0", "libnvrtc.so.13"];
        for layout in [["cu13"; 3], ["nvjitlink", "cuda_nvrtc", "cuda_nvrtc"]] {
            let packages = tempfile::tempdir().unwrap();
            let torch = packages.path().join("torch/lib");
            std::fs::create_dir_all(&torch).unwrap();
            assert!(preloaded(&torch).is_empty());
            for (package, name) in layout.into_iter().zip(wanted) {
                let folder = packages.path().join("nvidia").join(package).join("lib");
                std::fs::create_dir_all(&folder).unwrap();
                for name in [name, &name.replace(".so", ".alt.so")] {
                    std::fs::write(folder.join(name), "").unwrap();
                }
            }
            let mut found =
                Vec::from_iter(preloaded(&torch).iter().map(|file| file.file_name().unwrap().to_owned()));
            found.sort();
            assert_eq!(found, wanted);
        }
    }
}
