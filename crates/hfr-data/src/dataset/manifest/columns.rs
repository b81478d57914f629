//! A manifest's header, and the entry that each row stands for.

use std::path::Path;

use hfr_sheet::{Sheet, letters};

use super::Modality;
use crate::dataset::entry::annotated_eyes;
use crate::dataset::names::label;
use crate::{Entry, Eyes, ManifestError, Split};

pub(super) const PATH: &str = "path";
pub(super) const SUBJECT: &str = "subject";
pub(super) const MODALITY: &str = "modality";
pub(super) const SPLIT: &str = "split";
pub(super) const EYES: [&str; 4] = ["left_eye_x", "left_eye_y", "right_eye_x", "right_eye_y"];
pub(super) const UPSIDE_DOWN: &str = "upside_down";
pub(super) const INVERTED: &str = "inverted";

/// Every entry keeps a copy of its columns' names.
const MAX_NAME_LENGTH: usize = 256;

/// The standard name of a header cell, whatever its case, spaces and punctuation.
fn standard(cell: &str) -> Option<&'static str> {
    Some(match letters(cell).collect::<String>().as_str() {
        PATH => PATH,
        SUBJECT => SUBJECT,
        MODALITY => MODALITY,
        SPLIT => SPLIT,
        "upsidedown" => UPSIDE_DOWN,
        INVERTED => INVERTED,
        "lefteyex" | "eyeleftx" | "leftx" | "leyex" => EYES[0],
        "lefteyey" | "eyelefty" | "lefty" | "leyey" => EYES[1],
        "righteyex" | "eyerightx" | "rightx" | "reyex" => EYES[2],
        "righteyey" | "eyerighty" | "righty" | "reyey" => EYES[3],
        _ => return None,
    })
}

pub(super) fn is_like_eyes(name: &str) -> bool {
    name.contains("eye") && name.ends_with('x')
}

/// What a column is called: its standard name, or else its heading in lower case.
pub(super) fn name(heading: &str) -> String {
    standard(heading).map_or_else(|| heading.to_lowercase().replace("\r\n", "\n"), String::from)
}

/// How many names have a meaning of their own, if there is a `path` to make them a header.
pub(super) fn known(names: &[String]) -> Option<usize> {
    names.iter().any(|name| name == PATH).then(|| names.iter().filter_map(|name| standard(name)).count())
}

/// Where each column is.
pub(super) struct Columns {
    path: usize,
    subject: usize,
    modality: Option<usize>,
    needs_modality: bool,
    split: Option<usize>,
    eyes: Option<[usize; 4]>,
    upside_down: Option<usize>,
    inverted: Option<usize>,
    others: Vec<(usize, String)>,
}

impl Columns {
    pub(super) fn new(names: &[String], modality: Modality) -> Result<Self, ManifestError> {
        if let Some(index) = names.iter().position(|name| name.chars().count() > MAX_NAME_LENGTH) {
            return Err(ManifestError::LongColumnName { column: index + 1, limit: MAX_NAME_LENGTH });
        }
        let find =
            |wanted| names.iter().position(|name| name == wanted).ok_or(ManifestError::MissingColumn(wanted));
        let others: Vec<_> = names
            .iter()
            .cloned()
            .enumerate()
            .filter(|(_, name)| !name.is_empty() && standard(name).is_none())
            .collect();

        let eyes = match EYES.map(find) {
            [Err(_), Err(_), Err(_), Err(_)] => None,
            [a, b, c, d] => Some([a?, b?, c?, d?]),
        };
        // Eyes under other names would be passed over in silence.
        if let (None, Some((_, name))) = (eyes, others.iter().find(|(_, name)| is_like_eyes(name))) {
            return Err(ManifestError::UnknownEyeColumn(name.clone()));
        }
        let needs_modality = modality == Modality::Required;
        Ok(Self {
            path: find(PATH)?,
            subject: find(SUBJECT)?,
            modality: if needs_modality { Some(find(MODALITY)?) } else { find(MODALITY).ok() },
            needs_modality,
            split: find(SPLIT).ok(),
            eyes,
            upside_down: find(UPSIDE_DOWN).ok(),
            inverted: find(INVERTED).ok(),
            others,
        })
    }

    /// Reads the current row, whose path, unless absolute, starts from `folder`.
    pub(super) fn entry(&self, sheet: &Sheet, folder: &Path) -> Result<Entry, ManifestError> {
        let cell = |column| sheet.cell(column);
        let filled = |column, name| match cell(column) {
            "" => Err(ManifestError::EmptyCell(name)),
            text if text.contains(char::is_control) => Err(ManifestError::ControlCharacter(text.into())),
            text => Ok(text),
        };
        let path = folder.join(filled(self.path, PATH)?.replace('\\', "/"));
        let subject = label(filled(self.subject, SUBJECT)?);
        let modality = match self.modality {
            Some(column) if self.needs_modality || !cell(column).is_empty() => filled(column, MODALITY)?,
            _ => "",
        };
        let split = self.split.map(cell).filter(|name| !name.is_empty());
        let split = split.map(|name| Split::named(name).ok_or_else(|| ManifestError::Split(name.into())));
        let answer = |column: Option<usize>, name| yes_or_no(name, column.map_or("", cell));
        let upside_down = answer(self.upside_down, UPSIDE_DOWN)?.unwrap_or_default();
        let width = sheet.cells().count();
        let others = self.others.iter().take_while(|(column, _)| *column < width);
        let others = others.filter(|(column, _)| !cell(*column).is_empty());
        Ok(Entry {
            path,
            subject,
            named_by_stem: false,
            modality: label(modality).to_lowercase(),
            split: split.transpose()?,
            eyes: self.eyes.map_or(Ok(None), |columns| eyes(columns.map(cell), upside_down))?,
            inverted: answer(self.inverted, INVERTED)?,
            attributes: others.map(|(column, name)| (name.clone(), label(cell(*column)))).collect(),
        })
    }
}

/// R and pandas write missing values as words.
fn is_missing(text: &str) -> bool {
    ["", "na", "n/a", "nan"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

fn yes_or_no(column: &'static str, text: &str) -> Result<Option<bool>, ManifestError> {
    match text.to_lowercase().as_str() {
        "yes" | "y" | "true" | "1" => Ok(Some(true)),
        "no" | "n" | "false" | "0" => Ok(Some(false)),
        _ if is_missing(text) => Ok(None),
        _ => Err(ManifestError::YesOrNo { column, value: text.into() }),
    }
}

fn eyes(texts: [&str; 4], upside_down: bool) -> Result<Option<Eyes>, ManifestError> {
    if texts.into_iter().all(is_missing) {
        return Ok(None);
    }
    let [a, b, c, d] = std::array::from_fn(|index| {
        let (column, text) = (EYES[index], texts[index]);
        coordinate(text).ok_or_else(|| ManifestError::Coordinate { column, value: text.into() })
    });
    Ok(Some(annotated_eyes([a?, b?, c?, d?], upside_down)))
}

/// A number with a decimal point or comma. `1,234` is refused, since its comma may mark thousands.
fn coordinate(cell: &str) -> Option<f32> {
    let ambiguous = cell.split_once(',').is_some_and(|(whole, rest)| whole.len() <= 2 && rest.len() == 3);
    cell.replacen(',', ".", 1).parse().ok().filter(|value: &f32| value.is_finite() && !ambiguous)
}
