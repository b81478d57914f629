//! Where networks run. A build without libtorch has only the CPU.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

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

/// Where networks do run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Device {
    /// The CPU.
    Cpu,
    /// The GPU with this number.
    Cuda(usize),
}

impl DeviceChoice {
    #[cfg(feature = "torch")]
    pub(super) fn resolve(self) -> Result<Device> {
        let choice = match self {
            Self::Auto => hfr_torch::DeviceChoice::Auto,
            Self::Cpu => hfr_torch::DeviceChoice::Cpu,
            Self::Cuda => hfr_torch::DeviceChoice::Cuda,
        };
        Ok(if let hfr_torch::Device::Cuda(index) = choice.resolve()? {
            Device::Cuda(index)
        } else {
            Device::Cpu
        })
    }

    #[cfg(not(feature = "torch"))]
    pub(super) fn resolve(self) -> Result<Device> {
        if self == Self::Cuda { Err(Error::NoLibtorch { what: "CUDA" }) } else { Ok(Device::Cpu) }
    }
}

impl FromStr for DeviceChoice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match &*text.to_lowercase() {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "cuda" => Ok(Self::Cuda),
            _ => Err(Error::UnknownDevice { name: text.into() }),
        }
    }
}

impl Device {
    /// `cpu` or `cuda`.
    pub fn name(self) -> &'static str {
        if self == Self::Cpu { "cpu" } else { "cuda" }
    }
}

#[cfg(feature = "torch")]
impl From<Device> for hfr_torch::Device {
    fn from(device: Device) -> Self {
        if let Device::Cuda(index) = device { Self::Cuda(index) } else { Self::Cpu }
    }
}
