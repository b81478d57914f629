//! Checking a parameter against its range.

use std::ops::RangeInclusive;

/// A parameter is out of range.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("`{name}` is {value}; set it between {least} and {most}")]
pub struct OutOfRange<T> {
    /// The parameter, as the user spells it.
    pub name: &'static str,
    /// Its value.
    pub value: T,
    /// The least value allowed.
    pub least: T,
    /// The greatest value allowed.
    pub most: T,
}

/// Checks the parameter `name`.
///
/// # Errors
///
/// If `value` is outside `range`, as NaN always is.
pub fn check_range<T: PartialOrd>(
    name: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), OutOfRange<T>> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(OutOfRange { name, value, least, most })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ends_are_allowed_and_nan_is_not() {
        let allowed =
            [-0.1, 0.0, 1.0, 1.1, f64::NAN].map(|value| check_range("share", value, 0.0..=1.0).is_ok());
        assert_eq!(allowed, [false, true, true, false, false]);
    }
}
