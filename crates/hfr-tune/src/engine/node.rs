//! A node of an ONNX graph, in a form that threads can share.

use std::collections::HashMap;

use hfr_features::onnx::NodeProto;

use super::tensors::read_tensor;

pub(super) struct Node {
    pub operator: String,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    attributes: HashMap<String, Attribute>,
}

struct Attribute {
    float: Option<f32>,
    integer: Option<i64>,
    text: Option<String>,
    list: Vec<i64>,
}

impl From<&NodeProto> for Node {
    fn from(node: &NodeProto) -> Self {
        let attributes = node.attribute.iter().map(|found| {
            // A tensor is kept only if it is one number.
            let number = found.t.as_ref().and_then(|tensor| read_tensor(tensor).ok()?.f_reshape(1).ok());
            let (float, integer) = match number {
                Some(number) if number.is_floating_point() => (f32::try_from(number).ok(), None),
                Some(number) => (None, i64::try_from(number).ok()),
                None => (found.f, found.i),
            };
            let value = Attribute { float, integer, text: found.s.clone(), list: found.ints.clone() };
            (found.name.clone().unwrap_or_default(), value)
        });
        Self {
            operator: node.op_type.clone().unwrap_or_default(),
            inputs: node.input.clone(),
            outputs: node.output.clone(),
            attributes: attributes.collect(),
        }
    }
}

impl Node {
    pub fn float(&self, name: &str, absent: f32) -> f64 {
        self.attributes.get(name).and_then(|found| found.float).unwrap_or(absent).into()
    }

    pub fn integer(&self, name: &str, absent: i64) -> i64 {
        self.attributes.get(name).and_then(|found| found.integer).unwrap_or(absent)
    }

    pub fn is_integer(&self, name: &str) -> bool {
        self.attributes.get(name).is_some_and(|found| found.integer.is_some())
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.attributes.get(name)?.text.as_deref()
    }

    pub fn list(&self, name: &str) -> Option<Vec<i64>> {
        self.attributes.get(name).map(|found| found.list.clone())
    }
}
