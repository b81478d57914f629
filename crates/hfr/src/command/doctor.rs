//! `hfr doctor`: what this machine can run.

use std::process::ExitCode;

use crate::command::console::print;
use crate::pipeline::components::FaceNet;
use crate::pipeline::{Features, Recipe, Runtime};
use hfr_weights::CATALOGUE;

pub fn run(runtime: &Runtime) -> anyhow::Result<ExitCode> {
    print(format!("hfr: {}, {} threads", env!("CARGO_PKG_VERSION"), rayon::current_num_threads()))?;
    #[cfg(feature = "torch")]
    print(hfr_torch::diagnose()?)?;
    #[cfg(not(feature = "torch"))]
    print(
        "libtorch: not in this build. For pix2pix, fine-tuning and CUDA, build hfr with its default features",
    )?;
    let folders: Vec<_> = runtime.weights.folders().map(|folder| folder.display().to_string()).collect();
    print(format!("weights are looked for in: {}", folders.join(", ")))?;
    for entry in CATALOGUE {
        let state = match (runtime.weights.find(entry), entry.remote) {
            (Some(path), _) => path.display().to_string(),
            (None, Some(remote)) => {
                format!("downloaded when first needed ({:.1} MB)", remote.bytes as f64 / 1e6)
            }
            (None, None) => format!("absent; to use it, put {} in one of those folders", entry.by_hand),
        };
        print(format!("  {}: {state}", entry.name))?;
    }
    if let Some(path) = &runtime.face_net {
        let alignment = crate::pipeline::Alignment::Warped(Default::default());
        let features = Features::new(FaceNet::default());
        features.check_weights(runtime)?;
        let network = features.load(runtime, alignment, None)?;
        print(format!("  face network: {}, with the maps {}", path.display(), network.maps().join(", ")))?;
    }
    print("recipes:")?;
    for name in Recipe::built_in_names() {
        let recipe = Recipe::open(name)?;
        let state = match recipe.check_build("sketches") {
            Err(_) => "needs libtorch",
            Ok(()) if recipe.can_run(runtime) => "can run",
            Ok(()) => "lacks its weights",
        };
        print(format!("  {name}: {state}"))?;
    }
    Ok(ExitCode::SUCCESS)
}
