//! The outcome of a search: people for an examiner to look at.

mod records;
mod terminal;
pub(crate) mod wording;

use hfr_data::Image;
use hfr_eval::{NonMateRate, StrangerChance};

use crate::Picture;

/// One subject of the gallery.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Candidate {
    /// The subject's name.
    pub subject: String,
    /// The subject's enrolled image that scored highest.
    pub path: String,
    /// The probe's score against the subject.
    pub score: f32,
    /// The chance that the best stranger in a gallery of this size scores as high, if it can be estimated.
    pub stranger_chance: Option<StrangerChance>,
    /// How often one different person scores as high, if it can be estimated.
    pub non_mate_rate: Option<NonMateRate>,
    /// The picture of `path`, which only the web page uses.
    pub image: Option<Image>,
    /// The subject's other images, best first, with their paths as captions. Only the web page uses them.
    pub other_images: Vec<Picture>,
}

/// One probe, or several of one person, and the candidates.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Search {
    /// The probe's path.
    pub probe: String,
    /// The probe's picture, which only the web page uses.
    pub image: Option<Image>,
    /// The probes that were fused with it, with their paths as captions.
    pub other_probes: Vec<Picture>,
    /// Why the probe could not be searched with, if it could not.
    pub failure: Option<String>,
    /// The candidates, best first.
    pub candidates: Vec<Candidate>,
}

/// The searches of one run.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CandidateLists {
    /// One for each probe, or each group of fused probes.
    pub searches: Vec<Search>,
    /// How many subjects were searched.
    pub subjects: usize,
    /// What a reader should know about every list, such as a network that the model lacks.
    pub warnings: Vec<String>,
    /// What produced them, by name, for the table and the web page: gallery, model, weights.
    pub provenance: Vec<(String, String)>,
}

impl Search {
    pub(crate) fn ranked(&self) -> impl Iterator<Item = (usize, &Candidate)> {
        (1..).zip(&self.candidates)
    }

    fn probes(&self) -> Vec<&str> {
        let others = self.other_probes.iter().map(|other| other.caption.as_str());
        std::iter::once(self.probe.as_str()).chain(others).collect()
    }

    /// The probes' paths, as in `a.png + b.png`.
    pub(crate) fn title(&self) -> String {
        self.probes().join(" + ")
    }
}
