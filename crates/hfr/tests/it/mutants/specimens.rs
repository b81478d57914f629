//! Tiny sound files to alter, and the use that each is put to.

use std::path::Path;
use std::sync::LazyLock;

use hfr::pipeline::Synthesis;
use hfr::workflows::{Inputs, Protected};
use hfr::{FaceFiles, Model, Reading, Result, Runtime, Side, Synthesizer};
use hfr_data::{Entry, Generator, Look};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{face, recipe};

/// With no folder to find weights in or to download them to.
pub fn runtime() -> Runtime {
    let mut runtime = Runtime::new(Vec::new(), hfr::pipeline::DeviceChoice::Cpu);
    runtime.weights = hfr_weights::Locator::new(Vec::<std::path::PathBuf>::new());
    runtime
}

/// Writes the faces of some people at 32x40 pixels.
fn write_faces(folder: &Path, people: usize) -> FaceFiles {
    static FACES: LazyLock<Vec<hfr::pipeline::Face>> = LazyLock::new(|| {
        (0..10)
            .flat_map(|person| [Look::Sketch, Look::Photo].map(|look| face(person, person, look)))
            .collect()
    });
    for face in &FACES[..2 * people] {
        std::fs::create_dir_all(folder.join(&face.entry.modality)).unwrap();
        face.image.resize(32, 40).save(folder.join(&face.entry.path)).unwrap();
    }
    FaceFiles::open(folder, &Reading { aligned: true, ..Reading::default() }).unwrap()
}

fn stranger(folder: &Path) -> Inputs {
    static FACE: LazyLock<hfr::pipeline::Face> = LazyLock::new(|| face(20, 20, Look::Photo));
    let path = folder.join("stranger.bmp");
    FACE.image.resize(32, 40).save(&path).unwrap();
    let entry = Entry { path, subject: Generator::subject_name(20), ..Entry::default() };
    Inputs { entries: vec![entry], placement: hfr::pipeline::Placement::Aligned }
}

/// What a container file holds.
pub trait Stored: Serialize + DeserializeOwned + 'static {
    const MAGIC: &[u8; 8];

    /// Trains one by these settings, and gives it as a tree.
    fn specimen(settings: &str) -> Value;

    /// Loads `file` and uses it as the commands do.
    fn exercise(file: &Path, folder: &Path) -> Result<()>;

    /// Writes `payload` under a right checksum, and exercises that file.
    fn try_payload(payload: &[u8], folder: &Path) -> Result<()> {
        // No methods are listed ahead of it.
        let payload = &[&[0], payload].concat();
        let (file, checksum) = (folder.join("mutant.hfr"), hfr_store::Key::of_bytes(payload));
        std::fs::write(&file, [Self::MAGIC, &2u32.to_le_bytes()[..], checksum.as_bytes(), payload].concat())
            .unwrap();
        Self::exercise(&file, folder)
    }

    /// The payload of a tree, unless it is refused as it is deserialized.
    fn payload(tree: &Value) -> serde_json::Result<Vec<u8>> {
        Ok(bincode::serde::encode_to_vec(Self::deserialize(tree)?, bincode::config::standard()).unwrap())
    }
}

impl Stored for Model {
    const MAGIC: &[u8; 8] = b"HFRMODEL";

    fn specimen(settings: &str) -> Value {
        let folder = tempfile::tempdir().unwrap();
        let model = write_faces(folder.path(), 10).train(&runtime(), &recipe(settings), None, 0);
        let mut tree = json!(model.unwrap());
        // Hashes would draw most of the changes to single bytes.
        (tree["subjects"], tree["images"]) = (json!([]), json!([]));
        tree
    }

    fn exercise(file: &Path, folder: &Path) -> Result<()> {
        let (runtime, model, inputs) = (runtime(), Self::load(file)?, stranger(folder));
        let face = [model.aligner(&runtime, inputs.placement).align(&inputs.entries[0])?];
        let probe = model.embed(&runtime, Side::Probe, &face)?;
        let reference = model.embed(&runtime, Side::Reference, &face)?;
        let score = hfr_linalg::dot(probe.row(0), reference.row(0));
        assert!(score.is_finite() && probe.cols() > 0, "{} values score {score}", probe.cols());
        let rate = model.calibration().map_or(1.0, |calibration| calibration.rate(score).fraction());
        assert!((0.0..=1.0).contains(&rate), "a rate of {rate}");
        Ok(())
    }
}

impl Stored for Synthesizer {
    const MAGIC: &[u8; 8] = b"HFRSYNTH";

    fn specimen(settings: &str) -> Value {
        let Synthesis::Method(method) = hfr::pipeline::parse_toml("test", settings).unwrap() else {
            unreachable!()
        };
        let folder = tempfile::tempdir().unwrap();
        let mut tree = json!(Self::fit(&runtime(), &write_faces(folder.path(), 3), method, None, 0).unwrap());
        tree["sources"] = json!([]);
        tree
    }

    fn exercise(file: &Path, folder: &Path) -> Result<()> {
        let (runtime, out) = (runtime(), folder.join("drawn"));
        let synthesizer = Self::load(&runtime, file)?;
        let mut skipped =
            synthesizer.synthesize_files(&runtime, &stranger(folder), &out, &Protected::default())?;
        skipped.pop().map_or(Ok(()), |file| Err(file.cause))
    }
}
