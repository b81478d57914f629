//! A description of the set-up, for people looking for a fault.

use std::fmt;
use std::path::PathBuf;

use tch::Device;

use crate::{Error, NoCuda, cuda, library};

/// What loaded. It displays as a few lines.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnosis {
    /// The libtorch release that the program was built for.
    pub version: &'static str,
    /// The folder that libtorch was loaded from, where the platform tells.
    pub folder: Option<PathBuf>,
    /// The number of GPUs, or what is missing.
    pub gpus: Result<usize, NoCuda>,
}

/// Describes the set-up, after a small computation on the CPU and on the first GPU, if any.
///
/// # Errors
///
/// If the computation fails on the CPU.
pub fn diagnose() -> Result<Diagnosis, Error> {
    let gpus = cuda::gpus();
    library::try_out(Device::Cpu).map_err(Error::Broken)?;
    Ok(Diagnosis { version: library::VERSION, folder: library::folder(), gpus })
}

impl fmt::Display for Diagnosis {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "libtorch: {}", self.version)?;
        if let Some(folder) = &self.folder {
            write!(formatter, " from {}", folder.display())?;
        }
        writeln!(formatter, "\nCPU: a test convolution and matrix product are right")?;
        match &self.gpus {
            Ok(count) => write!(formatter, "CUDA: {count} visible, and the same test is right on the first"),
            Err(missing) => write!(formatter, "CUDA: not in use, as {missing}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bindings_can_call_back_into_the_program() {
        crate::set_threads(1);
        let (tensor, mut bytes) = (tch::Tensor::from_slice(&[1.5, -2.0]), Vec::new());
        tensor.save_to_stream(&mut bytes).unwrap();
        assert_eq!(tch::Tensor::load_from_stream(std::io::Cursor::new(bytes)).unwrap(), tensor);
    }

    #[test]
    fn libtorch_computes_and_is_found() {
        let diagnosis = diagnose().unwrap();
        assert_eq!(diagnosis.gpus.is_ok(), tch::Cuda::is_available());
        #[cfg(unix)]
        assert!(diagnosis.folder.unwrap().join(libloading::library_filename("torch_cpu")).exists());
    }
}
