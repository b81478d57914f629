//! Pixels, dense descriptors and VGG.

use hfr_features::{Extractor, Gabor, Hog, Pixels, Sift, Surf, Vgg, VggParams};

use super::source_of;
use crate::Result;
use crate::pipeline::{Alignment, Component, ExtractorParams, Needs, Runtime};

/// Extractors that are their own settings.
macro_rules! descriptors {
    ($($params:ty = $name:literal { $($more:item)* })*) => {$(
        impl Component for $params {
            const NAME: &'static str = $name;
            source_of!("extractors.rs", hfr_features);
        }

        impl ExtractorParams for $params {
            fn load(&self, _: &Runtime, _: Alignment) -> Result<Box<dyn Extractor>> {
                Ok(Box::new(*self))
            }
            $($more)*
        }
    )*};
}

descriptors! {
    Sift = "sift" {}
    Hog = "hog" {}
    Surf = "surf" {}
    Gabor = "gabor" {}
    Pixels = "pixels" {
        fn shape(&self, width: usize, height: usize) -> Option<(usize, usize)> {
            Some(self.crop_size(width, height))
        }

        fn is_worth_caching(&self) -> bool {
            false
        }
    }
}

impl Component for VggParams {
    const NAME: &'static str = "vgg";
    source_of!("extractors.rs", hfr_features, hfr_weights);

    fn needs(&self) -> Needs {
        Needs { device: true, ..Needs::default() }
    }
}

impl ExtractorParams for VggParams {
    fn load(&self, runtime: &Runtime, _: Alignment) -> Result<Box<dyn Extractor>> {
        #[cfg(feature = "torch")]
        if let gpu @ crate::pipeline::Device::Cuda(_) = runtime.device()? {
            return Ok(Box::new(Vgg::load_torch(self, &runtime.weights, gpu.into())?));
        }
        Ok(Box::new(Vgg::load(self, &runtime.weights)?))
    }

    fn is_obtainable(&self, runtime: &Runtime) -> bool {
        let entry = self.weights.entry();
        entry.remote.is_some() || runtime.weights.find(entry).is_some()
    }
}
