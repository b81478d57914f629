//! An ONNX face network, and where its file is found.

use std::path::{Path, PathBuf};

use hfr_align::Frame;
use hfr_features::{Extractor, FaceNetEmbedding, FaceNetInput, FaceNetParams, OnnxNetwork};
use hfr_weights::SFACE;
use serde::{Deserialize, Serialize};

use super::source_of;
use crate::pipeline::{Alignment, Component, ExtractorParams, Needs, Runtime};
use crate::{Error, Result};

/// The settings of `features.face-net`: those of [`FaceNetParams`], and which network to run.
///
/// That is the first of `file`, the runtime's `face_net`, `trained_with`, and SFace from the model hub.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct FaceNet {
    /// The scale of the network's input.
    pub input: FaceNetInput,
    /// The names of the inner values to take.
    pub maps: Vec<String>,
    /// Whether to give the embedding, as the last map.
    pub embedding: FaceNetEmbedding,
    /// Average that embedding with the mirror image's.
    pub mirror: bool,
    /// This branch's own network, whatever the runtime's is.
    pub file: Option<PathBuf>,
    /// Where the runtime's network was when a model was trained. Training fills it in.
    pub trained_with: Option<PathBuf>,
}

impl FaceNet {
    /// The settings that `hfr-features` takes.
    pub fn params(&self) -> FaceNetParams {
        let Self { input, embedding, mirror, .. } = *self;
        FaceNetParams { input, maps: self.maps.clone(), embedding, mirror }
    }

    /// Reads the network, after downloading it if need be.
    ///
    /// # Errors
    ///
    /// [`Error::Unavailable`] if none was named and SFace cannot be had, or if a model's network has gone.
    pub fn network(&self, runtime: &Runtime) -> Result<OnnxNetwork> {
        let unavailable = |cause| Error::Unavailable {
            what: "a face network",
            cause,
            remedy: "give its ONNX file with --face-net",
        };
        let path = match (&self.file, &runtime.face_net, &self.trained_with) {
            (Some(file), ..) => find(runtime, file).unwrap_or(file.clone()),
            (_, Some(given), _) => given.clone(),
            (.., Some(earlier)) => find(runtime, earlier)
                .ok_or_else(|| unavailable(format!("the model's is no longer at {}", earlier.display())))?,
            _ => runtime.fetch(&SFACE).map_err(unavailable)?,
        };
        Ok(OnnxNetwork::open(&path)?)
    }
}

/// The file, or else its namesake in a folder of weights, as on another machine.
fn find(runtime: &Runtime, file: &Path) -> Option<PathBuf> {
    let namesakes = runtime.weights.folders().filter_map(|folder| Some(folder.join(file.file_name()?)));
    std::iter::once(file.to_owned()).chain(namesakes).find(|path| path.is_file())
}

impl Component for FaceNet {
    const NAME: &'static str = "face-net";
    source_of!("face_net.rs", hfr_features, hfr_align);

    fn needs(&self) -> Needs {
        Needs { eyes: true, ..Needs::default() }
    }
}

impl ExtractorParams for FaceNet {
    fn load(&self, runtime: &Runtime, alignment: Alignment) -> Result<Box<dyn Extractor>> {
        let eyes = alignment.frame().ok_or(Error::EyesUnknown)?.eyes;
        Ok(Box::new(hfr_features::FaceNet::new(&self.network(runtime)?, &self.params())?.with_eyes(eyes)))
    }

    fn load_with_own_frame(&self, runtime: &Runtime) -> Result<(Box<dyn Extractor>, Frame)> {
        let network = hfr_features::FaceNet::new(&self.network(runtime)?, &self.params())?;
        let frame = network.frame();
        Ok((Box::new(network), frame))
    }

    fn check_weights(&self, runtime: &Runtime) -> Result<()> {
        Ok(self.network(runtime)?.check_tells_people_apart(self.input)?)
    }

    /// Only a network that the user names, so that an earlier download never changes a result.
    fn runs_if_optional(&self, runtime: &Runtime) -> bool {
        runtime.face_net.is_some() || self.file.as_ref().is_some_and(|file| find(runtime, file).is_some())
    }

    fn remembered(&self, runtime: &Runtime) -> Option<Self> {
        // A recipe is stored as text, which cannot hold a path that is not Unicode.
        let absolute = |path: &Path| path.canonicalize().ok().filter(|path| path.to_str().is_some());
        Some(match &self.file {
            Some(file) => Self { file: Some(absolute(&find(runtime, file)?)?), ..self.clone() },
            None => Self { trained_with: Some(absolute(runtime.face_net.as_ref()?)?), ..self.clone() },
        })
    }
}
