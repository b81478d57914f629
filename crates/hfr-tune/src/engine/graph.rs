//! An ONNX graph, rewritten for training: constants are gathered, and batch norms folded into convolutions.

use std::collections::{BTreeMap, HashSet};

use hfr_features::onnx::{GraphProto, NodeProto, ValueInfoProto};
use tch::Tensor;

use super::Cause;
use super::node::Node;
use super::tensors::{read_constant, read_tensor, write_tensor};

fn operator(node: &NodeProto) -> &str {
    node.op_type.as_deref().unwrap_or_default()
}

/// The nodes in order, and the constants that they read.
pub(super) struct Graph {
    pub nodes: Vec<NodeProto>,
    pub constants: BTreeMap<String, Tensor>,
    /// The constants that training changes, from the input on: the weights and biases of convolutions and matrix products.
    pub trained: Vec<String>,
}

impl Graph {
    /// Keeps only the nodes that the value `output` needs.
    pub fn new(source: &GraphProto, output: &str) -> Result<Self, Cause> {
        let mut graph = Self { nodes: Vec::new(), constants: BTreeMap::new(), trained: Vec::new() };
        let mut needed = HashSet::from([output]);
        let mut nodes = Vec::new();
        for node in source.node.iter().rev() {
            if node.output.iter().any(|name| !name.is_empty() && needed.contains(name.as_str())) {
                needed.extend(node.input.iter().map(String::as_str));
                nodes.push(node);
            }
        }
        for tensor in &source.initializer {
            if let Some(name) = tensor.name.as_deref().filter(|name| needed.contains(name)) {
                graph.constants.insert(name.into(), read_tensor(tensor)?);
            }
        }
        for &node in nodes.iter().rev() {
            let readers = |name| nodes.iter().filter(|node| node.input.contains(name)).count();
            match (operator(node), node.input.first()) {
                ("Constant", _) => drop(graph.constants.insert(node.output[0].clone(), read_constant(node)?)),
                // PyTorch's exporter stores equal weights once, and copies them with this.
                ("Identity", Some(name)) if graph.constants.contains_key(name) => {
                    graph.constants.insert(node.output[0].clone(), graph.constants[name].copy());
                }
                ("BatchNormalization", Some(name)) if readers(name) == 1 && graph.fold(node)? => {}
                _ => graph.nodes.push(node.clone()),
            }
        }
        let read: HashSet<_> = graph.nodes.iter().flat_map(|node| &node.input).collect();
        graph.constants.retain(|name, _| read.contains(name));
        let layers = graph.nodes.iter().filter(|node| matches!(operator(node), "Conv" | "Gemm" | "MatMul"));
        for name in layers.flat_map(|node| node.input.iter().skip(1)) {
            if graph.constants.contains_key(name) && !graph.trained.contains(name) {
                graph.trained.push(name.clone());
            }
        }
        Ok(graph)
    }

    /// Folds a batch norm into the convolution before it, if there is one.
    fn fold(&mut self, norm: &NodeProto) -> Result<bool, Cause> {
        let is_source =
            |node: &&mut NodeProto| operator(node) == "Conv" && node.output[..] == norm.input[..1];
        let Some(conv) = self.nodes.iter_mut().find(is_source) else { return Ok(false) };
        let names = norm.input[1..].iter().chain(conv.input.iter().skip(1).filter(|name| !name.is_empty()));
        let found: Option<Vec<_>> = names.map(|name| self.constants.get(name)).collect();
        let Some([gain, shift, mean, variance, weight, bias @ ..]) = found.as_deref() else {
            return Ok(false);
        };
        let scale = gain.f_div(&variance.f_add_scalar(Node::from(norm).float("epsilon", 1e-5))?.f_sqrt()?)?;
        let offset = bias.first().map_or_else(|| mean.f_neg(), |bias| bias.f_sub(mean))?;
        let folded = [weight.f_mul(&scale.f_view([-1, 1, 1, 1])?)?, offset.f_mul(&scale)?.f_add(shift)?];
        conv.input.truncate(1);
        conv.output = norm.output[..1].to_vec();
        for (part, tensor) in ["weight", "bias"].into_iter().zip(folded) {
            let name = format!("{}.folded.{part}", norm.output[0]);
            conv.input.push(name.clone());
            self.constants.insert(name, tensor);
        }
        Ok(true)
    }

    /// The graph in ONNX, with `weights` in place of the [`trained`](Self::trained) constants.
    pub fn write(
        &self,
        input: &ValueInfoProto,
        output: &ValueInfoProto,
        weights: &[Tensor],
    ) -> Result<GraphProto, Cause> {
        let mut constants = BTreeMap::from_iter(&self.constants);
        constants.extend(self.trained.iter().zip(weights));
        let initializer = constants.into_iter().map(|(name, tensor)| write_tensor(name, tensor));
        let initializer = initializer.collect::<Result<Vec<_>, _>>()?;
        let (input, output) = (vec![input.clone()], vec![output.clone()]);
        Ok(GraphProto { node: self.nodes.clone(), initializer, input, output, value_info: Vec::new() })
    }
}
