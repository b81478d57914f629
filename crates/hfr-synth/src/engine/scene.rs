//! One input with its candidates: comparing them and blending them.

use hfr_data::Image;
use hfr_linalg::{Threads, View, multiply_into};

use super::simd::{RUN, read_run};
use super::{Edge, Finder, Grid, PatchLocation, Plane, Rect, add_scaled, read_patch, vectorized};

/// An input's guide, and `count` candidates for each node, nearest first.
pub struct Scene<'a> {
    pub finder: &'a Finder<'a>,
    pub guide: Image,
    pub count: usize,
    pub locations: Vec<PatchLocation>,
}

/// Inner products of patches, each less a common grey level and divided by the number of values.
#[derive(Default)]
pub struct Products {
    patches: Vec<f32>,
    values: Vec<f32>,
    size: usize,
}

impl Products {
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.size..][..self.size]
    }

    /// The mean squared difference of two patches.
    #[inline(always)]
    pub fn distance(&self, first: usize, second: usize) -> f32 {
        (self.row(first)[first] + self.row(second)[second] - 2.0 * self.row(first)[second]).max(0.0)
    }

    /// Writes the products of the patches after the first, each less the first. Returns their mean square.
    #[inline(always)]
    pub fn about_first(&self, out: &mut [f32]) -> f32 {
        let (first, count, mut trace) = (self.row(0), self.size - 1, 0.0);
        for (row, out) in out.chunks_exact_mut(count).enumerate() {
            let (own, shift) = (&self.row(row + 1)[1..], first[0] - first[row + 1]);
            for ((out, own), first) in out.iter_mut().zip(own).zip(&first[1..]) {
                *out = (own - first) + shift;
            }
            trace += out[row];
        }
        trace.max(0.0) / count as f32
    }

    /// The common level is the first patch's mean, which keeps the products small and so precise.
    fn fill(&mut self, patches: &[(&Image, Rect)]) {
        let (image, rect) = patches[0];
        let length = rect.width * rect.height * image.channels();
        self.size = patches.len();
        self.patches.resize(self.size * length + RUN, 0.0);
        self.values.resize(self.size * self.size, 0.0);
        vectorized(
            #[inline(always)]
            || {
                let mut total = 0;
                for line in rect.y..rect.y + rect.height {
                    let pixels = &image.pixels()[(line * image.width() + rect.x) * image.channels()..];
                    total +=
                        pixels[..length / rect.height].iter().map(|&pixel| u32::from(pixel)).sum::<u32>();
                }
                let level = (total as f32 / length as f32).round();
                for (index, &(image, rect)) in patches.iter().enumerate() {
                    read_patch(image, rect, level, &mut self.patches[index * length..]);
                }
            },
        );
        let rows = View::new(self.size, length, &self.patches[..self.size * length]);
        self.values.fill(0.0);
        multiply_into(&mut self.values, Some(1.0 / length as f32), rows, rows.t(), Threads::One);
    }
}

impl Scene<'_> {
    pub fn grid(&self) -> &Grid {
        &self.finder.grid
    }

    pub fn candidates(&self, node: usize) -> &[PatchLocation] {
        &self.locations[node * self.count..][..self.count]
    }

    /// The same `part` of each of a node's candidates.
    fn parts<'a>(
        &'a self,
        images: &'a [Image],
        node: usize,
        part: Rect,
    ) -> impl Iterator<Item = (&'a Image, Rect)> {
        let locate = move |location: &PatchLocation| {
            (&images[location.pair], Rect { x: location.x + part.x, y: location.y + part.y, ..part })
        };
        self.candidates(node).iter().map(locate)
    }

    /// Compares guides at a node: patch 0 is the input's, and its candidates follow.
    pub fn compare_guides(&self, node: usize, products: &mut Products) {
        let rect = self.grid().rect(node);
        let candidates = self.parts(&self.finder.guides, node, Rect { x: 0, y: 0, ..rect });
        products.fill(&Vec::from_iter([(&self.guide, rect)].into_iter().chain(candidates)));
    }

    /// Compares targets where two nodes overlap: the first node's candidates, then the second's.
    pub fn compare_overlaps(&self, edge: Edge, products: &mut Products) {
        let (overlap, targets) = (self.grid().overlap(edge), &self.finder.exemplars.targets);
        let second = self.parts(targets, edge.second, Rect { x: 0, y: 0, ..overlap });
        products.fill(&Vec::from_iter(self.parts(targets, edge.first, overlap).chain(second)));
    }

    /// Blends the candidates' targets by `count` weights for each node.
    pub fn blend_targets(&self, weights: &[f32]) -> Plane {
        self.blend(&self.finder.exemplars.targets, weights)
    }

    /// Blends the candidates' patches in `images`, which hold one image for each training pair.
    pub fn blend(&self, images: &[Image], weights: &[f32]) -> Plane {
        let (grid, channels) = (self.grid(), images[0].channels());
        let mut canvas = Plane::zeros(grid.columns.length, grid.rows.length, channels);
        let (stride, runs) = (canvas.width * channels, (grid.size * channels).div_ceil(RUN));
        let mut patch = vec![[0.0; RUN]; grid.size * runs];
        let offsets: Vec<usize> =
            (0..patch.len()).map(|run| run / runs * stride + run % runs * RUN).collect();
        vectorized(
            #[inline(always)]
            || {
                for (node, weights) in weights.chunks_exact(self.count).enumerate() {
                    patch.fill([0.0; RUN]);
                    for (location, &weight) in self.candidates(node).iter().zip(weights) {
                        if weight == 0.0 {
                            continue;
                        }
                        let pixels =
                            &images[location.pair].pixels()[location.y * stride + location.x * channels..];
                        for (sum, &offset) in patch.iter_mut().zip(&offsets) {
                            add_scaled(sum, weight, &read_run(pixels, offset));
                        }
                    }
                    canvas.add_patch(grid, node, patch.as_flattened(), runs * RUN);
                }
            },
        );
        canvas
    }
}
