use hfr_data::{Eyes, Image, Point};
use hfr_features::{Extractor, FaceNet, FaceNetInput, FaceNetParams, Result};
use rand::{Rng, SeedableRng};

use crate::{assert_close, assert_rows_stand_alone, assert_says, expected, fixtures, picture};

/// The ArcFace template's eyes, moved by `shift` both ways.
fn eyes(shift: f32) -> Eyes {
    let point = |x, y| Point { x: x + shift, y: y + shift };
    Eyes { left: point(38.2946, 51.6963), right: point(73.5318, 51.5014) }
}

fn load(name: &str, params: FaceNetParams) -> Result<FaceNet> {
    FaceNet::load(&fixtures().join(name), &params, eyes(0.0))
}

fn maps(names: &[&str]) -> FaceNetParams {
    FaceNetParams { maps: names.iter().map(|&name| name.into()).collect(), ..FaceNetParams::default() }
}

#[test]
fn the_maps_chosen_equal_onnxruntimes() {
    let cases: [(_, _, &[&str]); 3] = [
        ("residual", maps(&[]), &["sum14b", "sum7b"]),
        ("plain", maps(&[]), &["relu14b", "relu7b"]),
        ("residual", maps(&["embedding", "sum7b"]), &["embedding", "sum7b"]),
    ];
    for (name, params, chosen) in cases {
        let network = load(&format!("{name}.onnx"), params).unwrap();
        assert_eq!(network.maps(), chosen);
        assert_eq!(network.name(), format!("onnx:{name}"));
        let reference: Vec<_> = chosen.iter().flat_map(|map| expected(&format!("{name}-{map}"))).collect();
        assert_close(network.extract(&[&picture(0, 112, 112)]).unwrap().row(0), &reference, 1e-5);
    }
}

#[test]
fn faces_are_moved_to_the_template() {
    let face = picture(0, 112, 112);
    let framed = (0..132 * 132).map(|index| {
        let [y, x] = [index / 132, index % 132].map(|at: usize| at.saturating_sub(10).min(111));
        face.pixels()[112 * y + x]
    });
    let network = FaceNet::load(&fixtures().join("residual.onnx"), &maps(&["sum7b"]), eyes(10.0)).unwrap();
    let features = network.extract(&[&Image::new(132, 132, 1, framed.collect())]).unwrap();
    assert_close(features.row(0), &expected("residual-sum7b"), 1e-5);
}

#[test]
fn the_input_scale_can_be_overridden_by_family() {
    let features = |family: &str| {
        let input: FaceNetInput = serde_json::from_value(family.into()).unwrap();
        let network = load("residual.onnx", FaceNetParams { input, ..maps(&["embedding"]) }).unwrap();
        network.extract(&[&picture(0, 112, 112)]).unwrap()
    };
    assert_eq!(features("arcface"), features("auto"));
    assert_eq!(features("adaface"), features("auto"));
    assert_ne!(features("sface"), features("auto"));
}

#[test]
fn rows_do_not_depend_on_their_batch() {
    assert_rows_stand_alone(|| load("residual.onnx", maps(&[])).unwrap(), 112, 120);
}

#[test]
fn wrong_files_and_names_are_refused() {
    assert_says(load("residual.onnx", maps(&["sum9"])), &["\"sum9\"", "sum14b and sum7b"]);
    assert_says(load("absent.onnx", maps(&[])), &["absent.onnx", "check the path"]);
    let folder = tempfile::tempdir().unwrap();
    let (path, whole) =
        (folder.path().join("net.onnx"), std::fs::read(fixtures().join("plain.onnx")).unwrap());
    for bytes in [&whole[..0], &whole[..whole.len() / 2], b"<html>\n</html>"] {
        std::fs::write(&path, bytes).unwrap();
        assert_says(FaceNet::load(&path, &maps(&[]), eyes(0.0)), &["net.onnx", "give an ONNX"]);
    }
}

/// The start of a protobuf field of `length` bytes.
fn field(number: u8, mut length: u64) -> Vec<u8> {
    let mut bytes = vec![number << 3 | 2];
    while length > 0x7F {
        bytes.push(length as u8 | 0x80);
        length >>= 7;
    }
    bytes.push(length as u8);
    bytes
}

#[test]
fn lengths_and_nesting_in_a_file_are_not_trusted() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("net.onnx");
    // A graph's node's attribute's graph, and so on.
    let nested =
        |levels| [field(7, 1 << 30), [1, 5, 6].map(|number| field(number, 1 << 30)).concat().repeat(levels)];
    for (bytes, cause) in [
        (field(2, 1 << 55), "cut short"),
        // An unknown field whose length leads back to its own start.
        (field(15, 11u64.wrapping_neg()), "cut short"),
        (nested(20_000).concat(), "nested too deeply"),
        (nested(8).concat(), "give an ONNX"),
    ] {
        std::fs::write(&path, bytes).unwrap();
        let message = FaceNet::load(&path, &maps(&[]), eyes(0.0)).err().unwrap().to_string();
        assert!(message.contains(cause), "{message}");
        assert_eq!(message.contains("nested"), cause.contains("nested"), "{message}");
    }
}

#[test]
fn a_damaged_byte_gives_features_or_one_plain_line() {
    let folder = tempfile::tempdir().unwrap();
    let (path, face) = (folder.path().join("net.onnx"), picture(0, 112, 112));
    let whole = std::fs::read(fixtures().join("residual.onnx")).unwrap();
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    for round in 0..300 {
        let params = if round % 2 == 0 { maps(&[]) } else { FaceNetParams::embedding_only(true) };
        let mut bytes = whole.clone();
        bytes[random.random_range(0..whole.len())] = random.random::<u8>() >> random.random_range(0..8);
        std::fs::write(&path, &bytes).unwrap();
        match FaceNet::load(&path, &params, eyes(0.0)).and_then(|network| network.extract(&[&face])) {
            Ok(features) => assert!(features.row(0).iter().all(|value| value.is_finite())),
            Err(error) => assert!(!error.to_string().contains(char::is_control), "{error:?}"),
        }
    }
}

#[test]
fn weights_in_a_file_of_their_own_are_loaded_and_checksummed() {
    let network = load("split.onnx", maps(&["sum7b"])).unwrap();
    assert_close(
        network.extract(&[&picture(0, 112, 112)]).unwrap().row(0),
        &expected("residual-sum7b"),
        1e-5,
    );
    let weights = hfr_weights::file_sha256(&fixtures().join("split.data")).unwrap();
    assert!(network.weights_sha256().unwrap().ends_with(&weights));
}
