//! New faces from old pairs. A probe and its photo are changed alike, so the photo still says who it is.

use hfr_data::Image;
use rand::Rng;

use super::pairing::Pair;

/// The points along each side at which the bend is drawn.
const KNOTS: usize = 5;
/// How far each may move, as a share of the height.
const BEND: f32 = 0.015;
/// The share of the height over which one face fades into another.
const SEAM: f32 = 0.08;

/// Grey levels from 0 to 255.
pub(super) struct Example {
    pub photo: Vec<f32>,
    pub probe: Vec<f32>,
    /// Those of its upper and its lower part.
    pub subjects: [Option<usize>; 2],
}

/// Where each pixel is read from. Lengths are shares of the frame's height.
struct Warp {
    mirrored: bool,
    linear: [f32; 4],
    shift: [f32; 2],
    knots: [[[f32; 2]; KNOTS]; KNOTS],
}

fn within(random: &mut impl Rng, reach: f32) -> f32 {
    reach * random.random_range(-1.0..1.0)
}

impl Warp {
    fn draw(random: &mut impl Rng) -> Self {
        let mirrored = random.random();
        let mut any = |reach| within(random, reach);
        let (turn, scale) = (any(0.06), 1.0 + any(0.05));
        Self {
            mirrored,
            linear: [scale + any(BEND), -turn, turn, scale + any(2.0 * BEND)],
            shift: [any(0.015), any(0.015)],
            knots: std::array::from_fn(|_| std::array::from_fn(|_| [any(BEND), any(BEND)])),
        }
    }

    /// `slip` moves this image alone, as a detector's error does.
    fn apply(&self, image: &Image, slip: [f32; 2]) -> Vec<f32> {
        let (width, height, pixels) = (image.width(), image.height(), image.grey().values());
        let (right, bottom, [a, b, c, d]) = (width as f32 - 1.0, height as f32 - 1.0, self.linear);
        let knot = |place: usize, last: f32| split(place as f32 / last * (KNOTS - 1) as f32, KNOTS);
        let columns = Vec::from_iter((0..width).map(|x| knot(x, right)));
        let mut warped = Vec::with_capacity(width * height);
        for row in 0..height {
            let (above, down) = knot(row, bottom);
            let moves: [[f32; KNOTS]; 2] = [0, 1].map(|axis| {
                std::array::from_fn(|at| {
                    let bend = between(self.knots[above][at][axis], self.knots[above + 1][at][axis], down);
                    (bend + self.shift[axis] + slip[axis]) * height as f32
                })
            });
            let y = row as f32 - bottom / 2.0;
            warped.extend(columns.iter().enumerate().map(|(column, &(before, across))| {
                let moved = |axis: usize| between(moves[axis][before], moves[axis][before + 1], across);
                let x = (column as f32 - right / 2.0) * if self.mirrored { -1.0 } else { 1.0 };
                let (left, across) = split(right / 2.0 + a * x + b * y + moved(0), width);
                let (top, down) = split(bottom / 2.0 + c * x + d * y + moved(1), height);
                let line = |y: usize| between(pixels[y * width + left], pixels[y * width + left + 1], across);
                between(line(top), line(top + 1), down)
            }));
        }
        warped
    }
}

/// The point before `place` in a line of `count`, and the way to the next. The ends are repeated.
#[inline(always)]
fn split(place: f32, count: usize) -> (usize, f32) {
    let place = place.max(0.0).min(count as f32 - 1.001);
    (place as i32 as usize, place - place as i32 as f32)
}

#[inline(always)]
fn between(from: f32, to: f32, share: f32) -> f32 {
    from + share * (to - from)
}

impl Example {
    /// Mirrors, turns and bends a pair.
    pub fn warped(pair: &Pair, random: &mut impl Rng) -> Self {
        let warp = Warp::draw(random);
        let slip = [(); 2].map(|()| within(random, 0.008));
        Self {
            photo: warp.apply(pair.photo, [0.0; 2]),
            probe: warp.apply(pair.probe, slip),
            subjects: [pair.subject; 2],
        }
    }

    /// Takes what lies below a level between the brows and the mouth from another face.
    pub fn splice(&mut self, lower: &Self, width: usize, random: &mut impl Rng) {
        self.subjects[1] = lower.subjects[0];
        let (level, height) = (random.random_range(0.35..0.78), (self.photo.len() / width) as f32);
        for (own, other) in [(&mut self.photo, &lower.photo), (&mut self.probe, &lower.probe)] {
            for (row, (own, other)) in own.chunks_mut(width).zip(other.chunks(width)).enumerate() {
                let share = ((row as f32 / height - level) / SEAM + 0.5).clamp(0.0, 1.0);
                own.iter_mut().zip(other).for_each(|(own, &other)| *own = between(*own, other, share));
            }
        }
    }

    /// Changes the probe's tones, as another pencil, scanner or exposure would.
    pub fn retone(&mut self, random: &mut impl Rng) {
        let (gamma, gain) = (within(random, 0.4).exp(), 1.0 + within(random, 0.1));
        self.probe
            .iter_mut()
            .for_each(|level| *level = (255.0 * gain * (*level / 255.0).powf(gamma)).min(255.0));
    }
}
