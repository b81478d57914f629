//! The matcher that fine-tunes a copy of the face network for the probes, and keeps it if it proves better.

use std::collections::{BTreeMap, BTreeSet};

use hfr_adapt::Model;
use hfr_data::Image;
use hfr_eval::Summary;
use hfr_features::{Extractor, FaceNetInput, FaceNetParams, OnnxNetwork};
use hfr_linalg::{Matrix, add_scaled, normalize_rows};
use hfr_store::Key;
use hfr_tune::{Labelled, Params, Tuning};
use serde::{Deserialize, Serialize};

use super::{Adapt, FaceNet, source_of};
use crate::pipeline::features::BATCH;
use crate::pipeline::{
    Batch, Component, Crop, Device, FaceMaps, Fold, Matcher, Needs, Pca, Row, Side, TrainingData,
};
use crate::{Error, Result};

const STAGE: &str = "tuned-networks";

/// The copy's shares of a probe's embedding that are tried. The rest is the original network's.
const SHARES: [f32; 2] = [0.5, 0.85];

/// Fewer held-out subjects cannot show a gain, so no time is spent on one.
const LEAST_HELD_OUT: usize = 5;

/// The standard errors by which the copy must beat the original.
const PROOF: f64 = 2.0;

/// The copy has already done most of what the regression would, and its training probes flatter it.
const STIFFER: f64 = 10.0;

/// The settings of `matcher.tuned`, which takes a face network's embedding in its own crop.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Tuned {
    /// How the copy is trained.
    pub tuning: Params,
    /// How the embeddings are then adapted. If the copy gains nothing, this matcher is that one.
    pub adapt: Adapt,
}

/// What [`Tuned`] learns.
#[derive(Serialize, Deserialize)]
pub struct TunedModel {
    adapted: (Adapt, Model),
    copy: Option<ProbeNetwork>,
}

#[derive(Serialize, Deserialize)]
struct ProbeNetwork {
    #[serde(with = "serde_bytes")]
    onnx: Vec<u8>,
    input: FaceNetInput,
    share: f32,
}

impl TunedModel {
    /// The tuned network's ONNX file, unless it was no better than the original.
    pub fn onnx(&self) -> Option<&[u8]> {
        self.copy.as_ref().map(|copy| &*copy.onnx)
    }
}

impl Component for Tuned {
    const NAME: &'static str = "tuned";
    source_of!("tuned.rs", hfr_tune, hfr_adapt, hfr_synth);

    fn needs(&self) -> Needs {
        let unpaired = self.tuning.synthesizes();
        Needs { device: true, libtorch: true, unpaired, pca: Pca::Rejected, ..Needs::default() }
    }

    fn check(&self) -> Result<()> {
        self.adapt.check()?;
        Ok(self.tuning.check()?)
    }
}

impl Matcher for Tuned {
    type Fitted = TunedModel;

    fn fit(&self, training: &TrainingData) -> Result<TunedModel> {
        Ok(self.fit_and_hold_out(training, &[])?.0)
    }

    fn embed(TunedModel { adapted, copy }: &TunedModel, batch: &Batch) -> Result<Matrix> {
        let Some(copy) = copy.as_ref().filter(|_| batch.side == Side::Probe) else {
            return Adapt::embed(adapted, batch);
        };
        let (settings, model) = adapted;
        let tuned = embed_probes(&copy.onnx, copy.input, settings, &batch.faces)?;
        Ok(model.embed_probes(&blend(&settings.embeddings(batch)?, &tuned, copy.share)?)?)
    }

    /// Only the first fold is held out of the tuning, so only that one is scored if the copy is kept.
    fn fit_and_hold_out(&self, training: &TrainingData, folds: &[Fold]) -> Result<(TunedModel, Vec<Matrix>)> {
        let face_net = face_net(&training.faces)?;
        let original = self.adapt.training_embeddings(training)?;
        let fold = folds.first().cloned().unwrap_or_else(|| every_fifth_subject(&training.rows));
        let untuned = |reason: String| {
            tracing::warn!("the network is used untuned, as by the recipe `default`: {reason}");
            let (adapted, scores) = self.adapt.fit_embeddings(&training.rows, &original, folds)?;
            Ok((TunedModel { adapted, copy: None }, scores))
        };
        if fold.held_out.len() < LEAST_HELD_OUT {
            return untuned(format!("it takes about {} subjects to show a gain", 5 * LEAST_HELD_OUT));
        }
        let networks = self.tune(training, face_net, &fold.held_out)?;

        // Probes come first. Those that only fit the adaptation need no more than one view.
        let count = training.rows.partition_point(|row| row.side == Side::Probe);
        let (probes, input) = (training.faces.select(&Vec::from_iter(0..count)), face_net.input);
        let one_view = Adapt { views: false, ..self.adapt };
        let mut halfway = embed_probes(&networks.halfway, input, &one_view, &probes)?;
        let tested = embed_probes(&networks.halfway, input, &self.adapt, &probes.select(&fold.probes))?;
        fold.probes
            .iter()
            .zip(tested.iter_rows())
            .for_each(|(&row, found)| halfway.row_mut(row).copy_from_slice(found));

        let (stiff, first) = (
            Adapt { ridge: (STIFFER * self.adapt.ridge).min(1e6), ..self.adapt },
            std::slice::from_ref(&fold),
        );
        let baseline =
            leads(&training.rows, &fold, &self.adapt.fit_embeddings(&training.rows, &original, first)?.1[0]);
        let mut proven = Vec::new();
        for share in SHARES {
            let (_, scores) =
                stiff.fit_embeddings(&training.rows, &blend(&original, &halfway, share)?, first)?;
            let gains = leads(&training.rows, &fold, &scores[0])
                .into_iter()
                .zip(&baseline)
                .map(|(new, old)| new - old);
            let (gain, error) = mean_and_error(&Vec::from_iter(gains));
            tracing::info!(
                "with a share of {share}, the tuned network lifts held-out mates by {gain:.2} ± {error:.2} deviations"
            );
            proven.extend((gain > PROOF * error).then_some((gain, share, scores)));
        }
        let Some((_, share, mut scores)) = proven.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)) else {
            return untuned(format!(
                "tuning showed no clear gain on {} held-out subjects",
                fold.held_out.len()
            ));
        };
        scores.truncate(folds.len());
        let tuned = embed_probes(&networks.network, input, &one_view, &probes)?;
        let (adapted, _) = stiff.fit_embeddings(&training.rows, &blend(&original, &tuned, share)?, &[])?;
        Ok((
            TunedModel { adapted, copy: Some(ProbeNetwork { onnx: networks.network, input, share }) },
            scores,
        ))
    }
}

impl Tuned {
    /// The cache's key leaves out the pipeline's code, since the images themselves are in it.
    fn tune(
        &self,
        training: &TrainingData,
        face_net: &FaceNet,
        held_out: &BTreeSet<usize>,
    ) -> Result<hfr_tune::Tuned> {
        let runtime = training.faces.runtime();
        let (network, images) = (face_net.network(runtime)?, training.faces.images(0)?);
        let frame = network.input_format(face_net.input)?.frame;
        let unpaired = training.run.unpaired.filter(|_| self.tuning.synthesizes());
        let unpaired = unpaired.map(|photos| photos.images(runtime, frame)).transpose()?.unwrap_or_default();
        let [probes, photos] = Side::BOTH.map(|side| {
            let faces = training.rows.iter().zip(&images).filter(|(row, _)| row.side == side);
            faces.map(|(row, image)| Labelled { image, subject: row.subject }).collect()
        });
        let tuning = Tuning {
            input: face_net.input,
            params: self.tuning.clone(),
            unpaired: unpaired.iter().collect(),
            held_out: held_out.clone(),
            seed: training.seed(),
            gpu: if let Device::Cuda(index) = runtime.device()? { Some(index) } else { None },
            ..Tuning::new(&network, probes, photos)
        };
        let key = Key::of(&tuning.fingerprint());
        let workspace = runtime.cache.workspace(&key)?;
        let folder = workspace.as_ref().map(|own| &*own.path);
        runtime.cache.get_or_compute(STAGE, &key, || Ok(Tuning { folder, ..tuning }.run()?))
    }
}

/// The settings of the branch's network.
fn face_net<'a>(faces: &FaceMaps<'a>) -> Result<&'a FaceNet> {
    let branch = faces.branches()[0];
    let found = branch
        .features
        .downcast()
        .filter(|_| branch.crop == Some(Crop::Own) && branch.probe_features.is_none());
    found.ok_or_else(not_an_embedding)
}

fn not_an_embedding() -> Error {
    let cause = "it takes a face network's embedding alone; give its branch `features.face-net.embedding = \"only\"` and `crop = \"own\"`";
    Error::Recipe { origin: "`matcher.tuned`".into(), cause: cause.into() }
}

/// What a tuned network makes of the views that `settings` average.
fn embed_probes(onnx: &[u8], input: FaceNetInput, settings: &Adapt, probes: &FaceMaps) -> Result<Matrix> {
    let params = FaceNetParams { input, ..FaceNetParams::embedding_only(false) };
    let network =
        hfr_features::FaceNet::new(&OnnxNetwork::from_bytes("the model's tuned network", onnx)?, &params)?;
    let mut embeddings = Matrix::zeros(0, 0);
    for part in probes.images(0)?.chunks(BATCH) {
        let views: Vec<Image> = part.iter().flat_map(|image| settings.probe_views(image)).collect();
        let mut found = network.extract(&Vec::from_iter(&views))?;
        normalize_rows(&mut found);
        for own in Vec::from_iter(0..views.len()).chunks(views.len() / part.len()) {
            embeddings.push_row(&hfr_linalg::column_means(&found.select_rows(own)));
        }
    }
    Ok(embeddings)
}

/// `original` with its first rows moved toward those of `tuned`, all at unit length beforehand.
fn blend(original: &Matrix, tuned: &Matrix, share: f32) -> Result<Matrix> {
    if original.cols() != tuned.cols() {
        return Err(not_an_embedding());
    }
    let [mut blended, mut tuned] = [original.clone(), tuned.clone()];
    [&mut blended, &mut tuned].into_iter().for_each(normalize_rows);
    for (row, tuned) in blended.iter_rows_mut().zip(tuned.iter_rows()) {
        row.iter_mut().for_each(|value| *value *= 1.0 - share);
        add_scaled(row, share, tuned);
    }
    Ok(blended)
}

/// A fold for a caller that holds nobody out.
fn every_fifth_subject(rows: &[Row]) -> Fold {
    let held_out =
        BTreeSet::from_iter(BTreeSet::from_iter(rows.iter().map(|row| row.subject)).into_iter().step_by(5));
    let [probes, references] = Side::BOTH.map(|side| {
        (0..rows.len())
            .filter(|&row| rows[row].side == side && held_out.contains(&rows[row].subject))
            .collect()
    });
    Fold { held_out, probes, references }
}

/// For each held-out subject, how far its mates score above the other held-out subjects, in their standard deviations.
///
/// Of several mates the best is left out, since the probe may have been made from that one.
fn leads(rows: &[Row], fold: &Fold, scores: &Matrix) -> Vec<f64> {
    let mut by_subject = BTreeMap::<usize, Vec<f64>>::new();
    for (&probe, scores) in fold.probes.iter().zip(scores.iter_rows()) {
        let (subject, mut mates, mut strangers) = (rows[probe].subject, Vec::new(), Vec::new());
        for (&reference, &score) in fold.references.iter().zip(scores) {
            match rows[reference].subject {
                own if own == subject => mates.push(f64::from(score)),
                other if fold.held_out.contains(&other) => strangers.push(f64::from(score)),
                _ => {}
            }
        }
        mates.sort_by(f64::total_cmp);
        mates.truncate(mates.len().saturating_sub(1).max(1));
        if let Some((mates, strangers)) = Summary::of(&mates).zip(Summary::of(&strangers)) {
            let spread = strangers.std.unwrap_or(0.0).max(f64::MIN_POSITIVE);
            by_subject.entry(subject).or_default().push((mates.mean - strangers.mean) / spread);
        }
    }
    by_subject.values().map(|own| mean_and_error(own).0).collect()
}

/// The standard error of fewer than two values is infinite.
fn mean_and_error(values: &[f64]) -> (f64, f64) {
    let (mean, spread) = Summary::of(values).map_or((0.0, None), |summary| (summary.mean, summary.std));
    (mean, spread.map_or(f64::INFINITY, |spread| spread / (values.len() as f64).sqrt()))
}
