//! A network with SFace's graph: raw pixels, no residuals, separate batch norms and a `Dropout`.

use hfr_features::onnx::AttributeProto;
use hfr_features::{Extractor, FaceNet, FaceNetEmbedding, FaceNetInput, FaceNetParams, OnnxNetwork};

use crate::{assert_close, assert_rows_stand_alone, assert_says, expected_in, fixtures, picture};

fn twin() -> OnnxNetwork {
    OnnxNetwork::open(&fixtures().join("sface-twin.onnx")).unwrap()
}

fn expected(name: &str) -> Vec<f32> {
    expected_in("sface-twin.safetensors", name)
}

#[test]
fn its_maps_and_embedding_equal_onnxruntimes() {
    let all = ["conv_4_relu", "bn1", "fc1"];
    for (embedding, names) in [
        (FaceNetEmbedding::None, &all[..2]),
        (FaceNetEmbedding::Beside, &all),
        (FaceNetEmbedding::Only, &all[2..]),
    ] {
        let network = FaceNet::new(&twin(), &FaceNetParams { embedding, ..Default::default() }).unwrap();
        assert_eq!(network.maps(), names);
        for (map, name) in network.extract_maps(&[&picture(0, 112, 112)]).unwrap().iter().zip(names) {
            assert_close(map.row(0), &expected(name), 1e-4);
        }
    }
}

#[test]
fn mirroring_averages_the_embedding_alone() {
    let params = FaceNetParams { embedding: FaceNetEmbedding::Beside, mirror: true, ..Default::default() };
    let maps = FaceNet::new(&twin(), &params).unwrap().extract_maps(&[&picture(0, 112, 112)]).unwrap();
    let mean = Vec::from_iter(expected("fc1").iter().zip(expected("mirrored")).map(|(a, b)| (a + b) / 2.0));
    assert_close(maps[2].row(0), &mean, 1e-4);
    assert_close(maps[1].row(0), &expected("bn1"), 1e-4);
}

#[test]
fn its_dropout_is_not_random() {
    assert_rows_stand_alone(
        || FaceNet::new(&twin(), &FaceNetParams::embedding_only(true)).unwrap(),
        112,
        112,
    );
}

#[test]
fn bytes_load_as_the_file_does_with_what_old_exporters_add() {
    let mut graph = twin().graph().clone();
    for node in graph.node.iter_mut().filter(|node| node.op_type.as_deref() == Some("BatchNormalization")) {
        node.attribute.push(AttributeProto {
            name: Some("spatial".into()),
            i: Some(0),
            ..Default::default()
        });
    }
    let network = OnnxNetwork::from_bytes("old", &twin().encode_with(graph)).unwrap();
    let network = FaceNet::new(&network, &FaceNetParams::embedding_only(false)).unwrap();
    assert_eq!((network.name().as_str(), network.frame().width), ("onnx:old", 112));
    assert_close(network.extract(&[&picture(0, 112, 112)]).unwrap().row(0), &expected("fc1"), 1e-4);
}

#[test]
fn only_a_face_network_at_its_own_scale_tells_people_apart() {
    twin().check_tells_people_apart(FaceNetInput::Auto).unwrap();
    assert_says(
        twin().check_tells_people_apart(FaceNetInput::Centred),
        &["sface-twin.onnx", "input = \"raw\""],
    );
    let untrained = OnnxNetwork::open(&fixtures().join("residual.onnx")).unwrap();
    assert_says(untrained.check_tells_people_apart(FaceNetInput::Auto), &["trained to recognise faces"]);
}
