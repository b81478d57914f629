//! A matcher on every subset of a recipe's synthesizers, with features, PCA and its own choices computed once.

use hfr_linalg::Matrix;
use hfr_store::Key;

use super::Trial;
use crate::pipeline::matching::{Extraction, MapPlace};
use crate::pipeline::training::TrainingImages;
use crate::pipeline::{Batch, Recipe, Runtime, Side};
use crate::{Error, Result, progress};

pub(super) const STAGE: &str = "subsets";

impl Trial {
    /// The rank-1 rate of a recipe of one branch with each subset of its synthesizers.
    ///
    /// A subset's place in the list, in binary, has a digit for each synthesizer, the first being the highest.
    ///
    /// # Errors
    ///
    /// If the recipe has several branches, or its training fails.
    pub fn sweep_subsets(&self, runtime: &Runtime, recipe: &Recipe) -> Result<Vec<f64>> {
        let keys = self.subset_keys(runtime, recipe)?;
        if let Some(rates) = keys.iter().map(|key| runtime.cache.get(STAGE, key)).collect() {
            return Ok(rates);
        }
        let (recipe, run) = (&recipe.resolved(runtime)?.0, self.training());
        let [branch] = &recipe.branches[..] else {
            let cause = "a sweep over synthesizers needs one branch, whose matcher learns from them".into();
            return Err(Error::Recipe { origin: recipe.name.clone(), cause });
        };
        let alignment = run.alignment(runtime, recipe)?;
        let map = [MapPlace { branch: 0, map: Some(branch.chosen_maps(runtime, alignment)?[0]) }];
        let images = TrainingImages::new(runtime, &run, recipe, false)?;
        let extraction = images.extraction(runtime, alignment, &recipe.branches, &branch.matcher);
        let all = images.training_data(extraction.select(&map)?, run);
        let matcher = branch.matcher.0.settled(&all)?.unwrap_or(branch.matcher.clone());

        let (gallery, reductions) = (self.test.gallery(), all.reductions()?);
        let [probes, references] =
            [(Side::Probe, &self.test.faces.probes), (Side::Reference, &gallery)].map(|(side, faces)| {
                Extraction::new(runtime, alignment, &recipe.branches, faces, vec![side; faces.len()])
            });
        let probes = Batch::new(Side::Probe, probes.select(&map)?, &reductions);
        let references = Batch::new(Side::Reference, references.select(&map)?, &reductions);

        let (digits, mut rates) = (keys.len().ilog2() as usize, Vec::new());
        for (subset, key) in keys.iter().enumerate() {
            rates.push(runtime.cache.get_or_compute::<_, Error>(STAGE, key, || {
                let uses = |synthesizer: usize| subset >> (digits - 1 - synthesizer) & 1 == 1;
                let (fitted, _) =
                    matcher.0.fit(&all.in_same_pca(|row| row.synthesizer.is_none_or(uses))?, &[])?;
                let templates: [Matrix; 2] = [fitted.0.embed(&probes)?, fitted.0.embed(&references)?];
                Ok(self.test.table(&templates)?.ranks().rate(1))
            })?);
            progress("subsets of the synthesizers", rates.len(), keys.len());
        }
        Ok(rates)
    }

    pub(super) fn subset_keys(&self, runtime: &Runtime, recipe: &Recipe) -> Result<Vec<Key>> {
        let key = self.fingerprint().and(&self.recipe_key(runtime, recipe)?);
        let subsets = 1usize << recipe.synthesizers_for(&self.train.modalities.probe).len();
        Ok((0..subsets).map(|subset| key.and(&subset)).collect())
    }
}
