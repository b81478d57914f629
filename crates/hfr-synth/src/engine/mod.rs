//! What the patch methods share: the grid, the exemplars, the candidate search and the blending.

mod cells;
mod cost_volume;
mod exemplars;
mod grid;
mod padding;
mod plane;
mod progress;
mod scene;
mod search;
mod simd;

pub use exemplars::ExemplarModel;
pub(crate) use exemplars::{ExemplarMethod, Exemplars, Query};
pub use grid::Patches;
pub(crate) use grid::{Blend, Edge, Grid, Rect};
pub(crate) use hfr_linalg::vectorized;
pub(crate) use padding::Padding;
pub(crate) use plane::Plane;
pub(crate) use progress::Progress;
pub(crate) use scene::{Products, Scene};
pub use search::Search;
pub(crate) use search::{Finder, PatchLocation};
pub(crate) use simd::{add_scaled, read_patch};
