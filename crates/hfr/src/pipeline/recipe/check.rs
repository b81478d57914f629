//! Whether a recipe's parts can work together.

use super::{Branch, Recipe};
use crate::pipeline::{Crop, Pca, Synthesis};
use crate::{Error, Result};

impl Recipe {
    /// Checks every method's settings, and what each needs of its branch.
    ///
    /// # Errors
    ///
    /// The first fault, with its remedy.
    pub fn check(&self) -> Result<()> {
        let fault = |cause: String| Error::Recipe { origin: self.name.clone(), cause };
        if self.branches.is_empty() {
            return Err(fault("it has no [[branch]]; add one with `features` and `matcher`".into()));
        }
        if self.branches.iter().all(|branch| branch.optional) {
            return Err(fault("every branch is `optional`; one must always run".into()));
        }
        let names = Self::built_in_names();
        if let Some(name) = self.fallback.as_deref().filter(|name| !names.contains(name)) {
            return Err(fault(format!("`fallback` is {name:?}; name one of {}", names.join(", "))));
        }
        for branch in &self.branches {
            branch.all_features().try_for_each(|features| features.check())?;
            branch.matcher.check()?;
            if let Some(Crop::Frame(frame)) = branch.crop {
                frame.check()?;
            }
            self.fault_of(branch).map_or(Ok(()), |cause| Err(fault(cause)))?;
        }
        self.synthesis_methods().try_for_each(|method| method.check())
    }

    fn fault_of(&self, branch: &Branch) -> Option<String> {
        let (name, needs) = (branch.matcher.name(), branch.matcher.needs());
        let is_joined = |other: &&Branch| needs.all_maps && other.matcher == branch.matcher;
        if branch.weight.is_some_and(|weight| !(1e-6..=1e6).contains(&weight)) {
            return Some("`weight` must be a positive number, from a millionth to a million".into());
        }
        if self.branches.iter().filter(is_joined).any(|other| other.weight != branch.weight) {
            return Some(format!(
                "branches with the same `matcher.{name}` are one matcher; give each the same `weight`"
            ));
        }
        match (branch.pca, needs.pca) {
            (Some(_), Pca::Rejected) => {
                Some(format!("the `{name}` matcher takes whole maps; leave out `pca`"))
            }
            (Some(0), _) => Some("`pca` must be at least 1; leave it out for no PCA".into()),
            (None, Pca::Required) => Some(format!(
                "the `{name}` matcher works on a few hundred dimensions; add `pca = 750` to its branch"
            )),
            _ => None,
        }
    }

    /// Fails if training on this probe modality would run something that this build lacks.
    ///
    /// # Errors
    ///
    /// [`Error::NoLibtorch`] names the method.
    pub fn check_build(&self, probe_modality: &str) -> Result<()> {
        let syntheses = self.synthesizers_for(probe_modality).iter().chain(&self.redraw);
        syntheses.filter_map(Synthesis::method).try_for_each(|method| method.check_build())?;
        self.branches.iter().try_for_each(|branch| branch.matcher.check_build())
    }

    /// Whether any of its matchers learns from unpaired photos.
    pub fn uses_unpaired(&self) -> bool {
        self.branches.iter().any(|branch| branch.matcher.needs().unpaired)
    }
}
