//! The embedding and the inner maps of any ONNX face network as features.

mod bounded;
mod check;
mod input;
mod network;
mod outline;
mod runner;

use std::path::Path;

use hfr_align::Frame;
use hfr_data::{Eyes, Image};
use hfr_linalg::Matrix;
use rten_tensor::Tensor;
use serde::{Deserialize, Serialize};

use crate::extractor::check_finite;
use crate::{Error, Extractor, Layout, Result};
pub use input::{FaceNetInput, InputFormat};
pub use network::OnnxNetwork;
use outline::{coarsest_maps, layout_of};
use runner::Runner;

/// The settings of [`FaceNet`].
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct FaceNetParams {
    /// The scale of the network's input, by default read from its graph.
    pub input: FaceNetInput,
    /// The names of the values to take, inner ones or outputs.
    ///
    /// By default, the last residual sum at each of the two coarsest resolutions, finer first. A
    /// network without residuals gives its last layers there, and one without maps its first output.
    pub maps: Vec<String>,
    /// Whether to give the embedding, as the last map.
    pub embedding: FaceNetEmbedding,
    /// Average that embedding with the mirror image's, which takes a second pass.
    pub mirror: bool,
}

impl FaceNetParams {
    /// The embedding alone, averaged with the mirror image's if `mirror`.
    pub fn embedding_only(mirror: bool) -> Self {
        Self { embedding: FaceNetEmbedding::Only, mirror, ..Self::default() }
    }
}

/// Whether [`FaceNet`] gives the network's first output. It is not scaled to unit length.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FaceNetEmbedding {
    /// The inner maps alone.
    #[default]
    None,
    /// The inner maps and then the embedding, from one pass.
    Beside,
    /// The embedding alone.
    Only,
}

/// A face recognition network in ONNX format, run on the CPU.
///
/// Its inner maps keep the face's layout, and so match a picture. Its embedding matches a person.
pub struct FaceNet {
    runner: Runner,
    eyes: Eyes,
    maps: Vec<String>,
    mirror: bool,
    layouts: Vec<Layout>,
    sha256: String,
}

impl FaceNet {
    /// Loads a network for aligned faces whose eyes are at `eyes`. It warps them to its own template.
    ///
    /// # Errors
    /// As [`OnnxNetwork::open`] and [`FaceNet::new`].
    pub fn load(path: &Path, params: &FaceNetParams, eyes: Eyes) -> Result<Self> {
        Ok(Self::new(&OnnxNetwork::open(path)?, params)?.with_eyes(eyes))
    }

    /// Readies a network for faces that are already cut in its [`frame`](Self::frame).
    ///
    /// It will run on as many threads as the current rayon pool has.
    ///
    /// # Errors
    /// If the network does not take one image, cannot be run, or lacks a value that `params` name.
    pub fn new(network: &OnnxNetwork, params: &FaceNetParams) -> Result<Self> {
        let format = network.input_format(params.input)?;
        let (runner, maps) = if params.embedding == FaceNetEmbedding::None {
            // Fused operators round differently, and stored models were fitted to these values.
            let runner = Runner::new(network, format, None)?;
            let maps = inner_maps(network, &runner, &params.maps)?;
            (runner, maps)
        } else {
            let embedding = network.embedding()?;
            let mut maps = Vec::new();
            if params.embedding == FaceNetEmbedding::Beside {
                maps = inner_maps(network, &Runner::new(network, format, None)?, &params.maps)?;
            }
            maps.retain(|name| name != embedding);
            maps.push(embedding.into());
            (Runner::new(network, format, Some(&maps))?, maps)
        };
        let layouts = runner.shapes(&maps)?.iter().map(|shape| layout_of(shape)).collect();
        let mirror = params.mirror && params.embedding != FaceNetEmbedding::None;
        Ok(Self { runner, eyes: format.frame.eyes, maps, mirror, layouts, sha256: network.sha256().into() })
    }

    /// The same network for aligned faces whose eyes are at `eyes`.
    #[must_use]
    pub fn with_eyes(self, eyes: Eyes) -> Self {
        Self { eyes, ..self }
    }

    /// The network's own crop. It is wider than the default frame, so cut it from the original image.
    pub fn frame(&self) -> Frame {
        self.runner.format.frame
    }

    fn describe(&self, image: &Image) -> Result<Vec<Vec<f32>>> {
        let face = self.frame().warp(&image.grey(), self.eyes)?;
        let mut values: Vec<_> =
            self.runner.run(&face, &self.maps)?.into_iter().map(Tensor::into_data).collect();
        if self.mirror {
            let last = values.len() - 1;
            let mirrored = self.runner.run(&face.mirror(), &self.maps[last..])?.remove(0).into_data();
            values[last].iter_mut().zip(mirrored).for_each(|(value, other)| *value = (*value + other) / 2.0);
        }
        Ok(values)
    }
}

/// The values in `named`, or the usual ones if it is empty.
fn inner_maps(network: &OnnxNetwork, runner: &Runner, named: &[String]) -> Result<Vec<String>> {
    match named.iter().find(|name| !runner.has(name)) {
        None if named.is_empty() => usual_maps(network, runner),
        None => Ok(named.to_vec()),
        Some(name) => {
            let usual = usual_maps(network, runner)?.join(" and ");
            let remedy = format!("name values of its graph, or name none to get {usual}");
            Err(Error::Network {
                path: runner.path.clone(),
                cause: format!("it has no value {name:?}"),
                remedy,
            })
        }
    }
}

fn usual_maps(network: &OnnxNetwork, runner: &Runner) -> Result<Vec<String>> {
    let outline = network.outline()?;
    for names in [&outline.residuals, &outline.layers].into_iter().filter(|names| !names.is_empty()) {
        let maps = coarsest_maps(names, &runner.shapes(names)?);
        if !maps.is_empty() {
            return Ok(maps);
        }
    }
    Ok(vec![network.embedding()?.into()])
}

impl Extractor for FaceNet {
    fn name(&self) -> String {
        format!("onnx:{}", self.runner.path.file_stem().unwrap_or_default().display())
    }

    /// That of the file, with those of any separate weight files after a `+` each.
    fn weights_sha256(&self) -> Option<&str> {
        Some(&self.sha256)
    }

    fn maps(&self) -> Vec<String> {
        self.maps.clone()
    }

    fn layouts(&self, _: usize, _: usize) -> Option<Vec<Layout>> {
        Some(self.layouts.clone())
    }

    fn extract_maps(&self, images: &[&Image]) -> Result<Vec<Matrix>> {
        let mut maps = vec![Matrix::zeros(0, 0); self.maps.len()];
        for batch in images.chunks(32 * rayon::current_num_threads()) {
            for values in self.runner.each(batch, |image| self.describe(image))? {
                maps.iter_mut().zip(values).for_each(|(map, value)| map.push_row(&value));
            }
        }
        maps.iter().try_for_each(|map| check_finite(&self.name(), map))?;
        Ok(maps)
    }
}
