//! The compact records that a search scans, stored in runs so that a million are a few thousand reads.

use std::collections::BTreeSet;

use hfr_linalg::scan;
use rusqlite::params;

use super::columns::{Cells, Selection};
use super::{Attempt, Fault, Gallery};
use crate::Key;

pub(super) const SLOTS_IN_BLOCK: usize = 256;
const SLOTS_IN_RUN: usize = 12 * SLOTS_IN_BLOCK;

impl Gallery {
    /// Shows `visit` the selected subjects' records, in order, a few megabytes at a time.
    pub(super) fn for_each_run(
        &self,
        selection: &Selection,
        mut visit: impl FnMut(&[u8]) -> Attempt<()>,
    ) -> Attempt<()> {
        let (slots, length, mut run) = (self.slots()?, scan::record_len(self.dimensions), Vec::new());
        self.check_coverage(slots)?;
        let pooling = self.pooling()?;
        let mut selected = (0..selection.count.subjects).map(|place| selection.slot(place)).peekable();
        while let Some(block) = selected.peek().map(|slot| slot / SLOTS_IN_BLOCK) {
            self.read_block(block, |records| {
                if records.len() != (slots - block * SLOTS_IN_BLOCK).min(SLOTS_IN_BLOCK) * length {
                    return Err(uncovered());
                }
                while let Some(slot) = selected.next_if(|slot| slot / SLOTS_IN_BLOCK == block) {
                    match pooling.unstored.contains_key(&slot) {
                        // Format 1 holds the record of the plain mean.
                        true => run.extend(self.record_of(&self.subject_at(slot)?.template)),
                        false => run.extend_from_slice(&records[slot % SLOTS_IN_BLOCK * length..][..length]),
                    }
                }
                Ok(())
            })?;
            if run.len() >= SLOTS_IN_RUN * length {
                visit(&run)?;
                run.clear();
            }
        }
        visit(&run)
    }

    /// Records past the last slot show that subjects were lost.
    fn check_coverage(&self, slots: usize) -> Attempt<()> {
        let query = "SELECT count(*) FROM blocks WHERE block >= ? AND length(records) > 0";
        if self.count(query, [slots.div_ceil(SLOTS_IN_BLOCK) as i64])? == 0 {
            Ok(())
        } else {
            Err(uncovered())
        }
    }

    /// Brings the records and cells of `changed` slots up to date, dropping those past the last subject.
    pub(super) fn refresh_blocks(&self, changed: &BTreeSet<usize>) -> Attempt<()> {
        let (slots, length) = (self.slots()?, scan::record_len(self.dimensions));
        for block in changed.iter().map(|slot| slot / SLOTS_IN_BLOCK).collect::<BTreeSet<_>>() {
            let first = block * SLOTS_IN_BLOCK;
            let end = slots.clamp(first, first + SLOTS_IN_BLOCK);
            let (mut records, mut cells) =
                (self.read_block(block, |records| Ok(records.to_vec()))?, self.cells(block)?);
            records.truncate((end - first) * length);
            cells.remove(changed.range(first..first + SLOTS_IN_BLOCK).copied());
            for &slot in changed.range(first..end) {
                let subject = self.subject_at(slot)?;
                let (record, start) = (self.record_of(&subject.template), (slot - first) * length);
                match records.get_mut(start..start + length) {
                    Some(earlier) => earlier.copy_from_slice(&record),
                    None => records.extend(record),
                }
                cells.insert(slot, &subject.images);
            }
            if records.len() != (end - first) * length {
                return Err(uncovered());
            }
            let checksum = block_checksum(block, &records);
            self.database
                .prepare_cached("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?)")?
                .execute(params![block as i64, checksum.as_bytes(), records])?;
            self.write_cells(block, &cells)?;
        }
        Ok(())
    }

    /// Checks every record and cell against its subject, and gives the number of images.
    pub(super) fn check_blocks(&self) -> Attempt<usize> {
        let everyone = self.select(&[])?;
        let (mut slot, mut images, mut cells) = (0, 0, Cells::default());
        self.for_each_run(&everyone, |records| {
            for record in records.chunks_exact(scan::record_len(self.dimensions)) {
                let subject = self.subject_at(slot)?;
                if self.record_of(&subject.template) != record {
                    return Err(Fault::Damage(format!(
                        "its index disagrees with subject {:?}",
                        subject.name
                    )));
                }
                cells.insert(slot, &subject.images);
                let block = slot / SLOTS_IN_BLOCK;
                (slot, images) = (slot + 1, images + subject.images.len());
                let ends_block = slot.is_multiple_of(SLOTS_IN_BLOCK) || slot == everyone.count.subjects;
                if ends_block && std::mem::take(&mut cells) != self.cells(block)? {
                    return Err(Fault::Damage("its columns disagree with its images".into()));
                }
            }
            Ok(())
        })?;
        Ok(images)
    }

    fn record_of(&self, template: &[f32]) -> Vec<u8> {
        let mut record = vec![0; scan::record_len(self.dimensions)];
        scan::encode(template, &mut record);
        record
    }

    /// Shows `read` a block's records, of which a missing block has none.
    fn read_block<T>(&self, block: usize, read: impl FnOnce(&[u8]) -> Attempt<T>) -> Attempt<T> {
        let mut query =
            self.database.prepare_cached("SELECT checksum, records FROM blocks WHERE block = ?")?;
        let mut rows = query.query([block as i64])?;
        let Some(row) = rows.next()? else { return read(&[]) };
        let checksum = Key::from(row.get::<_, [u8; 32]>(0)?);
        let records =
            row.get_ref(1)?.as_blob().ok().filter(|&records| block_checksum(block, records) == checksum);
        read(records.ok_or_else(|| Fault::Damage(format!("block {block} of its index was altered")))?)
    }
}

fn uncovered() -> Fault {
    Fault::Damage("its index does not cover its subjects".into())
}

fn block_checksum(block: usize, records: &[u8]) -> Key {
    Key::of_bytes(records).and(&(block as i64))
}
