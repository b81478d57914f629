//! What a network's graph says about how to feed it, and which of its values are worth taking.

use std::collections::HashSet;

use rten_onnx::onnx::{GraphProto, NodeProto};

use crate::Layout;

pub(super) struct Outline {
    /// Whether the graph starts by shifting or scaling its input, as exports from MXNet do.
    pub normalises_input: bool,
    /// The sums of two computed values, in the graph's order.
    pub residuals: Vec<String>,
    /// The outputs of convolutions, normalisations and activations, in the graph's order.
    pub layers: Vec<String>,
}

fn is_one_of(node: &NodeProto, operators: &[&str]) -> bool {
    node.op_type.as_deref().is_some_and(|operator| operators.contains(&operator))
}

impl Outline {
    pub fn new(graph: &GraphProto, input: &str) -> Self {
        let (mut pixels, mut computed) = (HashSet::from([input]), HashSet::from([input]));
        let (mut normalises_input, mut residuals, mut layers) = (false, Vec::new(), Vec::new());
        for node in &graph.node {
            let from = |values: &HashSet<&str>| {
                node.input.iter().filter(|name| values.contains(name.as_str())).count()
            };
            let (from_pixels, from_computed) = (from(&pixels), from(&computed));
            if from_computed == 0 || is_one_of(node, &["Shape"]) {
                continue;
            }
            computed.extend(node.output.iter().map(String::as_str));
            if from_pixels > 0 && is_one_of(node, &["Identity", "Transpose", "Cast"]) {
                pixels.extend(node.output.iter().map(String::as_str));
            }
            normalises_input |= from_pixels > 0 && is_one_of(node, &["Sub", "Add", "Mul", "Div"]);
            if from_computed == 2 && is_one_of(node, &["Add", "Sum"]) {
                residuals.extend(node.output.first().cloned());
            } else if is_one_of(node, &["Conv", "BatchNormalization", "Relu", "PRelu", "LeakyRelu", "Clip"]) {
                layers.extend(node.output.first().cloned());
            }
        }
        Self { normalises_input, residuals, layers }
    }
}

/// The last of `names` at each of the two coarsest resolutions above 1x1, finer first.
pub(super) fn coarsest_maps(names: &[String], shapes: &[Vec<usize>]) -> Vec<String> {
    let mut last = std::collections::BTreeMap::new();
    for (name, shape) in names.iter().zip(shapes) {
        // The third size is a spatial one whether channels come first or last.
        if let [_, _, side @ (2..), _] = shape[..] {
            last.insert(side, name);
        }
    }
    last.into_values().take(2).rev().cloned().collect()
}

/// ONNX puts channels first. Only a square grid followed by another size is taken to have them last.
pub(super) fn layout_of(shape: &[usize]) -> Layout {
    match *shape {
        [1, rows, columns, channels] if rows == columns && columns != channels => {
            Layout { rows, columns, channels, channels_first: false }
        }
        [1, channels, rows, columns] => Layout { rows, columns, channels, channels_first: true },
        _ => Layout { rows: 1, columns: 1, channels: shape.iter().product(), channels_first: false },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_values_shape_gives_its_layout() {
        let found = [&[1, 128, 7, 6][..], &[1, 7, 7, 128], &[1, 512]]
            .map(layout_of)
            .map(|layout| (layout.rows, layout.columns, layout.channels, layout.channels_first));
        assert_eq!(found, [(7, 6, 128, true), (7, 7, 128, false), (1, 1, 512, false)]);
    }
}
