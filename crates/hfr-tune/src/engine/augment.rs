//! Variations of a pair. A probe and its photo are moved alike, so their inner maps still correspond.

use hfr_data::Image;
use rand::Rng;

use super::pairing::Pair;

/// Grey levels from 0 to 255.
pub(super) struct Example {
    pub photo: Vec<f32>,
    pub probe: Vec<f32>,
    pub subject: Option<usize>,
}

/// Where each pixel is read from, about the middle of the frame.
#[derive(Clone, Copy)]
struct Warp {
    mirrored: bool,
    turn: f32,
    scale: f32,
    /// As shares of the frame's height.
    shift: [f32; 2],
}

impl Warp {
    fn apply(self, image: &Image) -> Vec<f32> {
        let (width, height, pixels) = (image.width(), image.height(), image.grey().values());
        let middle = [width, height].map(|size| (size as f32 - 1.0) / 2.0);
        let origin = [0, 1].map(|axis| middle[axis] + self.shift[axis] * height as f32);
        let mut warped = Vec::with_capacity(width * height);
        for row in 0..height {
            let y = row as f32 - middle[1];
            warped.extend((0..width).map(|column| {
                let x = (column as f32 - middle[0]) * if self.mirrored { -1.0 } else { 1.0 };
                let (left, across) = split(origin[0] + self.scale * x - self.turn * y, width);
                let (top, down) = split(origin[1] + self.turn * x + self.scale * y, height);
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
    /// Mirrors, turns, scales and shifts a pair. Bending or splicing faces did worse.
    pub fn vary(pair: &Pair, random: &mut impl Rng) -> Self {
        let mirrored = random.random();
        let mut within = |reach: f32| reach * random.random_range(-1.0..1.0);
        let warp = Warp {
            mirrored,
            turn: within(0.06),
            scale: 1.0 + within(0.05),
            shift: [0.015; 2].map(&mut within),
        };
        // The probe also slips by a detector's error, and takes the tones of another pencil, scanner or exposure.
        let mut probe =
            Warp { shift: warp.shift.map(|shift| shift + within(0.008)), ..warp }.apply(pair.probe);
        let (gamma, gain) = (within(0.4).exp(), 1.0 + within(0.1));
        probe.iter_mut().for_each(|level| *level = (255.0 * gain * (*level / 255.0).powf(gamma)).min(255.0));
        Self { photo: warp.apply(pair.photo), probe, subject: pair.subject }
    }
}
