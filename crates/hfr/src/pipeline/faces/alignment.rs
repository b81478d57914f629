//! Putting each face where a model expects it.

use hfr_align::{Detector, FaceLocation, Frame, Located};
use hfr_data::{Entry, Eyes, Image};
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

/// An image, aligned unless it takes the detector to do so.
enum Step {
    Aligned(Face),
    Detect(Image, Frame),
}

impl<'a> Aligner<'a> {
    /// An aligner that cuts no other crop ahead of time.
    pub fn new(runtime: &'a Runtime, alignment: Alignment, placement: Placement) -> Self {
        Self { runtime, alignment, placement, crops: &[] }
    }

    /// Aligns files in parallel. The outer error stops everything, and an inner one concerns one file.
    pub fn align_all(&self, entries: &[Entry]) -> Result<Vec<Result<Face>>> {
        let Self { alignment, placement, crops, .. } = *self;
        let mut faces = Vec::with_capacity(entries.len());
        // Few at a time, since raw scans are large. The detector is loaded only if a file needs it.
        for batch in entries.chunks(8 * rayon::current_num_threads()) {
            let steps: Vec<_> =
                batch.par_iter().map(|entry| open(entry, alignment, placement, crops)).collect();
            let needs_detector = steps.iter().any(|step| matches!(step, Ok(Step::Detect(..))));
            let detector = needs_detector.then(|| self.runtime.detector()).transpose();
            let detector = detector.map_err(|cause| Error::NoDetector(cause.into()))?;
            faces.par_extend(
                steps.into_par_iter().zip(batch).map(|(step, entry)| finish(step?, entry, detector, crops)),
            );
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
        let (Self { alignment, placement, crops, .. }, mut ahead) = (*self, Vec::new());
        for (index, batch) in entries.chunks(size).enumerate() {
            let mut faces: Vec<_> = ahead.drain(..).map_while(std::convert::identity).collect();
            faces.extend(self.align_all(&batch[faces.len()..])?);
            // Only this thread can load the detector, so files that need it first are left for their turn.
            let detector = self.runtime.loaded_detector();
            let align = |entry| match open(entry, alignment, placement, crops) {
                Ok(Step::Detect(..)) if detector.is_none() => None,
                step => Some(step.and_then(|step| finish(step, entry, detector, crops))),
            };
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
}

fn open(entry: &Entry, alignment: Alignment, placement: Placement, crops: &[Frame]) -> Result<Step> {
    let image = Image::open(&entry.path)?;
    let (found, expected) = ((image.width(), image.height()), alignment.size());
    let wrong_size = || Error::WrongSize { path: entry.path.clone(), found, expected };
    if placement == Placement::Aligned {
        let same_shape = (found.0 * expected.1).abs_diff(found.1 * expected.0) <= found.0.max(found.1);
        return if same_shape {
            Ok(Step::Aligned(Face::new(entry.clone(), image.resize(expected.0, expected.1))))
        } else {
            Err(wrong_size())
        };
    }
    if matches!(alignment, Alignment::AsGiven { .. }) && found == expected {
        return Ok(Step::Aligned(Face::new(entry.clone(), image)));
    }
    let frame = alignment.frame().ok_or_else(wrong_size)?;
    let face = match (entry.eyes, placement) {
        (Some(eyes), _) => FaceLocation::given(&image, eyes, entry.inverted),
        (None, Placement::Within(own)) if found == (own.width, own.height) => own.eyes.into(),
        _ => return Ok(Step::Detect(image, frame)),
    };
    Face::cut(entry, &image, Located { face, others: 0 }, frame, crops).map(Step::Aligned)
}

fn finish(step: Step, entry: &Entry, detector: Option<&Detector>, crops: &[Frame]) -> Result<Face> {
    let (image, frame) = match step {
        Step::Aligned(face) => return Ok(face),
        Step::Detect(image, frame) => (image, frame),
    };
    let located = detector.expect("it is loaded for a batch that needs it").locate(&image);
    let located = located.map_err(|cause| Error::Unaligned { path: entry.path.clone(), cause })?;
    Face::cut(entry, &image, located, frame, crops)
}
