//! Every face in some images, as a manifest to edit and enroll.

mod drawing;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use hfr_align::{Detector, FaceLocation};
use hfr_data::{Entry, Image, Point};
use rayon::prelude::*;

use super::inputs::BATCH;
use super::outputs::Output;
use crate::pipeline::Runtime;
use crate::workflows::{Protected, Skipped};
use crate::{Error, Result, progress};

const OUTPUT: Output = Output { command: "hfr faces" };
/// The manifest column that holds a face's number in its image.
const NUMBER_COLUMN: &str = "face";

/// The faces found in some files.
#[derive(Debug, Default)]
pub struct FoundFaces {
    /// One for each face, with its eyes. In a file with several, the largest comes first, and each subject's
    /// name ends in its face's number.
    pub entries: Vec<Entry>,
    /// How many files were looked at.
    pub files: usize,
    /// The files that could not be read or show no face.
    pub skipped: Vec<Skipped>,
}

/// Finds every face in each image, and writes the images with their faces numbered under `draw`, if it is given.
///
/// # Errors
///
/// If the detector cannot be had, or a picture cannot be written.
pub fn find_faces(runtime: &Runtime, images: &[Entry], draw: Option<&Path>) -> Result<FoundFaces> {
    let mut seen = HashSet::new();
    let images: Vec<Entry> = images.iter().filter(|image| seen.insert(&image.path)).cloned().collect();
    if images.is_empty() {
        return Err(Error::NoInputs);
    }
    let pictures = draw.map(|out| OUTPUT.paths(&images, out, &Protected::default())).transpose()?;
    let detector = runtime.detector()?;
    let mut found = FoundFaces { files: images.len(), ..FoundFaces::default() };
    for (start, batch) in (0..).step_by(BATCH).zip(images.chunks(BATCH)) {
        let examine = |(place, file): (usize, &Entry)| {
            let picture = pictures.as_ref().map(|pictures| &pictures[start + place]);
            examine(detector, file, picture)
        };
        let results: Vec<_> = batch.par_iter().enumerate().map(examine).collect::<Result<_>>()?;
        for (file, result) in batch.iter().zip(results) {
            match result {
                Ok(entries) => found.entries.extend(entries),
                Err(cause) => found.skipped.push(Skipped { path: file.path.clone(), cause }),
            }
        }
        progress("finding faces", start + batch.len(), images.len());
    }
    Ok(found)
}

/// The rows of one file. The outer error stops everything, and the inner one concerns this file.
fn examine(detector: &Detector, file: &Entry, picture: Option<&PathBuf>) -> Result<Result<Vec<Entry>>> {
    let (image, faces) = match faces_of(detector, file) {
        Ok(found) => found,
        Err(cause) => return Ok(Err(cause)),
    };
    if let Some(path) = picture {
        OUTPUT.save(&drawing::numbered(&image, &faces), &file.path, path)?;
    }
    let row = |(number, face): (usize, &FaceLocation)| {
        let mut row = file.clone();
        if faces.len() > 1 {
            row.subject = format!("{}-{number}", file.subject);
        }
        let tenths = |value: f32| (value * 10.0).round() / 10.0;
        row.eyes = Some(face.eyes.map(|Point { x, y }| Point { x: tenths(x), y: tenths(y) }));
        // Left empty where a reader of the manifest would find the same, as for any ordinary image.
        let seems_inverted = FaceLocation::given(&image, face.eyes, None).inverted;
        row.inverted = (face.inverted || seems_inverted).then_some(face.inverted);
        row.attributes.insert(NUMBER_COLUMN.into(), number.to_string());
        row
    };
    Ok(Ok((1..).zip(&faces).map(row).collect()))
}

fn faces_of(detector: &Detector, file: &Entry) -> Result<(Image, Vec<FaceLocation>)> {
    let image = Image::open(&file.path)?;
    let faces = match detector.faces(&image) {
        // This says why: there is no face, or only one that is too small.
        Ok(faces) if faces.is_empty() => detector.locate(&image).map(|located| vec![located.face]),
        faces => faces,
    };
    Ok((image, faces.map_err(|cause| Error::Unaligned { path: file.path.clone(), cause })?))
}
