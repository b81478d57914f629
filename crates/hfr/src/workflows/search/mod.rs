//! Ranking a gallery's subjects for each probe.

mod pictures;
mod probes;
mod rates;
mod verify;

use hfr_eval::StrangerTail;
use hfr_linalg::dot;
use hfr_report::{Candidate, CandidateLists, Picture};
use hfr_store::{Condition, Hit, Key, Selected};
use pictures::Pictures;
pub use probes::Fuse;
use probes::Queries;
use rates::{COHORT, Rates};
pub use verify::Verification;

use crate::pipeline::Runtime;
use crate::workflows::{Gallery, Inputs};
use crate::{Error, Result};

/// Hits carry their templates, so long lists are made for few probes at a time.
const HITS_AT_ONCE: usize = 10_000;

/// How to search.
#[derive(Debug, Clone)]
pub struct SearchOptions {
    /// How many candidates each list has. The default is 10.
    pub top: usize,
    /// Only subjects that meet these are searched, and chances and rates go by those alone.
    pub conditions: Vec<Condition>,
    /// Which probes share a list. By default each has its own.
    pub fuse: Option<Fuse>,
    /// Whether to read the pictures that [`CandidateLists::html`] shows.
    pub pictures: bool,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self { top: 10, conditions: Vec::new(), fuse: None, pictures: false }
    }
}

impl Gallery {
    /// The `top` best subjects for each probe, in the probes' order. A bad file gets a failure instead.
    ///
    /// # Errors
    ///
    /// If the gallery is empty or damaged, or the model's weights cannot be had.
    pub fn search(&self, runtime: &Runtime, probes: &Inputs, top: usize) -> Result<CandidateLists> {
        self.search_with(runtime, probes, &SearchOptions { top, ..SearchOptions::default() })
    }

    /// A [search](Gallery::search) that can be narrowed, fuse probes and read pictures.
    ///
    /// # Errors
    ///
    /// Also if a condition names an unknown column, no subject meets the conditions, or there would be too
    /// many pictures.
    pub fn search_with(
        &self,
        runtime: &Runtime,
        probes: &Inputs,
        options: &SearchOptions,
    ) -> Result<CandidateLists> {
        let conditions = &options.conditions[..];
        let Selected { subjects, lacking } = self.selected(conditions)?;
        let (top, groups) = (options.top.min(subjects), probes::groups(probes, options.fuse));
        if options.pictures {
            pictures::check_count(probes.entries.len() + groups.len() * top)?;
        }
        let Queries { mut searches, templates } =
            Queries::new(runtime, self.model(), probes, &groups, options.pictures)?;

        let cohort = self.store().sample_where(COHORT, conditions)?;
        let (depth, mut pictures) = (top.max(StrangerTail::SCORES_NEEDED).min(subjects), Pictures::default());
        let mut pending =
            Vec::from_iter(searches.iter_mut().filter(|search| search.failure.is_none()).zip(0..));
        for batch in pending.chunks_mut((HITS_AT_ONCE / depth).max(1)) {
            let queries = templates.select_rows(&Vec::from_iter(batch.iter().map(|(_, row)| *row)));
            let found = self.store().search_where(&queries, depth, conditions)?;
            for ((search, row), mut hits) in batch.iter_mut().zip(found) {
                let probe = templates.row(*row);
                let scores = Vec::from_iter(hits.iter().map(|hit| hit.score));
                let tail = StrangerTail::fit(&scores, subjects);
                let rates = Rates::new(self.model(), probe, &cohort);
                hits.truncate(top);
                hits.iter_mut().for_each(|hit| best_image_first(hit, probe));
                if options.pictures {
                    pictures.read(&hits);
                }
                let candidates = hits.into_iter().map(|hit| Candidate {
                    stranger_chance: tail.as_ref().map(|tail| tail.chance(hit.score)),
                    non_mate_rate: rates.as_ref().map(|rates| rates.of(hit.score)),
                    ..candidate(hit, &pictures)
                });
                search.candidates = candidates.collect();
            }
        }

        let mut warnings = self.model().warnings().to_vec();
        if lacking > 0 {
            warnings.push(format!(
                "subjects left out for lack of a value to test {}: {lacking}",
                listed(conditions)
            ));
        }
        Ok(CandidateLists { searches, subjects, warnings, provenance: self.provenance(subjects, conditions) })
    }

    fn selected(&self, conditions: &[Condition]) -> Result<Selected> {
        let enrolled = self.store().subject_count()?;
        if enrolled == 0 {
            return Err(Error::EmptyGallery);
        }
        match self.store().count_where(conditions)? {
            Selected { subjects: 0, .. } => {
                Err(Error::NobodyLeft { enrolled, conditions: listed(conditions) })
            }
            selected => Ok(selected),
        }
    }

    fn provenance(&self, subjects: usize, conditions: &[Condition]) -> Vec<(String, String)> {
        let (recipe, trained) = (&self.model().recipe().name, self.model().training_subjects());
        let kind = if self.model().is_starter() { "generated" } else { "training" };
        let checksum = Key::from(*self.store().model_checksum());
        let folder = self.store().model_file().with_file_name("");
        let narrowed =
            if conditions.is_empty() { String::new() } else { format!(" with {}", listed(conditions)) };
        vec![
            ("Gallery".into(), format!("{}, {subjects} subjects{narrowed}", folder.display())),
            ("Model".into(), format!("recipe {recipe}, {trained} {kind} subjects, checksum {checksum:.12}")),
            ("hfr".into(), env!("CARGO_PKG_VERSION").into()),
        ]
    }
}

fn best_image_first(hit: &mut Hit, probe: &[f32]) {
    hit.subject.images.sort_by(|a, b| dot(probe, &b.template).total_cmp(&dot(probe, &a.template)));
}

fn candidate(Hit { subject, score }: Hit, pictures: &Pictures) -> Candidate {
    let mut images = pictures.of(subject.images);
    let Picture { image, caption: path } = images.next().expect("a subject has an image");
    let other_images = images.collect();
    Candidate { subject: subject.name, path, score, image, other_images, ..Candidate::default() }
}

fn listed(conditions: &[Condition]) -> String {
    Vec::from_iter(conditions.iter().map(Condition::to_string)).join(", ")
}
