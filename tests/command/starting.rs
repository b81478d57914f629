//! Searching with no training.

use crate::harness::{Scratch, rank1};

#[test]
fn a_gallery_made_with_no_model_finds_probes_of_every_modality() {
    let scratch = Scratch::new();
    scratch.write("net.onnx", include_bytes!("../../crates/hfr-features/tests/fixtures/sface-twin.onnx"));
    scratch.ok("generate faces --subjects 40 --probes sketches,nir");
    scratch.fails("enroll gallery nowhere --face-net net.onnx", "nowhere");
    assert!(!scratch.path("gallery").exists());

    let first = scratch.run("enroll gallery faces/test/photos --face-net net.onnx");
    assert!(first.out.contains("using the starter model") && first.out.contains("20 added"), "{}", first.log);
    for probes in ["faces/test/sketches", "faces/test/nir", "faces/test/photos", "faces/test"] {
        let found = rank1(&scratch.ok(&format!("search gallery {probes} --format csv")));
        assert!(found >= 0.7, "{probes}: {found}");
    }
    let second = scratch.run("enroll another faces/train --face-net net.onnx");
    assert!(
        second.out.contains("20 added") && !second.log.contains("building the starter"),
        "{}",
        second.log
    );
}
