//! What to train, as data.

mod branch;
mod check;
mod parse;

use std::rc::Rc;

use hfr_align::Frame;
use serde::{Deserialize, Serialize};

pub use branch::Branch;
pub(super) use parse::parse_table;
pub use parse::parse_toml;

use super::registry::Kind;
use super::{Alignment, Fusion, LoadedExtractor, Runtime, Side, Synthesis, SynthesisMethod};
use crate::error::read_file;
use crate::{Error, Result};

const BUILT_IN: &[(&str, &str)] = &[
    ("default", include_str!("../../../recipes/default.toml")),
    ("tuned", include_str!("../../../recipes/tuned.toml")),
    ("starter", include_str!("../../../recipes/starter.toml")),
    ("plain", include_str!("../../../recipes/plain.toml")),
    ("viewed", include_str!("../../../recipes/viewed.toml")),
    ("classic", include_str!("../../../recipes/classic.toml")),
    ("ajl-paper", include_str!("../../../recipes/ajl-paper.toml")),
    ("ajl-standin", include_str!("../../../recipes/ajl-standin.toml")),
    ("jdl-paper", include_str!("../../../recipes/jdl-paper.toml")),
];

/// A frame, optional synthesizers, and one or more branches whose matchers' weighted scores are summed.
///
/// ```
/// let recipe = hfr::Recipe::from_toml("mine", "[[branch]]\nfeatures.hog = {}\npca = 100\nmatcher.ajl = {}")?;
/// assert_eq!(recipe.branches[0].pca, Some(100));
/// # Ok::<(), hfr::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Recipe {
    /// Its name in results: by default the file's.
    #[serde(default)]
    pub name: String,
    /// The built-in recipe to run in its place if its weights cannot be had.
    pub fallback: Option<String>,
    /// How its matchers are weighed.
    #[serde(default)]
    pub fusion: Fusion,
    /// Where detected faces are put.
    #[serde(default)]
    pub frame: Frame,
    /// Each synthesizes every training face in the other modality, for matchers that learn from such images.
    #[serde(default, rename = "synthesizer")]
    pub synthesizers: Vec<Synthesis>,
    /// Used in place of `synthesizers` when the probes are near-infrared.
    #[serde(default, rename = "nir-synthesizer")]
    pub nir_synthesizers: Option<Vec<Synthesis>>,
    /// Redraws every reference in the probes' modality before it is matched.
    #[serde(default)]
    pub redraw: Option<Synthesis>,
    /// The branches.
    #[serde(rename = "branch")]
    pub branches: Vec<Branch>,
}

impl Recipe {
    /// The names of the built-in recipes.
    pub fn built_in_names() -> Vec<&'static str> {
        BUILT_IN.iter().map(|&(name, _)| name).collect()
    }

    /// The built-in recipe of this name, or else the TOML file at this path.
    ///
    /// # Errors
    ///
    /// If there is neither, or as [`Recipe::from_toml`].
    pub fn open(name_or_path: &str) -> Result<Self> {
        if let Some((name, text)) = BUILT_IN.iter().find(|(name, _)| name.eq_ignore_ascii_case(name_or_path))
        {
            return Self::from_toml(name, text);
        }
        let path = std::path::Path::new(name_or_path);
        let fail = |cause| Error::Recipe { origin: name_or_path.into(), cause };
        if !path.is_file() {
            let names = Self::built_in_names();
            let hint = parse::suggestion(name_or_path, &names).unwrap_or_default();
            return Err(fail(format!("no such recipe or file; {hint}built in are {}", names.join(", "))));
        }
        let bytes = read_file(path)?;
        let mut recipe = Self::from_toml(name_or_path, &encoding_rs::UTF_8.decode(&bytes).0)?;
        if recipe.name == name_or_path {
            recipe.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        let is_learned_from = recipe.learns_from_synthesis();
        let synthesizers = recipe.synthesizers.iter_mut().chain(recipe.nir_synthesizers.iter_mut().flatten());
        let mut synthesizers = synthesizers.peekable();
        if synthesizers.peek().is_some() && !is_learned_from {
            return Err(fail(
                "no branch learns from its synthesizers; use `matcher.ajl = {}`, or `redraw` in their place"
                    .into(),
            ));
        }
        for synthesis in synthesizers.chain(&mut recipe.redraw) {
            if let Synthesis::Folder(folder) = synthesis {
                *folder = path.with_file_name("").join(&folder);
            }
        }
        Ok(recipe)
    }

    /// Reads a recipe. `origin` names it in errors, and in results unless it has a `name`.
    ///
    /// # Errors
    ///
    /// If a key or a method is unknown, a setting is out of range, or the parts cannot work together.
    pub fn from_toml(origin: &str, text: &str) -> Result<Self> {
        let mut recipe: Self = parse_toml(origin, text)?;
        if recipe.name.is_empty() {
            recipe.name = origin.into();
        }
        recipe.check()?;
        Ok(recipe)
    }

    /// The recipe with every default spelt out.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("a recipe is plain data")
    }

    /// Whether all the weights that it needs are on this machine or could be downloaded.
    pub fn can_run(&self, runtime: &Runtime) -> bool {
        self.branches.iter().all(|branch| branch.optional || branch.is_obtainable(runtime))
    }

    /// The recipe as it would run here, with no optional branch: each is either left out or kept for good.
    ///
    /// If weights cannot be had and it has a `fallback`, that is given instead, with a warning for the user.
    ///
    /// # Errors
    ///
    /// If it has a fallback, and an extractor fails for another reason than weights that cannot be had.
    pub fn resolved(&self, runtime: &Runtime) -> Result<(Self, Option<String>)> {
        let mut recipe = Self { fallback: None, ..self.clone() };
        recipe.branches.retain(|branch| !branch.optional || branch.runs_if_optional(runtime));
        recipe.branches.iter_mut().for_each(|branch| branch.optional = false);
        let Some(fallback) = &self.fallback else { return Ok((recipe, None)) };
        match recipe.extractors(runtime, Alignment::Warped(self.frame)) {
            Err(error @ Error::Unavailable { .. }) => {
                let fallback = Self { frame: self.frame, fallback: None, ..Self::open(fallback)? };
                let warning =
                    format!("recipe {} ran in place of {}, because {error}", fallback.name, self.name);
                Ok((fallback.resolved(runtime)?.0, Some(warning)))
            }
            loaded => loaded.map(|_| (recipe, None)),
        }
    }

    /// The distinct extractors of its branches, for faces in `alignment`.
    pub(crate) fn extractors(
        &self,
        runtime: &Runtime,
        alignment: Alignment,
    ) -> Result<Vec<Rc<LoadedExtractor>>> {
        let mut distinct: Vec<Rc<LoadedExtractor>> = Vec::new();
        for (branch, side) in self.branches.iter().flat_map(|branch| Side::BOTH.map(|side| (branch, side))) {
            let extractor = branch.extractor(runtime, alignment, side)?;
            if distinct.iter().all(|other| other.key() != extractor.key()) {
                distinct.push(extractor);
            }
        }
        Ok(distinct)
    }

    /// The names of its extractors, as results give them.
    pub(crate) fn describe_features(&self, runtime: &Runtime, alignment: Alignment) -> Result<String> {
        Ok(Vec::from_iter(self.extractors(runtime, alignment)?.iter().map(|extractor| extractor.name()))
            .join(" + "))
    }

    /// Notes where its weights are, for a model to find them again.
    pub(super) fn remember_weights(&mut self, runtime: &Runtime) {
        for Branch { features, probe_features, .. } in &mut self.branches {
            for features in std::iter::once(features).chain(probe_features) {
                *features = features.0.remembered(runtime).unwrap_or(features.clone());
            }
        }
    }

    /// The synthesizers that training on this probe modality runs.
    pub fn synthesizers_for(&self, probe_modality: &str) -> &[Synthesis] {
        if !self.learns_from_synthesis() {
            return &[];
        }
        self.nir_synthesizers.as_ref().filter(|_| probe_modality == "nir").unwrap_or(&self.synthesizers)
    }

    fn learns_from_synthesis(&self) -> bool {
        self.branches.iter().any(|branch| branch.matcher.needs().synthesis)
    }

    /// Whether any branch looks at the training faces.
    pub fn learns(&self) -> bool {
        self.branches.iter().any(|branch| branch.pca.is_some() || !branch.matcher.needs().no_training)
    }

    /// Every synthesizer that it names, whether or not it runs.
    fn synthesis_methods(&self) -> impl Iterator<Item = &SynthesisMethod> {
        let all = self.synthesizers.iter().chain(self.nir_synthesizers.iter().flatten()).chain(&self.redraw);
        all.filter_map(Synthesis::method)
    }

    /// Every method that it names.
    pub(super) fn methods(&self) -> Vec<(Kind, &'static str)> {
        let features = self.branches.iter().flat_map(Branch::all_features);
        (features.map(|features| (Kind::Extractor, features.name())))
            .chain(self.branches.iter().map(|branch| (Kind::Matcher, branch.matcher.name())))
            .chain(self.synthesis_methods().map(|method| (Kind::Synthesizer, method.name())))
            .collect()
    }
}
