//! Gaussian blur.

/// How many standard deviations a blur reaches.
const REACH: f32 = 5.0;

/// A Gaussian at each whole distance below `count`.
pub(crate) fn bell(deviation: f32, count: usize) -> Vec<f32> {
    (0..count).map(|distance| (-0.5 * (distance as f32 / deviation).powi(2)).exp().max(1e-12)).collect()
}

/// Blurs rows of `width` values, as two passes that each blur the columns and transpose.
pub(crate) fn blur(values: &[f32], width: usize, deviation: f32) -> Vec<f32> {
    let reach = (REACH * deviation).ceil() as usize;
    let bell = bell(deviation, reach + 1);
    let pass = |values: &[f32], width: usize| {
        let height = values.len() / width;
        let (mut blurred, mut sums) = (vec![0.0; values.len()], vec![0.0; width]);
        for y in 0..height {
            let mut total = 0.0;
            sums.fill(0.0);
            for row in y.saturating_sub(reach)..height.min(y + reach + 1) {
                let weight = bell[row.abs_diff(y)];
                sums.iter_mut().zip(&values[row * width..]).for_each(|(sum, value)| *sum += weight * value);
                total += weight;
            }
            (0..width).for_each(|x| blurred[x * height + y] = sums[x] / total);
        }
        blurred
    };
    pass(&pass(values, width), values.len() / width)
}

/// A fine blur less a coarse one: the details of a size between the two.
pub(crate) fn band_pass(values: &[f32], width: usize, fine: f32, coarse: f32) -> Vec<f32> {
    let coarse = blur(values, width, coarse);
    blur(values, width, fine).into_iter().zip(coarse).map(|(fine, coarse)| fine - coarse).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_spreads_into_the_normal_density() {
        let mut point = vec![0.0; 45 * 41];
        point[20 * 45 + 23] = 1.0;
        for (index, value) in blur(&point, 45, 2.0).into_iter().enumerate() {
            let (x, y) = ((index % 45) as f32 - 23.0, (index / 45) as f32 - 20.0);
            let density = (-(x * x + y * y) / 8.0).exp() / (8.0 * std::f32::consts::PI);
            assert!((value - density).abs() < 1e-6, "at {x}, {y}");
        }
    }
}
