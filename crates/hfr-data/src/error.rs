//! What can go wrong, each in one line with its cause and remedy.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use crate::MAX_PIXELS;

/// Why bytes are not an image, or an image could not become bytes.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // The messages say it.
pub enum ImageError {
    #[error("not a JPEG, PNG, TIFF, BMP, GIF, PGM/PPM or WebP image; convert it to one of these")]
    UnknownFormat,
    #[error("the name does not end in .png, .jpg, .tif, .bmp, .pgm, .ppm or .webp; choose one of these")]
    UnknownExtension,
    #[error("the image is truncated or damaged ({0}); copy or export it again")]
    Damaged(String),
    #[error("this kind of image cannot be read ({0}); save it as PNG")]
    Unsupported(String),
    #[error("the image cannot be saved in this format ({0}); save it as PNG")]
    Unwritable(String),
    #[error("{width}x{height} pixels is over the limit of {} million; scale the image down", MAX_PIXELS / 1_000_000)]
    TooManyPixels { width: u32, height: u32 },
    #[error("{bytes} bytes is over the limit of {limit} for an image file; scale the image down")]
    FileTooLarge { bytes: u64, limit: u64 },
    #[error(
        "reading it takes {} MB of memory, which is more than is at hand; scale the image down, or allow more \
         memory", .bytes.div_ceil(1_000_000)
    )]
    OutOfMemory { bytes: u64 },
    #[error("this TIFF has {count} pages; save each page as a file of its own")]
    SeveralPages { count: usize },
    #[error("this is an animation of several frames; save the frame with the face as a file of its own")]
    Animation,
}

impl ImageError {
    pub(crate) fn unwritable(cause: image::ImageError) -> Self {
        Self::Unwritable(one_line(cause))
    }
}

impl From<image::ImageError> for ImageError {
    fn from(cause: image::ImageError) -> Self {
        match cause {
            image::ImageError::Unsupported(_) => Self::Unsupported(one_line(cause)),
            _ => Self::Damaged(one_line(cause)),
        }
    }
}

impl From<tiff::TiffError> for ImageError {
    fn from(cause: tiff::TiffError) -> Self {
        match cause {
            tiff::TiffError::UnsupportedError(_) => Self::Unsupported(one_line(cause)),
            _ => Self::Damaged(one_line(cause)),
        }
    }
}

fn one_line(cause: impl Display) -> String {
    cause.to_string().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Why a file, a folder or a data set could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // The messages say it.
pub enum Error {
    #[error("cannot read {path}: {cause}; check the path and its permissions")]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {path}: {cause}; {}", hfr_base::io_remedy(.cause))]
    Write { path: PathBuf, cause: io::Error },
    #[error("{path}: {cause}")]
    Image { path: PathBuf, cause: ImageError },
    #[error("{path} holds no images; put JPEG, PNG, TIFF, BMP, GIF, PGM/PPM or WebP files in it")]
    NoImages { path: PathBuf },
    #[error(
        "{path} has no sub-folder with images; give it one for each modality, such as photos/ and sketches/, \
         or a manifest.csv"
    )]
    NoModalities { path: PathBuf },
    #[error(
        "{path} is in a sub-folder, which may be a person or only a batch; pass --subject-from folder if \
         folders name people, or --subject-from file if files do"
    )]
    SubjectUnclear { path: PathBuf },
    #[error(
        "{first} and {second} have one name but may not be one person; keep one folder for each person, or \
         name the subjects in a manifest"
    )]
    FoldersAlike { first: PathBuf, second: PathBuf },
    #[error(
        "{first} and {second} are in different folders, but would both be subject {subject:?}; pass \
         --subject-from folder if folders name people, --subject-from file if files do, or name the subjects in \
         a manifest"
    )]
    StemsAlike { subject: String, first: PathBuf, second: PathBuf },
    #[error(
        "subject {subject:?} is in both train ({train}) and test ({test}); keep each person on one side, and \
         give different people different names"
    )]
    SubjectInBothSplits { subject: String, train: PathBuf, test: PathBuf },
    #[error("{path}: {cause}")]
    Manifest { path: PathBuf, cause: ManifestError },
    #[error("{path}, line {line}: {cause}")]
    ManifestLine { path: PathBuf, line: u64, cause: ManifestError },
    #[error(
        "{path} is not a list of 2, 3 or 35 fiducial points, each `x y`; remove it, or give the eyes in a manifest"
    )]
    Fiducials { path: PathBuf },
    #[error("the data set has no modality {name:?}; choose from {}", .present.join(", "))]
    UnknownModality { name: String, present: Vec<String> },
    #[error("the data set holds only {}; add a second modality, such as sketches beside photos", .present.join(", "))]
    TooFewModalities { present: Vec<String> },
    #[error(
        "which of {} to search with, and which to search in, is unclear; pass --probe-modality and \
         --gallery-modality", .present.join(", ")
    )]
    RolesUnclear { present: Vec<String> },
    #[error("probes and gallery are both {name:?}; choose two different modalities")]
    SameModality { name: String },
    #[error("{path} already exists and would be overwritten; choose an empty folder")]
    Occupied { path: PathBuf },
}

impl Error {
    pub(crate) fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Read { path: path.into(), cause }
    }

    pub(crate) fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Write { path: path.into(), cause }
    }
}

/// What is wrong with a manifest, or with one of its rows.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)] // The messages say it.
pub enum ManifestError {
    #[error("not a UTF-8 text file; give a folder, or a manifest saved as \"CSV UTF-8\"")]
    NotText,
    #[error("a spreadsheet workbook cannot be read as a manifest; save it as \"CSV UTF-8\"")]
    Workbook,
    #[error("{bytes} bytes is over the limit of {limit} for a manifest; split it")]
    TooLarge { bytes: u64, limit: u64 },
    #[error("no header with a `path` column; start the manifest with `path,subject,modality`")]
    NoHeader,
    #[error("no `{0}` column; add it to the header")]
    MissingColumn(&'static str),
    #[error(transparent)]
    Sheet(#[from] hfr_sheet::Error),
    #[error(
        "the column {0:?} looks like an eye position; use left_eye_x, left_eye_y, right_eye_x, right_eye_y"
    )]
    UnknownEyeColumn(String),
    #[error("the name of column {column} is over the limit of {limit} characters; shorten it")]
    LongColumnName { column: usize, limit: usize },
    #[error("no rows below the header; list the images")]
    NoRows,
    #[error("`{0}` is empty; fill it in or remove the row")]
    EmptyCell(&'static str),
    #[error("{0:?} holds a control character; remove it")]
    ControlCharacter(String),
    #[error("the split {0:?} is unknown; write train or test, or leave it empty")]
    Split(String),
    #[error("`{column}` is {value:?}; write pixels as in 1063.5, or leave all four eye positions empty")]
    Coordinate { column: &'static str, value: String },
    #[error("`{column}` is {value:?}; write yes or no, or leave it empty")]
    YesOrNo { column: &'static str, value: String },
    #[error("line {first} says something else of the same file; keep one of the two")]
    Contradiction { first: u64 },
}
