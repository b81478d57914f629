//! What the table and the page tell their reader.

use std::fmt::Display;

use hfr_eval::StrangerChance;

use crate::Search;

pub(crate) const CAUTION: &str = "These are candidates for a person to examine, not identifications. Someone always \
                                  comes first, even when the person sought is not in the gallery.";
pub(crate) const CHANCE_MEANING: &str = "The stranger chance is how often the best of this many strangers would score as \
                                         high for this probe. It is not the chance that a candidate is the wrong person.";
pub(crate) const RATE_MEANING: &str = "The non-mate rate is how often one stranger scores as high, so in a large gallery \
                                       many reach a low rate. It needs a gallery of 20 subjects or more.";

/// Whether a list's first candidate means anything.
pub(crate) struct Verdict {
    pub(crate) stands_out: bool,
    pub(crate) headline: String,
    pub(crate) reason: String,
}

impl Search {
    pub(crate) fn verdict(&self, subjects: usize) -> Option<Verdict> {
        let first = self.candidates.first()?;
        let Some(chance) = first.stranger_chance else {
            let cause = match subjects < StrangerChance::FEWEST_SUBJECTS {
                true => format!(
                    "That takes {} subjects, and this search had {subjects}.",
                    StrangerChance::FEWEST_SUBJECTS
                ),
                false => "Too many of the best scores are equal.".into(),
            };
            let headline = "It is not known whether anybody stands out.".into();
            return Some(Verdict { stands_out: false, headline, reason: cause });
        };
        let odds =
            format!("The chance that the best of {subjects} strangers would score as high is {chance}.");
        let stands_out = chance.stands_out();
        let (headline, reason) = match stands_out {
            true => (format!("{} stands out.", first.subject), odds),
            false => ("Nobody stands out.".into(), odds + " The person sought may still be in the list."),
        };
        Some(Verdict { stands_out, headline, reason })
    }
}

pub(crate) fn or_unknown(estimate: Option<impl Display>) -> String {
    estimate.map_or("unknown".into(), |estimate| estimate.to_string())
}
