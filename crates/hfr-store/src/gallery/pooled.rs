//! The centre and the scales by which a gallery [pools](crate::pool) its subjects' templates.
//!
//! Both depend on the whole gallery. They are stored, so that a search does not work them out, and a change
//! estimates them again only as often as a large gallery can afford.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hfr_linalg::{Matrix, column_means};
use rayon::prelude::*;
use rusqlite::{OptionalExtension, params};

use super::images::{altered, template_in, to_bytes};
use super::{Attempt, EnrolledImage, Fault, Gallery, Subject};
use crate::Key;
use crate::pooling::{Population, SAMPLE, spread_over, stretch};

/// A gallery of up to this many images is pooled anew in a second or two.
const FEW_IMAGES: u32 = 10_000;
const SUBJECTS_AT_ONCE: usize = 64;

/// When a change estimates the centre and every scale again. Otherwise only its own subjects get new scales.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Estimate {
    /// Once the gallery has grown by a quarter.
    WhenGrown,
    /// Also whenever it is small, so that it scores alike however it was enrolled.
    WhenSmall,
    /// As after an erasure, of which the centre would be a trace.
    Now,
}

#[derive(Debug, Default)]
pub(super) struct Pooling {
    centre: Vec<f32>,
    /// The scales by slot, for format 1, which stores none.
    pub unstored: BTreeMap<usize, f32>,
}

fn templates(images: &[EnrolledImage]) -> Matrix {
    Matrix::from_rows(images.iter().map(|image| &image.template))
}

impl Gallery {
    pub(super) fn subject_at(&self, slot: usize) -> Attempt<Subject> {
        let (name, images) = self.images_at(slot)?;
        let template = match &images[..] {
            [only] => only.template.clone(),
            several => {
                let pooling = self.pooling()?;
                let scale =
                    pooling.unstored.get(&slot).map_or_else(|| self.stored_scale(&name), |&own| Ok(own))?;
                let pooled = stretch(column_means(&templates(several)), &pooling.centre, scale);
                if pooling.centre.is_empty() || self.check_template(&pooled).is_err() {
                    return Err(altered(&name));
                }
                pooled
            }
        };
        Ok(Subject { name, images, template })
    }

    pub(super) fn pooling(&self) -> Attempt<Arc<Pooling>> {
        if let Some(known) = &*self.pooling.borrow() {
            return Ok(known.clone());
        }
        let pooling = match self.format.get() {
            1 => self.pooling_of(&self.pooled_slots()?)?,
            _ => Pooling { centre: self.stored_centre()?.unwrap_or_default().1, ..Pooling::default() },
        };
        Ok(self.pooling.borrow_mut().insert(pooling.into()).clone())
    }

    /// Stores the scales that a change to the `changed` slots calls for, and adds those slots to them.
    pub(super) fn refresh_scales(&self, changed: &mut BTreeSet<usize>, estimate: Estimate) -> Attempt<()> {
        let (slots, mut pooled) = (self.slots()?, Vec::new());
        for &slot in changed.range(..slots) {
            let images = "SELECT count(*) FROM subjects JOIN images ON subject = name WHERE slot = ?";
            pooled.extend((self.count(images, [slot as i64])? > 1).then_some(slot));
        }
        let is_small = || {
            let images =
                self.count("SELECT count(*) FROM (SELECT 1 FROM images LIMIT ?)", [FEW_IMAGES + 1])?;
            Attempt::Ok(images <= FEW_IMAGES as usize)
        };
        let anew = estimate == Estimate::Now
            || match self.stored_centre()? {
                None => !pooled.is_empty(),
                Some((then, _)) => 4 * slots > 5 * then || (estimate == Estimate::WhenSmall && is_small()?),
            };
        if anew {
            pooled = self.pooled_slots()?;
            self.database.execute_batch("DELETE FROM population; DELETE FROM scales")?;
        }
        let Pooling { centre, unstored } = self.pooling_of(&pooled)?;
        if anew && !pooled.is_empty() {
            let (subjects, centre) = (slots as u32, to_bytes(&centre));
            let checksum = Key::of_bytes(&centre).and(&subjects);
            self.database.execute(
                "INSERT INTO population VALUES (?, ?, ?)",
                params![subjects, checksum.as_bytes(), centre],
            )?;
        }
        for (slot, scale) in unstored {
            let name = self.name_at(slot)?;
            self.database
                .prepare_cached("INSERT OR REPLACE INTO scales VALUES (?, ?, ?)")?
                .execute(params![name, Key::of(&(&name, scale)).as_bytes(), scale])?;
        }
        self.pooling.take();
        changed.extend(pooled);
        Ok(())
    }

    /// The slots of the subjects with several images.
    fn pooled_slots(&self) -> Attempt<Vec<usize>> {
        // Counting is far quicker than grouping.
        if self.count("SELECT count(*) FROM images", [])? == self.slots()? {
            return Ok(Vec::new());
        }
        let mut query = self.database.prepare(
            "SELECT slot FROM (SELECT subject FROM images GROUP BY subject HAVING count(*) > 1)
            JOIN subjects ON name = subject",
        )?;
        query.query_and_then([], |row| Ok(row.get::<_, u32>(0)? as usize))?.collect()
    }

    fn pooling_of(&self, slots: &[usize]) -> Attempt<Pooling> {
        if slots.is_empty() {
            return Ok(Pooling::default());
        }
        let templates_at = |&slot: &usize| Attempt::Ok(templates(&self.images_at(slot)?.1));
        let mut query = self.database.prepare_cached("SELECT slot FROM subjects ORDER BY name")?;
        let by_name: Vec<u32> = query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        let sample = Vec::from_iter(spread_over(by_name.len(), SAMPLE).map(|place| by_name[place] as usize));
        let means = sample.iter().map(|slot| Ok(column_means(&templates_at(slot)?)));
        let population = Population::new(Matrix::from_rows(means.collect::<Attempt<Vec<_>>>()?));
        let mut unstored = BTreeMap::new();
        for slots in slots.chunks(SUBJECTS_AT_ONCE) {
            let subjects = slots.iter().map(templates_at).collect::<Attempt<Vec<_>>>()?;
            unstored.par_extend(slots.par_iter().zip(subjects).map(|(&slot, templates)| {
                (slot, population.scale(templates, sample.iter().position(|&other| other == slot)))
            }));
        }
        Ok(Pooling { centre: population.centre, unstored })
    }

    /// The number of subjects when the centre was estimated, and the centre.
    fn stored_centre(&self) -> Attempt<Option<(usize, Vec<f32>)>> {
        let mut query = self.database.prepare_cached("SELECT subjects, checksum, centre FROM population")?;
        let row: Option<(u32, [u8; 32], Vec<u8>)> = query.query_row([], |row| row.try_into()).optional()?;
        let Some((subjects, checksum, bytes)) = row else { return Ok(None) };
        match template_in(&bytes, self.dimensions)
            .filter(|_| Key::of_bytes(&bytes).and(&subjects) == checksum.into())
        {
            Some(centre) => Ok(Some((subjects as usize, centre))),
            None => Err(Fault::Damage("the centre of its subjects was altered".into())),
        }
    }

    fn stored_scale(&self, name: &str) -> Attempt<f32> {
        let mut query =
            self.database.prepare_cached("SELECT checksum, scale FROM scales WHERE subject = ?")?;
        let (checksum, scale): ([u8; 32], f32) = query.query_row([name], |row| row.try_into())?;
        if Key::of(&(name, scale)) == checksum.into() { Ok(scale) } else { Err(altered(name)) }
    }
}
