//! Choosing between the CPU and a GPU.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tch::Device;

use crate::{Error, NoCuda, cuda};

/// Where the user wants networks to run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DeviceChoice {
    /// CUDA if it works, else the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// The first GPU that `CUDA_VISIBLE_DEVICES` leaves visible.
    Cuda,
}

impl DeviceChoice {
    /// Finds the device and logs which it is.
    ///
    /// # Errors
    ///
    /// If the choice is CUDA and CUDA does not work.
    pub fn resolve(self) -> Result<Device, Error> {
        cuda::load();
        let device = match self {
            Self::Cpu => Device::Cpu,
            _ => self.given(cuda::gpus())?,
        };
        tracing::info!("libtorch runs on {}", device_name(device));
        Ok(device)
    }

    fn given(self, gpus: Result<usize, NoCuda>) -> Result<Device, Error> {
        match gpus {
            Ok(_) => Ok(Device::Cuda(0)),
            Err(missing) if self == Self::Cuda => Err(missing.into()),
            Err(NoCuda::Driver) => Ok(Device::Cpu),
            Err(missing) => {
                tracing::warn!("there is an NVIDIA driver, but {missing}; using the CPU");
                Ok(Device::Cpu)
            }
        }
    }
}

/// A device's name for logs and results, such as `cpu` or `cuda`.
pub fn device_name(device: Device) -> &'static str {
    match device {
        Device::Cpu => "cpu",
        Device::Cuda(_) => "cuda",
        Device::Mps => "mps",
        Device::Vulkan => "vulkan",
    }
}

impl FromStr for DeviceChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        [Self::Auto, Self::Cpu, Self::Cuda]
            .into_iter()
            .find(|choice| text.eq_ignore_ascii_case(&choice.to_string()))
            .ok_or_else(|| Error::UnknownDevice(text.to_owned()))
    }
}

impl fmt::Display for DeviceChoice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Auto => "auto",
            Self::Cpu => "cpu",
            Self::Cuda => "cuda",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_parse_in_any_case() {
        assert_eq!("auto".parse(), Ok(DeviceChoice::Auto));
        assert_eq!("CPU".parse(), Ok(DeviceChoice::Cpu));
        assert_eq!("cuda".parse(), Ok(DeviceChoice::Cuda));
        assert_eq!("gpu".parse::<DeviceChoice>(), Err(Error::UnknownDevice("gpu".into())));
    }

    #[test]
    fn only_auto_falls_back_to_the_cpu() {
        for missing in [NoCuda::Driver, NoCuda::Gpu, NoCuda::Libraries("no cuDNN".into())] {
            assert_eq!(DeviceChoice::Auto.given(Err(missing.clone())), Ok(Device::Cpu));
            assert_eq!(DeviceChoice::Cuda.given(Err(missing.clone())), Err(Error::Cuda(missing)));
        }
        assert_eq!(DeviceChoice::Auto.given(Ok(2)), Ok(Device::Cuda(0)));
        assert_eq!(DeviceChoice::Cpu.resolve(), Ok(Device::Cpu));
    }
}
