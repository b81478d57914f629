//! A matcher: the cosine, with most weight on the features that stay steady from a probe to its reference.

use hfr::hfr_linalg::{Matrix, normalize_rows};
use hfr::hfr_store::Key;
use hfr::pipeline::{Batch, Component, Matcher, TrainingData};
use hfr::{Error, Result};
use serde::{Deserialize, Serialize};

/// What a recipe writes after `matcher.steady`. It has no settings.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Steady {}

/// What training learns, and the model file stores.
#[derive(Serialize, Deserialize)]
pub struct Fitted {
    /// That of the probes, and that of the references.
    means: [Vec<f32>; 2],
    scales: Vec<f32>,
}

impl Component for Steady {
    const NAME: &'static str = "steady";

    fn source() -> Key {
        Key::of_bytes(include_bytes!("steady.rs"))
    }
}

impl Matcher for Steady {
    type Fitted = Fitted;

    fn fit(&self, training: &TrainingData) -> Result<Fitted> {
        let (probes, references, _subjects) = training.samples()?.paired();
        let (pairs, features) = (0..probes.rows(), 0..probes.cols());
        let mean_of =
            |value: &dyn Fn(usize) -> f32| pairs.clone().map(value).sum::<f32>() / pairs.len() as f32;
        let means = [&probes, &references].map(|side| {
            Vec::from_iter(features.clone().map(|feature| mean_of(&|pair| side[(pair, feature)])))
        });
        let variances = Vec::from_iter(features.map(|feature| {
            let gap = means[0][feature] - means[1][feature];
            mean_of(&|pair| (probes[(pair, feature)] - references[(pair, feature)] - gap).powi(2))
        }));
        // The floor keeps a feature that hardly varies from deciding the score.
        let floor = variances.iter().sum::<f32>() / variances.len() as f32 + f32::EPSILON;
        Ok(Fitted {
            means,
            scales: variances.iter().map(|variance| (variance + floor).sqrt().recip()).collect(),
        })
    }

    /// A score is the inner product of a probe's row and a reference's.
    fn embed(fitted: &Fitted, batch: &Batch) -> Result<Matrix> {
        let (features, mean) = (batch.features()?, &fitted.means[batch.side as usize]);
        if [mean.len(), fitted.scales.len()] != [features.cols(); 2] {
            return Err(Error::other("the model was fitted to features of another length; train it again"));
        }
        let scaled =
            |face, feature: usize| (features[(face, feature)] - mean[feature]) * fitted.scales[feature];
        let mut templates = Matrix::from_fn(features.rows(), features.cols(), scaled);
        normalize_rows(&mut templates);
        Ok(templates)
    }
}
