//! Candidate lists as aligned text.

use super::wording::{CAUTION, CHANCE_MEANING, RATE_MEANING, or_unknown};
use crate::table::{Column, Kind, Table};
use crate::{Candidate, CandidateLists, Search, printable};

impl CandidateLists {
    /// For each search, whether anybody stands out and a table of candidates; then their source and meaning.
    pub fn table(&self) -> String {
        let tables: String =
            self.searches.iter().map(|search| search.terminal(self.subjects) + "\n").collect();
        let line = |(name, text): &(String, String)| printable(&format!("{name}: {text}")) + "\n";
        let provenance: String = self.provenance.iter().map(line).collect();
        format!(
            "{tables}{provenance}\n{}\n",
            [CAUTION, CHANCE_MEANING, RATE_MEANING].join("\n").replace(". ", ".\n")
        )
    }
}

impl Search {
    fn terminal(&self, subjects: usize) -> String {
        let title = printable(&self.title());
        if let Some(failure) = &self.failure {
            return format!("{title}\n not searched: {}\n", printable(failure));
        }
        let row = |(rank, candidate): (usize, &Candidate)| {
            vec![
                rank.to_string(),
                candidate.subject.clone(),
                or_unknown(candidate.stranger_chance),
                format!("{:.3}", candidate.score),
                or_unknown(candidate.non_mate_rate),
                candidate.path.clone(),
            ]
        };
        let columns = vec![
            Column::new("rank", Kind::Context),
            Column::new("subject", Kind::Text),
            Column::new("stranger chance", Kind::Figure),
            Column::new("score", Kind::Figure),
            Column::new("non-mate rate", Kind::Figure),
            Column::new("path", Kind::Text),
        ];
        let verdict =
            self.verdict(subjects).map(|verdict| format!("{} {}", verdict.headline, verdict.reason));
        let rows = self.ranked().map(row).collect();
        let table = Table { caption: verdict.unwrap_or_default(), columns, rows, footnotes: Vec::new() };
        format!("{title}\n{}", table.terminal())
    }
}
