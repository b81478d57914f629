//! Some faces, and the maps of them that one matcher takes.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use hfr_data::Image;
use hfr_features::Layout;
use hfr_linalg::Matrix;
use hfr_store::Key;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::pipeline::{Alignment, Branch, Face, LoadedExtractor, Runtime, Side};
use crate::{Error, Result};

/// One map of features of some faces.
#[derive(Debug, Clone)]
pub struct Map {
    /// The extractor's name for it.
    pub name: String,
    /// How a row is laid out over the face, if the extractor says.
    pub layout: Option<Layout>,
    /// The width and height, if a row is an image's pixels.
    pub shape: Option<(usize, usize)>,
    /// A row for each face.
    pub features: Matrix,
}

/// A branch of a recipe and a map of its extractor, both counted from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct MapPlace {
    pub branch: usize,
    /// `None` stands for every map.
    pub map: Option<usize>,
}

#[derive(Clone, Copy)]
struct Place {
    branch: usize,
    map: usize,
}

const NO_SUCH_MAP: Error = Error::DamagedModel { cause: "it has a matcher for a map that is not there" };

/// Faces whose features are extracted when first asked for. Branches that name the same extractor share one pass.
pub(crate) struct Extraction<'a> {
    runtime: &'a Runtime,
    alignment: Alignment,
    branches: &'a [Branch],
    faces: &'a [Face],
    sides: Vec<Side>,
    extracted: RefCell<HashMap<Pass, Rc<Vec<Matrix>>>>,
}

/// The keys of the two sides' extractors, and whether they were shown mirror images.
type Pass = ([Key; 2], bool);

impl<'a> Extraction<'a> {
    pub fn new(
        runtime: &'a Runtime,
        alignment: Alignment,
        branches: &'a [Branch],
        faces: &'a [Face],
        sides: Vec<Side>,
    ) -> Self {
        Self { runtime, alignment, branches, faces, sides, extracted: RefCell::default() }
    }

    /// Some maps of all its faces.
    pub fn select(&self, wanted: &[MapPlace]) -> Result<FaceMaps<'_>> {
        let mut places = Vec::new();
        for &MapPlace { branch, map } in wanted {
            let maps = 0..self.extractor(branch, Side::Reference)?.maps().len();
            places
                .extend(map.map_or(maps, |map| map..map.saturating_add(1)).map(|map| Place { branch, map }));
        }
        if places.is_empty() {
            return Err(NO_SUCH_MAP);
        }
        Ok(FaceMaps { extraction: self, places, rows: (0..self.faces.len()).collect() })
    }

    fn extractor(&self, branch: usize, side: Side) -> Result<Rc<LoadedExtractor>> {
        self.branches[branch].extractor(self.runtime, self.alignment, side)
    }

    /// The same key for two branches whose features are the same.
    fn key(&self, branch: usize) -> Result<[Key; 2]> {
        Ok([self.extractor(branch, Side::Probe)?.key(), self.extractor(branch, Side::Reference)?.key()])
    }

    fn images(&self, branch: usize, rows: &[usize]) -> Result<Vec<Arc<Image>>> {
        let crops =
            [self.extractor(branch, Side::Probe)?.crop(), self.extractor(branch, Side::Reference)?.crop()];
        let Self { faces, sides, alignment, .. } = self;
        let image = |&row: &usize| match crops[sides[row] as usize] {
            Some(frame) => faces[row].crop(*alignment, frame),
            None => Ok(Arc::clone(&faces[row].image)),
        };
        rows.par_iter().map(image).collect()
    }

    /// Every map of a branch, for an image of each of `rows`.
    fn extract(&self, branch: usize, rows: &[usize], images: &[&Image]) -> Result<Vec<Matrix>> {
        if self.branches[branch].probe_features.is_none() {
            return self.extractor(branch, Side::Reference)?.cached_maps(self.runtime, images);
        }
        let of_side = |side| {
            let own = rows.iter().zip(images).filter(|&(&row, _)| self.sides[row] == side);
            self.extractor(branch, side)?
                .cached_maps(self.runtime, &Vec::from_iter(own.map(|(_, &image)| image)))
        };
        let (probes, references) = (of_side(Side::Probe)?, of_side(Side::Reference)?);
        let agree = |(a, b): (&Matrix, &Matrix)| a.cols() == b.cols() || a.rows().min(b.rows()) == 0;
        if probes.len() != references.len() || !probes.iter().zip(&references).all(agree) {
            let cause = "its maps differ in number or length from those of `features`; give a network of the same shape";
            return Err(Error::Recipe { origin: "`probe-features`".into(), cause: cause.into() });
        }
        let interleave = |(probes, references): (&Matrix, &Matrix)| {
            let mut sides = [probes.iter_rows(), references.iter_rows()];
            Matrix::from_rows(rows.iter().filter_map(|&row| sides[self.sides[row] as usize].next()))
        };
        Ok(probes.iter().zip(&references).map(interleave).collect())
    }

    fn all_rows(&self, branch: usize, mirrored: bool) -> Result<Rc<Vec<Matrix>>> {
        let key = (self.key(branch)?, mirrored);
        if let Some(maps) = self.extracted.borrow().get(&key) {
            return Ok(Rc::clone(maps));
        }
        let rows = Vec::from_iter(0..self.faces.len());
        let mut images = self.images(branch, &rows)?;
        if mirrored {
            images.par_iter_mut().for_each(|image| *image = image.mirror().into());
        }
        let maps =
            Rc::new(self.extract(branch, &rows, &Vec::from_iter(images.iter().map(|image| &**image)))?);
        self.extracted.borrow_mut().insert(key, Rc::clone(&maps));
        Ok(maps)
    }

    fn labelled(&self, Place { branch, map }: Place, features: Option<Matrix>) -> Result<Map> {
        let extractor = self.extractor(branch, Side::Reference)?;
        let size @ (width, height) =
            extractor.crop().map_or(self.alignment.size(), |crop| (crop.width, crop.height));
        let (name, features) = (extractor.maps().into_iter().nth(map).zip(features)).ok_or(NO_SUCH_MAP)?;
        let layout = extractor.layouts(width, height).and_then(|layouts| layouts.get(map).copied());
        Ok(Map { name, layout, shape: self.branches[branch].features.shape(size), features })
    }
}

/// Some faces as one matcher sees them. Nothing is computed until it is asked for.
#[derive(Clone)]
pub struct FaceMaps<'a> {
    extraction: &'a Extraction<'a>,
    places: Vec<Place>,
    /// Places among the extraction's faces.
    rows: Vec<usize>,
}

impl<'a> FaceMaps<'a> {
    /// The weights, device and cache in use.
    pub fn runtime(&self) -> &'a Runtime {
        self.extraction.runtime
    }

    /// How the faces are aligned.
    pub fn alignment(&self) -> Alignment {
        self.extraction.alignment
    }

    /// The faces, in the order of every matrix's rows.
    pub fn faces(&self) -> Vec<&'a Face> {
        self.rows.iter().map(|&row| &self.extraction.faces[row]).collect()
    }

    /// The branch of each of the matcher's maps.
    pub fn branches(&self) -> Vec<&'a Branch> {
        self.places.iter().map(|place| &self.extraction.branches[place.branch]).collect()
    }

    /// Each face as the extractor of the matcher's `map`th map is given it: in the recipe's frame, or in the branch's crop.
    ///
    /// # Errors
    ///
    /// If a face's file can no longer be read.
    pub fn images(&self, map: usize) -> Result<Vec<Arc<Image>>> {
        self.extraction.images(self.places[map].branch, &self.rows)
    }

    /// The matcher's maps, before any PCA. There is one unless it [needs all maps](crate::pipeline::Needs::all_maps).
    ///
    /// # Errors
    ///
    /// If an extractor fails.
    pub fn maps(&self) -> Result<Vec<Map>> {
        self.kept_maps(false)
    }

    /// The maps of the faces' mirror images. Like [`FaceMaps::maps`], they are extracted once for all matchers.
    ///
    /// # Errors
    ///
    /// If an extractor fails.
    pub fn mirrored_maps(&self) -> Result<Vec<Map>> {
        self.kept_maps(true)
    }

    fn kept_maps(&self, mirrored: bool) -> Result<Vec<Map>> {
        let map = |&place: &Place| {
            let all = self.extraction.all_rows(place.branch, mirrored)?;
            self.extraction.labelled(place, all.get(place.map).map(|map| map.select_rows(&self.rows)))
        };
        self.places.iter().map(map).collect()
    }

    /// The maps of altered copies, such as mirror images. The `i`th is `alter(i, image)` of the face at `rows[i]`.
    ///
    /// Nothing is kept, so a large set can be gone through a part at a time.
    ///
    /// # Errors
    ///
    /// If an extractor fails.
    pub fn maps_of_copies(
        &self,
        rows: &[usize],
        alter: impl Fn(usize, &Image) -> Image + Sync,
    ) -> Result<Vec<Map>> {
        let (extraction, mut extracted, mut maps) = (self.extraction, HashMap::new(), Vec::new());
        let rows: Vec<usize> = rows.iter().map(|&row| self.rows[row]).collect();
        for &place in &self.places {
            let key = extraction.key(place.branch)?;
            let all = match extracted.remove(&key) {
                Some(all) => all,
                None => {
                    let images = extraction.images(place.branch, &rows)?;
                    let copies: Vec<Image> =
                        images.par_iter().enumerate().map(|(index, image)| alter(index, image)).collect();
                    extraction.extract(place.branch, &rows, &Vec::from_iter(&copies))?
                }
            };
            maps.push(extraction.labelled(place, all.get(place.map).cloned())?);
            extracted.insert(key, all);
        }
        Ok(maps)
    }

    /// The faces at these places.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        Self { rows: rows.iter().map(|&row| self.rows[row]).collect(), places: self.places.clone(), ..*self }
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }
}
