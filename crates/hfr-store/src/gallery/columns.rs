//! The manifests' cells by block and column, and the subjects that conditions select from them.

use std::collections::{BTreeMap, BTreeSet};

use rusqlite::{Row, params};

use super::blocks::SLOTS_IN_BLOCK;
use super::condition::fold;
use super::{Attempt, Condition, EnrolledImage, Fault, Gallery};
use crate::container::encoding;
use crate::{Error, Key, Result};

/// A subject's place in its block, the image's place among the subject's, and the folded text.
type Cell<T> = (u8, u32, T);

/// The cells of one block, by column, each in order.
#[derive(Default, PartialEq)]
pub(super) struct Cells(BTreeMap<String, BTreeSet<Cell<String>>>);

impl Cells {
    pub fn insert(&mut self, slot: usize, images: &[EnrolledImage]) {
        for (place, image) in (0..).zip(images) {
            for (column, text) in &image.details.columns {
                self.0.entry(fold(column)).or_default().insert((offset(slot), place, fold(text)));
            }
        }
    }

    pub fn remove(&mut self, slots: impl Iterator<Item = usize>) {
        let offsets = BTreeSet::from_iter(slots.map(offset));
        self.0.retain(|_, cells| {
            cells.retain(|cell| !offsets.contains(&cell.0));
            !cells.is_empty()
        });
    }
}

fn offset(slot: usize) -> u8 {
    (slot % SLOTS_IN_BLOCK) as u8
}

/// How many subjects some conditions keep.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Selected {
    /// Those that meet the conditions.
    pub subjects: usize,
    /// Those left out only because they have no value in a column, or no number where a range needs one.
    pub lacking: usize,
}

/// The slots that a search covers.
pub(super) struct Selection {
    pub count: Selected,
    /// In order. With no conditions there is no list.
    pub listed: Option<Vec<u32>>,
}

impl Selection {
    pub fn slot(&self, place: usize) -> usize {
        self.listed.as_ref().map_or(place, |slots| slots[place] as usize)
    }
}

impl Gallery {
    /// The columns that a search can be narrowed by, sorted.
    ///
    /// # Errors
    /// If the gallery cannot be read.
    pub fn columns(&self) -> Result<Vec<String>> {
        self.reading(|| self.column_names())
    }

    /// How many subjects meet the conditions.
    ///
    /// # Errors
    /// If the gallery lacks one of their columns.
    pub fn count_where(&self, conditions: &[Condition]) -> Result<Selected> {
        self.reading(|| Ok(self.select(conditions)?.count))
    }

    fn column_names(&self) -> Attempt<Vec<String>> {
        if self.format() == 1 {
            return Ok(Vec::new());
        }
        let mut query = self.database.prepare_cached("SELECT DISTINCT name FROM columns ORDER BY name")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?)
    }

    pub(super) fn select(&self, conditions: &[Condition]) -> Attempt<Selection> {
        let slots = self.slots()?;
        if conditions.is_empty() {
            return Ok(Selection { count: Selected { subjects: slots, lacking: 0 }, listed: None });
        }
        let (present, mut by_column) = (self.column_names()?, BTreeMap::<&str, Vec<&Condition>>::new());
        for condition in conditions {
            if !present.contains(&condition.column) {
                return Err(Error::NoSuchColumn { name: condition.column.clone(), present }.into());
            }
            by_column.entry(&condition.column).or_default().push(condition);
        }
        let (mut listed, mut lacking) = (Vec::new(), 0);
        for first in (0..slots).step_by(SLOTS_IN_BLOCK) {
            let verdicts = self.verdicts(first / SLOTS_IN_BLOCK, &by_column)?;
            for (slot, verdict) in (first..slots).zip(verdicts) {
                listed.extend((verdict == Some(true)).then_some(slot as u32));
                lacking += usize::from(verdict.is_none());
            }
        }
        Ok(Selection { count: Selected { subjects: listed.len(), lacking }, listed: Some(listed) })
    }

    /// For each subject of a block, whether it meets the conditions, or nothing if it lacks the values to tell.
    fn verdicts(
        &self,
        block: usize,
        by_column: &BTreeMap<&str, Vec<&Condition>>,
    ) -> Attempt<[Option<bool>; SLOTS_IN_BLOCK]> {
        let (mut verdicts, mut meeting) = ([Some(false); SLOTS_IN_BLOCK], None::<Vec<(u8, u32)>>);
        let (mut unknown, mut refuted) = ([false; SLOTS_IN_BLOCK], [false; SLOTS_IN_BLOCK]);
        let mut query = self.database.prepare_cached(
            "SELECT block, name, checksum, cells FROM columns WHERE block = ? AND name = ?",
        )?;
        for (column, conditions) in by_column {
            let (mut of_column, mut images) = ([None; SLOTS_IN_BLOCK], Vec::new());
            if let Some(row) = query.query(params![block as i64, column])?.next()? {
                for (offset, image, text) in cells_in(row)? {
                    let met = conditions.iter().map(|condition| condition.is_met_by(text)).max().flatten();
                    of_column[usize::from(offset)] = of_column[usize::from(offset)].max(met);
                    images.extend((met == Some(true)).then_some((offset, image)));
                }
            }
            for (offset, verdict) in of_column.into_iter().enumerate() {
                unknown[offset] |= verdict.is_none();
                refuted[offset] |= verdict == Some(false);
            }
            meeting.get_or_insert_with(|| images.clone()).retain(|image| images.binary_search(image).is_ok());
        }
        (0..SLOTS_IN_BLOCK).filter(|&at| unknown[at] && !refuted[at]).for_each(|at| verdicts[at] = None);
        meeting.into_iter().flatten().for_each(|(offset, _)| verdicts[usize::from(offset)] = Some(true));
        Ok(verdicts)
    }

    pub(super) fn cells(&self, block: usize) -> Attempt<Cells> {
        if self.format() == 1 {
            return Ok(Cells::default());
        }
        let mut query = self
            .database
            .prepare_cached("SELECT block, name, checksum, cells FROM columns WHERE block = ?")?;
        let owned = |(offset, image, text): Cell<&str>| (offset, image, text.to_owned());
        let column = |row: &Row| Ok((row.get(1)?, cells_in(row)?.into_iter().map(owned).collect()));
        query.query_and_then([block as i64], column)?.collect::<Attempt<_>>().map(Cells)
    }

    pub(super) fn write_cells(&self, block: usize, cells: &Cells) -> Attempt<()> {
        let block = block as i64;
        self.database.prepare_cached("DELETE FROM columns WHERE block = ?")?.execute([block])?;
        for (name, cells) in &cells.0 {
            let bytes = bincode::serde::encode_to_vec(cells, encoding()).expect("cells are plain data");
            let checksum = Key::of_bytes(&bytes).and(&(block, name));
            self.database.prepare_cached("INSERT INTO columns VALUES (?, ?, ?, ?)")?.execute(params![
                block,
                name,
                checksum.as_bytes(),
                bytes
            ])?;
        }
        Ok(())
    }
}

fn cells_in<'a>(row: &'a Row) -> Attempt<Vec<Cell<&'a str>>> {
    let (block, name, checksum): (i64, String, [u8; 32]) = (row.get(0)?, row.get(1)?, row.get(2)?);
    let bytes = row.get_ref(3)?.as_blob().ok();
    bytes
        .filter(|&bytes| Key::of_bytes(bytes).and(&(block, &name)) == checksum.into())
        .and_then(|bytes| bincode::serde::borrow_decode_from_slice(bytes, encoding()).ok())
        .map(|(cells, _)| cells)
        .ok_or_else(|| Fault::Damage(format!("its column {name:?} was altered")))
}
