//! Where patches lie, and how their overlaps are shared.

use std::ops::Range;

use hfr_base::check_range;
use serde::{Deserialize, Serialize};

use crate::Result;

/// Square patches on a regular grid, whose last row and column sit flush with the border.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Patches {
    /// The side of a patch: 2 to 64 pixels.
    pub size: usize,
    /// The pixels that neighbours share: at most seven eighths of the side.
    pub overlap: usize,
}

impl Patches {
    /// The AJL paper's setting for every method: 10 by 10, overlapping by 5.
    pub const AJL_PAPER: Self = Self { size: 10, overlap: 5 };
}

/// How overlapping patches share a pixel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Blend {
    Average,
    /// Each patch fades toward its border, so that no grid shows.
    Feathered,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rect {
    pub x: usize,
    pub y: usize,
    pub width: usize,
    pub height: usize,
}

/// Two nodes side by side or one above the other. `first` is the left or upper one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Edge {
    pub first: usize,
    pub second: usize,
}

/// The patches along one side of the frame.
pub struct Axis {
    pub length: usize,
    pub starts: Vec<usize>,
    /// Each patch's share of each of its pixels. A pixel's shares sum to one.
    pub shares: Vec<Vec<f32>>,
}

impl Axis {
    fn new(length: usize, Patches { size, overlap }: Patches, blend: Blend) -> Self {
        let last = length - size;
        let starts: Vec<usize> = (0..last).step_by(size - overlap).chain([last]).collect();
        let weight = |along: usize| match blend {
            Blend::Average => 1.0,
            Blend::Feathered => along.min(size - 1 - along) as f32 + 0.5,
        };
        let mut cover = vec![0.0; length];
        for start in &starts {
            (0..size).for_each(|along| cover[start + along] += weight(along));
        }
        let shares = |start: &usize| (0..size).map(|along| weight(along) / cover[start + along]).collect();
        Self { length, shares: starts.iter().map(shares).collect(), starts }
    }
}

/// The patches of a frame. They are called nodes, and numbered row by row.
pub struct Grid {
    pub size: usize,
    pub columns: Axis,
    pub rows: Axis,
}

impl Grid {
    pub fn new(patches: Patches, (width, height): (usize, usize), blend: Blend) -> Result<Self> {
        check_range("shorter side of the images", width.min(height), 2..=2048)?;
        check_range("patches.size", patches.size, 2..=width.min(height).min(64))?;
        check_range("patches.overlap", patches.overlap, 0..=patches.size * 7 / 8)?;
        let (columns, rows) = (Axis::new(width, patches, blend), Axis::new(height, patches, blend));
        Ok(Self { size: patches.size, columns, rows })
    }

    pub fn nodes(&self) -> Range<usize> {
        0..self.columns.starts.len() * self.rows.starts.len()
    }

    /// A node's column and row.
    pub fn place(&self, node: usize) -> (usize, usize) {
        (node % self.columns.starts.len(), node / self.columns.starts.len())
    }

    pub fn rect(&self, node: usize) -> Rect {
        let (column, row) = self.place(node);
        Rect { x: self.columns.starts[column], y: self.rows.starts[row], width: self.size, height: self.size }
    }

    /// The neighbours that overlap, in the order of their first nodes.
    pub fn edges(&self) -> Vec<Edge> {
        let across = self.columns.starts.len();
        let mut edges = Vec::new();
        for first in self.nodes() {
            let right = (!(first + 1).is_multiple_of(across)).then_some(first + 1);
            let below = self.nodes().contains(&(first + across)).then_some(first + across);
            edges.extend(right.into_iter().chain(below).map(|second| Edge { first, second }));
        }
        edges.retain(|&edge| self.overlap(edge).width * self.overlap(edge).height > 0);
        edges
    }

    /// The pixels that both ends of an edge cover, relative to the corner of the first.
    pub fn overlap(&self, edge: Edge) -> Rect {
        let (first, second) = (self.rect(edge.first), self.rect(edge.second));
        let (x, y) = (second.x - first.x, second.y - first.y);
        Rect { x, y, width: self.size - x, height: self.size - y }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_pixel_is_shared_out_exactly_once(size in 2usize..24, eighths in 0usize..8, spare in 0usize..50) {
            for blend in [Blend::Average, Blend::Feathered] {
                let axis = Axis::new(size + spare, Patches { size, overlap: size * eighths / 8 }, blend);
                let mut total = vec![0.0; axis.length];
                for (start, shares) in axis.starts.iter().zip(&axis.shares) {
                    crate::engine::add_scaled(&mut total[*start..], 1.0, shares);
                }
                prop_assert!(total.iter().all(|sum| (sum - 1.0).abs() < 1e-5));
                prop_assert!(axis.starts.is_sorted_by(|left, right| left < right));
                prop_assert_eq!(axis.starts.last(), Some(&spare));
            }
        }
    }

    #[test]
    fn only_patches_that_overlap_are_joined() {
        let grid = Grid::new(Patches { size: 4, overlap: 0 }, (10, 8), Blend::Average).unwrap();
        assert_eq!(grid.edges(), [Edge { first: 1, second: 2 }, Edge { first: 4, second: 5 }]);
        assert_eq!(grid.overlap(grid.edges()[0]), Rect { x: 2, y: 0, width: 2, height: 4 });
    }
}
