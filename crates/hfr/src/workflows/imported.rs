//! Features that another program made.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hfr_data::Image;
use hfr_features::Extractor;
use hfr_linalg::Matrix;
use hfr_store::Key;
use serde::{Deserialize, Serialize};

use crate::error::read_file;
use crate::pipeline::{Alignment, Component, ExtractorParams, Face, Runtime};
use crate::workflows::npy;
use crate::{Error, Result};

/// The rows of a `.npy` file, each tied to the face that it describes.
///
/// No recipe file can name them, so they are not registered: put [`Features::new`](crate::pipeline::Features::new) of them in a branch.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ImportedFeatures {
    path: PathBuf,
    /// Stands where a network has the hash of its weights.
    digest: String,
    #[serde(skip)]
    rows: Arc<Rows>,
}

#[derive(Debug)]
struct Rows {
    features: Matrix,
    row_of_image: HashMap<Key, usize>,
}

impl Default for Rows {
    fn default() -> Self {
        Self { features: Matrix::zeros(0, 0), row_of_image: HashMap::new() }
    }
}

impl ImportedFeatures {
    /// Reads a matrix with a row for each image, whose paths the manifest of the same name lists in order.
    ///
    /// `mine.npy` goes with `mine.csv`. Every one of `faces` must have a row.
    pub fn read<'a>(path: &Path, faces: impl IntoIterator<Item = &'a Face>) -> Result<Self> {
        let fail = |cause| Error::Imported { path: path.to_owned(), cause };
        let features = npy::read(&read_file(path)?).map_err(fail)?;
        let listing = path.with_extension("csv");
        let entries = hfr_data::list(&[&listing], Some(hfr_data::SubjectFrom::File))?;
        if entries.len() != features.rows() {
            let (rows, files, listing) = (features.rows(), entries.len(), listing.display());
            return Err(fail(format!(
                "it has {rows} rows, and {listing} lists {files} images; list one for each row"
            )));
        }
        if let Some(row) = features.first_non_finite_row() {
            return Err(fail(format!("row {row} holds NaN or infinity; make the features again")));
        }
        let rows: HashMap<_, _> =
            entries.iter().zip(0..).map(|(entry, row)| (entry.path.canonicalize().ok(), row)).collect();
        let mut row_of_image = HashMap::new();
        for face in faces {
            let file = &face.entry.path;
            let row = file.canonicalize().ok().and_then(|file| rows.get(&Some(file)));
            let row = row.ok_or_else(|| {
                fail(format!("no row for {}; add it to {}", file.display(), listing.display()))
            })?;
            row_of_image.insert(Key::of(&face.image), *row);
        }
        let digest = Key::of(&(&features, row_of_image.iter().collect::<std::collections::BTreeMap<_, _>>()))
            .to_string();
        Ok(Self { path: path.to_owned(), digest, rows: Rows { features, row_of_image }.into() })
    }
}

impl Component for ImportedFeatures {
    const NAME: &'static str = "imported";

    fn source() -> Key {
        Key::of(include_str!("imported.rs"))
    }
}

impl ExtractorParams for ImportedFeatures {
    fn load(&self, _: &Runtime, _: Alignment) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(self.clone()))
    }

    fn is_worth_caching(&self) -> bool {
        false
    }
}

impl Extractor for ImportedFeatures {
    fn name(&self) -> String {
        format!("features of {}", self.path.display())
    }

    fn weights_sha256(&self) -> Option<&str> {
        Some(&self.digest)
    }

    fn extract_maps(&self, images: &[&Image]) -> hfr_features::Result<Vec<Matrix>> {
        let rows: Option<Vec<usize>> =
            images.iter().map(|image| self.rows.row_of_image.get(&Key::of(image)).copied()).collect();
        let rows = rows.ok_or_else(|| hfr_features::Error::Parameter {
            name: "the image",
            value: "one with no imported row".into(),
            allowed: "a listed file, so leave synthesis out".into(),
        })?;
        Ok(vec![self.rows.features.select_rows(&rows)])
    }
}
