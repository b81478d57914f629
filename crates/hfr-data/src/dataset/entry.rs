//! What is known of one image file.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Eyes, Point};

/// One image of one person.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Entry {
    /// The image file.
    pub path: PathBuf,
    /// Who it shows. Always text: `007` and `7` are two people.
    pub subject: String,
    /// Whether the subject is the file's stem only because nothing else named it. See
    /// [`check_stems`](crate::check_stems).
    pub named_by_stem: bool,
    /// The kind of image, in lower case. Empty in a [`list`](crate::list) that does not say.
    pub modality: String,
    /// Its side of the data set's own split, if there is one.
    pub split: Option<Split>,
    /// The eyes, from a manifest or a fiducial-point file, in the file's pixels after its EXIF orientation.
    pub eyes: Option<Eyes>,
    /// Whether it is drawn white on black, if a manifest says.
    pub inverted: Option<bool>,
    /// A manifest's other cells that are not empty, by their headers in lower case.
    pub attributes: BTreeMap<String, String>,
}

impl Entry {
    /// The manifest column that says which images of a subject show one picture, such as a photo and the sketch of it.
    pub const SHOT_COLUMN: &str = "shot";

    /// The picture that it shows or was drawn from: its `shot` in a manifest, or else its name.
    pub fn shot(&self) -> String {
        self.attributes
            .get(Self::SHOT_COLUMN)
            .cloned()
            .unwrap_or_else(|| super::names::subject_of(&self.path))
    }
}

/// A side of a data set's own split.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Split {
    /// People to learn from.
    Train,
    /// People to measure on.
    Test,
}

impl Split {
    /// `train` or `test`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Train => "train",
            Self::Test => "test",
        }
    }

    /// The split that a folder or a cell of this name stands for.
    pub fn named(name: &str) -> Option<Self> {
        match name.to_lowercase().as_str() {
            "train" | "training" => Some(Self::Train),
            "test" | "testing" => Some(Self::Test),
            _ => None,
        }
    }
}

/// What names the subject of an image in a sub-folder.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SubjectFrom {
    /// The folder that holds the image: `alice/2019.jpg`.
    Folder,
    /// The file's stem: `2019/alice.jpg`.
    File,
}

impl FromStr for SubjectFrom {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "folder" => Ok(Self::Folder),
            "file" => Ok(Self::File),
            _ => Err(format!("{text:?} is neither `folder` nor `file`")),
        }
    }
}

/// Eyes from someone's annotation, in which "left" is as often the subject's left as the viewer's.
///
/// Their order therefore cannot say that a face is upside down. Eyes that are more beside than above each
/// other are put in the order that `upside_down` calls for.
pub(super) fn annotated_eyes([x1, y1, x2, y2]: [f32; 4], upside_down: bool) -> Eyes {
    let given = Eyes { left: Point { x: x1, y: y1 }, right: Point { x: x2, y: y2 } };
    let exchanged = Eyes { left: given.right, right: given.left };
    if is_upside_down(if upside_down { exchanged } else { given }) { exchanged } else { given }
}

/// Whether a face is within 45 degrees of standing on its head.
pub(super) fn is_upside_down(Eyes { left, right }: Eyes) -> bool {
    left.x - right.x > (left.y - right.y).abs()
}
