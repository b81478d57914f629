//! Enrolling and searching.

use std::path::Path;

use hfr_data::{Entry, Image};
use hfr_linalg::Matrix;
use hfr_report::{Candidate, CandidateLists, Search};
use hfr_store::{Hit, Key};

use crate::pipeline::{Face, Model, Runtime, Side};
use crate::workflows::{Inputs, Reading, Skipped};
use crate::{Error, Result};

/// Enrolled people, with the model that made their templates.
#[derive(Debug)]
pub struct Gallery {
    pub(super) store: hfr_store::Gallery,
    pub(super) model: Model,
}

impl Gallery {
    /// Opens a gallery and its own copy of its model.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let store = hfr_store::Gallery::open(folder.as_ref())?;
        let (model, checksum) = Model::load_with_checksum(&store.model_file())?;
        if checksum != *store.model_checksum() {
            return Err(Error::ReplacedModel { path: store.model_file() });
        }
        Ok(Self { store, model })
    }

    /// Opens the gallery of the model in `model_file`, making it if there is none.
    pub fn open_or_create(
        runtime: &Runtime,
        folder: impl AsRef<Path>,
        model_file: impl AsRef<Path>,
    ) -> Result<Self> {
        let (folder, model_file) = (folder.as_ref(), model_file.as_ref());
        let (model, checksum) = Model::load_with_checksum(model_file)?;
        let dimensions = template_len(runtime, &model)?;
        drop(model);
        hfr_store::Gallery::open_or_create(folder, model_file, &checksum, dimensions)?;
        Self::open(folder)
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// The stored subjects, to list or check.
    pub fn store(&self) -> &hfr_store::Gallery {
        &self.store
    }

    /// The `top` best subjects for each probe, in the probes' order. A bad file gets a failure instead.
    pub fn search(&self, runtime: &Runtime, probes: &Inputs, top: usize) -> Result<CandidateLists> {
        let subjects = self.store.subject_count()?;
        if subjects == 0 {
            return Err(Error::EmptyGallery);
        }
        let (places, templates, skipped) = self.model.templates(runtime, Side::Probe, probes)?;
        let mut searches: Vec<Search> = (probes.entries.iter())
            .map(|entry| Search { probe: entry.path.to_string_lossy().into_owned(), ..Search::default() })
            .collect();
        let cohort = self.store.sample(COHORT)?;
        let candidates = |probe: &[f32], hits: Vec<Hit>| {
            let scores: Vec<f32> = cohort.iter_rows().map(|other| hfr_linalg::dot(probe, other)).collect();
            let calibration = self.model.calibration().map(|trained| trained.raised_to(&scores));
            let candidate = |Hit { mut subject, score }| Candidate {
                path: subject.images.swap_remove(0).path,
                subject: subject.name,
                score,
                non_mate_rate: calibration.as_ref().map(|calibration| calibration.rate(score)),
                image: None,
            };
            hits.into_iter().map(candidate).collect()
        };
        // Hits carry their templates, so long lists are made for few probes at a time.
        let (top, rows) = (top.min(subjects), Vec::from_iter(0..places.len()));
        for rows in rows.chunks((HITS_AT_ONCE / top.max(1)).max(1)) {
            for (&row, hits) in rows.iter().zip(self.store.search(&templates.select_rows(rows), top)?) {
                searches[places[row]].candidates = candidates(templates.row(row), hits);
            }
        }
        let failed = (0..searches.len()).filter(|place| places.binary_search(place).is_err());
        for (place, file) in failed.zip(skipped) {
            searches[place].failure = Some(file.cause.to_string());
        }
        Ok(CandidateLists { searches, provenance: self.provenance(subjects) })
    }

    fn provenance(&self, subjects: usize) -> Vec<(String, String)> {
        let (recipe, trained) = (&self.model.recipe().name, self.model.training_subjects());
        let model = format!(
            "recipe {recipe}, {trained} training subjects, checksum {:.12}",
            Key::from(*self.store.model_checksum())
        );
        let gallery =
            format!("{}, {subjects} subjects", self.store.model_file().with_file_name("").display());
        vec![
            ("Gallery".into(), gallery),
            ("Model".into(), model),
            ("hfr".into(), env!("CARGO_PKG_VERSION").into()),
        ]
    }
}

const HITS_AT_ONCE: usize = 20_000;
/// The enrolled subjects whose scores show how high a probe's non-mates reach.
const COHORT: usize = 1000;

impl Model {
    /// Lists the images in `paths` for one side. See [`Inputs::for_side`].
    pub fn inputs(&self, side: Side, paths: &[impl AsRef<Path>], reading: &Reading) -> Result<Inputs> {
        Inputs::for_side(paths, reading, self.modalities(), side)
    }

    /// The places of the good files, a template for each of them, and the bad files.
    fn templates(
        &self,
        runtime: &Runtime,
        side: Side,
        images: &Inputs,
    ) -> Result<(Vec<usize>, Matrix, Vec<Skipped>)> {
        let (mut all_places, mut templates) = (Vec::new(), Matrix::zeros(0, 0));
        let skipped = images.for_each_batch(
            self.aligner(runtime, images.placement),
            "making templates",
            |places, faces| {
                all_places.extend(places);
                self.embed(runtime, side, &faces)?.iter_rows().for_each(|row| templates.push_row(row));
                Ok(())
            },
        )?;
        Ok((all_places, templates, skipped))
    }
}

/// Found by embedding a pattern, which also shows that the weights are right before a gallery is made.
pub(super) fn template_len(runtime: &Runtime, model: &Model) -> Result<usize> {
    let (width, height) = model.alignment().size();
    let pattern = Image::new(width, height, 1, (0..=u8::MAX).cycle().take(width * height).collect());
    Ok(model.embed(runtime, Side::Probe, &[Face::new(Entry::default(), pattern)])?.cols())
}
