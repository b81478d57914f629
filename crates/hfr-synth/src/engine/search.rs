//! The candidate search behind every method but RSLCR.

use hfr_base::check_range;
use hfr_data::Image;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cost_volume::CostVolume;
use super::{Blend, Exemplars, Grid, Padding, Patches, Plane, Progress, Query, Rect, Scene};
use crate::Result;

/// How candidates are found for a patch: each training pair offers its best match near the patch's
/// position, and the nearest of those are kept. Every pair is tried at every shift.
///
/// Sources are compared as *guides*: with part of their slow shading removed, since lighting says
/// little about what an artist draws.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Search {
    /// How far a match may lie from the patch, in pixels along each side (default 5).
    pub radius: usize,
    /// The search compares one pixel in this many, from 1 to 5; weights use them all (default 3).
    pub thinning: usize,
    /// The width of the Gaussian that smooths the guides, in pixels (default 0).
    pub smoothing: f32,
    /// The share of the slow shading to remove, from 0 to 1 (default 0.75).
    pub flattening: f32,
    /// Whether colour sources are compared in colour, which takes three times as long (default false).
    pub colour: bool,
}

impl Default for Search {
    fn default() -> Self {
        Self { radius: 5, thinning: 3, smoothing: 0.0, flattening: 0.75, colour: false }
    }
}

impl Search {
    /// Rejects settings that are out of range for this frame.
    pub(crate) fn check(&self, patches: Patches, candidates: usize, frame: (usize, usize)) -> Result<()> {
        check_range("candidates", candidates, 1..=128)?;
        check_range("search.radius", self.radius, 0..=16)?;

        check_range("search.thinning", self.thinning, 1..=5)?;
        check_range("search.smoothing", self.smoothing, 0.0..=16.0)?;
        check_range("search.flattening", self.flattening, 0.0..=1.0)?;
        Grid::new(patches, frame, Blend::Feathered).map(drop)
    }

    fn guide(&self, source: &Image) -> Image {
        const SHADING_SIGMA: f32 = 6.0;
        let plane = if self.colour { Plane::from(source) } else { Plane::from(&*source.grey()) };
        let flatten = |value, shading| value - self.flattening * (shading - 128.0);
        plane.blur(self.smoothing).zip(&plane.blur(SHADING_SIGMA), flatten).to_image()
    }
}

/// The corner of a patch in a training pair.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PatchLocation {
    pub pair: usize,
    pub x: usize,
    pub y: usize,
}

/// Exemplars made ready for searching.
pub struct Finder<'a> {
    pub exemplars: &'a Exemplars,
    pub guides: Vec<Image>,
    pub grid: Grid,
    search: Search,
    candidates: usize,
    volume: CostVolume,
    paddings: Vec<Padding>,
}

impl<'a> Finder<'a> {
    pub fn new(
        exemplars: &'a Exemplars,
        patches: Patches,
        search: Search,
        candidates: usize,
    ) -> Result<Self> {
        let grid = Grid::new(patches, exemplars.frame(), Blend::Feathered)?;
        let guides: Vec<Image> = exemplars.sources.par_iter().map(|source| search.guide(source)).collect();
        let paddings = exemplars.paddings();
        let volume = CostVolume::new(pulp::Arch::new(), &guides, search.radius);
        Ok(Self { exemplars, guides, grid, search, candidates, volume, paddings })
    }

    /// Finds each query's candidates and hands them to `work`, in parallel.
    pub fn map<T: Send>(
        &self,
        (verb, method): (&str, &str),
        queries: &[Query],
        work: impl Fn(&Scene) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let progress = Progress::new(verb, method, queries.len());
        let run = |query| work(&self.scene(query)).inspect(|_| progress.step());
        queries.par_iter().with_max_len(1).map(run).collect()
    }

    pub fn scene(&self, query: &Query) -> Scene<'_> {
        let guide = self.search.guide(&query.image);
        let matches = self.volume.matches(&self.grid, &guide, self.search.thinning.min(self.grid.size / 2));
        let subjects = &self.exemplars.subjects;
        let allowed: Vec<bool> = subjects.iter().map(|&subject| Some(subject) != query.excluded).collect();
        let count = self.candidates.min(allowed.iter().filter(|&&allowed| allowed).count());
        let (mut locations, mut found, mut keys) = (Vec::new(), Vec::new(), Vec::new());
        for node in self.grid.nodes() {
            found.clear();
            matches.at(node).for_each(|&best| found.push(best));
            let (rect, radius) = (self.grid.rect(node), self.search.radius);
            let location = |pair: usize| {
                let (right, down) = (usize::from(found[pair].right), usize::from(found[pair].down));
                PatchLocation { pair, x: rect.x + right - radius, y: rect.y + down - radius }
            };
            // Padded targets come last. Costs are not negative, so their bits sort as they do.
            let key = |pair: usize| {
                let PatchLocation { x, y, .. } = location(pair);
                let is_padded = self.paddings[pair].touches(Rect { x, y, ..rect });
                u64::from(is_padded) << 63 | u64::from(found[pair].cost.to_bits()) << 32 | pair as u64
            };
            keys.clear();
            keys.extend((0..allowed.len()).filter(|&pair| allowed[pair]).map(key));
            keys.select_nth_unstable(count - 1);
            keys[..count].sort_unstable();
            locations.extend(keys[..count].iter().map(|&key| location(key as u32 as usize)));
        }
        Scene { finder: self, guide, count, locations }
    }
}
