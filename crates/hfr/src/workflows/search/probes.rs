//! From probe files to the templates that are searched with.

use std::collections::HashMap;

use hfr_align::FaceLocation;
use hfr_linalg::{Matrix, column_means};
use hfr_report::{Picture, Search};
use rayon::prelude::*;

use super::pictures::picture;
use crate::Result;
use crate::pipeline::{Face, Model, Runtime, Side};
use crate::workflows::Inputs;

/// Which probes show one person, and so share a list. Their scores are averaged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fuse {
    /// All of them.
    All,
    /// Those of one subject.
    BySubject,
}

/// The searches to make, in the order of their first files.
pub(super) struct Queries {
    /// With no candidates yet. A bad file has a search of its own, with its failure.
    pub searches: Vec<Search>,
    /// A row for each search that has not failed.
    pub templates: Matrix,
}

/// The places of the files in each search, if all are good.
pub(super) fn groups(probes: &Inputs, fuse: Option<Fuse>) -> Vec<Vec<usize>> {
    let Some(fuse) = fuse else { return (0..probes.entries.len()).map(|place| vec![place]).collect() };
    let mut groups = HashMap::<_, Vec<usize>>::new();
    for (place, entry) in probes.entries.iter().enumerate() {
        groups.entry((fuse == Fuse::BySubject).then_some(&entry.subject)).or_default().push(place);
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_unstable();
    groups
}

impl Queries {
    pub fn new(
        runtime: &Runtime,
        model: &Model,
        probes: &Inputs,
        groups: &[Vec<usize>],
        with_pictures: bool,
    ) -> Result<Self> {
        let (mut scored, mut rows) =
            (Matrix::zeros(0, 0), HashMap::<usize, (usize, Option<FaceLocation>)>::new());
        let aligner = model.aligner(runtime, probes.placement);
        let skipped = probes.for_each_batch(aligner, "making templates", |places, faces| {
            let templates = model.embed(runtime, Side::Probe, &faces)?;
            for ((&place, face), template) in places.iter().zip(&faces).zip(templates.iter_rows()) {
                warn_of_other_faces(face);
                rows.insert(place, (scored.rows(), face.location()));
                scored.push_row(template);
            }
            Ok(())
        })?;
        let failed = (0..probes.entries.len()).filter(|place| !rows.contains_key(place));
        let failures: HashMap<_, _> = failed.zip(skipped).collect();

        let shown = |place: usize| {
            let (path, location) = (&probes.entries[place].path, rows.get(&place).and_then(|row| row.1));
            let image = with_pictures.then(|| picture(path, location)).flatten();
            Picture { image, caption: path.to_string_lossy().into_owned() }
        };
        let mut pictures: Vec<Picture> = (0..probes.entries.len()).into_par_iter().map(shown).collect();
        let mut search = |first: usize, others: &[usize]| {
            let mut take = |&place: &usize| std::mem::take(&mut pictures[place]);
            let Picture { image, caption } = take(&first);
            let failure = failures.get(&first).map(|file| file.cause.to_string());
            let other_probes = others.iter().map(take).collect();
            Search { probe: caption, image, other_probes, failure, candidates: Vec::new() }
        };

        let mut queries = Self { searches: Vec::new(), templates: Matrix::zeros(0, 0) };
        for group in groups {
            let (good, bad): (Vec<usize>, Vec<usize>) =
                group.iter().partition(|place| rows.contains_key(place));
            if let [first, others @ ..] = &good[..] {
                let own = Vec::from_iter(good.iter().map(|place| rows[place].0));
                queries.templates.push_row(&column_means(&scored.select_rows(&own)));
                queries.searches.push(search(*first, others));
            }
            queries.searches.extend(bad.into_iter().map(|place| search(place, &[])));
        }
        Ok(queries)
    }
}

pub(super) fn warn_of_other_faces(face: &Face) {
    if face.other_faces() > 0 {
        let (path, count) = (&face.entry.path, face.other_faces() + 1);
        tracing::warn!("{path:?} shows {count} faces, and the largest was taken; `hfr faces` lists them all");
    }
}
