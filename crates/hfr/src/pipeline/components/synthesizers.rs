//! The seven patch methods and pix2pix.

use std::path::Path;
use std::sync::LazyLock;

use hfr_store::Key;
use hfr_synth::{Lle, Mrf, Mwf, Pix2pix, Rslcr, Sfs, Sre, Svr};

use super::source_of;
use crate::pipeline::registry::source::{PIXELS, hash_parts};
use crate::pipeline::{Component, Device, Needs, SynthesizerParams};

macro_rules! patch_methods {
    ($($params:ty = $name:literal),*) => {$(
        impl Component for $params {
            const NAME: &'static str = $name;
            source_of!("synthesizers.rs", hfr_synth);
        }

        impl SynthesizerParams for $params {}
    )*};
}

patch_methods!(Rslcr = "rslcr", Lle = "lle", Mrf = "mrf", Mwf = "mwf", Sfs = "sfs", Sre = "sre", Svr = "svr");

impl Component for Pix2pix {
    const NAME: &'static str = "pix2pix";

    /// It takes longest to train again, so its key leaves out what it does not use.
    fn source() -> Key {
        static KEY: LazyLock<Key> =
            LazyLock::new(|| PIXELS.and(&hash_parts(&hfr_synth::SOURCE, &["pix2pix", "pairs"])));
        *KEY
    }

    fn needs(&self) -> Needs {
        Needs { device: true, libtorch: true, checkpoints: true, ..Needs::default() }
    }
}

impl SynthesizerParams for Pix2pix {
    fn on(&self, device: Device, checkpoints: Option<&Path>) -> Self {
        let gpu = if let Device::Cuda(index) = device { Some(index) } else { None };
        let placed = Self { gpu, folder: checkpoints.map(Into::into), ..self.clone() };
        Self { size: Some(placed.resolved_size()), ..placed }
    }

    #[cfg(feature = "torch")]
    fn model_on(model: &Self::Model, device: Device) -> Option<Self::Model> {
        Some(model.clone().on(device.into()))
    }

    fn describe(&self) -> String {
        self.resolved_size().name().into()
    }
}
