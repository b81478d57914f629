//! A probe made from a photo by filters, in the manner of one real probe: as rough as that is, and in its tones.

use hfr_data::Image;
use rand::Rng;

/// How much of the photo's shading may lie beside its lines: from a pen drawing to another camera's picture.
const SHADINGS: [f32; 6] = [0.1, 0.25, 0.5, 1.0, 2.0, 6.0];

/// Grey values with their width.
struct Plane(Vec<f32>, usize);

impl Plane {
    fn with(&self, values: impl Iterator<Item = f32>) -> Self {
        Self(values.collect(), self.1)
    }

    /// Blurs the rows, and exchanges them with the columns.
    fn blur_and_turn(&self, kernel: &[f32]) -> Self {
        let (width, height, reach) = (self.1, self.0.len() / self.1, kernel.len() / 2);
        let mut turned = vec![0.0; self.0.len()];
        for (y, row) in self.0.chunks(width).enumerate() {
            let padded =
                Vec::from_iter((0..width + 2 * reach).map(|x| row[x.saturating_sub(reach).min(width - 1)]));
            for (x, window) in padded.windows(kernel.len()).enumerate() {
                turned[x * height + y] =
                    window.iter().zip(kernel).map(|(value, weight)| value * weight).sum();
            }
        }
        Self(turned, height)
    }

    fn blur(&self, sigma: f32) -> Self {
        let reach = (3.0 * sigma).ceil() as i32;
        let bell = Vec::from_iter((-reach..=reach).map(|x| (-0.5 * (x as f32 / sigma).powi(2)).exp()));
        let total: f32 = bell.iter().sum();
        let kernel = Vec::from_iter(bell.iter().map(|weight| weight / total));
        self.blur_and_turn(&kernel).blur_and_turn(&kernel)
    }

    fn standardised(&self) -> Self {
        let (mean, variance) = moments(&self.0);
        self.with(self.0.iter().map(|value| (value - mean) / (variance.sqrt() + 1e-6)))
    }

    /// From the brows to the chin, where hair and background do not decide the tones.
    fn middle(&self) -> Vec<f32> {
        let (width, height) = (self.1, self.0.len() / self.1);
        let rows = self.0.chunks(width).take(height * 13 / 14).skip(height * 5 / 14);
        rows.flat_map(|row| &row[width * 3 / 10..width * 7 / 10]).copied().collect()
    }

    /// The share of the middle's variance that lies between neighbours, as a logarithm.
    fn roughness(&self) -> f32 {
        let middle = self.middle();
        let steps = Vec::from_iter(middle.windows(2).map(|pair| pair[1] - pair[0]));
        ((moments(&steps).1 + 1e-6) / (moments(&middle).1 + 1e-6)).ln()
    }

    fn quantiles(&self) -> Vec<f32> {
        let mut middle = self.middle();
        middle.sort_unstable_by(f32::total_cmp);
        middle
    }
}

fn moments(values: &[f32]) -> (f32, f32) {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    (mean, values.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / values.len() as f32)
}

/// The two images have one size.
pub(super) fn imitate(photo: &Image, probe: &Image, random: &mut impl Rng) -> Image {
    let [levels, style] = [photo, probe].map(|image| Plane(image.grey().values(), image.width()));
    let (black, sigma) =
        (random.random_range(20.0..120.0), random.random_range(0.4..0.9) * photo.height() as f32 / 112.0);
    let shading = levels.with(levels.0.iter().map(|level| (level + black).ln())).standardised();
    let (fine, coarse) = (shading.blur(sigma), shading.blur(1.6 * sigma));
    let lines = fine.with(fine.0.iter().zip(&coarse.0).map(|(fine, coarse)| fine - coarse)).standardised();
    let grain = random.random_range(0.0..0.25);
    // A pencil draws the dark side of an edge, and nothing on the bright side.
    let lines = lines.with(lines.0.iter().map(|line| line.min(0.3) + grain * random.random_range(-1.0..1.0)));
    let mixed = SHADINGS
        .map(|share| lines.with(lines.0.iter().zip(&coarse.0).map(|(line, shade)| line + share * shade)));
    let wanted = style.roughness();
    let misfits = mixed.iter().map(|plane| ((plane.roughness() - wanted).abs(), plane));
    let (_, best) = misfits.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are shadings");
    let (from, to) = (best.quantiles(), style.quantiles());
    let toned =
        best.0.iter().map(|value| to[from.partition_point(|quantile| quantile < value).min(to.len() - 1)]);
    Image::from_values(photo.width(), photo.height(), 1, &Vec::from_iter(toned))
}
