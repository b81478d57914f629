//! Writes a report and a candidate sheet from made-up figures: `showcase FOLDER`.

use std::error::Error;
use std::path::PathBuf;

use hfr_report::hfr_data::Image;
use hfr_report::hfr_eval::{NonMateRate, StrangerChance};
use hfr_report::{
    Axis, Candidate, CandidateLists, NotRun, Picture, PictureGrid, Plot, Report, Row, Search, Section, Series,
};

/// Rings, to stand in for a face.
fn rings(spacing: usize) -> Image {
    let shade = |pixel: usize| {
        let radius = ((pixel % 200) as f32 - 100.0).hypot((pixel / 200) as f32 - 125.0);
        160.0 + 80.0 * (radius / spacing as f32).cos()
    };
    Image::from_values(200, 250, 1, &(0..200 * 250).map(shade).collect::<Vec<_>>())
}

fn section() -> Section {
    let methods = [("strong", 0.05), ("weak", 0.2)];
    let cmc = |misses: f64| (1..=20).map(|rank| 1.0 - misses / f64::from(rank)).collect();
    let row = |(method, misses): (&str, f64)| {
        Row::new("demo", "made-up", method, "rank1").measured(100.0 * (1.0 - misses), Some(1.2), 10)
    };
    let sweep = Plot {
        title: "Size of the model".into(),
        x: Axis::log("Dimensions"),
        y: Axis::linear("Rank-1 (%)"),
        series: vec![Series::line("strong", vec![(10.0, 61.0), (50.0, 88.0), (200.0, 95.0), (750.0, 94.0)])],
    };
    let sheet = PictureGrid {
        title: "Contact sheet".into(),
        columns: ["input", "strong", "weak"].map(String::from).into(),
        rows: vec![[4, 5, 9].map(|spacing| Picture::new(rings(spacing), "")).into()],
    };
    let curves = Plot::cmc("Identification", methods.map(|(method, misses)| (method, cmc(misses))));
    Section {
        title: "A made-up experiment".into(),
        notes: vec!["Nothing here was measured.".into()],
        rows: methods.map(row).into(),
        figures: vec![curves.into(), sweep.into(), sheet.into()],
        ..Section::default()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name a folder to write to")?);
    let not_run = vec![NotRun { experiment: "other".into(), remedy: "put its images in data/other".into() }];
    Report { title: "Showcase".into(), sections: vec![section()], not_run, ..Report::default() }
        .write(&folder)?;

    let candidate = |rank: usize| Candidate {
        subject: format!("{rank:03}"),
        path: format!("photos/{rank:03}.png"),
        score: 5.0 / rank as f32,
        stranger_chance: Some(StrangerChance::new(0.04 * (rank * rank) as f64)),
        non_mate_rate: Some(NonMateRate::About(0.02 * rank as f64)),
        image: Some(rings(3 + rank)),
        other_images: vec![Picture::new(rings(2 + rank), format!("older/{rank:03}.png"))],
    };
    let candidates = (1..=5).map(candidate).collect();
    let search =
        Search { probe: "sketch.png".into(), image: Some(rings(4)), candidates, ..Search::default() };
    let lists = CandidateLists { searches: vec![search], subjects: 50, ..CandidateLists::default() };
    Ok(std::fs::write(folder.join("candidates.html"), lists.html())?)
}
