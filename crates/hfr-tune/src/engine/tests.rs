//! The engine against what `tests/fixtures/make.py` writes, and whole runs on generated faces.

use std::path::{Path, PathBuf};

use hfr_data::{Generator, Image, Look};
use hfr_features::{Extractor, FaceNet, FaceNetInput, FaceNetParams, OnnxNetwork};
use hfr_synth::Method;
use rand::SeedableRng;
use safetensors::SafeTensors;
use tch::{Device, Kind, Tensor};

use super::network::Program;
use super::{filters, pairing, run_watched, values};
use crate::{Error, Labelled, Params, Tuning};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn expected(name: &str) -> Vec<f32> {
    let bytes = std::fs::read(fixture("expected.safetensors")).unwrap();
    let tensor = SafeTensors::deserialize(&bytes).unwrap().tensor(name).expect(name);
    tensor.data().as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect()
}

#[track_caller]
fn assert_near(found: &[f32], name: &str, tolerance: f32) {
    let expected = expected(name);
    let length =
        |values: &mut dyn Iterator<Item = f32>| values.map(|value| value * value).sum::<f32>().sqrt();
    let error =
        length(&mut found.iter().zip(&expected).map(|(a, b)| a - b)) / length(&mut expected.iter().copied());
    assert!(found.len() == expected.len() && error < tolerance, "{name} is off by {error}");
}

fn embed(onnx: &[u8], faces: &[&Image]) -> hfr_features::Matrix {
    let network = OnnxNetwork::from_bytes("tuned", onnx).unwrap();
    FaceNet::new(&network, &FaceNetParams::embedding_only(false)).unwrap().extract(faces).unwrap()
}

#[test]
fn embeddings_and_gradients_equal_pytorchs_and_survive_export() {
    let levels = Vec::from_iter(expected("faces").chunks(32 * 32).map(<[f32]>::to_vec));
    let images = Vec::from_iter(levels.iter().map(|face| Image::from_values(32, 32, 1, face)));
    let images = Vec::from_iter(&images);
    for (name, trained) in [("residual", 14), ("light", 4)] {
        let network = OnnxNetwork::open(&fixture(&format!("{name}.onnx"))).unwrap();
        let (program, graph) = Program::load(&network, FaceNetInput::Auto, Device::Cpu, &images).unwrap();
        let own = Vec::from_iter(graph.trained.iter().map(|name| graph.constants[name].copy()));
        let weights = program.with_trained(&program.weights(&graph, Kind::Float).unwrap(), &own).unwrap();
        let embeddings = program.run(&weights, &levels).unwrap().pop().unwrap();
        assert_near(&values(&embeddings).unwrap(), &format!("{name}:embedding"), 1e-5);

        let loss = (embeddings * Tensor::from_slice(&[1f32, 2.0, 3.0, 4.0, 5.0])).sum(None);
        let gradients = program.gradients(&weights, &loss).unwrap();
        assert_eq!(gradients.len(), trained);
        for (tensor, gradient) in graph.trained.iter().zip(gradients) {
            assert_near(&values(&gradient).unwrap(), &format!("{name}:{tensor}"), 1e-4);
        }
        let written = graph.write(network.input().unwrap(), &network.graph().output[0], &own).unwrap();
        assert_near(
            embed(&network.encode_with(written), &images).as_slice(),
            &format!("{name}:embedding"),
            1e-5,
        );
    }
}

/// Generated people in the frame of the twin of SFace, which has never seen a negative.
struct People {
    network: OnnxNetwork,
    photos: Vec<Image>,
    negatives: Vec<Image>,
}

impl People {
    fn new(count: usize) -> Self {
        let network =
            OnnxNetwork::open(&fixture("../../../hfr-features/tests/fixtures/sface-twin.onnx")).unwrap();
        let frame = network.input_format(FaceNetInput::Auto).unwrap().frame;
        let portraits = (0..count).map(|person| Generator::new(3).framed(person, Look::Photo, 0));
        let photos = Vec::from_iter(portraits.map(|face| frame.warp(&face.image.grey(), face.eyes).unwrap()));
        Self { network, negatives: photos.iter().map(Image::inverted).collect(), photos }
    }

    fn tuning(&self, people: usize, steps: u64) -> Tuning<'_> {
        let [probes, photos] = [&self.negatives, &self.photos]
            .map(|images| (0..people).map(|subject| Labelled { image: &images[subject], subject }).collect());
        let params = Params {
            steps: Some(steps),
            batch: 8,
            rate: 0.03,
            synthesizers: Vec::new(),
            ..Params::default()
        };
        Tuning { params, ..Tuning::new(&self.network, probes, photos) }
    }
}

#[test]
fn a_tuned_copy_finds_new_people_in_a_new_modality() {
    let people = People::new(60);
    let original = people.network.encode_with(people.network.graph().clone());
    let gallery = embed(&original, &Vec::from_iter(&people.photos[40..]));
    let found = |onnx: &[u8]| {
        let probes = embed(onnx, &Vec::from_iter(&people.negatives[40..]));
        let scores = hfr_features::hfr_linalg::multiply(
            probes.view(),
            gallery.t(),
            hfr_features::hfr_linalg::Threads::One,
        );
        scores
            .iter_rows()
            .enumerate()
            .filter(|(mate, row)| row.iter().all(|score| *score <= row[*mate]))
            .count()
    };
    let (before, after) = (found(&original), found(&people.tuning(40, 200).run().unwrap().network));
    assert!(before <= 4 && after >= 10, "{before} of 20 before, and {after} after");
}

#[test]
fn a_run_is_the_same_resumed_or_reordered() {
    let (people, folder) = (People::new(8), tempfile::tempdir().unwrap());
    let mut tuning =
        Tuning { unpaired: people.photos[6..].iter().collect(), held_out: [1].into(), ..people.tuning(6, 6) };
    tuning.params.synthesizers = vec!["lle".parse::<Method>().unwrap()];
    let whole = tuning.run().unwrap();
    tuning.probes.reverse();
    tuning.folder = Some(folder.path());
    assert!(run_watched(&tuning, |step| if step == 4 { Err(Error::NotBuilt) } else { Ok(()) }).is_err());
    let steps_of_a_run = || {
        let mut steps = Vec::new();
        let watch = |step| {
            steps.push(step);
            Ok(())
        };
        assert!(run_watched(&tuning, watch).unwrap() == whole);
        steps
    };
    assert_eq!(steps_of_a_run(), [3, 4, 5]);
    std::fs::write(folder.path().read_dir().unwrap().next().unwrap().unwrap().path(), [0; 99]).unwrap();
    assert_eq!(steps_of_a_run(), [0, 1, 2, 3, 4, 5]);
}

#[test]
fn the_first_half_sees_nothing_of_held_out_subjects() {
    let people = People::new(7);
    let mut tuning =
        Tuning { unpaired: vec![&people.photos[5]], held_out: [1].into(), ..people.tuning(5, 8) };
    let first = tuning.run().unwrap();
    (tuning.probes[1].image, tuning.photos[1].image) = (&people.negatives[6], &people.photos[6]);
    let second = tuning.run().unwrap();
    assert!(first.halfway == second.halfway && first.network != second.network);
}

#[test]
fn a_probe_is_paired_with_the_photo_that_it_was_made_from() {
    let people = People::new(12);
    let probes = Vec::from_iter(people.photos.iter().map(|photo| photo.resize(56, 56).resize(112, 112)));
    let [probes, photos] = [&probes, &people.photos].map(|images| {
        images.iter().enumerate().map(|(index, image)| Labelled { image, subject: index / 4 }).collect()
    });
    let (program, graph) =
        Program::load(&people.network, FaceNetInput::Auto, Device::Cpu, &[&people.photos[0]]).unwrap();
    let weights = program.weights(&graph, Kind::Float).unwrap();
    let pairs = pairing::pair_up(&Tuning::new(&people.network, probes, photos), &program, &weights).unwrap();
    assert_eq!(pairs.len(), 12);
    assert!(pairs.iter().all(|pair| pair.photo.resize(56, 56).resize(112, 112) == *pair.probe));
}

#[test]
fn filters_take_a_probes_tones_and_keep_the_photos_face() {
    let People { photos, .. } = People::new(2);
    let faint = Image::new(112, 112, 1, photos[1].pixels().iter().map(|level| 100 + level / 4).collect());
    let made = filters::imitate(&photos[0], &faint, &mut rand_chacha::ChaCha8Rng::seed_from_u64(0));
    assert!(made.pixels().iter().all(|level| faint.pixels().contains(level)));
    let likeness = |photo: &Image| {
        let rows = Tensor::from_slice(&[made.values(), photo.values()].concat()).view([2, -1]);
        rows.corrcoef().double_value(&[0, 1])
    };
    assert!(likeness(&photos[0]) > likeness(&photos[1]).max(0.7));
}

#[test]
fn what_cannot_be_tuned_is_named() {
    let people = People::new(3);
    let message = |tuning: Tuning| tuning.run().err().unwrap().to_string();
    let mut graph = people.network.graph().clone();
    graph.node.iter_mut().find(|node| node.op_type.as_deref() == Some("Identity")).unwrap().op_type =
        Some("Sin".into());
    let network = &OnnxNetwork::from_bytes("odd.onnx", &people.network.encode_with(graph)).unwrap();
    let small = people.photos[0].resize(56, 56);
    for (tuning, words) in [
        (Tuning { network, ..people.tuning(3, 2) }, "odd.onnx (its operator Sin: it is not supported)"),
        (Tuning { unpaired: vec![&small], ..people.tuning(3, 2) }, "56x56"),
        (Tuning { held_out: [0, 2].into(), ..people.tuning(3, 2) }, "two subjects"),
        (people.tuning(3, 0), "`steps` is 0"),
    ] {
        let message = message(tuning);
        assert!(message.contains(words), "{message}");
    }
}
