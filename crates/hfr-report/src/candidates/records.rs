//! Candidate lists for other programs: CSV and JSON.

use hfr_eval::{NonMateRate, StrangerChance};
use serde::Serialize;

use crate::text::plain_number;
use crate::{Candidate, CandidateLists};

const COLUMNS: [&str; 8] =
    ["probe", "rank", "subject", "path", "score", "non_mate_rate", "non_mate_rate_is", "stranger_chance"];

#[derive(Serialize)]
struct SearchRecord<'a> {
    probe: String,
    probes: Vec<&'a str>,
    error: Option<&'a str>,
    warnings: &'a [String],
    candidates: Vec<CandidateRecord<'a>>,
}

#[derive(Serialize)]
struct CandidateRecord<'a> {
    rank: usize,
    subject: &'a str,
    path: &'a str,
    score: f32,
    non_mate_rate: Option<f64>,
    non_mate_rate_is: Option<&'static str>,
    stranger_chance: Option<f64>,
}

impl<'a> CandidateRecord<'a> {
    fn new((rank, candidate): (usize, &'a Candidate)) -> Self {
        Self {
            rank,
            subject: &candidate.subject,
            path: &candidate.path,
            score: candidate.score,
            non_mate_rate: candidate.non_mate_rate.map(NonMateRate::rounded),
            non_mate_rate_is: candidate.non_mate_rate.map(NonMateRate::relation),
            stranger_chance: candidate.stranger_chance.map(StrangerChance::rounded),
        }
    }
}

impl CandidateLists {
    /// A line for each candidate: `probe,rank,subject,path,score,non_mate_rate,non_mate_rate_is,stranger_chance`.
    ///
    /// The rate and the chance are fractions, or empty when unknown, and `non_mate_rate_is` says `about` or
    /// `below`. Fused probes are named `a.png + b.png`. A failed probe has no lines.
    pub fn csv(&self) -> String {
        let rows = self.searches.iter().flat_map(|search| {
            let probe = search.title();
            search.ranked().map(CandidateRecord::new).map(move |record| {
                [
                    probe.clone(),
                    record.rank.to_string(),
                    record.subject.into(),
                    record.path.into(),
                    record.score.to_string(),
                    plain_number(record.non_mate_rate),
                    record.non_mate_rate_is.unwrap_or_default().into(),
                    plain_number(record.stranger_chance),
                ]
            })
        });
        hfr_sheet::to_csv(std::iter::once(COLUMNS.map(String::from)).chain(rows))
    }

    /// An array with `probe`, `probes`, `error`, `warnings` and `candidates` for each search.
    ///
    /// `probes` lists the paths that `probe` joins. A candidate's fields are named as the columns of
    /// [`CandidateLists::csv`].
    pub fn json(&self) -> String {
        let records = self.searches.iter().map(|search| SearchRecord {
            probe: search.title(),
            probes: search.probes(),
            error: search.failure.as_deref(),
            warnings: &self.warnings,
            candidates: search.ranked().map(CandidateRecord::new).collect(),
        });
        serde_json::to_string_pretty(&records.collect::<Vec<_>>()).expect("the records hold no maps") + "\n"
    }
}
