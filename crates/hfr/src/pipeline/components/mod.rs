//! The built-in methods. Most take their settings straight from the crate that implements them.

mod adapt;
mod drawing;
mod extractors;
mod face_net;
mod matchers;
mod regional;
mod regional_drawings;
mod regional_person;
mod synthesizers;
mod tuned;

pub use adapt::Adapt;
pub use face_net::FaceNet;
pub use matchers::Cosine;
pub use regional_drawings::RegionalDrawings;
pub use regional_person::RegionalPerson;
pub use tuned::{Tuned, TunedModel};

use super::registry::Registry;
use crate::Result;

pub(super) fn register(registry: &mut Registry) -> Result<()> {
    registry.extractor::<hfr_features::Pixels>()?;
    registry.extractor::<hfr_features::Sift>()?;
    registry.extractor::<hfr_features::Hog>()?;
    registry.extractor::<hfr_features::Surf>()?;
    registry.extractor::<hfr_features::Gabor>()?;
    registry.extractor::<hfr_features::VggParams>()?;
    registry.extractor::<FaceNet>()?;

    registry.matcher::<Cosine>()?;
    registry.matcher::<hfr_ajl::Params>()?;
    registry.matcher::<hfr_jdl::JdlParams>()?;
    registry.matcher::<hfr_jdl::PatchJdlParams>()?;
    registry.matcher::<hfr_jdl::CdlParams>()?;
    registry.matcher::<hfr_baselines::CcaParams>()?;
    registry.matcher::<hfr_baselines::PlsParams>()?;
    registry.matcher::<hfr_baselines::MvdaParams>()?;
    registry.matcher::<hfr_baselines::NldaParams>()?;
    registry.matcher::<hfr_regional::Params>()?;
    registry.matcher::<RegionalPerson>()?;
    registry.matcher::<RegionalDrawings>()?;
    registry.matcher::<Adapt>()?;
    registry.matcher::<Tuned>()?;

    registry.synthesizer::<hfr_synth::Rslcr>()?;
    registry.synthesizer::<hfr_synth::Lle>()?;
    registry.synthesizer::<hfr_synth::Mrf>()?;
    registry.synthesizer::<hfr_synth::Mwf>()?;
    registry.synthesizer::<hfr_synth::Sfs>()?;
    registry.synthesizer::<hfr_synth::Sre>()?;
    registry.synthesizer::<hfr_synth::Svr>()?;
    registry.synthesizer::<hfr_synth::Pix2pix>()
}

/// Defines [`Component::source`](super::Component::source) as the hash of the calling file and of whole crates.
macro_rules! source_of {
    ($file:literal $(, $package:ident)*) => {
        fn source() -> hfr_store::Key {
            static KEY: std::sync::LazyLock<hfr_store::Key> = std::sync::LazyLock::new(|| {
                crate::pipeline::registry::source::hash_crates(&[$(&$package::SOURCE),*]).and(include_str!($file))
            });
            *KEY
        }
    };
}
use source_of;
