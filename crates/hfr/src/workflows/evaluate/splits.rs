//! Who is trained on and who is tested.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use hfr_eval::{Split, bob, random_splits, splits_from_csv, splits_to_csv};
use rayon::prelude::*;

use crate::error::read_file;
use crate::pipeline::{FaceSet, Model};
use crate::{Error, Result};

/// Where the splits of an [`Evaluation`](crate::workflows::Evaluation) come from.
#[derive(Debug, Clone)]
pub enum Protocol {
    /// Drawn at random.
    Random {
        /// The subjects to train on. The rest are tested.
        train: usize,
        /// The number of splits.
        repeats: usize,
    },
    /// A splits file, a bob protocol folder, or a folder of those named `split-1`, `split-2` and so on.
    Saved(PathBuf),
    /// The data set's own `train` and `test`.
    Official,
    /// Nobody is trained on. This model is tested on everyone that it has not seen.
    Model(Box<Model>),
}

impl Protocol {
    /// The splits, and what a reader should know about them.
    pub(super) fn splits(&self, faces: &FaceSet, seed: u64) -> Result<(Vec<Split>, Vec<String>)> {
        let subjects = faces.subjects();
        Ok(match self {
            Self::Random { train, repeats } => {
                (random_splits(&subjects, *train, *repeats, seed)?, Vec::new())
            }
            Self::Saved(path) if path.is_dir() => {
                let note = "The bob protocol gave the subjects of each side. All their images in the data set were used.";
                (parse(path, splits_to_csv(&read_bob(path)?).as_bytes(), &subjects)?, vec![note.into()])
            }
            Self::Saved(path) => (parse(path, &read_file(path)?, &subjects)?, Vec::new()),
            Self::Official => {
                let [train, test] =
                    [hfr_data::Split::Train, hfr_data::Split::Test].map(|side| faces.subjects_in(side));
                if train.is_empty() || test.is_empty() {
                    return Err(Error::NoSplit { name: faces.name.clone() });
                }
                (vec![Split::new(train, test)?], Vec::new())
            }
            Self::Model(model) => unseen(model, faces)?,
        })
    }
}

fn parse(path: &Path, bytes: &[u8], subjects: &[&str]) -> Result<Vec<Split>> {
    splits_from_csv(bytes, subjects)
        .map_err(|cause| Error::Imported { path: path.into(), cause: cause.to_string() })
}

fn read_bob(folder: &Path) -> Result<Vec<Split>> {
    let numbered = (1..).map(|number| folder.join(format!("split-{number}")));
    let mut folders: Vec<PathBuf> = numbered.take_while(|folder| folder.is_dir()).collect();
    if folders.is_empty() {
        folders.push(folder.into());
    }
    let read = |folder| {
        let mut split = bob::Protocol::read(folder)?.split()?;
        split.test.retain(|subject| !subject.starts_with("distractor/"));
        Ok(split)
    };
    folders.iter().map(read).collect()
}

/// Leaves out the subjects of whom the model saw an image.
///
/// A shared name counts only if the set also shares an image, since unrelated sets often number their people alike.
fn unseen(model: &Model, faces: &FaceSet) -> Result<(Vec<Split>, Vec<String>)> {
    let images = faces.probes.par_iter().chain(&faces.references);
    let seen: HashSet<&str> =
        images.filter(|face| model.trained_on_face(face)).map(|face| face.subject()).collect();
    let names_agree = seen.iter().any(|subject| model.trained_on(subject));
    let (left_out, test): (Vec<&str>, Vec<&str>) = faces
        .subjects()
        .into_iter()
        .partition(|subject| seen.contains(subject) || (names_agree && model.trained_on(subject)));
    if test.len() < 2 {
        return Err(Error::TrainedOnTest {
            name: faces.name.clone(),
            seen: left_out.len(),
            unseen: test.len(),
        });
    }
    let namesakes = test.iter().filter(|subject| model.trained_on(subject)).count();
    let notes = [
        (left_out.len(), "subjects that the model was trained on were left out."),
        (
            namesakes,
            "test subjects have the name of a training subject, and no image in common. They were taken to be other people; if they are not, the figures are too high.",
        ),
    ];
    let notes =
        notes.into_iter().filter(|&(count, _)| count > 0).map(|(count, text)| format!("{count} {text}"));
    Ok((vec![Split::new(Vec::<String>::new(), test)?], notes.collect()))
}
