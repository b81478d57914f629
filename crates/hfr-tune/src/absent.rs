//! Takes the engine's place in a build without libtorch, where settings still load.

use crate::{Error, Result, Tuned, Tuning};

pub(crate) fn run(_: &Tuning) -> Result<Tuned> {
    Err(Error::NotBuilt)
}
