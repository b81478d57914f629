//! The constants that tell the two sizes apart.

use crate::pix2pix::Pix2pixSize;

/// The networks' shapes and how they are fed and trained.
#[derive(Debug, Clone)]
pub(super) struct Design {
    /// The filters of each halving layer of the U-Net, from the outside in.
    pub generator: &'static [i64],
    /// The filters of each hidden layer of the PatchGAN.
    pub discriminator: &'static [i64],
    /// How many of the discriminator's first layers halve their input.
    pub halvings: usize,
    /// Whether inner layers are normalised over each image.
    pub normalised: bool,
    /// Whether the U-Net's inner maps grow by interpolation, not by transposed convolution.
    pub interpolated: bool,
    /// How many expanding layers, after the innermost, drop half their values in training.
    pub dropouts: usize,
    /// The side of the square that one step trains on.
    pub crop: usize,
    pub framing: Framing,
    /// Adam's rate for the generator and for the discriminator.
    pub rates: [f64; 2],
}

/// How a frame is presented to the generator.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Framing {
    /// Stretched to this side and then cropped in training, and to the crop's side in use.
    Stretched(usize),
    /// Pixel for pixel, beside noise and the mean training target. The mean tells a crop where in the
    /// face it lies, and the generator synthesizes the difference from it.
    Native,
}

impl Design {
    pub fn of(size: Pix2pixSize) -> Self {
        match size {
            Pix2pixSize::Paper => Self {
                generator: &[64, 128, 256, 512, 512, 512, 512, 512],
                discriminator: &[64, 128, 256, 512],
                halvings: 3,
                normalised: true,
                interpolated: false,
                dropouts: 3,
                crop: 256,
                framing: Framing::Stretched(286),
                rates: [2e-4, 2e-4],
            },
            // Not normalised, because a crop's statistics are not those of the whole frame.
            Pix2pixSize::Compact => Self {
                generator: &[32, 32, 64, 64],
                discriminator: &[16, 32, 32],
                halvings: 2,
                normalised: false,
                interpolated: true,
                dropouts: 0,
                crop: 96,
                framing: Framing::Native,
                rates: [1e-3, 4e-4],
            },
        }
    }
}
