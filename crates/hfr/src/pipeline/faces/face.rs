//! One aligned face, and other crops of its original.

use std::sync::{Arc, Mutex, PoisonError};

use hfr_align::{FaceLocation, Frame, Located};
use hfr_data::{Entry, Image};
use hfr_store::Key;

use super::Alignment;
use crate::{Error, Result};

/// An aligned image and where it came from. Clones share their pixels.
#[derive(Debug, Clone)]
pub struct Face {
    /// Its file, subject and manifest columns.
    pub entry: Arc<Entry>,
    /// The face in the frame.
    pub image: Arc<Image>,
    original: Option<Arc<Original>>,
}

impl Face {
    /// The manifest column that the generator marks its faces with.
    pub const GENERATOR_COLUMN: &str = "generator_seed";

    /// Joins an entry with its aligned image.
    pub fn new(entry: Entry, image: Image) -> Self {
        Self { entry: Arc::new(entry), image: Arc::new(image), original: None }
    }

    /// Cuts a face from its file's image into `frame`, and into each of `crops` while that image is at hand.
    pub(crate) fn cut(
        entry: &Entry,
        original: &Image,
        located: Located,
        frame: Frame,
        crops: &[Frame],
    ) -> Result<Self> {
        let image = cut(entry, original, &located.face, &frame)?;
        let crops = crops.iter().map(|&crop| grey_crop(entry, original, &located.face, crop));
        let original = Original { crops: crops.collect::<Result<Vec<_>>>()?.into(), located };
        Ok(Self { original: Some(original.into()), ..Self::new(entry.clone(), image) })
    }

    /// Where it is in its file, unless the file was taken as aligned or the pixels were made in memory.
    pub fn location(&self) -> Option<FaceLocation> {
        Some(self.original.as_ref()?.located.face)
    }

    /// How many other faces the detector saw in its file.
    pub fn other_faces(&self) -> usize {
        self.original.as_ref().map_or(0, |original| original.located.others)
    }

    /// The face in another frame, in grey. It is cut from the original image, or else from the face in `alignment`.
    ///
    /// # Errors
    ///
    /// If the file can no longer be read, or there is no original and the eyes' place in `alignment` is not known.
    pub fn crop(&self, alignment: Alignment, frame: Frame) -> Result<Arc<Image>> {
        let Some(Original { located, crops }) = self.original.as_deref() else {
            let location = alignment.frame().ok_or(Error::EyesUnknown)?.eyes.into();
            return Ok(grey_crop(&self.entry, &self.image, &location, frame)?.1);
        };
        let crops = || crops.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, crop)) = crops().iter().find(|(own, _)| *own == frame) {
            return Ok(Arc::clone(crop));
        }
        let crop = grey_crop(&self.entry, &Image::open(&self.entry.path)?, &located.face, frame)?;
        crops().push(crop.clone());
        Ok(crop.1)
    }

    /// A hash of its subject and of all that its crops depend on. It does not depend on where the file is.
    pub(crate) fn fingerprint(&self) -> Key {
        let original = self.location().map(|location| (location, Key::of_file(&self.entry.path).ok()));
        Key::of(&(self.subject(), &self.image, original, self.entry.shot()))
    }

    /// The hashes of its file and of its aligned pixels, which know it under any name.
    pub(crate) fn keys(&self) -> Vec<Key> {
        Key::of_file(&self.entry.path).into_iter().chain([Key::of(&self.image.grey())]).collect()
    }

    /// The same face under another entry, whose path must be the same.
    pub(crate) fn with_entry(&self, entry: Entry) -> Self {
        Self { entry: entry.into(), ..self.clone() }
    }

    /// The same entry with other pixels, from which any crop is then cut.
    pub fn with_image(&self, image: Image) -> Self {
        Self { entry: Arc::clone(&self.entry), image: Arc::new(image), original: None }
    }

    /// The face in grey.
    pub fn grey(&self) -> Self {
        if self.image.channels() == 1 {
            self.clone()
        } else {
            Self { image: Arc::new(self.image.grey().into_owned()), ..self.clone() }
        }
    }

    /// Whether it is marked as drawn by the generator.
    pub fn is_generated(&self) -> bool {
        self.entry.attributes.contains_key(Self::GENERATOR_COLUMN)
    }

    /// Whose face it is.
    pub fn subject(&self) -> &str {
        &self.entry.subject
    }
}

/// Where a face lies in its file, with the crops that have been cut from that file.
#[derive(Debug)]
struct Original {
    located: Located,
    crops: Mutex<Vec<(Frame, Arc<Image>)>>,
}

fn cut(entry: &Entry, original: &Image, location: &FaceLocation, frame: &Frame) -> Result<Image> {
    frame.cut(original, location).map_err(|cause| Error::Unaligned { path: entry.path.clone(), cause })
}

fn grey_crop(
    entry: &Entry,
    original: &Image,
    location: &FaceLocation,
    frame: Frame,
) -> Result<(Frame, Arc<Image>)> {
    Ok((frame, Arc::new(cut(entry, original, location, &frame)?.grey().into_owned())))
}
