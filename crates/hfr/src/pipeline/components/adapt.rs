//! The matcher that adapts an embedding across modalities, and the views of a face that it averages.

use hfr_adapt::{Embeddings, Model, Params};
use hfr_align::Frame;
use hfr_data::{Eyes, Image, Point};
use hfr_linalg::{Matrix, Threads, add_scaled, multiply, normalize_rows};
use serde::{Deserialize, Serialize};

use super::source_of;
use crate::pipeline::features::BATCH;
use crate::pipeline::{Batch, Component, FaceMaps, Fold, Map, Matcher, Needs, Pca, Row, Side, TrainingData};
use crate::{Result, progress};

/// How much more of a probe its wider view shows. Its eyes are found less surely than a photo's, and a turned head's
/// lie closer together; a crop that is too tight costs far more than one that is too wide.
const WIDER: f32 = 1.1;

/// The settings of `matcher.adapt`: those of [`hfr_adapt::Params`], and the views whose embeddings are averaged.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Adapt {
    /// How strongly the regression is drawn to the identity.
    pub ridge: f64,
    /// How strongly the whitening is.
    pub shrinkage: f64,
    /// Whether to average each face with its mirror image, and each probe with a wider view of both. On by default.
    pub views: bool,
}

impl Default for Adapt {
    fn default() -> Self {
        let Params { ridge, shrinkage } = Params::default();
        Self { ridge, shrinkage, views: true }
    }
}

impl Component for Adapt {
    const NAME: &'static str = "adapt";
    source_of!("adapt.rs", hfr_adapt, hfr_align);

    fn needs(&self) -> Needs {
        Needs { pca: Pca::Rejected, ..Needs::default() }
    }

    fn check(&self) -> Result<()> {
        Ok(self.params().check()?)
    }
}

impl Matcher for Adapt {
    type Fitted = (Self, Model);

    fn fit(&self, training: &TrainingData) -> Result<Self::Fitted> {
        Ok(self.fit_and_hold_out(training, &[])?.0)
    }

    fn embed((settings, model): &Self::Fitted, batch: &Batch) -> Result<Matrix> {
        let embeddings = settings.embeddings(batch)?;
        Ok(match batch.side {
            Side::Probe => model.embed_probes(&embeddings)?,
            Side::Reference => model.embed_references(&embeddings)?,
        })
    }

    fn fit_and_hold_out(
        &self,
        training: &TrainingData,
        folds: &[Fold],
    ) -> Result<(Self::Fitted, Vec<Matrix>)> {
        self.fit_embeddings(&training.rows, &self.training_embeddings(training)?, folds)
    }
}

impl Adapt {
    /// As `fit_and_hold_out`, given an embedding for each of `rows`.
    pub(super) fn fit_embeddings(
        &self,
        rows: &[Row],
        embeddings: &Matrix,
        folds: &[Fold],
    ) -> Result<((Self, Model), Vec<Matrix>)> {
        let fit = |held_out: Option<&Fold>| {
            let [probes, references] = Side::BOTH.map(|side| {
                let rows = rows.iter().enumerate().filter(|(_, row)| {
                    row.side == side && held_out.is_none_or(|fold| !fold.held_out.contains(&row.subject))
                });
                let (rows, subjects): (Vec<_>, Vec<_>) =
                    rows.map(|(index, row)| (index, row.subject)).unzip();
                (embeddings.select_rows(&rows), subjects)
            });
            let [probes, references] =
                [&probes, &references].map(|(rows, subjects)| Embeddings { rows, subjects });
            self.params().fit(probes, references)
        };
        let score = |fold: &Fold| {
            let model = fit(Some(fold))?;
            let probes = model.embed_probes(&embeddings.select_rows(&fold.probes))?;
            let references = model.embed_references(&embeddings.select_rows(&fold.references))?;
            Ok(multiply(probes.view(), references.t(), Threads::All))
        };
        Ok(((*self, fit(None)?), folds.iter().map(score).collect::<Result<_>>()?))
    }

    /// The sum over each face's views.
    pub(super) fn embeddings(&self, batch: &Batch) -> Result<Matrix> {
        let (faces, mut sum) = (&batch.faces, Sum::default());
        sum.add(faces.maps()?);
        if self.views {
            sum.add(faces.mirrored_maps()?);
        }
        self.add_wider_views(&mut sum, batch.side, faces, &Vec::from_iter(0..faces.len()))?;
        Ok(sum.0)
    }

    /// The views of a probe, for another network to embed.
    pub(super) fn probe_views(&self, probe: &Image) -> Vec<Image> {
        if !self.views {
            return vec![probe.clone()];
        }
        [probe.clone(), wider(probe)].into_iter().flat_map(|view| [view.mirror(), view]).collect()
    }

    fn params(&self) -> Params {
        Params { ridge: self.ridge, shrinkage: self.shrinkage }
    }

    /// What `embeddings` sums, a part at a time, so that the inner maps that come with an embedding are never all held.
    pub(super) fn training_embeddings(&self, training: &TrainingData) -> Result<Matrix> {
        let (faces, rows, mut embeddings) = (&training.faces, &training.rows, Matrix::zeros(0, 0));
        let all = Vec::from_iter(0..rows.len());
        for part in all.chunk_by(|&a, &b| rows[a].side == rows[b].side).flat_map(|side| side.chunks(BATCH)) {
            let mut sum = Sum::default();
            sum.add(faces.maps_of_copies(part, |_, image| image.clone())?);
            if self.views {
                sum.add(faces.maps_of_copies(part, |_, image| image.mirror())?);
            }
            self.add_wider_views(&mut sum, rows[part[0]].side, faces, part)?;
            sum.0.iter_rows().for_each(|row| embeddings.push_row(row));
            progress("embedding training images", embeddings.rows(), rows.len());
        }
        Ok(embeddings)
    }

    /// References get none, so that enrolling takes two passes of the network.
    fn add_wider_views(&self, sum: &mut Sum, side: Side, faces: &FaceMaps, rows: &[usize]) -> Result<()> {
        if self.views && side == Side::Probe {
            sum.add(faces.maps_of_copies(rows, |_, image| wider(image))?);
            sum.add(faces.maps_of_copies(rows, |_, image| wider(image).mirror())?);
        }
        Ok(())
    }
}

/// The sum of some views' embeddings, each at unit length.
struct Sum(Matrix);

impl Default for Sum {
    fn default() -> Self {
        Self(Matrix::zeros(0, 0))
    }
}

impl Sum {
    fn add(&mut self, mut maps: Vec<Map>) {
        let mut view = maps.swap_remove(0).features;
        normalize_rows(&mut view);
        if self.0.rows() > 0 {
            add_scaled(view.as_mut_slice(), 1.0, self.0.as_slice());
        }
        self.0 = view;
    }
}

/// The image shrunk about the nose, with its edges repeated. One that is too small to warp stays as it is.
fn wider(image: &Image) -> Image {
    let (width, height) = (image.width(), image.height());
    let points = |reach: f32| {
        let [left, right] =
            [-reach, reach].map(|x| Point { x: (0.5 + x) * width as f32 - 0.5, y: 0.59 * height as f32 });
        Eyes { left, right }
    };
    Frame { width, height, eyes: points(0.25) }
        .warp(image, points(0.25 * WIDER))
        .unwrap_or_else(|_| image.clone())
}
