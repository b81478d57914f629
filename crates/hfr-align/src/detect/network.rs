//! Running YuNet on rten.

use std::fmt::Display;
use std::sync::Arc;

use hfr_data::Image;
use rten::{Model, ModelOptions, NodeId, RunOptions, ShapeInferenceMode, ThreadPool, Value};
use rten_tensor::{NdTensor, Tensor};

use super::candidate::{self, Candidate, Level};
use crate::Error;

const STRIDES: [usize; 3] = [8, 16, 32];
/// The outputs at each stride, with the number of values that each has for a cell.
const OUTPUTS: [(&str, usize); 4] = [("cls", 1), ("obj", 1), ("bbox", 4), ("kps", 10)];

/// The sides of the network's input are multiples of this.
pub(super) const GRAIN: usize = 32;

thread_local! {
    /// Images are worked on in parallel, so each gets one thread, which also keeps to the caller's thread count.
    static POOL: Arc<ThreadPool> = Arc::new(ThreadPool::with_num_threads(1));
}

pub(super) struct Network {
    model: Model,
    input: NodeId,
    outputs: Vec<NodeId>,
}

impl Network {
    pub fn load(onnx: &[u8]) -> Result<Self, Error> {
        let mut options = ModelOptions::with_all_ops();
        let model =
            options.shape_inference(ShapeInferenceMode::Off).load(any_input_size(onnx)).map_err(unusable)?;
        let names = STRIDES.iter().flat_map(|stride| OUTPUTS.map(|(name, _)| format!("{name}_{stride}")));
        let outputs = names.map(|name| model.node_id(&name)).collect::<Result<_, _>>().map_err(unusable)?;
        let input = *model.input_ids().first().ok_or_else(|| unusable("it has no input"))?;
        let network = Self { model, input, outputs };
        network
            .session(|session| session.faces(&Image::new(GRAIN, GRAIN, 1, vec![0; GRAIN * GRAIN]), 1.0))?;
        Ok(network)
    }

    /// Does the work on one image on the thread that runs the network, so that no run changes threads.
    pub fn session<T: Send>(&self, work: impl FnOnce(&Session) -> T + Send) -> T {
        let session = Session { network: self, pool: POOL.with(Arc::clone) };
        // A rayon worker that waits on another pool starts further jobs meanwhile, each holding a whole scan.
        // One that waits on a plain thread just waits.
        std::thread::scope(|scope| scope.spawn(|| session.pool.run(|| work(&session))).join())
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

/// The network, on a thread of its own.
pub(super) struct Session<'a> {
    network: &'a Network,
    pool: Arc<ThreadPool>,
}

impl Session<'_> {
    /// The faces in a grey image whose sides are multiples of [`GRAIN`], best first.
    pub fn faces(&self, image: &Image, least_score: f32) -> Result<Vec<Candidate>, Error> {
        let (width, height) = (image.width(), image.height());
        let outputs = self.run(NdTensor::from_data([1, 3, height, width], image.values().repeat(3)))?;
        let values = |output: Value| Tensor::<f32>::try_from(output).map(Tensor::into_data).map_err(unusable);
        let outputs = outputs.into_iter().map(values).collect::<Result<Vec<_>, _>>()?;

        let mut candidates = Vec::new();
        for (stride, outputs) in STRIDES.into_iter().zip(outputs.as_chunks::<4>().0) {
            let (columns, rows) = (width / stride, height / stride);
            if outputs.iter().zip(OUTPUTS).any(|(output, (_, each))| output.len() != columns * rows * each) {
                return Err(unusable("its outputs have other shapes"));
            }
            let [class, object, boxes, points] = outputs;
            candidates.extend(Level { stride, columns, class, object, boxes, points }.decode(least_score));
        }
        Ok(candidate::distinct(candidates))
    }

    fn run(&self, input: NdTensor<f32, 4>) -> Result<Vec<Value>, Error> {
        let Network { model, input: input_id, outputs } = self.network;
        let options = RunOptions::default().with_thread_pool(Some(Arc::clone(&self.pool)));
        model.run(vec![(*input_id, input.into())], outputs, Some(options)).map_err(unusable)
    }
}

/// The published file declares a 640x640 input, though none of its layers depends on that, and a portrait
/// needs a twentieth of those pixels. This names the two sizes instead, in the same number of bytes.
fn any_input_size(onnx: &[u8]) -> Vec<u8> {
    // In protobuf, the dimensions 3, 640, 640, and the dimensions 3, "h", "w".
    const FIXED: &[u8; 14] = b"\x0a\x02\x08\x03\x0a\x03\x08\x80\x05\x0a\x03\x08\x80\x05";
    const NAMED: &[u8; 14] = b"\x0a\x02\x08\x03\x0a\x03\x12\x01h\x0a\x03\x12\x01w";
    let mut relaxed = onnx.to_vec();
    if let Some(start) = onnx.windows(FIXED.len()).position(|window| window == FIXED) {
        relaxed[start..][..NAMED.len()].copy_from_slice(NAMED);
    }
    relaxed
}

fn unusable(cause: impl Display) -> Error {
    Error::Model(cause.to_string())
}
