//! Loading checks that the parts agree with the recipe. Each fitted part checks its own shapes as it is used,
//! since only then are those of the features known.

use std::path::Path;

use super::{Model, Part};
use crate::Result;
use crate::pipeline::stored::require;

/// Each is cut from every image, so a damaged list must not be long.
const MAX_CROPS: usize = 64;

impl Model {
    /// Checks a model that was read from `path`.
    pub(super) fn check(&self, path: &Path) -> Result<()> {
        let Self { recipe, parts, crops, redraw, .. } = self;
        let are_usable = crops.len() <= MAX_CROPS && crops.iter().all(|crop| crop.check().is_ok());
        require(path, self.alignment.is_usable() && are_usable, "its frame has an impossible size")?;
        let is_method = redraw.as_ref().is_none_or(|fitted| fitted.method().is_some());
        require(path, is_method, "it has a folder in place of a synthesizer")?;

        let is_of_its_branches = |part: &Part| {
            let has_pca = part.reductions.iter().any(Option::is_some);
            let branches: Option<Vec<_>> =
                part.maps.iter().map(|place| recipe.branches.get(place.branch)).collect();
            branches.is_some_and(|branches| {
                branches.iter().all(|branch| branch.matcher.name() == part.fitted.name())
                    && branches.iter().any(|branch| branch.pca.is_some()) == has_pca
            })
        };
        let is_used = |branch| parts.iter().flat_map(|part| &part.maps).any(|place| place.branch == branch);
        let follows_recipe = parts.iter().all(is_of_its_branches)
            && (0..recipe.branches.len()).all(is_used)
            && recipe.branches.len() == self.weights_sha256.len()
            && recipe.redraw.is_some() == redraw.is_some();
        require(path, follows_recipe, "its parts are not those of its recipe")?;
        let is_weighed = parts.iter().all(|part| part.weight.is_finite() && part.weight > 0.0);
        require(path, is_weighed, "it lacks a positive weight for each matcher")?;
        require(path, self.images.is_sorted(), "its training images are out of order")
    }
}
