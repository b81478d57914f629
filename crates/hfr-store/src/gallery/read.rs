//! Searching, listing and checking.

use hfr_linalg::{Matrix, scan};

use super::{Condition, EnrolledImage, Fault, Gallery, Hit, Subject};
use crate::pooling::spread_over;
use crate::{Error, Key, Result};

impl Gallery {
    /// The number of subjects.
    ///
    /// # Errors
    /// If the gallery is damaged or cannot be read, as for every method that reads it.
    pub fn subject_count(&self) -> Result<usize> {
        self.reading(|| self.slots())
    }

    /// The number of images.
    ///
    /// # Errors
    /// If the gallery cannot be read.
    pub fn image_count(&self) -> Result<usize> {
        self.reading(|| self.count("SELECT count(*) FROM images", []))
    }

    /// The subject of this name, if there is one.
    ///
    /// # Errors
    /// If the gallery cannot be read.
    pub fn subject(&self, name: &str) -> Result<Option<Subject>> {
        self.reading(|| self.slot_of(name)?.map(|slot| self.subject_at(slot)).transpose())
    }

    /// A subject's images, oldest first, or none if there is no such subject.
    ///
    /// # Errors
    /// If the gallery cannot be read.
    pub fn images(&self, subject: &str) -> Result<Vec<EnrolledImage>> {
        self.reading(|| self.images_of(subject, self.dimensions))
    }

    /// Up to 100 subjects that hold the image with this digest. In format 1 that takes a pass over all images.
    ///
    /// # Errors
    /// If the gallery cannot be read.
    pub fn holders(&self, digest: &Key) -> Result<Vec<String>> {
        self.reading(|| {
            let mut query =
                self.database.prepare_cached("SELECT subject FROM images WHERE digest = ? LIMIT 100")?;
            query.query_and_then([digest.as_bytes()], |row| Ok(row.get(0)?))?.collect()
        })
    }

    /// Whether `subject` already has the image with this digest.
    ///
    /// # Errors
    /// If the gallery cannot be read.
    pub fn holds(&self, subject: &str, digest: &Key) -> Result<bool> {
        self.reading(|| Ok(self.stored_checksum(subject, digest)?.is_some()))
    }

    /// For each row of `probes`, the `top` subjects with the highest scores, best first.
    ///
    /// The answer is that of scoring every template, though only a few are read.
    ///
    /// # Errors
    /// If a probe does not fit the gallery's templates.
    pub fn search(&self, probes: &Matrix, top: usize) -> Result<Vec<Vec<Hit>>> {
        self.search_where(probes, top, &[])
    }

    /// A [search](Gallery::search) among the subjects that meet the conditions. Their scores are the same.
    ///
    /// # Errors
    /// If a probe does not fit, or the gallery lacks one of the columns.
    pub fn search_where(
        &self,
        probes: &Matrix,
        top: usize,
        conditions: &[Condition],
    ) -> Result<Vec<Vec<Hit>>> {
        probes.iter_rows().try_for_each(|probe| self.check_template(probe))?;
        if probes.rows() == 0 {
            return Ok(Vec::new());
        }
        self.reading(|| {
            let selection = self.select(conditions)?;
            let subject = |place| self.subject_at(selection.slot(place));
            let template = |place| subject(place).map(|found| found.template);
            let mut search = scan::Search::new(probes, top);
            self.for_each_run(&selection, |records| search.scan(records, template))?;
            let best = search.finish(template)?;
            let hit = |found: scan::Hit| Ok(Hit { subject: subject(found.index)?, score: found.score });
            best.into_iter().map(|found| found.into_iter().map(hit).collect()).collect()
        })
    }

    /// The templates of at most `count` subjects, spread evenly over the gallery.
    ///
    /// # Errors
    /// If the gallery cannot be read.
    pub fn sample(&self, count: usize) -> Result<Matrix> {
        self.sample_where(count, &[])
    }

    /// A [sample](Gallery::sample) of the subjects that meet the conditions.
    ///
    /// # Errors
    /// If the gallery lacks one of the columns.
    pub fn sample_where(&self, count: usize, conditions: &[Condition]) -> Result<Matrix> {
        self.reading(|| {
            let (selection, mut templates) = (self.select(conditions)?, Matrix::zeros(0, self.dimensions));
            for place in spread_over(selection.count.subjects, count) {
                templates.push_row(&self.subject_at(selection.slot(place))?.template);
            }
            Ok(templates)
        })
    }

    /// Shows `visit` every subject of one unchanging state, until it fails.
    ///
    /// # Errors
    /// That of `visit`, or if the gallery cannot be read.
    pub fn for_each_subject<E: From<Error>>(
        &self,
        mut visit: impl FnMut(Subject) -> std::result::Result<(), E>,
    ) -> std::result::Result<(), E> {
        self.reading(|| {
            for slot in 0..self.slots()? {
                if let Err(error) = visit(self.subject_at(slot)?) {
                    return Ok(Err(error));
                }
            }
            Ok(Ok(()))
        })?
    }

    /// Reads and verifies everything, and gives the numbers of subjects and of images.
    ///
    /// # Errors
    /// If anything is damaged.
    pub fn check(&self) -> Result<(usize, usize)> {
        self.reading(|| {
            let verdict: String =
                self.database.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
            if verdict != "ok" {
                return Err(Fault::Damage(verdict.replace('\n', " ")));
            }
            let images = self.check_blocks()?;
            if self.count("SELECT count(*) FROM images", [])? != images {
                return Err(Fault::Damage("it holds images of no subject".into()));
            }
            Ok((self.slots()?, images))
        })
    }
}
