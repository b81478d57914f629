//! Reducing any kind of pixel to 8-bit grey or RGB.

use image::DynamicImage;

use crate::Image;

/// The depths of the data that cameras and scanners put, unscaled, in the low bits of a 16-bit file.
const SENSOR_DEPTHS: [u32; 4] = [8, 10, 12, 14];
/// One sample in this many may be a hot pixel, which says nothing of the depth.
const HOT_PIXEL_RARITY: usize = 10_000;

/// What the channel after an image's colours holds, if it has one.
#[derive(Clone, Copy)]
pub(super) enum LastChannel {
    Opacity,
    /// An opacity that the colours have already been scaled by.
    PremultipliedOpacity,
    /// Anything else, such as a saved selection.
    Other,
}

/// Reduces any pixel type to 8-bit grey or RGB.
pub(super) fn flatten(mut image: DynamicImage, last: LastChannel) -> Image {
    fill_sixteen_bits(&mut image);
    let (width, height) = (image.width() as usize, image.height() as usize);
    let (channels, pixels) = match (image.color().has_color(), image.color().has_alpha()) {
        (false, false) => (1, image.into_luma8().into_raw()),
        (false, true) => (1, on_white::<2>(&image.into_luma_alpha8(), last)),
        (true, false) => (3, image.into_rgb8().into_raw()),
        (true, true) => (3, on_white::<4>(&image.into_rgba8(), last)),
    };
    if channels == 3 && pixels.as_chunks().0.iter().all(|[r, g, b]| r == g && g == b) {
        return Image::new(width, height, 1, pixels.into_iter().step_by(3).collect());
    }
    Image::new(width, height, channels, pixels)
}

/// Scales 16-bit colours that use only their low bits, and would look black, to the whole range.
fn fill_sixteen_bits(image: &mut DynamicImage) {
    let (samples, channels, colours): (&mut [u16], _, _) = match image {
        DynamicImage::ImageLuma16(image) => (image, 1, 1),
        DynamicImage::ImageLumaA16(image) => (image, 2, 1),
        DynamicImage::ImageRgb16(image) => (image, 3, 3),
        DynamicImage::ImageRgba16(image) => (image, 4, 3),
        _ => return,
    };
    let hot_pixels = samples.len() / HOT_PIXEL_RARITY;
    // The opacity may be of the colours' depth, or of the file's.
    for part in [0..colours, colours..channels].into_iter().filter(|part| !part.is_empty()) {
        let fits = |depth: &u32| {
            let values = samples.chunks_exact(channels).flat_map(|pixel| &pixel[part.clone()]);
            values.filter(|&value| value >> depth != 0).nth(hot_pixels).is_none()
        };
        let Some(depth) = SENSOR_DEPTHS.into_iter().find(fits) else { continue };
        for value in samples.chunks_exact_mut(channels).flat_map(|pixel| &mut pixel[part.clone()]) {
            *value = (*value >> (depth - 8)).min(255) * 257;
        }
    }
}

/// Lays pixels of `N` channels over white, and drops the last channel.
fn on_white<const N: usize>(pixels: &[u8], last: LastChannel) -> Vec<u8> {
    let mut opaque = Vec::with_capacity(pixels.len() / N * (N - 1));
    for pixel in pixels.as_chunks::<N>().0 {
        let opacity = pixel[N - 1];
        let blend = |&value: &u8| match last {
            LastChannel::Opacity => 255 - ((u32::from(255 - value) * u32::from(opacity) + 127) / 255) as u8,
            LastChannel::PremultipliedOpacity => value.saturating_add(255 - opacity),
            LastChannel::Other => value,
        };
        opaque.extend(pixel[..N - 1].iter().map(blend));
    }
    opaque
}
