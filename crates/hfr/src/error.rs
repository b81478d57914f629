use std::path::{Path, PathBuf};

use crate::pipeline::registry::Kind;

/// Why a step failed. Each message is one line with a cause and a remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error(transparent)]
    Adapt(#[from] hfr_adapt::Error),
    #[error(transparent)]
    Ajl(#[from] hfr_ajl::Error),
    #[error(transparent)]
    Align(#[from] hfr_align::Error),
    #[error(transparent)]
    Baseline(#[from] hfr_baselines::Error),
    #[error(transparent)]
    Data(#[from] hfr_data::Error),
    #[cfg(feature = "torch")]
    #[error(transparent)]
    Device(#[from] hfr_torch::Error),
    #[error(transparent)]
    Eval(#[from] hfr_eval::Error),
    #[error(transparent)]
    Features(#[from] hfr_features::Error),
    #[error(transparent)]
    Jdl(#[from] hfr_jdl::Error),
    #[error(transparent)]
    Tuning(#[from] hfr_tune::Error),
    #[error(transparent)]
    Numerics(#[from] hfr_linalg::Error),
    #[error(transparent)]
    Regional(#[from] hfr_regional::Error),
    #[error(transparent)]
    Store(#[from] hfr_store::Error),
    #[error(transparent)]
    Synthesis(#[from] hfr_synth::Error),
    #[error(transparent)]
    Weights(#[from] hfr_weights::Error),

    #[error("cannot read {path}: {cause}; check the path and its permissions")]
    Read { path: PathBuf, cause: std::io::Error },
    #[error("{path}: {cause}")]
    Unaligned { path: PathBuf, cause: hfr_align::Error },
    #[error(
        "{path} is {}x{}, and this frame is {}x{}; give images aligned alike, or leave out --aligned",
        found.0, found.1, expected.0, expected.1
    )]
    WrongSize { path: PathBuf, found: (usize, usize), expected: (usize, usize) },
    #[error(
        "the model was trained on aligned {}x{} images and does not know where their eyes are; pass --aligned if \
         these images are aligned in the same way, or train it again without --aligned", .size.0, .size.1
    )]
    OnlyAligned { size: (usize, usize) },
    #[error("{origin}: {cause}")]
    Recipe { origin: String, cause: String },
    #[error(
        "{name} has {found} subjects with a face in both {probe} and {gallery}, and {needed} are needed; add pairs whose files share a name or a subject"
    )]
    TooFewSubjects { name: String, found: usize, needed: usize, probe: String, gallery: String },
    #[error("{name} has no {modality}; a synthesis set needs both of the modalities being matched")]
    MissingModality { name: String, modality: String },
    #[error(
        "{path} is among the {first} and the {second}; each needs other people, or the figures are flattered"
    )]
    Overlap { path: PathBuf, first: &'static str, second: &'static str },
    #[error(
        "{path} is left from a run with more splits; move that run's bob folder away, or choose another --out"
    )]
    StaleSplits { path: PathBuf },
    #[error("{what} is needed, and cannot be had ({cause}); {remedy}")]
    Unavailable { what: &'static str, cause: String, remedy: &'static str },
    #[error(
        "{path} names the {kind} {name:?}, which is not registered in this program; open it with the program that made it, or register that {kind} first"
    )]
    Unregistered { path: PathBuf, kind: Kind, name: String },
    #[error("another {kind} is registered as `{name}`; give yours a name of its own")]
    NameTaken { kind: Kind, name: &'static str },
    #[error("{method} did not give {promise}; this is a fault of that method")]
    Misbehaved { method: String, promise: &'static str },
    #[error(
        "{what} needs libtorch, and this hfr was built without it; build hfr with its default features, or add `--features torch`"
    )]
    NoLibtorch { what: &'static str },
    #[error("{name:?} is no device; give auto, cpu or cuda")]
    UnknownDevice { name: String },
    #[error(transparent)]
    Other(Box<dyn std::error::Error + Send + Sync>),
    #[error(
        "the {extractor} weights here (SHA-256 {found:.12}) are not those the model was trained with ({expected:.12}); point --models or --face-net at the same file, or train again"
    )]
    OtherWeights { extractor: String, found: String, expected: String },
    #[error("the model is damaged ({cause}); restore it from a copy or train it again")]
    DamagedModel { cause: &'static str },
    #[error(
        "a face network or a crop needs to know where the eyes are in the frame; give them in a manifest"
    )]
    EyesUnknown,
    #[error(
        "the manifest column {column:?} makes {found} groups of the probes; name one that makes 1 to {most}"
    )]
    Groups { column: String, found: usize, most: usize },
    #[error("patch-wise JDL needs pixels; give its branch `features.pixels` and no `pca`")]
    NeedsPixels,
    #[error("{path}: {cause}")]
    Imported { path: PathBuf, cause: String },
    #[error("{path}: {cause}")]
    OtherPhoto { path: PathBuf, cause: String },
    #[error(transparent)]
    Report(#[from] hfr_report::Error),
    #[error("no image was given; name image files, folders of them or a manifest")]
    NoInputs,
    #[error(
        "{path} is of the modality {found:?}, and {wanted} are needed here; check the path, its manifest and the order of the arguments"
    )]
    WrongModality { path: PathBuf, found: String, wanted: String },
    #[error("{path} stands for {found} images; name one file")]
    NotOneImage { path: PathBuf, found: usize },
    #[error(
        "{path} is not the model that this gallery was enrolled with; put that one back, or start a new gallery"
    )]
    ReplacedModel { path: PathBuf },
    #[error("{path} is a gallery's own model, which must not change; write the new one elsewhere")]
    GalleryModel { path: PathBuf },
    #[error("the gallery has no subjects; add some with `hfr enroll`")]
    EmptyGallery,
    #[error(
        "none of the {enrolled} subjects has {conditions}; widen --where, or see their values with `hfr gallery list`"
    )]
    NobodyLeft { enrolled: usize, conditions: String },
    #[error(
        "{path} is listed twice for {subject:?}, with different eyes, and only the first row was used; keep the right one"
    )]
    TwoFacesOfOneSubject { path: PathBuf, subject: String },
    #[error(
        "{path} has {count} faces, and the other images of {subject:?} do not show which is meant; enroll its row of `hfr faces`"
    )]
    FaceUnclear { path: PathBuf, subject: String, count: usize },
    #[error(
        "the gallery holds no such image as {path}, so nothing was removed; `hfr gallery list` shows the subjects and paths"
    )]
    NoSuchImage { path: PathBuf },
    #[error(
        "{path} is an image of {subjects:?}, so nothing was removed; also name the subjects to remove it from"
    )]
    SharedImage { path: PathBuf, subjects: Vec<String> },
    #[error("{path}, an image of {subject:?}, has gone; put it back, or enroll it from its new place")]
    ImageGone { path: PathBuf, subject: String },
    #[error(
        "{path} has changed since it was enrolled as {subject:?}; put the old file back, or enroll the new one"
    )]
    ImageChanged { path: PathBuf, subject: String },
    #[error(
        "{count} of the {images} images cannot be used, so the gallery keeps its old model; mend them and repeat the command{}",
        if count < images { ", or add --drop-missing to erase them" } else { "" }
    )]
    ImagesMissing { count: usize, images: usize },
    #[error("{path} changed during the rebuild, so the gallery keeps its old model; repeat the command")]
    ModelChanged { path: PathBuf },
    #[error(
        "the page would have {found} pictures, and {most} is the limit; give fewer probes or a smaller --top"
    )]
    TooManyPictures { found: usize, most: usize },
    #[error("writing {path} would replace an input; choose another place for the output")]
    OverwritesInput { path: PathBuf },
    #[error("{path} is to be a NumPy matrix; end its name in .npy")]
    NotNpy { path: PathBuf },
    #[error(
        "{path} trained this synthesizer, which would only copy its pair; give the data set in place of the saved file"
    )]
    OwnPair { path: PathBuf },
    #[error(
        "the test set {name} has {found} where the training set has {trained}; test on the same modalities, named alike"
    )]
    TestModality { name: String, found: String, trained: String },
    #[error("the distractor {path} is also in the data set; distractors must be other people")]
    DistractorInSet { path: PathBuf },
    #[error(
        "{name} has no train and test subjects of its own; give --train N, --splits FILE or --model MODEL"
    )]
    NoSplit { name: String },
    #[error(
        "the model was trained on {seen} subjects of {name}, which leaves {unseen} to test; give a set of other people"
    )]
    TrainedOnTest { name: String, seen: usize, unseen: usize },
    #[error(
        "{path} was not written by `{command}` from {input}, and was left as it is; choose another --out"
    )]
    ForeignImage { path: PathBuf, command: &'static str, input: PathBuf },
    #[error(
        "the starter model cannot be kept in {folder}: {cause}; make that folder writable, or give a model with --model"
    )]
    StarterFolder { folder: PathBuf, cause: std::io::Error },
    #[error(
        "none of the unpaired photos in {path} can be used; give photos that each show the face of someone who is not tested"
    )]
    NoUnpaired { path: PathBuf },
    #[error("the model holds no tuned network: {cause}")]
    NoTunedNetwork { cause: &'static str },
    #[error("there is no method to evaluate; give a recipe, features or scores")]
    NothingToEvaluate,
    #[error("{0}; or do without the detector, by --aligned or eye positions in a manifest")]
    NoDetector(Box<Error>),
}

impl Error {
    /// Wraps the error or the message of a method from another crate.
    pub fn other(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self::Other(cause.into())
    }
}

/// This crate's result type.
pub type Result<T> = std::result::Result<T, Error>;

pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|cause| Error::Read { path: path.to_owned(), cause })
}
