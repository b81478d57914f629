//! `COLUMN=VALUE`: what a search can be narrowed by.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use unicode_normalization::UnicodeNormalization;

use crate::Error;

/// A test of one manifest column, parsed from `sex=f`, `age=30`, `age=20..35`, `age=20..` or `age=..35`.
///
/// Case does not matter, and a range includes its ends. Of several conditions on one column, an image must meet
/// one; of conditions on different columns, all. A subject is kept if one of its images is.
#[derive(Debug, Clone, PartialEq)]
pub struct Condition {
    pub(super) column: String,
    value: String,
    test: Test,
}

#[derive(Debug, Clone, PartialEq)]
enum Test {
    Text,
    Number(f64),
    Range(RangeInclusive<f64>),
}

impl Condition {
    /// Whether a [folded](fold) cell meets it. A cell such as `unknown` is neither inside nor outside a range.
    pub(super) fn is_met_by(&self, cell: &str) -> Option<bool> {
        match &self.test {
            Test::Text => Some(cell == self.value),
            Test::Number(wanted) => Some(quantity(cell) == Some(*wanted)),
            Test::Range(range) => number(cell).map(|value| range.contains(&value)),
        }
    }
}

/// One spelling for texts that differ only in case, spaces or the encoding of their accents.
pub(super) fn fold(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().nfc().collect()
}

/// With a decimal point or comma. In `1,234` the comma may mark thousands, so that is no number.
fn number(text: &str) -> Option<f64> {
    let value = match text.split_once(',') {
        Some((_, decimals)) if decimals.len() == 3 => return None,
        Some((whole, decimals)) => format!("{whole}.{decimals}").parse(),
        None => text.parse(),
    };
    value.ok().filter(|value: &f64| value.is_finite())
}

/// `30` and `30.0` are one quantity, but `007`, `7e2` and a number of many digits are codes.
fn quantity(text: &str) -> Option<f64> {
    let is_code = matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]) || text.contains('e') || text.len() > 15;
    number(text).filter(|_| !is_code)
}

impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let bad = |cause| Error::BadCondition { text: text.into(), cause };
        let (column, value) = text.split_once('=').ok_or_else(|| bad("it has no `=`"))?;
        let (column, value) = (fold(column), fold(value));
        if column.is_empty() || value.is_empty() {
            return Err(bad("it needs a column and a value"));
        }
        if column.ends_with(['<', '>', '!']) || value.starts_with('=') {
            return Err(bad("only `=` compares"));
        }
        let end = |text: &str, open| match text.trim() {
            "" => Ok(open),
            text => number(text).ok_or_else(|| bad("the ends of a range are numbers")),
        };
        let test = match value.split_once("..") {
            Some((low, high)) => Test::Range(end(low, f64::NEG_INFINITY)?..=end(high, f64::INFINITY)?),
            None => quantity(&value).map_or(Test::Text, Test::Number),
        };
        if matches!(&test, Test::Range(range) if range.is_empty()) {
            return Err(bad("its range runs backwards"));
        }
        Ok(Self { column, value, test })
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}={}", self.column, self.value)
    }
}
