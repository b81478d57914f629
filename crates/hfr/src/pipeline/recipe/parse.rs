//! TOML with one-line errors that suggest the key that was meant.

use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// Deserializes TOML. An error gives `origin`, the line and, for a misspelt name, the likely one.
///
/// # Errors
///
/// [`Error::Recipe`] if the text is not TOML, or not a `T`.
pub fn parse_toml<T: DeserializeOwned>(origin: &str, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let start = error.span().map_or(0, |span| span.start);
        // Within a method's settings, the span is that of the whole method.
        let unknown =
            unknown_and_expected(error.message()).and_then(|(name, _)| text.get(start..)?.find(name));
        let line = 1 + text.bytes().take(start + unknown.unwrap_or(0)).filter(|&byte| byte == b'\n').count();
        Error::Recipe { origin: format!("{origin}, line {line}"), cause: in_one_line(&error) }
    })
}

pub(in crate::pipeline) fn parse_table<T: DeserializeOwned>(origin: &str, table: toml::Table) -> Result<T> {
    table.try_into().map_err(|error| Error::Recipe { origin: origin.into(), cause: in_one_line(&error) })
}

fn in_one_line(error: &toml::de::Error) -> String {
    let message = error.message().replace('\n', "; ");
    let hint = unknown_and_expected(&message).and_then(|(found, expected)| suggestion(found, &expected));
    let remedy = if message.starts_with("missing field") { "; add it" } else { "" };
    format!("{}{message}{remedy}", hint.unwrap_or_default())
}

/// serde writes "unknown field `found`, expected one of `first`, `second`".
fn unknown_and_expected(message: &str) -> Option<(&str, Vec<&str>)> {
    let mut quoted = message.strip_prefix("unknown")?.split('`').skip(1).step_by(2);
    Some((quoted.next()?, quoted.collect()))
}

pub(super) fn suggestion(found: &str, expected: &[&str]) -> Option<String> {
    let found = found.to_lowercase();
    let (distance, nearest) = expected.iter().map(|name| (strsim::osa_distance(&found, name), name)).min()?;
    (distance <= 2.max(nearest.len() / 3)).then(|| format!("did you mean `{nearest}`? "))
}
