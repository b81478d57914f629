//! An experiment as its file in `xtask/experiments` declares it.

mod check;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use hfr::pipeline::{Alignment, Branch, Crop, Features, MatcherParams, Side, Synthesis, TestImages};
use hfr::{Recipe, Runtime};
use hfr_align::Frame;
use hfr_eval::Metric;
use serde::Deserialize;

/// The rows that [`Extra::SynthesisQuality`] and [`Extra::TrainingTime`] add.
pub const QUALITY_METRICS: [&str; 4] = ["ssim", "fsim", "scoot", "seconds"];
pub const TRAINING_SECONDS: &str = "training-seconds";

/// A paper's figures in percent, by metric.
pub type Figures = BTreeMap<String, f64>;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Experiment {
    /// The file's stem.
    #[serde(skip)]
    pub name: String,
    pub title: String,
    pub description: String,
    /// The methods start from the first of these whose weights can be had.
    pub recipes: Vec<String>,
    pub train: Sample,
    /// A set to test on, whole. Without it the rest of the training set is tested.
    pub test: Option<String>,
    pub synthesis_set: Option<Sample>,
    pub distractors: Option<Distractors>,
    /// A set of photos that `tuned` synthesizes probes from.
    pub unpaired: Option<String>,
    /// Whether every image goes through the detector into the recipe's frame, as in `hfr evaluate`.
    #[serde(default)]
    pub detect: bool,
    /// Whether all but the inner face is blanked out of every training and test image.
    #[serde(default)]
    pub mask: bool,
    /// Whether the gallery holds one photo a person, and only probes from other photos are searched with.
    #[serde(default)]
    pub other_photo: bool,
    /// Manifest columns whose groups of probes get rows of their own.
    #[serde(default)]
    pub group_by: Vec<String>,
    pub repeats: usize,
    #[serde(default = "usual_metrics")]
    pub metrics: Vec<Metric>,
    /// Changes to the recipe that every method shares.
    #[serde(default)]
    pub all: Method,
    #[serde(default, rename = "method")]
    pub methods: Vec<Method>,
    /// Other authors' systems, with the figures that the paper gives them.
    #[serde(default)]
    pub quoted: BTreeMap<String, Figures>,
    /// Pairs of methods whose difference gets an interval.
    #[serde(default)]
    pub differences: Vec<[String; 2]>,
    #[serde(default)]
    pub extras: Vec<Extra>,
    pub subsets: Option<Subsets>,
}

fn usual_metrics() -> Vec<Metric> {
    vec![Metric::Rank(1), Metric::Eer, Metric::VerificationRate(0.001)]
}

/// Some subjects of a set.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sample {
    pub set: String,
    #[serde(default = "Subjects::all")]
    pub subjects: Subjects,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "a number of subjects, \"all\", \"half\" or \"official\"")]
pub enum Subjects {
    Random(usize),
    Part(Part),
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    All,
    Half,
    /// The makers' training subjects.
    Official,
}

impl Subjects {
    fn all() -> Self {
        Self::Part(Part::All)
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Distractors {
    pub set: String,
    pub images: usize,
}

/// A row of a table: the experiment's recipe with these parts replaced.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Method {
    pub name: String,
    pub paper: Figures,
    /// Whether it gets curves. The last that does also gets its worst misses shown.
    pub plot: bool,
    /// Another recipe to start from.
    pub recipe: Option<String>,
    /// The places, from 0, of the branches to keep. None of them is then optional.
    pub branches: Option<Vec<usize>>,
    pub features: Option<Features>,
    pub crop: Option<Crop>,
    /// 0 for no PCA.
    pub pca: Option<usize>,
    pub matcher: Option<MatcherParams>,
    pub synthesizers: Option<Vec<Synthesis>>,
    pub redraw: Option<Synthesis>,
}

/// What is reported besides the methods' rates.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Extra {
    /// A picture of the last method's dictionary.
    Atoms,
    /// The first metric as bars.
    Bars,
    /// The rows again for the probes of even-numbered subjects, against the same gallery.
    EvenSubjects,
    /// The first metric against each method's PCA size.
    PcaSweep,
    /// With `other-photo`, the rows again for the probes that come from the gallery's own photos.
    SamePhoto,
    /// Image quality, speed and contact sheets of each method's `redraw`.
    SynthesisQuality,
    TrainingTime,
}

/// A sweep over every subset of some synthesizers.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Subsets {
    pub synthesizers: Vec<Synthesis>,
    /// Subsets that get a row however they fare, with the first synthesizer as the highest bit.
    pub named: Vec<usize>,
}

impl Experiment {
    /// Every experiment in `folder`, by name.
    pub fn all_in(folder: &Path) -> Result<Vec<Self>> {
        let files = std::fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
        let files = files
            .flatten()
            .map(|file| file.path())
            .filter(|path| path.extension().is_some_and(|end| end == "toml"));
        let mut experiments = files.map(|path| Self::open(&path)).collect::<Result<Vec<_>>>()?;
        experiments.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(experiments)
    }

    pub fn open(path: &Path) -> Result<Self> {
        let origin = path.display().to_string();
        let text = std::fs::read_to_string(path).map_err(|cause| anyhow!("cannot read {origin}: {cause}"))?;
        let mut experiment: Self = hfr::pipeline::parse_toml(&origin, &text)?;
        experiment.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        experiment.check().map_err(|cause| anyhow!("{origin}: {cause}"))?;
        Ok(experiment)
    }

    pub fn method(&self, name: &str) -> Option<usize> {
        self.methods.iter().position(|method| method.name == name)
    }

    /// The names of the sets that it reads.
    pub fn sets(&self) -> Vec<&str> {
        let synthesis = self.synthesis_set.as_ref().map(|sample| &sample.set);
        let distractors = self.distractors.as_ref().map(|distractors| &distractors.set);
        let sets =
            [Some(&self.train.set), self.test.as_ref(), synthesis, distractors, self.unpaired.as_ref()];
        sets.into_iter().flatten().map(String::as_str).collect()
    }

    /// The set whose probes are scored.
    pub fn tested_set(&self) -> &str {
        self.test.as_ref().unwrap_or(&self.train.set)
    }

    pub fn test_images(&self) -> TestImages {
        match (self.other_photo, self.extras.contains(&Extra::SamePhoto)) {
            (false, _) => TestImages::All,
            (true, false) => TestImages::OtherPhoto,
            (true, true) => TestImages::OtherAndSamePhoto,
        }
    }

    /// The sweep over subsets, as a method with all its synthesizers.
    pub fn sweep(&self) -> Option<Method> {
        let synthesizers = Some(self.subsets.as_ref()?.synthesizers.clone());
        Some(Method { name: "[subsets]".into(), synthesizers, ..Method::default() })
    }

    /// The recipe that `method` starts from, after the name or path that it was opened by.
    fn start<'a>(&'a self, runtime: &Runtime, method: &'a Method) -> Result<(&'a str, Recipe)> {
        let names = method.recipe.as_ref().map_or(&self.recipes[..], std::slice::from_ref);
        let mut choices = names.iter().map(|name| Recipe::open(name)).collect::<hfr::Result<Vec<_>>>()?;
        let place = choices.iter().position(|recipe| recipe.can_run(runtime)).unwrap_or(0);
        Ok((&names[place], choices.swap_remove(place)))
    }

    /// The one frame of all its methods. The makers' gives way only to one that a recipe file sets.
    pub fn frame(&self, runtime: &Runtime, makers: Option<Frame>) -> Result<Frame> {
        let (sweep, mut agreed) = (self.sweep(), None);
        for method in self.methods.iter().chain(&sweep) {
            let (origin, recipe) = self.start(runtime, method)?;
            let frame =
                if is_file_with_frame(origin)? { recipe.frame } else { makers.unwrap_or(recipe.frame) };
            frame.check()?;
            let (first, theirs) = *agreed.get_or_insert((&method.name, frame));
            ensure!(
                frame == theirs,
                "{}: {first} and {} have different frames, and an experiment has one; give their recipes the same `frame`, or compare them with `hfr evaluate`",
                self.name,
                method.name
            );
        }
        Ok(agreed.map(|(_, frame)| frame).unwrap_or_default())
    }

    /// The recipe that `method` stands for.
    pub fn recipe(&self, runtime: &Runtime, method: &Method) -> Result<Recipe> {
        let (_, mut recipe) = self.start(runtime, method)?;
        for change in [&self.all, method] {
            change.apply(&mut recipe)?;
        }
        recipe.check()?;
        ensure!(
            method.synthesizers.as_ref().is_none_or(Vec::is_empty) || !recipe.synthesizers_for("").is_empty(),
            "{}: {} has `synthesizers`, which its matcher does not learn from; use `matcher.ajl = {{}}`, or `redraw` in their place",
            self.name,
            method.name
        );
        Ok(recipe)
    }

    /// Drops the methods whose weights cannot be had, unless no other would be left, and gives each with the reason.
    pub fn drop_unavailable(&mut self, runtime: &Runtime) -> Vec<(String, String)> {
        let lack = |method: &Method| {
            let (recipe, _) = self.recipe(runtime, method).ok()?.resolved(runtime).ok()?;
            let load =
                |branch: &Branch| branch.extractor(runtime, Alignment::Warped(recipe.frame), Side::Reference);
            match recipe.branches.iter().try_for_each(|branch| load(branch).map(drop)) {
                Err(error @ hfr::Error::Unavailable { .. }) => Some((method.name.clone(), error.to_string())),
                _ => None,
            }
        };
        let dropped: Vec<_> = self.methods.iter().filter_map(lack).collect();
        if dropped.len() == self.methods.len() {
            return Vec::new();
        }
        let is_dropped = |name: &String| dropped.iter().any(|(own, _)| own == name);
        self.methods.retain(|method| !is_dropped(&method.name));
        self.differences.retain(|pair| !pair.iter().any(is_dropped));
        dropped
    }
}

/// A parsed recipe cannot tell the default frame from none, so the file is asked.
fn is_file_with_frame(recipe: &str) -> Result<bool> {
    if Recipe::built_in_names().iter().any(|name| name.eq_ignore_ascii_case(recipe)) {
        return Ok(false);
    }
    let table: toml::Table =
        hfr::pipeline::parse_toml(recipe, &String::from_utf8_lossy(&std::fs::read(recipe)?))?;
    Ok(table.contains_key("frame"))
}

impl Method {
    fn apply(&self, recipe: &mut Recipe) -> Result<()> {
        if let Some(places) = &self.branches {
            let kept = places
                .iter()
                .map(|&place| Some(Branch { optional: false, ..recipe.branches.get(place)?.clone() }));
            recipe.branches = kept.collect::<Option<_>>().with_context(|| {
                format!(
                    "`branches` is {places:?}, and {} has {}; count from 0",
                    recipe.name,
                    recipe.branches.len()
                )
            })?;
        }
        if let Some(synthesizers) = &self.synthesizers {
            (recipe.synthesizers, recipe.nir_synthesizers) = (synthesizers.clone(), None);
        }
        if self.branches.is_some() || self.features.is_some() || self.matcher.is_some() {
            // Its fallback would be another method under this one's name.
            recipe.fallback = None;
        }
        recipe.redraw = self.redraw.clone().or(recipe.redraw.take());
        for branch in &mut recipe.branches {
            branch.features = self.features.as_ref().unwrap_or(&branch.features).clone();
            branch.crop = self.crop.or(branch.crop);
            branch.matcher = self.matcher.as_ref().unwrap_or(&branch.matcher).clone();
            branch.pca = self.pca.or(branch.pca).filter(|&dimensions| dimensions > 0);
        }
        Ok(())
    }
}
