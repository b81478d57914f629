use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use hfr_align::Detector;
use hfr_store::{Cache, Key};
use hfr_weights::{Entry, Locator, YUNET};

use super::matching::Reduced;
use super::{Device, DeviceChoice, LoadedExtractor};
use crate::Result;
use crate::error::read_file;

/// What a computation needs from its machine: weights, a device and a cache.
///
/// It keeps the networks that it has loaded, so make one and pass it to every step.
pub struct Runtime {
    /// Where weight files are looked for, and downloaded to.
    pub weights: Locator,
    /// The user's ONNX face network, in place of SFace.
    pub face_net: Option<PathBuf>,
    /// Where finished stages are kept. It is off by default, since it holds data derived from faces.
    pub cache: Cache,
    choice: DeviceChoice,
    device: OnceCell<Device>,
    detector: OnceCell<Detector>,
    pub(crate) extractors: RefCell<HashMap<Key, Rc<LoadedExtractor>>>,
    pub(crate) checked_weights: RefCell<HashSet<Key>>,
    /// Why each download failed, so that none is tried twice.
    failed_downloads: RefCell<HashMap<&'static str, String>>,
    /// Methods that are compared usually share their PCA, and it is too large to keep on disk.
    pub(crate) last_reduced: RefCell<Option<(Key, Rc<Reduced>)>>,
}

impl Runtime {
    /// Looks for weights in `model_folders` before downloading them to the user's data folder.
    pub fn new(model_folders: Vec<PathBuf>, device: DeviceChoice) -> Self {
        let mut weights = Locator::new(model_folders);
        if let Some(folder) = hfr_weights::default_download_folder() {
            weights = weights.downloading_to(folder);
        }
        Self {
            weights,
            face_net: None,
            cache: Cache::default(),
            choice: device,
            device: OnceCell::new(),
            detector: OnceCell::new(),
            extractors: RefCell::default(),
            checked_weights: RefCell::default(),
            failed_downloads: RefCell::default(),
            last_reduced: RefCell::default(),
        }
    }

    /// The device that networks run on. The first call finds and logs it.
    pub fn device(&self) -> Result<Device> {
        get_or_try(&self.device, || self.choice.resolve()).copied()
    }

    /// A weight file, or why it is neither on disk nor to be downloaded.
    pub(crate) fn fetch(&self, entry: &'static Entry) -> std::result::Result<PathBuf, String> {
        if let Some(cause) = self.failed_downloads.borrow().get(entry.name) {
            return Err(cause.clone());
        }
        let fetched = self.weights.fetch(entry).map_err(|error| error.to_string());
        fetched
            .inspect_err(|cause| drop(self.failed_downloads.borrow_mut().insert(entry.name, cause.clone())))
    }

    /// The face detector, if it has been needed before.
    pub(crate) fn loaded_detector(&self) -> Option<&Detector> {
        self.detector.get()
    }

    /// The face detector, loaded when first needed.
    pub(crate) fn detector(&self) -> Result<&Detector> {
        get_or_try(&self.detector, || Ok(Detector::new(&read_file(&self.weights.fetch(&YUNET)?)?)?))
    }
}

/// Downloaded weights only, on the best device, with no cache.
impl Default for Runtime {
    fn default() -> Self {
        Self::new(Vec::new(), DeviceChoice::Auto)
    }
}

fn get_or_try<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
