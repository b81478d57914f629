//! Features and templates as `.npy` files, each with a CSV of the same name that says what its rows are.

use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use hfr_data::{Entry, Image};
use hfr_linalg::Matrix;

use crate::pipeline::{Aligner, Alignment, Face, Features, Runtime, Side};
use crate::workflows::{Gallery, Inputs, NpyWriter, Protected, Skipped};
use crate::{Error, Result};

/// Writes a row of features for each image, with the maps of an extractor side by side.
pub fn write_features(
    runtime: &Runtime,
    images: &Inputs,
    alignment: Alignment,
    features: &Features,
    path: &Path,
    protected: &Protected,
) -> Result<Vec<Skipped>> {
    check_pair(path, protected)?;
    features.check_weights(runtime)?;
    let extractor = features.load(runtime, alignment, None)?;
    write_rows(images, Aligner::new(runtime, alignment, images.placement), path, protected, |faces| {
        let images: Vec<&Image> = faces.iter().map(|face| &*face.image).collect();
        Ok(Matrix::join_columns(&Vec::from_iter(&extractor.cached_maps(runtime, &images)?)))
    })
}

impl Gallery {
    /// Writes each subject's template, and gives their number. A probe's inner product with one is its score.
    pub fn export(&self, path: &Path) -> Result<usize> {
        let listing = check_pair(path, &Protected::default())?;
        let (mut rows, mut names) = (Spool::beside(path)?, vec![["row".to_owned(), "subject".to_owned()]]);
        self.store().for_each_subject(|subject| {
            names.push([(names.len() - 1).to_string(), subject.name]);
            rows.push(&subject.template)
        })?;
        rows.finish(self.store().dimensions())?;
        hfr_store::write_atomically(&listing, |file| file.write_all(hfr_sheet::to_csv(&names).as_bytes()))?;
        Ok(names.len() - 1)
    }

    /// Writes each probe's template, to search with in what [`Gallery::export`] wrote.
    pub fn export_probes(
        &self,
        runtime: &Runtime,
        probes: &Inputs,
        path: &Path,
        protected: &Protected,
    ) -> Result<Vec<Skipped>> {
        let model = self.model();
        write_rows(probes, model.aligner(runtime, probes.placement), path, protected, |faces| {
            model.embed(runtime, Side::Probe, faces)
        })
    }
}

fn write_rows(
    images: &Inputs,
    aligner: Aligner,
    path: &Path,
    protected: &Protected,
    describe: impl Fn(&[Face]) -> Result<Matrix>,
) -> Result<Vec<Skipped>> {
    let listing = check_pair(path, protected)?;
    let (mut rows, mut columns, mut entries) = (Spool::beside(path)?, 0, Vec::<Entry>::new());
    let mut skipped = images.for_each_batch(aligner, "writing vectors", |_, faces| {
        let batch = describe(&faces)?;
        columns = batch.cols();
        entries.extend(faces.iter().map(|face| (*face.entry).clone()));
        batch.iter_rows().try_for_each(|row| rows.push(row))
    })?;
    if entries.is_empty() {
        return Err(skipped.drain(..).next().map_or(Error::NoInputs, |file| file.cause));
    }
    rows.finish(columns)?;
    hfr_data::write_manifest(listing, &entries)?;
    Ok(skipped)
}

/// Gives the listing's path. A CSV that has no matrix beside it is someone's own, and is not replaced.
fn check_pair(path: &Path, protected: &Protected) -> Result<PathBuf> {
    if path.extension().is_none_or(|extension| !extension.eq_ignore_ascii_case("npy")) {
        return Err(Error::NotNpy { path: path.into() });
    }
    let listing = path.with_extension("csv");
    protected.check(&listing)?;
    hfr_store::check_output(path, b"\x93NUMPY")?;
    if listing.exists() && !path.exists() {
        return Err(hfr_store::Error::Occupied { path: listing }.into());
    }
    Ok(listing)
}

/// Rows in a nameless file, since a `.npy` header needs their number first.
struct Spool<'a> {
    path: &'a Path,
    file: BufWriter<std::fs::File>,
    rows: usize,
}

impl<'a> Spool<'a> {
    fn beside(path: &'a Path) -> Result<Self> {
        let file = tempfile::tempfile_in(Path::new(".").join(path).with_file_name(""));
        Ok(Self { path, file: BufWriter::new(file.map_err(|cause| unwritable(path, cause))?), rows: 0 })
    }

    fn push(&mut self, row: &[f32]) -> Result<()> {
        self.rows += 1;
        self.file.write_all(bytemuck::cast_slice(row)).map_err(|cause| unwritable(self.path, cause))
    }

    /// An earlier listing goes first, so that it is never taken for that of the new rows.
    fn finish(self, columns: usize) -> Result<()> {
        let _ = std::fs::remove_file(self.path.with_extension("csv"));
        Ok(hfr_store::write_atomically(self.path, |output| {
            let mut spooled = self.file.into_inner()?;
            spooled.rewind()?;
            let (mut matrix, mut row) = (NpyWriter::new(output, self.rows, columns)?, vec![0f32; columns]);
            for _ in 0..self.rows {
                io::Read::read_exact(&mut spooled, bytemuck::cast_slice_mut(&mut row))?;
                matrix.push(&row)?;
            }
            matrix.finish()
        })?)
    }
}

fn unwritable(path: &Path, cause: io::Error) -> Error {
    hfr_store::Error::Io { action: "write", path: path.into(), cause }.into()
}
