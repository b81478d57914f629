//! The faces and sizes that the rows work on.

use std::cell::OnceCell;
use std::path::Path;

use anyhow::{Result, bail};
use hfr::pipeline::Training;
use hfr::{FaceSet, Model, Recipe, Runtime, Side};
use hfr_data::{Image, Split};
use hfr_linalg::Matrix;

use crate::sets::Sets;

const TRAINING_SUBJECTS: usize = 88;

pub struct Workload<'a> {
    pub runtime: &'a Runtime,
    /// A folder that is deleted afterwards.
    pub scratch: &'a Path,
    /// CUHK's 188 people, or as many generated ones.
    pub faces: FaceSet,
    pub train: FaceSet,
    pub test: FaceSet,
    pub quick: bool,
    data: Option<&'a Path>,
    model: OnceCell<Model>,
}

impl<'a> Workload<'a> {
    pub fn new(runtime: &'a Runtime, data: Option<&'a Path>, scratch: &'a Path, quick: bool) -> Result<Self> {
        let mut sets = Sets::new(runtime, data.unwrap_or(scratch))?;
        let name = if data.is_some() { "cuhk" } else { "generated" };
        if let Some(remedy) = sets.remedy(&[name]) {
            bail!("there are no faces to time: {remedy}, or leave out --data to use generated ones");
        }
        let faces = sets.faces(name, sets.frame("cuhk"))?;
        faces.require_subjects(TRAINING_SUBJECTS + 12)?;
        let (official, mut subjects) = (faces.subjects_in(Split::Train), faces.subjects());
        subjects.sort_by_key(|subject| !official.iter().any(|name| name == subject));
        let (train, test) = subjects.split_at(TRAINING_SUBJECTS);
        let (train, test) = if quick { (&train[..12], &test[..8]) } else { (train, test) };
        let (train, test) = (faces.select(train), faces.select(test));
        Ok(Self { runtime, scratch, faces, train, test, data, quick, model: OnceCell::new() })
    }

    pub fn faces_name(&self) -> &'static str {
        if self.data.is_some() { "CUHK" } else { "generated" }
    }

    /// The full size, or the one for `--quick`.
    pub fn size(&self, full: usize, quick: usize) -> usize {
        if self.quick { quick } else { full }
    }

    /// CUFSF, if the data folder has it.
    pub fn larger_set(&self) -> Result<Option<FaceSet>> {
        let Some(data) = self.data.filter(|data| !self.quick && data.join("cufsf").is_dir()) else {
            return Ok(None);
        };
        let mut sets = Sets::new(self.runtime, data)?;
        sets.faces("cufsf", sets.frame("cufsf")).map(Some)
    }

    /// The `viewed` recipe, fitted to the training faces on the CPU.
    pub fn model(&self) -> Result<&Model> {
        if let Some(model) = self.model.get() {
            return Ok(model);
        }
        let model = Training::on(&self.train).fit(self.runtime, &Recipe::open("viewed")?)?;
        Ok(self.model.get_or_init(|| model))
    }
}

/// One side's image of each pair.
pub fn images(faces: &FaceSet, side: Side) -> Vec<&Image> {
    faces.paired(side).into_iter().map(|face| &*face.image).collect()
}

/// A row of levels for each image.
pub fn levels<'a>(images: impl IntoIterator<Item = &'a Image>) -> Matrix {
    Matrix::from_rows(images.into_iter().map(Image::values))
}

/// A number with commas between its thousands.
pub fn counted(number: usize) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", counted(number / 1000), number % 1000)
    }
}
