//! A face network in libtorch.

use std::collections::{BTreeMap, HashMap};

use hfr_data::Image;
use hfr_features::{
    Extractor, FaceNet, FaceNetEmbedding, FaceNetInput, FaceNetParams, InputFormat, OnnxNetwork,
};
use tch::{Device, Kind, Tensor};

use super::Cause;
use super::graph::Graph;
use super::node::Node;
use super::operators::Call;
use crate::{Error, Result};

/// What does not change in a network, and may be shared between threads.
pub(super) struct Program {
    path: std::path::PathBuf,
    format: InputFormat,
    nodes: Vec<Node>,
    input: String,
    /// The inner maps, and then the embedding.
    outputs: Vec<String>,
    trained: Vec<String>,
    pub device: Device,
}

/// The constants that one pass reads, on the program's device.
pub(super) struct Weights {
    tensors: BTreeMap<String, Tensor>,
    kind: Kind,
}

pub(super) fn unsupported(path: &std::path::Path, cause: impl std::fmt::Display) -> Error {
    Error::Unsupported {
        path: path.into(),
        cause: cause.to_string().lines().next().unwrap_or_default().into(),
    }
}

impl Program {
    /// Reads a network, and checks that libtorch gives the embeddings that rten does, here of `faces`.
    pub fn load(
        source: &OnnxNetwork,
        input: FaceNetInput,
        device: Device,
        faces: &[&Image],
    ) -> Result<(Self, Graph)> {
        let params = FaceNetParams { input, embedding: FaceNetEmbedding::Beside, ..FaceNetParams::default() };
        let reference = FaceNet::new(source, &params)?;
        let graph = Graph::new(source.graph(), source.embedding()?)
            .map_err(|cause| unsupported(source.path(), cause))?;
        let mut outputs = reference.maps();
        outputs.retain(|name| graph.nodes.iter().any(|node| node.output.contains(name)));
        let program = Self {
            path: source.path().into(),
            format: source.input_format(input)?,
            nodes: graph.nodes.iter().map(Node::from).collect(),
            input: source.input()?.name.clone().unwrap_or_default(),
            outputs,
            trained: graph.trained.clone(),
            device,
        };
        let expected = reference.extract_maps(faces)?.pop().unwrap_or_default();
        let levels = Vec::from_iter(faces.iter().map(|face| face.values()));
        let found = program.run(&program.weights(&graph, Kind::Float)?, &levels)?.pop().unwrap_or_default();
        let expected = Tensor::f_from_slice(expected.as_slice())?
            .f_to_device(device)?
            .f_view([faces.len() as i64, -1])?;
        let agree = found.size() == expected.size()
            && found.f_sub(&expected)?.f_norm()?.f_double_value(&[])?
                <= 0.02 * expected.f_norm()?.f_double_value(&[])?;
        match (agree, graph.trained.is_empty()) {
            (false, _) => {
                Err(unsupported(source.path(), "it gives other embeddings in libtorch than in rten"))
            }
            (_, true) => Err(unsupported(source.path(), "it has no convolution")),
            _ => Ok((program, graph)),
        }
    }

    /// The graph's own constants, with floats of this kind. Integers are shapes, and stay on the CPU.
    pub fn weights(&self, graph: &Graph, kind: Kind) -> Result<Weights> {
        let mut tensors = BTreeMap::new();
        for (name, tensor) in &graph.constants {
            let placed = if tensor.f_is_floating_point()? {
                self.place(tensor, kind)?
            } else {
                tensor.shallow_clone()
            };
            tensors.insert(name.clone(), placed);
        }
        Ok(Weights { tensors, kind })
    }

    /// `weights` with other values for the trained constants, ready for their gradients.
    pub fn with_trained(&self, weights: &Weights, values: &[Tensor]) -> Result<Weights> {
        let mut changed = weights.share();
        for (name, value) in self.trained.iter().zip(values) {
            changed.tensors.insert(
                name.clone(),
                self.place(value, weights.kind)?.f_detach()?.f_set_requires_grad(true)?,
            );
        }
        Ok(changed)
    }

    /// The gradient of `loss` for each trained constant, from weights that [`Self::with_trained`] gave.
    pub fn gradients(&self, weights: &Weights, loss: &Tensor) -> Result<Vec<Tensor>> {
        let leaves = Vec::from_iter(self.trained.iter().map(|name| &weights.tensors[name]));
        Ok(Tensor::f_run_backward(&[loss], &leaves, false, false)?)
    }

    fn place(&self, tensor: &Tensor, kind: Kind) -> Result<Tensor> {
        let placed = tensor.f_to_device(self.device)?.f_to_kind(kind)?;
        Ok(if placed.dim() == 4 { channels_last(&placed)? } else { placed })
    }

    /// The inner maps and the embeddings of faces, given as grey levels. Each has a row of `f32` for a face.
    pub fn run(&self, weights: &Weights, faces: &[Vec<f32>]) -> Result<Vec<Tensor>> {
        let pixels = Vec::from_iter(faces.iter().flat_map(|face| self.format.arrange(face.clone())));
        let [_, a, b, c] = self.format.shape.map(|size| size as i64);
        let batch = Tensor::f_from_slice(&pixels)?
            .f_view([-1, a, b, c])?
            .f_to_device(self.device)?
            .f_to_kind(weights.kind)?;
        let batch = if self.format.channels_last { batch } else { channels_last(&batch)? };
        let mut values = HashMap::from([(self.input.as_str(), batch)]);
        for node in &self.nodes {
            let inputs = node
                .inputs
                .iter()
                .map(|name| values.get(name.as_str()).or(weights.tensors.get(name)))
                .collect();
            let failed =
                |cause: Cause| unsupported(&self.path, format!("its operator {}: {cause}", node.operator));
            let outputs =
                Call { node, inputs, kind: weights.kind, device: self.device }.run().map_err(failed)?;
            values.extend(node.outputs.iter().map(String::as_str).zip(outputs));
        }
        let row = |name: &String| {
            let value = values
                .get(name.as_str())
                .ok_or_else(|| unsupported(&self.path, format!("it has no {name:?}")))?;
            // In the order of memory, which saves a copy.
            let value = if value.dim() == 4 { value.f_permute([0, 2, 3, 1])? } else { value.shallow_clone() };
            Ok(value.f_reshape([faces.len() as i64, -1])?.f_to_kind(Kind::Float)?)
        };
        self.outputs.iter().map(row).collect()
    }
}

impl Weights {
    /// Other handles on the same memory, for another thread.
    pub fn share(&self) -> Self {
        let tensors = self.tensors.iter().map(|(name, tensor)| (name.clone(), tensor.shallow_clone()));
        Self { tensors: tensors.collect(), kind: self.kind }
    }
}

fn channels_last(tensor: &Tensor) -> Result<Tensor> {
    Ok(tensor.f_permute([0, 2, 3, 1])?.f_contiguous()?.f_permute([0, 3, 1, 2])?)
}
