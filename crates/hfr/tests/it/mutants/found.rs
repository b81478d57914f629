//! One of each kind of mutant that used to panic, exhaust memory or score NaN.

use hfr::{Model, Synthesizer};
use serde_json::{Value, json};

use super::models::PIXELS;
use super::specimens::Stored;

fn refusal<T: Stored>(payload: &[u8]) -> String {
    T::try_payload(payload, tempfile::tempdir().unwrap().path())
        .map_or_else(|error| error.to_string(), |()| "no error".into())
}

/// Each damage is a part under `root`, its new value, and some words of the error.
fn assert_refused<T: Stored>(settings: &str, root: &str, damages: &[(&str, Value, &str)]) {
    let specimen = T::specimen(settings);
    for (part, value, cause) in damages {
        let mut tree = specimen.clone();
        tree.pointer_mut(&format!("{root}/{part}")).expect(part).clone_from(value);
        let message = refusal::<T>(&T::payload(&tree).unwrap());
        assert!(message.contains(cause), "{part}: {message}");
    }
}

fn matrix(rows: usize, cols: usize) -> Value {
    json!({"rows": rows, "cols": cols, "values": vec![0.5; rows * cols]})
}

#[test]
fn parts_that_disagree_with_the_recipe() {
    let pca = "parts/0/reductions/0/pca/components";
    assert_refused::<Model>(
        &format!("[[branch]]\n{PIXELS}\npca = 3\nmatcher.cosine = {{}}"),
        "",
        &[
            ("parts", json!([]), "not those of its recipe"),
            ("parts/0/reductions", json!([]), "not those of its recipe"),
            ("redraw", json!({"Folder": "drawings"}), "a folder in place"),
            ("parts/0/weight", json!(-1.0), "positive weight"),
            ("parts/0/maps/0/branch", json!(1), "not those of its recipe"),
            ("parts/0/maps/0/map", json!(u64::MAX - 1), "a map that is not there"),
            ("weights_sha256", json!([]), "not those of its recipe"),
            ("crops", json!([{"width": 1u64 << 40}]), "impossible size"),
            ("parts/0/weight", json!(3e38), "not finite"),
            ("images", json!([vec![1; 32], vec![0; 32]]), "out of order"),
            ("alignment/AsGiven/width", json!(1u64 << 40), "impossible size"),
            (pca, matrix(1 << 40, 0), "expects 0"),
            ("parts/0/reductions/0/means/0/1/0", json!(1e39), "NaN"),
        ],
    );
}

#[test]
fn matchers_of_other_shapes() {
    let assert_damaged = |matcher: &str, name: &str, damages: &[(&str, Value)]| {
        assert_refused::<Model>(
            &format!("[[branch]]\n{PIXELS}\nmatcher.{matcher}"),
            &format!("/parts/0/fitted/{name}"),
            &Vec::from_iter(damages.iter().map(|(part, value)| (*part, value.clone(), "damaged"))),
        );
    };
    let directions = [("probe_directions", matrix(1 << 40, 0)), ("reference_directions", matrix(20, 72))];
    assert_damaged("pls = {}", "pls", &directions);
    let coders =
        [("coders/0/gram", matrix(3, 4)), ("coders/1/atoms", matrix(4, 5)), ("coders/1/lambda", json!(-1.0))];
    assert_damaged("jdl.atoms = 4", "jdl", &coders);
    assert_damaged("cdl = { atoms = 4, rounds = 2 }", "cdl", &[("maps/1", matrix(4, 3))]);
    let grids = [("grid/width", json!(1u64 << 32)), ("grid/overlap", json!(4)), ("grid/patch", json!(5))];
    assert_damaged("jdl-patch = { patch = 4, overlap = 1, atoms = 4 }", "jdl-patch", &grids);
}

#[test]
fn regions_of_other_shapes() {
    let damages = [
        ("projection/filters", json!([])),
        ("projection/filters/0/means", matrix(2, 5)),
        ("projection/filters/0/mixtures", matrix(0, 128)),
        ("projection/axes/blocks", json!([])),
        ("projection/axes/blocks/0/0/rows", json!(u64::MAX)),
        ("projection/axes/blocks/0/1", matrix(2, 3)),
        ("whitening", matrix(1, 1)),
    ];
    assert_refused::<Model>(
        "[[branch]]\nfeatures.sift.cell = 8\nmatcher.regional = { channels = 4, template = 12 }",
        "/parts/0/fitted/regional",
        &damages.map(|(part, value)| (part, value, "its regions do not match")),
    );
}

#[test]
fn a_frame_and_a_recipe_that_give_gigabytes_of_features() {
    let mut tree = Model::specimen("[[branch]]\nfeatures.hog = {}\nmatcher.cosine = {}");
    tree["recipe"] =
        json!("[[branch]]\nfeatures.hog = { cell = 2, block = 8, bins = 36 }\nmatcher.cosine = {}");
    tree["alignment"] = json!({"AsGiven": {"width": 1600, "height": 2000}});
    assert!(refusal::<Model>(&Model::payload(&tree).unwrap()).contains("number of features"));
}

#[cfg(feature = "torch")]
#[test]
fn a_synthesizer_with_a_huge_frame_or_infinite_weights() {
    assert_refused::<Synthesizer>(
        "method.pix2pix.steps = 1",
        "",
        &[
            ("alignment", json!({"AsGiven": {"width": 320_000, "height": 400_000}}), "impossible size"),
            ("fitted/Model/model/pix2pix/weights/0", json!(1e39), "not finite"),
        ],
    );
}

/// The first is only a failure under a memory cap.
#[test]
fn a_text_of_four_gigabytes_and_bytes_left_over() {
    let sound = Synthesizer::payload(&Synthesizer::specimen("method.lle = {}")).unwrap();
    for payload in [vec![0xfc, 0, 0, 0xff, 0xff], [sound, vec![0]].concat()] {
        assert!(refusal::<Synthesizer>(&payload).contains("is damaged"));
    }
}
