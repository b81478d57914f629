//! A scratch folder to run `hfr` in, and the faces and model that all tests share.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use hfr_weights::{Locator, YUNET, default_download_folder};

pub const BINARY: &str = env!("CARGO_BIN_EXE_hfr");

/// `classic` on small faces, which trains in a moment.
pub const SMALL: &str = "
[frame]
width = 64
height = 80
eyes = { left = { x = 20, y = 36 }, right = { x = 44, y = 36 } }

[[branch]]
features.sift.cell = 4
pca = 60
matcher.ajl.variant = 'joint-bayesian'
";

/// Holds `faces` (20 training and 20 test subjects), `small.toml` and `model.hfr`. Tests only read it.
static SHARED: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("hfr-command");
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("small.toml"), SMALL).unwrap();
    for line in ["generate faces --subjects 40", "train faces --recipe small.toml --output model.hfr"] {
        assert!(
            offline(Command::new(BINARY), &folder).args(line.split(' ')).output().unwrap().status.success()
        );
    }
    folder
});

/// A path in the shared folder.
pub fn shared(path: &str) -> PathBuf {
    SHARED.join(path)
}

/// The folder that holds the face detector, for `--models`. Without one, the test says that it was skipped.
pub fn detector_folder() -> Option<String> {
    let models = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../models");
    let folders = std::env::var_os("HFR_MODELS").map(PathBuf::from).into_iter().chain([models]);
    let found = Locator::new(folders.chain(default_download_folder())).find(&YUNET);
    if found.is_none() {
        // The test harness would hide what a macro prints.
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        let line = format!("SKIPPED: {test} needs the face detector in HFR_MODELS or models/\n");
        std::io::stderr().write_all(line.as_bytes()).unwrap();
    }
    Some(found?.parent()?.canonicalize().unwrap().display().to_string())
}

fn offline(mut command: Command, folder: &Path) -> Command {
    command.current_dir(folder).env("HF_HUB_OFFLINE", "1").env_remove("HFR_MODELS");
    command.env("XDG_DATA_HOME", folder.join("no-downloads")).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub struct Scratch(tempfile::TempDir);

pub struct Run {
    pub status: Option<i32>,
    pub out: String,
    pub log: String,
}

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With the shared test photos enrolled in `gallery`.
    pub fn enrolled() -> Self {
        let scratch = Self::new();
        scratch.ok("enroll gallery @faces/test/photos --model @model.hfr");
        scratch
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), bytes).unwrap();
    }

    pub fn copy(&self, from_shared: &str, to: &str) {
        self.write(to, fs::read(shared(from_shared)).unwrap());
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap()
    }

    pub fn text(&self, path: &str) -> String {
        String::from_utf8(self.read(path)).unwrap()
    }

    /// `program` with the words of `line`, of which those that start with `@` are in the shared folder.
    pub fn command(&self, program: Command, line: &str) -> Command {
        let mut command = offline(program, self.0.path());
        command.args(line.split_whitespace().map(|word| word.strip_prefix('@').map_or(word.into(), shared)));
        command
    }

    pub fn run(&self, line: &str) -> Run {
        self.command(Command::new(BINARY), line).output().unwrap().into()
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let Run { status, out, log } = self.run(line);
        assert_eq!(status, Some(0), "hfr {line}\n{log}");
        out
    }

    /// Asserts that a command ends with a one-line error that holds `words`.
    #[track_caller]
    pub fn fails(&self, line: &str, words: &str) {
        let Run { status, log, .. } = self.run(line);
        let error = log.lines().last().unwrap_or_default();
        assert!(
            status == Some(1) && error.starts_with("error: ") && error.contains(words),
            "hfr {line}\n{log}"
        );
    }
}

impl From<std::process::Output> for Run {
    fn from(output: std::process::Output) -> Self {
        let [out, log] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code(), out, log }
    }
}

pub type Row = HashMap<String, String>;

pub fn rows(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// The rows of a `.npy` matrix.
pub fn matrix(bytes: &[u8]) -> Vec<Vec<f32>> {
    let file = npyz::NpyFile::new(bytes).unwrap();
    let columns = file.shape()[1] as usize;
    file.into_vec::<f32>().unwrap().chunks(columns).map(Vec::from).collect()
}

/// The share of a CSV candidate list's probes whose first candidate is named as their file is.
pub fn rank1(candidates: &str) -> f64 {
    let first: Vec<Row> = rows(candidates).into_iter().filter(|row| row["rank"] == "1").collect();
    let hits = first.iter().filter(|row| Path::new(&row["probe"]).file_stem().unwrap() == &*row["subject"]);
    hits.count() as f64 / first.len() as f64
}
