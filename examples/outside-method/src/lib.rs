//! An extractor and a matcher for hfr. README.md is the guide.

mod lbp;
mod steady;

use hfr::pipeline::registry;

/// Lets recipes say `features.lbp` and `matcher.steady`. Call it before reading a recipe, a model or a gallery.
pub fn register() -> hfr::Result<()> {
    registry::add_extractor::<lbp::Lbp>()?;
    registry::add_matcher::<steady::Steady>()
}
