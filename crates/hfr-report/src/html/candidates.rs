//! The page that sets each probe beside its candidates.

use hfr_eval::StrangerChance;
use maud::{Markup, html};

use super::{definitions, page, picture};
use crate::candidates::wording::{CAUTION, CHANCE_MEANING, RATE_MEANING, Verdict, or_unknown};
use crate::report::borrowed;
use crate::{Candidate, CandidateLists, Picture, Search, printable};

impl CandidateLists {
    /// How many of a candidate's other images the page shows. It counts the rest.
    pub const OTHER_IMAGES_SHOWN: usize = 6;

    /// One self-contained web page, with each probe beside its candidates.
    pub fn html(&self) -> String {
        let body = html! {
            p.caution { (CAUTION) }
            @for warning in &self.warnings { div.notice { p { strong { "Warning: " } (printable(warning)) } } }
            @for one in &self.searches { (search(one, self.subjects)) }
            section { h2 { "How to read this" } p { (CHANCE_MEANING) } p { (RATE_MEANING) } }
            @if !self.provenance.is_empty() {
                section { h2 { "What produced this" } (definitions(&borrowed(&self.provenance))) }
            }
        };
        page("Candidates", body)
    }
}

fn search(search: &Search, subjects: usize) -> Markup {
    html! {
        section.list {
            h2 { (printable(&search.title())) }
            @if let Some(Verdict { stands_out, headline, reason }) = search.verdict(subjects) {
                p.verdict.stands-out[stands_out] { strong { (printable(&headline)) } " " (reason) }
            }
            div.search {
                div.probe {
                    (picture(search.image.as_ref(), "The probe"))
                    @if search.other_probes.is_empty() {
                        strong { "Probe" }
                    } @else {
                        (thumbnails(&search.other_probes))
                        strong { (1 + search.other_probes.len()) " probes, fused" }
                    }
                }
                @if let Some(failure) = &search.failure {
                    div.notice { p { "Not searched: " (printable(failure)) } }
                } @else {
                    ol.candidates { @for (rank, one) in search.ranked() { (candidate(rank, one)) } }
                }
            }
        }
    }
}

fn candidate(rank: usize, candidate: &Candidate) -> Markup {
    let others = &candidate.other_images;
    let (shown, hidden) = others.split_at(others.len().min(CandidateLists::OTHER_IMAGES_SHOWN));
    html! {
        li.stands-out[candidate.stranger_chance.is_some_and(StrangerChance::stands_out)] {
            (picture(candidate.image.as_ref(), &candidate.subject))
            strong { (rank) ". " bdi { (printable(&candidate.subject)) } }
            div.chance { "stranger chance " b.rate { (or_unknown(candidate.stranger_chance)) } }
            div.detail {
                div { "score " (format!("{:.3}", candidate.score)) }
                @if let Some(rate) = candidate.non_mate_rate { div { "non-mate rate " span.rate { (rate) } } }
                div { (printable(&candidate.path)) }
            }
            @if !shown.is_empty() {
                div.others {
                    "other images" @if !hidden.is_empty() { " (" (shown.len()) " of " (others.len()) ")" }
                }
                (thumbnails(shown))
            }
        }
    }
}

fn thumbnails(pictures: &[Picture]) -> Markup {
    html! {
        div.thumbnails { @for Picture { image, caption } in pictures {
            div title=(printable(caption)) { (picture(image.as_ref(), caption)) }
        } }
    }
}
