//! VGG-16, and the enrolment that rests on it.

use anyhow::Result;
use hfr::{Gallery, Reading, Side};
use hfr_data::Image;
use hfr_features::{Extractor, Vgg, VggParams, VggWeights};
use hfr_torch::{Device, device_name};
use serde_json::json;

use super::duel::{Duel, timed};
use super::peers::Peers;
use super::workload::{Workload, images, levels};

/// The paper's input and layer, with the weights that anyone can download.
fn pool5() -> VggParams {
    VggParams { weights: VggWeights::Imagenet, ..VggParams::paper() }
}

/// In libtorch on a device, or else by our own convolutions.
pub fn vgg(work: &Workload, peers: &Peers, libtorch: Option<Device>) -> Result<Duel> {
    let (params, weights, device) = (pool5(), &work.runtime.weights, libtorch.unwrap_or(Device::Cpu));
    let count = if device.is_cuda() { 1024 } else { work.size(8, 1) * rayon::current_num_threads() };
    let photos = images(&work.faces, Side::Reference).into_iter().cycle().take(count);
    let inputs: Vec<Image> = photos.map(|photo| photo.grey().resize(params.width, params.height)).collect();
    let network = match libtorch {
        Some(device) => Vgg::load_torch(&params, weights, device)?,
        None => Vgg::load(&params, weights)?,
    };
    let runs = work.size(5, 1);
    let (seconds, ours) = timed(runs, || network.extract(&Vec::from_iter(&inputs)))?;

    let file = std::path::absolute(weights.fetch(params.weights.entry())?)?;
    let settings = json!({ "weights": file, "device": device_name(device), "runs": runs });
    let peer = peers.run("vgg", settings, &[("images", &levels(&inputs)), ("ours", &ours)])?;
    let (name, engine, target) = if libtorch.is_some() {
        ("vgg", "in tch", 1.0)
    } else {
        ("vgg-winograd", "as hfr runs it on a CPU", 2.0)
    };
    Ok(Duel {
        name: name.into(),
        work: format!("VGG-16 pool5 {engine}, an image"),
        ours_seconds: seconds / count as f64,
        peer: "PyTorch",
        peer_seconds: peer["seconds"],
        target,
        answers: format!("Features differ by {:.0e}", peer["difference"]),
        agrees: peer["difference"] < 1e-3,
    })
}

pub fn enroll(work: &Workload, peers: &Peers) -> Result<Duel> {
    let (runtime, folder) = (work.runtime, tempfile::tempdir_in(work.scratch)?);
    let photos: Vec<&Image> =
        images(&work.faces, Side::Reference).into_iter().take(work.size(188, 4)).collect();
    let files: Vec<_> = (0..photos.len()).map(|index| folder.path().join(format!("{index}.png"))).collect();
    photos.iter().zip(&files).try_for_each(|(photo, file)| photo.save(file))?;
    let model_file = folder.path().join("model.hfr");
    work.model()?.save(&model_file)?;
    let mut gallery = Gallery::open_or_create(runtime, folder.path().join("gallery"), model_file)?;
    let (seconds, ()) = timed(1, || {
        let inputs = gallery.model().inputs(
            Side::Reference,
            &files,
            &Reading { aligned: true, ..Reading::default() },
        )?;
        gallery.enroll(runtime, &inputs, drop)
    })?;
    let (stored, _) = gallery.store().check()?;

    // The peer stores other features, so ours of the same kind show that it did its work.
    let ours = Vgg::load(&pool5(), &runtime.weights)?.extract(&photos[..4])?;
    let file = std::path::absolute(runtime.weights.fetch(pool5().weights.entry())?)?;
    let peer = peers.run(
        "vgg",
        json!({ "weights": file, "device": "cpu", "runs": 1, "files": files }),
        &[("ours", &ours)],
    )?;
    Ok(Duel {
        name: "enroll".into(),
        work: "An aligned file to a stored template, viewed recipe".into(),
        ours_seconds: seconds / files.len() as f64,
        peer: "PyTorch VGG-16 pool5",
        peer_seconds: peer["seconds"],
        target: 2.0,
        answers: format!(
            "{stored} of {} stored; the peer's features are within {:.0e} of our pool5",
            files.len(),
            peer["difference"]
        ),
        // The two sides round differently as they resize.
        agrees: stored == files.len() && peer["difference"] < 0.1,
    })
}
