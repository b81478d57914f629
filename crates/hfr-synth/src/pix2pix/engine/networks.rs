//! The U-Net and the PatchGAN.

use rand::Rng;
use tch::Tensor;

use super::Result;
use super::design::{Design, Framing};
use super::weights::{Layout, Start, Weights};

const PAPER_DEVIATION: f32 = 0.02;
/// The amplitude of the noise from which a guided generator makes its texture.
const GRAIN: f32 = 0.25;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Resampling {
    /// 4x4 at stride 2.
    Halve,
    /// 4x4 at stride 1, which loses a row and a column.
    Trim,
    /// 3x3 at stride 1.
    Keep,
    /// 4x4 at stride 2, transposed.
    Double,
    /// 3x3 at stride 1, then bilinear doubling, which cannot make a checkerboard.
    Interpolate,
}

/// What follows a convolution.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Normalised, if the design normalises.
    Inner,
    /// The U-Net's outermost and innermost halving layers, where the paper has not even a bias.
    Bare,
    /// The discriminator's first layer.
    Biased,
    Output,
}

/// A convolution, as indices into the network's weights.
struct Layer {
    resampling: Resampling,
    kernel: usize,
    bias: Option<usize>,
    gain_and_shift: Option<[usize; 2]>,
}

impl Layer {
    fn new(
        layout: &mut Layout,
        design: &Design,
        [from, to]: [i64; 2],
        resampling: Resampling,
        role: Role,
    ) -> Self {
        let doubles = resampling == Resampling::Double;
        let side = if matches!(resampling, Resampling::Keep | Resampling::Interpolate) { 3 } else { 4 };
        // Without normalisation the start must keep the signal's scale (He et al. 2015), but for
        // the output, which begins near zero.
        let taps = if doubles { side * side / 4 } else { side * side };
        let deviation = (2.0 / (taps * from) as f32).sqrt() * if role == Role::Output { 0.1 } else { 1.0 };
        let start = match (design.normalised, doubles) {
            (true, _) => Start::Normal { mean: 0.0, deviation: PAPER_DEVIATION },
            (false, true) => Start::Squares { deviation },
            (false, false) => Start::Normal { mean: 0.0, deviation },
        };
        let kernel = layout.kernel(if doubles { [from, to] } else { [to, from] }, side, start);
        let biased = !design.normalised || matches!(role, Role::Biased | Role::Output);
        let bias = biased.then(|| layout.vector(to, Start::Zero));
        let gain_and_shift = (design.normalised && role == Role::Inner).then(|| {
            [Start::Normal { mean: 1.0, deviation: PAPER_DEVIATION }, Start::Zero]
                .map(|start| layout.vector(to, start))
        });
        Self { resampling, kernel, bias, gain_and_shift }
    }

    fn apply(&self, weights: &Weights, input: &Tensor) -> Result<Tensor> {
        let blocks = &weights.blocks;
        let (kernel, bias) = (&blocks[self.kernel], self.bias.map(|index| &blocks[index]));
        let output = match self.resampling {
            Resampling::Halve => input.f_conv2d(kernel, bias, [2, 2], [1, 1], [1, 1], 1)?,
            Resampling::Trim | Resampling::Keep => input.f_conv2d(kernel, bias, [1, 1], [1, 1], [1, 1], 1)?,
            Resampling::Interpolate => {
                let (_, _, height, width) = input.size4()?;
                let small = input.f_conv2d(kernel, bias, [1, 1], [1, 1], [1, 1], 1)?;
                small.f_upsample_bilinear2d([2 * height, 2 * width], false, None, None)?
            }
            Resampling::Double => {
                input.f_conv_transpose2d(kernel, bias, [2, 2], [1, 1], [0, 0], 1, [1, 1])?
            }
        };
        let Some([gain, shift]) = self.gain_and_shift else { return Ok(output) };
        // The paper's batch normalisation at its batch of one, in training and in use alike. A group
        // normalisation would take many images at once, but is several times slower with channels last.
        let (gain, shift) = (Some(&blocks[gain]), Some(&blocks[shift]));
        let normalise = |image: &Tensor| image.f_batch_norm(gain, shift, None, None, true, 0.0, 1e-5, true);
        if output.size()[0] == 1 {
            return Ok(normalise(&output)?);
        }
        let images =
            output.f_split(1, 0)?.iter().map(normalise).collect::<std::result::Result<Vec<_>, _>>()?;
        Ok(Tensor::f_cat(&images, 0)?)
    }
}

/// tch's `leaky_relu` has no slope argument. Its derivative has, and `x * f'(x) = f(x)`.
fn leaky_relu(input: &Tensor) -> Result<Tensor> {
    Ok(input.f_detach()?.f_leaky_relu_backward(input, 0.2, false)?)
}

/// Drops half the values. libtorch's own dropout would draw from a generator shared by all threads.
fn drop_out(input: &Tensor, random: &mut impl Rng) -> Result<Tensor> {
    let words = std::iter::repeat_with(|| random.next_u64());
    let bits = words.flat_map(|word| (0..64).map(move |bit| (2 * (word >> bit & 1)) as f32));
    let mask = Tensor::f_from_slice(&bits.take(input.numel()).collect::<Vec<_>>())?;
    Ok(input.f_mul(&mask.f_to_device(input.device())?.f_view(input.size().as_slice())?)?)
}

/// One channel of noise. Given none, a generator makes its texture by tiling one pattern.
fn grain(like: &Tensor, random: &mut impl Rng) -> Result<Tensor> {
    let (_, _, height, width) = like.size4()?;
    let values: Vec<f32> =
        (0..height * width).map(|_| GRAIN * (2.0 * random.random::<f32>() - 1.0)).collect();
    let grain = Tensor::f_from_slice(&values)?.f_to_device(like.device())?;
    Ok(grain.f_view([1, height, width, 1])?.f_permute([0, 3, 1, 2])?)
}

/// Whether dropout applies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Training,
    Use,
}

/// The U-Net.
pub(super) struct Generator {
    pub layout: Layout,
    down: Vec<Layer>,
    /// From the inside out.
    up: Vec<Layer>,
    dropouts: usize,
}

impl Generator {
    pub fn new(design: &Design, source_channels: usize, target_channels: usize) -> Self {
        let mut layout = Layout::default();
        let filters = design.generator;
        let innermost = filters.len() - 1;
        let guided = design.framing == Framing::Native;
        let inputs = (source_channels + if guided { target_channels + 1 } else { 0 }) as i64;
        let down = (0..=innermost)
            .map(|level| {
                let from = if level == 0 { inputs } else { filters[level - 1] };
                let role = if level == 0 || level == innermost { Role::Bare } else { Role::Inner };
                Layer::new(&mut layout, design, [from, filters[level]], Resampling::Halve, role)
            })
            .collect();
        let expansion = if design.interpolated { Resampling::Interpolate } else { Resampling::Double };
        let mut from = filters[innermost];
        let mut up = Vec::new();
        for &to in filters[..innermost].iter().rev() {
            up.push(Layer::new(&mut layout, design, [from, to], expansion, Role::Inner));
            from = 2 * to;
        }
        if design.interpolated {
            // Interpolated maps are smooth, so strokes form where they meet the finest skip.
            up.push(Layer::new(&mut layout, design, [from, filters[0]], Resampling::Keep, Role::Inner));
            from = filters[0];
        }
        up.push(Layer::new(
            &mut layout,
            design,
            [from, target_channels as i64],
            Resampling::Double,
            Role::Output,
        ));
        Self { layout, down, up, dropouts: design.dropouts }
    }

    /// What the sides of an input must be multiples of.
    pub fn stride(&self) -> usize {
        1 << self.down.len()
    }

    /// Synthesizes a target. `guide` is the mean target under [`Framing::Native`].
    pub fn forward(
        &self,
        weights: &Weights,
        source: &Tensor,
        guide: Option<&Tensor>,
        phase: Phase,
        random: &mut impl Rng,
    ) -> Result<Tensor> {
        let mut signal = match guide {
            Some(guide) => {
                self.down[0].apply(weights, &Tensor::f_cat(&[source, guide, &grain(source, random)?], 1)?)?
            }
            None => self.down[0].apply(weights, source)?,
        };
        let mut skips = Vec::new();
        for layer in &self.down[1..] {
            let deeper = layer.apply(weights, &leaky_relu(&signal)?)?;
            skips.push(std::mem::replace(&mut signal, deeper));
        }
        for (index, layer) in self.up.iter().enumerate() {
            signal = layer.apply(weights, &signal.f_relu_()?)?;
            if phase == Phase::Training && (1..=self.dropouts).contains(&index) {
                signal = drop_out(&signal, random)?;
            }
            if let Some(skip) = skips.pop() {
                signal = Tensor::f_cat(&[skip, signal], 1)?;
            }
        }
        Ok(match guide {
            Some(guide) => signal.f_add(guide)?,
            None => signal.f_tanh()?,
        })
    }
}

/// The PatchGAN.
pub(super) struct Discriminator {
    pub layout: Layout,
    hidden: Vec<Layer>,
    output: Layer,
}

impl Discriminator {
    pub fn new(design: &Design, source_channels: usize, target_channels: usize) -> Self {
        let mut layout = Layout::default();
        let mut from = (source_channels + target_channels) as i64;
        let mut hidden = Vec::new();
        for (index, &to) in design.discriminator.iter().enumerate() {
            let resampling = if index < design.halvings { Resampling::Halve } else { Resampling::Trim };
            let role = if index == 0 { Role::Biased } else { Role::Inner };
            hidden.push(Layer::new(&mut layout, design, [from, to], resampling, role));
            from = to;
        }
        let output = Layer::new(&mut layout, design, [from, 1], Resampling::Trim, Role::Output);
        Self { layout, hidden, output }
    }

    /// For each patch of each source with its target, stacked by channel, the log odds that the
    /// target is real.
    pub fn forward(&self, weights: &Weights, pairs: &Tensor) -> Result<Tensor> {
        let mut signal = pairs.shallow_clone();
        for layer in &self.hidden {
            signal = leaky_relu(&layer.apply(weights, &signal)?)?;
        }
        self.output.apply(weights, &signal)
    }
}
