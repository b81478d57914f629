//! Running an extractor in batches, through the cache.

use std::ops::Deref;

use hfr_align::Frame;
use hfr_data::Image;
use hfr_features::Extractor;
use hfr_linalg::Matrix;
use hfr_store::{Cache, Key};
use rayon::prelude::*;

use crate::pipeline::Runtime;
use crate::{Error, Result, progress};

const STAGE: &str = "features";

/// Images in one call of an extractor: enough to fill a GPU, and little to lose when a run is killed.
pub(crate) const BATCH: usize = 128;

/// An extractor that is ready to run.
pub struct LoadedExtractor {
    extractor: Box<dyn Extractor>,
    crop: Option<Frame>,
    key: Key,
    is_cached: bool,
}

impl Deref for LoadedExtractor {
    type Target = dyn Extractor;

    fn deref(&self) -> &Self::Target {
        &*self.extractor
    }
}

impl LoadedExtractor {
    pub(super) fn new(extractor: Box<dyn Extractor>, crop: Option<Frame>, key: Key, is_cached: bool) -> Self {
        Self { extractor, crop, key, is_cached }
    }

    /// The frame that its faces are cut in from their originals, unless it takes them in the recipe's.
    pub fn crop(&self) -> Option<Frame> {
        self.crop
    }

    /// A hash of all that a row depends on besides its image: code, settings, weights and device.
    pub fn key(&self) -> Key {
        self.key
    }

    /// A matrix for each of the extractor's maps, with a row for each image.
    ///
    /// # Errors
    ///
    /// If the extractor fails, or breaks the promises of [`Extractor`].
    pub fn cached_maps(&self, runtime: &Runtime, images: &[&Image]) -> Result<Vec<Matrix>> {
        let cache = if self.is_cached { &runtime.cache } else { &Cache::default() };
        let mut maps = vec![Vec::new(); self.maps().len()];
        let mut lengths = None;
        for (index, batch) in images.chunks(BATCH).enumerate() {
            for rows in self.cached_rows(cache, batch)? {
                let lengths = lengths.get_or_insert_with(|| Vec::from_iter(rows.iter().map(Vec::len)));
                if !rows.iter().map(Vec::len).eq(lengths.iter().copied()) {
                    return Err(self.misbehaved());
                }
                for (map, row) in maps.iter_mut().zip(rows) {
                    map.reserve_exact(images.len() * row.len() - map.len());
                    map.extend(row);
                }
            }
            if images.len() > BATCH {
                progress(&self.name(), index * BATCH + batch.len(), images.len());
            }
        }
        let matrix =
            |values: Vec<f32>| Matrix::from_vec(images.len(), values.len() / images.len().max(1), values);
        Ok(maps.into_iter().map(matrix).collect())
    }

    /// For each image, its row in each map.
    fn cached_rows(&self, cache: &Cache, images: &[&Image]) -> Result<Vec<Vec<Vec<f32>>>> {
        let key = self.key;
        let keys: Vec<Key> = images.par_iter().map(|image| key.and(image)).collect();
        cache.get_or_compute_each(STAGE, &keys, |missing| {
            let maps = self.extract_maps(&missing.iter().map(|&index| images[index]).collect::<Vec<_>>())?;
            if maps.len() != self.maps().len() || maps.iter().any(|map| map.rows() != missing.len()) {
                return Err(self.misbehaved());
            }
            Ok((0..missing.len()).map(|row| maps.iter().map(|map| map.row(row).to_vec()).collect()).collect())
        })
    }

    fn misbehaved(&self) -> Error {
        Error::Misbehaved {
            method: self.name(),
            promise: "a row of one length for each image in each of its maps",
        }
    }
}
