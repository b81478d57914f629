//! Whether a GPU gives what the CPU gives, and how fast.

use anyhow::Result;
use hfr::pipeline::DeviceChoice;
use hfr::{Runtime, Side};
use hfr_linalg::{Matrix, Threads, multiply, top_k};
use hfr_synth::Pix2pixSize;
use hfr_torch::device_name;

use super::duel::{Duel, timed};
use super::peers::Peers;
use super::workload::Workload;
use super::{networks, synthesis};

/// With the CPU as its `choice`, this rehearses the check. Each row's name says where it ran.
pub fn check(work: &Workload, peers: &Peers, choice: DeviceChoice) -> Result<Vec<Duel>> {
    let device = Runtime::new(Vec::new(), choice).device()?.into();
    let mut duels = vec![
        ranks(work, choice)?,
        networks::vgg(work, peers, Some(device))?,
        synthesis::pix2pix(work, peers, Pix2pixSize::Paper, device)?,
    ];
    duels.iter_mut().for_each(|duel| duel.name += &format!("-on-{}", device_name(device)));
    Ok(duels)
}

/// One model's templates for the test faces, made on each device.
fn ranks(work: &Workload, choice: DeviceChoice) -> Result<Duel> {
    let (model, mut on_device) = (work.model()?, Runtime::new(Vec::new(), choice));
    on_device.weights = work.runtime.weights.clone();
    let embed = |runtime| {
        let side = |side| model.embed(runtime, side, work.test.side(side));
        timed(3, || hfr::Result::Ok([side(Side::Probe)?, side(Side::Reference)?]))
    };
    let ((ours_seconds, found), (peer_seconds, expected)) = (embed(&on_device)?, embed(work.runtime)?);
    let difference = relative_error(&found[0], &expected[0]).max(relative_error(&found[1], &expected[1]));
    let [found, expected] = [found, expected].map(|[probes, references]| {
        let scores = multiply(probes.view(), references.t(), Threads::All);
        let rank = |&(probe, mate): &(usize, usize)| {
            top_k(scores.row(probe), scores.cols()).iter().position(|hit| hit.index == mate)
        };
        work.test.pairs.iter().map(rank).collect::<Vec<_>>()
    });
    let same = found.iter().zip(&expected).filter(|(found, expected)| found == expected).count();
    Ok(Duel {
        name: "ranks".into(),
        work: format!("Templates of {} pairs, viewed recipe", expected.len()),
        ours_seconds,
        peer: "hfr on the CPU",
        peer_seconds,
        target: 1.0,
        answers: format!(
            "Templates differ by {difference:.0e}; {same} of {} ranks are the same",
            expected.len()
        ),
        agrees: difference < 1e-3 && same == expected.len(),
    })
}

fn relative_error(found: &Matrix, expected: &Matrix) -> f64 {
    let pairs = found.as_slice().iter().zip(expected.as_slice());
    let errors: f64 = pairs.map(|(found, expected)| f64::from(found - expected).powi(2)).sum();
    (errors / expected.as_slice().iter().map(|&value| f64::from(value).powi(2)).sum::<f64>()).sqrt()
}
