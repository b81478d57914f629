//! An ONNX file in memory.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};

use rten_onnx::onnx::{GraphProto, ModelProto, NodeProto, OperatorSetIdProto, TensorProto, ValueInfoProto};
use rten_onnx::protobuf::{EncodeMessage, ValueWriter};
use sha2::{Digest, Sha256};

use super::bounded::read_model;
use super::outline::Outline;
use super::{FaceNetInput, InputFormat};
use crate::{Error, Result};

/// The most that one protobuf message, and so one ONNX file, can hold.
const MAX_BYTES: u64 = 2 << 30;

/// A model that holds only a graph's name, which ONNX requires and rten does not write. Readers merge it with what follows.
const NAMED_GRAPH: &[u8] = b"\x3a\x06\x12\x04face";

/// The graph and weights of an ONNX face network, not yet made ready to run.
#[derive(Clone)]
pub struct OnnxNetwork {
    path: PathBuf,
    ir_version: Option<i64>,
    opset_import: Vec<OperatorSetIdProto>,
    graph: GraphProto,
    sha256: String,
}

pub(super) fn unusable(path: &Path, cause: impl Display) -> Error {
    let remedy = "give an ONNX recognition network that takes one image, such as 1x3x112x112".into();
    Error::Network { path: path.into(), cause: cause.to_string().replace(char::is_control, " "), remedy }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    if path.metadata().is_ok_and(|file| file.len() > MAX_BYTES) {
        return Err(unusable(path, "it is larger than 2 GB"));
    }
    Ok(std::fs::read(path).map_err(|cause| hfr_weights::Error::Read { path: path.into(), cause })?)
}

fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

fn external<'a>(tensor: &'a TensorProto, key: &str) -> Option<&'a str> {
    tensor.external_data.iter().find(|entry| entry.key.as_deref() == Some(key))?.value.as_deref()
}

/// Removes what old exporters wrote for training, which changes no embedding but which rten rejects.
fn keep_to_inference(node: &mut NodeProto) {
    match node.op_type.as_deref() {
        Some("Dropout") => {
            node.op_type = Some("Identity".into());
            node.input.truncate(1);
            node.output.truncate(1);
            node.attribute.clear();
        }
        Some("BatchNormalization") => {
            node.attribute
                .retain(|attribute| !matches!(attribute.name.as_deref(), Some("spatial" | "is_test")));
        }
        _ => {}
    }
}

impl OnnxNetwork {
    /// Reads a file, and any files beside it that hold its weights.
    ///
    /// # Errors
    /// If a file cannot be read, or is not ONNX.
    pub fn open(path: &Path) -> Result<Self> {
        let mut network = Self::from_bytes(path, &read(path)?)?;
        let mut by_file = BTreeMap::<_, Vec<_>>::new();
        for tensor in &mut network.graph.initializer {
            if let Some(file) = external(tensor, "location") {
                by_file.entry(file.to_owned()).or_default().push(tensor);
            }
        }
        for (file, tensors) in by_file {
            if Path::new(&file).file_name() != Some(file.as_ref()) {
                return Err(unusable(path, format!("its weights {file:?} are not beside it")));
            }
            let bytes = read(&path.with_file_name(&file))?;
            network.sha256 = format!("{}+{}", network.sha256, sha256(&bytes));
            for tensor in tensors {
                let number =
                    |key, absent| external(tensor, key).map_or(Some(absent), |text| text.parse().ok());
                let rest = number("offset", 0).and_then(|offset| bytes.get(offset..));
                let data = rest.and_then(|rest| rest.get(..number("length", rest.len())?));
                let data =
                    data.ok_or_else(|| unusable(path, format!("its weights {file:?} are cut short")))?;
                tensor.raw_data = Some(RefCell::new(data.to_vec()));
                (tensor.external_data, tensor.data_location) = (Vec::new(), None);
            }
        }
        Ok(network)
    }

    /// Reads the contents of a file that holds its own weights. Results and errors call it `name`.
    ///
    /// # Errors
    /// If the bytes are not ONNX.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: &[u8]) -> Result<Self> {
        let path = name.as_ref();
        let ModelProto { ir_version, opset_import, graph, .. } =
            read_model(bytes).map_err(|cause| unusable(path, cause))?;
        let mut graph = graph.ok_or_else(|| unusable(path, "it has no graph"))?;
        graph.node.iter_mut().for_each(keep_to_inference);
        Ok(Self { path: path.into(), ir_version, opset_import, graph, sha256: sha256(bytes) })
    }

    /// The file, or the name given with the bytes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// That of the file, with those of any separate weight files after a `+` each.
    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    /// The graph, in which `Dropout` has become `Identity`.
    pub fn graph(&self) -> &GraphProto {
        &self.graph
    }

    /// The network's ONNX file with another graph in it.
    pub fn encode_with(&self, graph: GraphProto) -> Vec<u8> {
        let (ir_version, opset_import) = (self.ir_version, self.opset_import.clone());
        let model = ModelProto { graph: Some(graph), ir_version, opset_import, ..ModelProto::default() };
        let mut bytes = NAMED_GRAPH.to_vec();
        model.encode(ValueWriter::new(&mut bytes)).expect("memory takes any bytes");
        bytes
    }

    /// The one input that is not a weight.
    ///
    /// # Errors
    /// If there is none, or more than one.
    pub fn input(&self) -> Result<&ValueInfoProto> {
        let weights: HashSet<_> = self.graph.initializer.iter().map(|tensor| &tensor.name).collect();
        match self.graph.input.iter().filter(|input| !weights.contains(&input.name)).collect::<Vec<_>>()[..] {
            [input] => Ok(input),
            ref inputs => Err(unusable(&self.path, format!("it has {} inputs", inputs.len()))),
        }
    }

    /// The name of the first output, which is the embedding.
    ///
    /// # Errors
    /// If there is no output.
    pub fn embedding(&self) -> Result<&str> {
        let name = self.graph.output.first().and_then(|output| output.name.as_deref());
        name.ok_or_else(|| unusable(&self.path, "it has no output"))
    }

    /// The crop, shape and scale of the input.
    ///
    /// # Errors
    /// If the input is not one image.
    pub fn input_format(&self, scale: FaceNetInput) -> Result<InputFormat> {
        let raw = match scale {
            FaceNetInput::Auto => self.outline()?.normalises_input,
            chosen => chosen == FaceNetInput::Raw,
        };
        let declared =
            self.input()?.r#type.as_ref().and_then(|kind| kind.tensor_type.as_ref()?.shape.as_ref());
        let sizes = declared.iter().flat_map(|shape| &shape.dim).map(|size| size.dim_value?.try_into().ok());
        let sizes: Vec<Option<usize>> = sizes.collect();
        InputFormat::new(&sizes, raw).ok_or_else(|| {
            let sizes =
                Vec::from_iter(sizes.iter().map(|size| size.map_or("any".into(), |size| size.to_string())));
            unusable(&self.path, format!("its input is [{}]", sizes.join(", ")))
        })
    }

    pub(super) fn outline(&self) -> Result<Outline> {
        Ok(Outline::new(&self.graph, self.input()?.name.as_deref().unwrap_or_default()))
    }
}
