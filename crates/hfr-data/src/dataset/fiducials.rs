//! The fiducial-point files that come with CUHK's sketch sets.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::entry::annotated_eyes;
use super::walk::{has_extension, name_of};
use crate::{Error, Eyes};

/// Far more than 35 points take.
const MAX_BYTES: u64 = 1 << 16;

/// Point files by their path in lower case, without extensions.
pub(super) struct PointFiles(HashMap<PathBuf, PathBuf>);

impl PointFiles {
    pub(super) fn among(files: Vec<PathBuf>) -> Self {
        let files = files.into_iter().filter(|file| has_extension(file, &["dat", "3pts"]));
        Self(files.map(|file| (key(&file), file)).collect())
    }

    /// The eyes of an image under a modality's folder, from a file of its name that lies beside it or, for
    /// `photos/` and `sketches/`, in the makers' `photo_points/` and `sketch_points/`.
    pub(super) fn eyes(&self, folder: &Path, image: &Path) -> Result<Option<Eyes>, Error> {
        if self.0.is_empty() {
            return Ok(None);
        }
        let makers = match name_of(folder).to_lowercase().as_str() {
            "photo" | "photos" => Some("photo_points"),
            "sketch" | "sketches" => Some("sketch_points"),
            _ => None,
        };
        let apart = makers.zip(image.strip_prefix(folder).ok());
        let apart = apart.map(|(makers, within)| folder.with_file_name(makers).join(within));
        let file = self.0.get(&key(image)).or_else(|| self.0.get(&key(&apart?)));
        file.map(|file| read(file)).transpose()
    }
}

fn key(path: &Path) -> PathBuf {
    path.with_extension("").to_string_lossy().to_lowercase().into()
}

fn read(path: &Path) -> Result<Eyes, Error> {
    let malformed = || Error::Fiducials { path: path.into() };
    if path.metadata().map_err(Error::reading(path))?.len() > MAX_BYTES {
        return Err(malformed());
    }
    let bytes = fs::read(path).map_err(Error::reading(path))?;
    parse(&encoding_rs::UTF_8.decode(&bytes).0).ok_or_else(malformed)
}

/// CUFSF's files hold the eyes and the mouth. CUFS's hold 35 points, of which the 17th and 19th are the eyes.
fn parse(text: &str) -> Option<Eyes> {
    let number = |word: &str| word.parse::<f32>().ok().filter(|value| value.is_finite());
    let numbers: Vec<f32> = text.split_whitespace().map(number).collect::<Option<_>>()?;
    // Lines of `x y z` or `index x y` would otherwise be paired off across lines.
    if text.trim_start().lines().skip(1).any(|line| line.split_whitespace().count() % 2 == 1) {
        return None;
    }
    // An odd number out can only be a count of the points, ahead of them.
    let points = match numbers.as_rchunks::<2>() {
        ([], points) => points,
        ([count], points) if *count == points.len() as f32 => points,
        _ => return None,
    };
    let ([x1, y1], [x2, y2]) = match points.len() {
        2 | 3 => (points[0], points[1]),
        35 => (points[16], points[18]),
        _ => return None,
    };
    Some(annotated_eyes([x1, y1, x2, y2], false))
}
