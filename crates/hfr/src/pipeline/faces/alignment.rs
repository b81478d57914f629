//! Putting each face where a model expects it.

use hfr_align::{Detector, FaceLocation, Frame, Located};
use hfr_data::{Entry, Eyes, Image, Point};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::pipeline::{Face, Runtime};
use crate::{Error, Result, progress};

/// How the faces of a model or a data set are aligned.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Alignment {
    /// Each face is warped by its eyes into this frame.
    Warped(Frame),
    /// The images came aligned by their makers.
    AsGiven {
        /// Their width.
        width: usize,
        /// Their height.
        height: usize,
        /// Where their eyes are, if a manifest said or the detector measured it.
        eyes: Option<Eyes>,
    },
}

impl Alignment {
    /// The width and height of an aligned face.
    pub fn size(&self) -> (usize, usize) {
        match *self {
            Self::Warped(Frame { width, height, .. }) | Self::AsGiven { width, height, .. } => {
                (width, height)
            }
        }
    }

    /// Whether images can be brought to this size.
    pub(crate) fn is_usable(&self) -> bool {
        <[usize; 2]>::from(self.size()).iter().all(|side| (1..=Frame::MAX_SIDE).contains(side))
    }

    /// The frame that other images can be warped into, if the eyes are known.
    pub fn frame(&self) -> Option<Frame> {
        match *self {
            Self::Warped(frame) => Some(frame),
            Self::AsGiven { width, height, eyes } => eyes.map(|eyes| Frame { width, height, eyes }),
        }
    }
}

/// What is known about where the faces are in a batch of files.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Placement {
    /// Nothing: use a manifest's eye positions, or else the detector.
    #[default]
    Unknown,
    /// They are already in the frame, perhaps at another scale.
    Aligned,
    /// Images of this frame's size are in this frame; others are as for [`Placement::Unknown`].
    Within(Frame),
}

/// Reads image files and aligns their faces.
#[derive(Clone, Copy)]
pub struct Aligner<'a> {
    /// Supplies the detector.
    pub runtime: &'a Runtime,
    /// The alignment to produce.
    pub alignment: Alignment,
    /// What is known about the files.
    pub placement: Placement,
    /// Other frames that will be asked of each face, to cut while its file is open.
    pub crops: &'a [Frame],
}

impl<'a> Aligner<'a> {
    /// An aligner that cuts no other crop ahead of time.
    pub fn new(runtime: &'a Runtime, alignment: Alignment, placement: Placement) -> Self {
        Self { runtime, alignment, placement, crops: &[] }
    }

    /// Aligns files in parallel. The outer error stops everything, and an inner one concerns one file.
    pub fn align_all(&self, entries: &[Entry]) -> Result<Vec<Result<Face>>> {
        if !entries.is_empty() && self.placement != Placement::Aligned && self.alignment.frame().is_none() {
            return Err(Error::OnlyAligned { size: self.alignment.size() });
        }
        let mut faces = Vec::with_capacity(entries.len());
        for batch in entries.chunks(8 * rayon::current_num_threads()) {
            // The detector is loaded, and perhaps downloaded, only once a file needs it.
            let cutter = self.cutter();
            let mut aligned: Vec<_> = batch.par_iter().map(|entry| cutter.face(entry).transpose()).collect();
            if aligned.iter().any(Option::is_none) {
                self.runtime.detector().map_err(|cause| Error::NoDetector(cause.into()))?;
                let cutter = self.cutter();
                let waiting = aligned.par_iter_mut().zip(batch).filter(|(face, _)| face.is_none());
                waiting.for_each(|(face, entry)| *face = cutter.face(entry).transpose());
            }
            faces.extend(aligned.into_iter().map(|face| face.expect("the detector is loaded")));
            progress("reading faces", faces.len(), entries.len());
        }
        Ok(faces)
    }

    /// Shows `visit` the files `size` at a time, with the place of the first. The next batch is read
    /// meanwhile, so that neither a GPU nor a disk waits for the other's work.
    pub(crate) fn align_in_batches(
        &self,
        entries: &[Entry],
        size: usize,
        mut visit: impl FnMut(usize, Vec<Result<Face>>) -> Result<()>,
    ) -> Result<()> {
        let mut ahead = Vec::new();
        for (index, batch) in entries.chunks(size).enumerate() {
            let mut faces: Vec<_> = ahead.drain(..).map_while(std::convert::identity).collect();
            faces.extend(self.align_all(&batch[faces.len()..])?);
            // Only this thread can load the detector, so files that need it first are left for their turn.
            let cutter = self.cutter();
            let align = |entry| cutter.face(entry).transpose();
            let next = entries.chunks(size).nth(index + 1).unwrap_or_default();
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| ahead.par_extend(next.par_iter().map(align)));
                visit(index * size, faces)
            })?;
        }
        Ok(())
    }

    /// Aligns one file.
    pub fn align(&self, entry: &Entry) -> Result<Face> {
        self.align_all(std::slice::from_ref(entry))?.remove(0)
    }

    /// Aligns images of other people for a gallery, in grey. Those with no single face are named and left out.
    pub fn distractors(&self, entries: &[Entry]) -> Result<Vec<Face>> {
        let mut faces = Vec::new();
        for face in self.align_all(entries)? {
            match face {
                Ok(face) => faces.push(face.grey()),
                Err(error @ Error::Unaligned { .. }) => tracing::warn!("left out the distractor {error}"),
                Err(error) => return Err(error),
            }
        }
        Ok(faces)
    }

    fn cutter(&self) -> Cutter<'a> {
        let Self { runtime, alignment, placement, crops } = *self;
        Cutter { detector: runtime.loaded_detector(), alignment, placement, crops }
    }
}

/// The part of an aligner that threads can share. Each holds one raw scan at a time.
struct Cutter<'a> {
    detector: Option<&'a Detector>,
    alignment: Alignment,
    placement: Placement,
    crops: &'a [Frame],
}

impl Cutter<'_> {
    /// A file's face, or `None` if that takes the detector and it is not loaded.
    fn face(&self, entry: &Entry) -> Result<Option<Face>> {
        let image = Image::open(&entry.path)?;
        let given = match (entry.eyes, self.placement) {
            (_, Placement::Aligned) => return self.as_given(entry, &image).map(Some),
            (None, Placement::Within(own)) if (image.width(), image.height()) == (own.width, own.height) => {
                Some(own.eyes)
            }
            (eyes, _) => eyes,
        };
        let located = match (given, self.detector) {
            (Some(eyes), _) => Located { face: FaceLocation::given(&image, eyes, entry.inverted), others: 0 },
            (None, Some(detector)) => detector
                .locate(&image)
                .map_err(|cause| Error::Unaligned { path: entry.path.clone(), cause })?,
            (None, None) => return Ok(None),
        };
        let frame = self.alignment.frame().ok_or(Error::OnlyAligned { size: self.alignment.size() })?;
        Face::cut(entry, &image, located, frame, self.crops).map(Some)
    }

    fn as_given(&self, entry: &Entry, image: &Image) -> Result<Face> {
        let (path, found, expected) =
            (entry.path.clone(), (image.width(), image.height()), self.alignment.size());
        if (found.0 * expected.1).abs_diff(found.1 * expected.0) > found.0.max(found.1) {
            return Err(Error::WrongSize { path, found, expected });
        }
        // Eyes that are not known are near enough to where the usual frame has them.
        let frame = self.alignment.frame().unwrap_or_default();
        let eyes_at = |(width, height): (usize, usize)| {
            frame.eyes.map(|Point { x, y }| Point {
                x: x * width as f32 / frame.width as f32,
                y: y * height as f32 / frame.height as f32,
            })
        };
        let eye_distance = eyes_at(found).right.x - eyes_at(found).left.x;
        if found.0 < expected.0 && eye_distance < FaceLocation::MIN_EYE_DISTANCE {
            return Err(Error::Unaligned { path, cause: hfr_align::Error::TooSmall { eye_distance } });
        }
        let face = image.resize(expected.0, expected.1);
        let is_inverted = FaceLocation::given(&face, eyes_at(expected), entry.inverted).inverted;
        Ok(Face::new(entry.clone(), if is_inverted { face.inverted() } else { face }))
    }
}
