//! The copies of a training image that are learned from.

use hfr_data::Image;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The most that jitter moves a point, as shares of its offsets across and down from the centre, and of the width.
const JITTER_ACROSS: [f32; 3] = [0.05, 0.035, 0.022];
const JITTER_DOWN: [f32; 3] = [0.035, 0.1, 0.022];

/// A copy of a training image.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    /// The image itself.
    Plain,
    /// Its mirror image, which counts as another person: a parting has a side.
    Mirrored,
    /// The image under a small random warp, with this seed.
    Jittered(u64),
}

impl View {
    /// This copy of an aligned face, in grey.
    pub fn of(self, image: &Image) -> Image {
        let grey = image.grey();
        match self {
            Self::Plain => grey.into_owned(),
            Self::Mirrored => grey.mirror(),
            Self::Jittered(seed) => jitter(&grey, seed),
        }
    }
}

/// A small affine warp of a grey image. It is seeded by the pixels, so that a cache of features serves every split.
fn jitter(image: &Image, seed: u64) -> Image {
    let bytes = bincode::serde::encode_to_vec((image, seed), bincode::config::standard());
    let mut random = ChaCha8Rng::from_seed(blake3::hash(&bytes.expect("an image is plain data")).into());
    let [across, down] =
        [JITTER_ACROSS, JITTER_DOWN].map(|limits| limits.map(|most| random.random_range(-most..most)));
    let (width, height) = (image.width(), image.height());
    let between = |place: f32, size: usize| {
        let place = place.clamp(0.0, (size - 1) as f32);
        let before = place as usize;
        [(before, 1.0 - (place - before as f32)), ((before + 1).min(size - 1), place - before as f32)]
    };
    let mut values = Vec::with_capacity(width * height);
    for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y as f32, x as f32))) {
        let offsets = [x - width as f32 / 2.0, y - height as f32 / 2.0, width as f32];
        let moved =
            |shares: [f32; 3]| shares.iter().zip(offsets).map(|(share, offset)| share * offset).sum::<f32>();
        let columns = between(x + moved(across), width);
        let line = |row: usize| -> f32 {
            columns
                .iter()
                .map(|&(column, share)| share * f32::from(image.pixels()[row * width + column]))
                .sum()
        };
        values.push(between(y + moved(down), height).iter().map(|&(row, share)| share * line(row)).sum());
    }
    Image::from_values(width, height, 1, &values)
}
