//! Maps of the plane that turn, scale and shift.

use hfr_data::{Eyes, Point};

/// Shorthand for a [`Point`].
pub(crate) const fn at(x: f32, y: f32) -> Point {
    Point { x, y }
}

pub(crate) fn distance(a: Point, b: Point) -> f32 {
    (a.x - b.x).hypot(a.y - b.y)
}

/// The angle from 0 to 180 between two directions in degrees.
pub(crate) fn degrees_between(a: f32, b: f32) -> f32 {
    ((a - b + 180.0).rem_euclid(360.0) - 180.0).abs()
}

pub(crate) fn lies_within(Point { x, y }: Point, width: usize, height: usize) -> bool {
    (0.0..width as f32).contains(&x) && (0.0..height as f32).contains(&y)
}

/// The weighted mean of points.
pub(crate) fn centroid(points: impl IntoIterator<Item = (Point, f32)>) -> Point {
    let sum = |(x, y, total), (point, weight): (Point, f32)| {
        (x + weight * point.x, y + weight * point.y, total + weight)
    };
    let (x, y, total) = points.into_iter().fold((0.0, 0.0, 0.0), sum);
    at(x / total, y / total)
}

/// With points as complex numbers, `z -> (cos + i sin) z + shift`. `cos` and `sin` include the scale.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Similarity {
    pub cos: f32,
    pub sin: f32,
    pub shift: Point,
}

impl Similarity {
    /// The map that takes one pair of eyes to another.
    pub fn between(from: Eyes, to: Eyes) -> Self {
        Self::fit([from.left, from.right], [to.left, to.right], [1.0; 2])
    }

    /// The map of least weighted squared error.
    ///
    /// With `p` and `q` the points of `from` and `to` less their centroids, setting the derivative of
    /// `sum w |a p - q|^2` to zero gives `a = sum w q conj(p) / sum w |p|^2`; the centroids then coincide.
    pub fn fit<const N: usize>(from: [Point; N], to: [Point; N], weights: [f32; N]) -> Self {
        let [from_centre, to_centre] = [from, to].map(|points| centroid(points.into_iter().zip(weights)));
        let (mut cos, mut sin, mut spread) = (0.0, 0.0, 0.0);
        for ((p, q), weight) in from.into_iter().zip(to).zip(weights) {
            let (p, q) =
                (at(p.x - from_centre.x, p.y - from_centre.y), at(q.x - to_centre.x, q.y - to_centre.y));
            cos += weight * (q.x * p.x + q.y * p.y);
            sin += weight * (q.y * p.x - q.x * p.y);
            spread += weight * (p.x * p.x + p.y * p.y);
        }
        Self::through(cos / spread, sin / spread, from_centre, to_centre)
    }

    /// The map with the given turn and scale that takes `from` to `to`.
    pub fn through(cos: f32, sin: f32, from: Point, to: Point) -> Self {
        let turned = Self { cos, sin, shift: at(0.0, 0.0) }.apply(from);
        Self { cos, sin, shift: at(to.x - turned.x, to.y - turned.y) }
    }

    /// The map that turns clockwise without scaling, and takes `from` to `to`.
    pub fn turning(degrees: f32, from: Point, to: Point) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        Self::through(cos, sin, from, to)
    }

    #[inline]
    pub fn apply(&self, Point { x, y }: Point) -> Point {
        at(self.cos * x - self.sin * y + self.shift.x, self.sin * x + self.cos * y + self.shift.y)
    }

    pub fn scale(&self) -> f32 {
        self.cos.hypot(self.sin)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn no_nearby_map_fits_better(to in any::<[(i8, i8); 4]>(), weights in prop::array::uniform4(0.1f32..2.0)) {
            let from = [at(0.0, 0.0), at(9.0, 1.0), at(4.0, 7.0), at(-3.0, 5.0)];
            let to = to.map(|(x, y)| at(x.into(), y.into()));
            let error = |map: Similarity| (0..4).map(|i| weights[i] * distance(map.apply(from[i]), to[i]).powi(2)).sum::<f32>();
            let best = Similarity::fit(from, to, weights);
            for step in [-0.5, 0.5] {
                let Point { x, y } = best.shift;
                for other in [
                    Similarity { cos: best.cos + step, ..best },
                    Similarity { sin: best.sin + step, ..best },
                    Similarity { shift: at(x + step, y), ..best },
                    Similarity { shift: at(x, y + step), ..best },
                ] {
                    prop_assert!(error(best) < error(other));
                }
            }
        }
    }
}
