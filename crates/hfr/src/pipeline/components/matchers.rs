//! The matchers that take one map: cosine, AJL, dictionary learning and the subspace baselines.

use hfr_ajl::{Shrinkage, Variant};
use hfr_linalg::{Matrix, normalize_rows};
use serde::{Deserialize, Serialize};

use super::source_of;
use crate::pipeline::{Batch, Component, Matcher, Needs, Pca, Samples, Side, TrainingData};
use crate::{Error, Result};

/// Calls a model's `embed_probes` or `embed_references`.
macro_rules! embed_by_side {
    () => {
        fn embed(fitted: &Self::Fitted, batch: &Batch) -> Result<Matrix> {
            Ok(match batch.side {
                Side::Probe => fitted.embed_probes(batch.features()?)?,
                Side::Reference => fitted.embed_references(batch.features()?)?,
            })
        }
    };
}

/// Plain cosine similarity, which has no settings.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cosine {}

impl Component for Cosine {
    const NAME: &'static str = "cosine";
    source_of!("matchers.rs");

    fn needs(&self) -> Needs {
        Needs { no_training: true, ..Needs::default() }
    }
}

impl Matcher for Cosine {
    type Fitted = ();

    fn fit(&self, _: &TrainingData) -> Result<()> {
        Ok(())
    }

    fn embed((): &(), batch: &Batch) -> Result<Matrix> {
        let mut directions = batch.features()?.clone();
        normalize_rows(&mut directions);
        Ok(directions)
    }
}

/// Shows `samples` to `work` in hfr-ajl's form.
fn with_ajl_set<T>(
    samples: &Samples,
    work: impl FnOnce(&hfr_ajl::TrainingSet) -> hfr_ajl::Result<T>,
) -> Result<T> {
    let subjects: Vec<usize> = samples.rows.iter().map(|row| row.subject).collect();
    let synthesized: Vec<bool> = samples.rows.iter().map(|row| row.synthesizer.is_some()).collect();
    Ok(work(&hfr_ajl::TrainingSet::new(&samples.features, &subjects)?.with_synthesized(&synthesized)?)?)
}

impl Component for hfr_ajl::Params {
    const NAME: &'static str = "ajl";
    source_of!("matchers.rs", hfr_ajl);

    fn needs(&self) -> Needs {
        Needs { synthesis: self.variant != Variant::JointBayesian, pca: Pca::Required, ..Needs::default() }
    }

    fn check(&self) -> Result<()> {
        Ok(hfr_ajl::Params::check(self)?)
    }
}

impl Matcher for hfr_ajl::Params {
    type Fitted = hfr_ajl::Model;

    fn fit(&self, training: &TrainingData) -> Result<Self::Fitted> {
        with_ajl_set(training.samples()?, |set| {
            Self { seed: self.seed ^ training.seed(), ..self.clone() }.fit(set)
        })
    }

    embed_by_side!();

    fn with_synthesis(&self) -> Option<Self> {
        Some(Self { variant: Variant::Asymmetric, ..self.clone() })
    }

    fn settled(&self, training: &TrainingData) -> Result<Option<Self>> {
        let seeded = Self { seed: self.seed ^ training.seed(), ..self.clone() };
        let amount = with_ajl_set(training.samples()?, |set| seeded.shrinkage_amount(set))?;
        Ok(Some(Self { shrinkage: Shrinkage::Fixed(amount), ..self.clone() }))
    }
}

macro_rules! dictionary_matchers {
    ($($params:ty = $name:literal => $fitted:ty),*) => {$(
        impl Component for $params {
            const NAME: &'static str = $name;
            source_of!("matchers.rs", hfr_jdl);
        }

        impl Matcher for $params {
            type Fitted = $fitted;

            fn fit(&self, training: &TrainingData) -> Result<Self::Fitted> {
                let (probes, references, _) = training.samples()?.paired();
                Ok(Self { seed: self.seed ^ training.seed(), ..self.clone() }.fit(&probes, &references)?)
            }

            embed_by_side!();
        }
    )*};
}

dictionary_matchers!(hfr_jdl::JdlParams = "jdl" => hfr_jdl::Jdl, hfr_jdl::CdlParams = "cdl" => hfr_jdl::Cdl);

impl Component for hfr_jdl::PatchJdlParams {
    const NAME: &'static str = "jdl-patch";
    source_of!("matchers.rs", hfr_jdl);
}

impl Matcher for hfr_jdl::PatchJdlParams {
    type Fitted = hfr_jdl::PatchJdl;

    fn fit(&self, training: &TrainingData) -> Result<Self::Fitted> {
        let samples = training.samples()?;
        let (width, height) = samples.shape.ok_or(Error::NeedsPixels)?;
        let (probes, references, _) = samples.paired();
        Ok(Self { seed: self.seed ^ training.seed(), ..*self }.fit(&probes, &references, width, height)?)
    }

    embed_by_side!();
}

macro_rules! subspace_matchers {
    ($($params:ty = $name:literal),*) => {$(
        impl Component for $params {
            const NAME: &'static str = $name;
            source_of!("matchers.rs", hfr_baselines);
        }

        impl Matcher for $params {
            type Fitted = hfr_baselines::Subspace;

            fn fit(&self, training: &TrainingData) -> Result<Self::Fitted> {
                let (probes, references, subjects) = training.samples()?.paired();
                Ok(self.fit(&probes, &references, &subjects)?)
            }

            embed_by_side!();
        }
    )*};
}

subspace_matchers!(
    hfr_baselines::CcaParams = "cca",
    hfr_baselines::PlsParams = "pls",
    hfr_baselines::MvdaParams = "mvda",
    hfr_baselines::NldaParams = "nlda"
);
