//! Features, synthesized images and scores that another program made.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use hfr_align::Frame;
use hfr_eval::{Label, ScoreTable, bob};

use crate::error::read_file;
use crate::pipeline::{Face, FaceSet, Features, Recipe, Side, Synthesis, Test, Trial};
use crate::workflows::files::name_of;
use crate::workflows::{ComparedMethod, ImportedFeatures};
use crate::{Error, Result};

/// The matchers that features from elsewhere are tried with. Their `features` are then replaced.
const MATCHERS: [(&str, &str); 2] = [
    ("cosine", "[[branch]]\nfeatures.pixels = {}\nmatcher.cosine = {}"),
    ("joint-bayesian", "[[branch]]\nfeatures.pixels = {}\npca = 750\nmatcher.ajl.variant = 'joint-bayesian'"),
];

pub(super) fn of_features(
    path: &Path,
    faces: &FaceSet,
    distractors: &[Face],
    frame: Frame,
) -> Result<Vec<Recipe>> {
    let all = faces.probes.iter().chain(&faces.references).chain(distractors);
    let features = Features::new(ImportedFeatures::read(path, all)?);
    let recipe = |(matcher, text): (&str, &str)| {
        let mut recipe = Recipe::from_toml(&format!("{}+{matcher}", name_of(path)), text)?;
        (recipe.frame, recipe.branches[0].features) = (frame, features.clone());
        Ok(recipe)
    };
    MATCHERS.into_iter().map(recipe).collect()
}

/// With drawings in both modalities, the branches that can learn from them do. Otherwise they replace the gallery.
pub(super) fn with_synthesized(
    recipe: &Recipe,
    folder: &Path,
    faces: &FaceSet,
    distractors: &[Face],
) -> Result<Recipe> {
    let fail = |cause| Error::Imported { path: folder.into(), cause };
    let [as_probes, as_references] = Side::BOTH.map(|side| folder.join(faces.modalities.of(side)).is_dir());
    if !as_probes {
        let crate::pipeline::Modalities { probe, gallery } = &faces.modalities;
        return Err(fail(format!(
            "it has no folder {probe}; put the {gallery} there, drawn as {probe}, under their own names"
        )));
    }
    for side in Side::BOTH {
        let mut stems = HashMap::new();
        let distractors = distractors.iter().filter(|_| side == Side::Reference);
        for path in faces.side(side).iter().chain(distractors).map(|face| &face.entry.path) {
            if let Some(first) = stems.insert(path.file_stem(), path) {
                let (first, path) = (first.display(), path.display());
                return Err(fail(format!(
                    "drawings are found by name, which {first} and {path} share; rename one"
                )));
            }
        }
    }
    let (mut recipe, drawings) = (recipe.clone(), Synthesis::Folder(folder.into()));
    recipe.name = format!("{}+{}", recipe.name, name_of(folder));
    let mut learns = false;
    for branch in &mut recipe.branches {
        if let Some(matcher) = branch.matcher.with_synthesis().filter(|_| as_references) {
            branch.matcher = matcher;
            learns = true;
        }
    }
    if learns {
        (recipe.synthesizers, recipe.nir_synthesizers) = (vec![drawings], None);
    } else {
        recipe.redraw = Some(drawings);
    }
    Ok(recipe)
}

pub(super) fn scores(pattern: &Path, trials: &[Trial]) -> Result<ComparedMethod> {
    let name = name_of(pattern).replace("{}", "");
    let name = Some(name.trim_matches(['-', '_', '.'])).filter(|name| !name.is_empty()).unwrap_or("scores");
    let mut method =
        ComparedMethod::new(name, format!("scores of {}, whose training was not checked", pattern.display()));
    let mut last: Option<(PathBuf, ScoreTable)> = None;
    for (trial, number) in trials.iter().zip(1..) {
        let path = pattern
            .to_str()
            .map_or(pattern.into(), |text| PathBuf::from(text.replace("{}", &number.to_string())));
        let fail = |cause| Error::Imported { path: path.clone(), cause };
        let table = match last.take().filter(|(read, _)| *read == path) {
            Some((_, table)) => table,
            None => bob::read_scores(&read_file(&path)?)
                .map_err(|cause| fail(cause.to_string()))?
                .mean_by_subject(),
        };
        let remedy = "score every test image against every test subject and distractor, and put {} in the path for a file to each split";
        let part = part_for(&table, &trial.test)
            .map_err(|missing| fail(format!("split {number} needs {missing}; {remedy}")))?;
        method.scores.push(part);
        last = Some((path, table));
    }
    Ok(method)
}

/// The scores of a test's own probes against its own gallery, so that no method meets an easier one.
fn part_for(table: &ScoreTable, test: &Test) -> std::result::Result<ScoreTable, String> {
    let column_of: HashMap<&str, usize> =
        table.references().iter().map(|label| &*label.subject).zip(0..).collect();
    let subjects: BTreeSet<&str> = test.faces.subjects().into_iter().collect();
    let gallery = test.gallery();
    let distractors = gallery[test.faces.references.len()..].iter().zip(&test.distractors);
    let names = subjects
        .iter()
        .map(|&name| [name, name])
        .chain(distractors.map(|(ours, own)| [ours.subject(), own.subject()]));
    let (mut references, mut columns, mut lost) = (Vec::new(), Vec::new(), Vec::new());
    for [ours, own] in names {
        let is_distractor = ours != own;
        let by_own_name = column_of.get(own).filter(|_| !(is_distractor && subjects.contains(own)));
        match column_of.get(ours).or(by_own_name) {
            Some(&column) => {
                references.push(Label::new(ours, ours));
                columns.push(column);
            }
            None if gallery.iter().all(|face| face.subject() != ours) => lost.push(Label::new(ours, ours)),
            None => return Err(format!("scores against {own:?}")),
        }
    }

    let mut rows_of = HashMap::<&str, Vec<usize>>::new();
    table
        .probes()
        .iter()
        .zip(0..)
        .for_each(|(label, row)| rows_of.entry(&label.subject).or_default().push(row));
    let unaligned =
        test.faces.unaligned.iter().filter(|file| file.side == Side::Probe).map(|file| &file.entry);
    let entries: Vec<_> = test.faces.probes.iter().map(|face| &*face.entry).chain(unaligned).collect();
    let (mut probes, mut scores, mut failed) = (Vec::new(), Vec::new(), Vec::new());
    for (place, entry) in entries.iter().enumerate() {
        let rows = rows_of.get(&*entry.subject).map_or(&[][..], Vec::as_slice);
        let key = |row: &&usize| Path::new(&table.probes()[**row].key);
        let is_alone =
            || rows.len() == 1 && entries.iter().filter(|other| other.subject == entry.subject).count() == 1;
        let same_stem: Vec<_> =
            rows.iter().filter(|row| key(row).file_stem() == entry.path.file_stem()).collect();
        let row = (rows.iter().find(|row| entry.path.ends_with(key(row))))
            .or(same_stem.first().copied().filter(|_| same_stem.len() == 1))
            .or_else(|| rows.first().filter(|_| is_alone()));
        match row {
            Some(&row) => {
                probes.push(Test::label(entry));
                scores.extend(columns.iter().map(|&column| table.row(row)[column]));
            }
            None if place >= test.faces.probes.len() => failed.push(Test::label(entry)),
            None => return Err(format!("scores of {}", entry.path.display())),
        }
    }
    let table = ScoreTable::new(probes, references, scores).and_then(|table| table.with_failed(failed, lost));
    table.map_err(|cause| format!("other scores ({cause})"))
}
