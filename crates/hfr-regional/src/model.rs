//! What is learned, and the templates that it makes.

use hfr_linalg::Matrix;
use serde::{Deserialize, Serialize};

use crate::cells::Grid;
use crate::channels::ChannelFilter;
use crate::maps::{self, Map, RowPair};
use crate::regions::RegionAxes;
use crate::whitening::Whitening;
use crate::{Error, FeatureMap, Params, Result};

/// The steps that bring maps down to the template's length.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Projection {
    filters: Vec<ChannelFilter>,
    pub axes: RegionAxes,
}

impl Projection {
    /// Learns from `pairs`, and projects every row.
    pub fn fit(params: &Params, maps: &[Map], weights: &[f32], pairs: &[RowPair]) -> Result<(Self, Matrix)> {
        let fit = |(map, &weight)| ChannelFilter::fit(map, pairs, params.channels, weight);
        let filters = maps.iter().zip(weights).map(fit).collect::<Result<Vec<_>>>()?;
        let filtered = Self::filter(&filters, maps);
        let axes = RegionAxes::fit(params, &filtered, pairs)?;
        let projected = axes.project(&filtered);
        Ok((Self { filters, axes }, projected))
    }

    fn filter(filters: &[ChannelFilter], maps: &[Map]) -> Vec<Map> {
        filters.iter().zip(maps).map(|(filter, map)| filter.apply(map)).collect()
    }

    pub fn project(&self, maps: &[Map]) -> Matrix {
        self.axes.project(&Self::filter(&self.filters, maps))
    }
}

/// A fitted regional matcher. Probes and references are embedded alike.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Model {
    pub(crate) params: Params,
    pub(crate) projection: Projection,
    pub(crate) whitening: Whitening,
}

impl Model {
    /// A template of unit length for each face. The score of two faces is the inner product of their templates.
    ///
    /// # Errors
    ///
    /// If the maps are not shaped as the training maps were.
    pub fn embed(&self, maps: &[FeatureMap]) -> Result<Matrix> {
        let faces = maps.first().map_or(0, |map| map.values.rows());
        let maps = maps::normalize(&self.params, maps, faces)?;
        if !self.fits(&maps) {
            return Err(Error::OtherMaps);
        }
        Ok(self.whitening.apply(&self.projection.project(&maps)))
    }

    /// Whether each step takes what the one before it gives, which those from a damaged file may not.
    fn fits(&self, maps: &[Map]) -> bool {
        let Projection { filters, axes } = &self.projection;
        let grids: Option<Vec<Grid>> =
            filters.iter().zip(maps).map(|(filter, map)| filter.output(map)).collect();
        filters.len() == maps.len()
            && grids.is_some_and(|grids| axes.fits(&grids))
            && self.whitening.fits(axes.regions().len())
    }
}
