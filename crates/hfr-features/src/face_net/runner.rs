//! Running a network with rten.

use std::path::PathBuf;
use std::sync::Arc;

use hfr_data::Image;
use rayon::prelude::*;
use rten::{Model, ModelOptions, RunOptions, ThreadPool};
use rten_onnx::onnx::ValueInfoProto;
use rten_tensor::Tensor;
use rten_tensor::prelude::*;

use super::network::unusable;
use super::{InputFormat, OnnxNetwork};
use crate::Result;

pub(super) struct Runner {
    pub path: PathBuf,
    pub format: InputFormat,
    model: Model,
    pool: Arc<ThreadPool>,
}

impl Runner {
    /// With `outputs`, operators are fused, and only those values remain. Without, any value can be had.
    pub fn new(network: &OnnxNetwork, format: InputFormat, outputs: Option<&[String]>) -> Result<Self> {
        let mut graph = network.graph().clone();
        for name in outputs.unwrap_or_default() {
            if graph.output.iter().all(|output| output.name.as_ref() != Some(name)) {
                graph.output.push(ValueInfoProto { name: Some(name.clone()), r#type: None });
            }
        }
        let model = ModelOptions::with_all_ops()
            .enable_optimization(outputs.is_some())
            .prepack_weights(true)
            .load(network.encode_with(graph))
            .map_err(|cause| unusable(network.path(), cause))?;
        let pool = Arc::new(ThreadPool::with_num_threads(rayon::current_num_threads()));
        Ok(Self { path: network.path().into(), format, model, pool })
    }

    pub fn has(&self, name: &str) -> bool {
        self.model.find_node(name).is_some()
    }

    /// Files seldom declare the shapes of inner values, so a blank face is run to find them.
    pub fn shapes(&self, names: &[String]) -> Result<Vec<Vec<usize>>> {
        let (width, height) = (self.format.frame.width, self.format.frame.height);
        let blank = Image::new(width, height, 1, vec![128; width * height]);
        Ok(self.run(&blank, names)?.iter().map(|value| value.shape().to_vec()).collect())
    }

    /// Runs only as much of the graph as `names` need, on a grey face in the network's frame.
    pub fn run(&self, face: &Image, names: &[String]) -> Result<Vec<Tensor>> {
        let attempt = || -> std::result::Result<_, Box<dyn std::error::Error>> {
            let wanted = names.iter().map(|name| self.model.node_id(name));
            let wanted = wanted.collect::<std::result::Result<Vec<_>, _>>()?;
            let input = *self.model.input_ids().first().ok_or("it has no input")?;
            let pixels = Tensor::from_data(&self.format.shape, self.format.arrange(face.values()));
            let options = RunOptions::default().with_thread_pool(Some(self.pool.clone()));
            let values = self.model.run(vec![(input, pixels.into())], &wanted, Some(options))?;
            values.into_iter().map(|value| Ok(value.try_into()?)).collect()
        };
        attempt().map_err(|cause| unusable(&self.path, cause))
    }

    /// Works on faces side by side within rten's own pool, so that two pools never compete.
    pub fn each<T: Send>(
        &self,
        faces: &[&Image],
        work: impl Fn(&Image) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.pool.run(|| faces.par_iter().map(|face| work(face)).collect())
    }
}
