//! Oblong pixels, such as those of a fax, which has 204 dots an inch across and 98 down.

use std::io::Cursor;

use image::ImageFormat;
use image::metadata::Orientation;
use tiff::decoder::ifd::Value;
use tiff::tags::Tag;

use super::limits::{check_size, claim_memory};
use crate::{Image, ImageError};

/// The ratios of a pixel's sides that are corrected. Less is rounding, and more is a faulty header.
const OBLONG: std::ops::RangeInclusive<f64> = 1.02..=4.5;
/// Resampling goes through four 32-bit channels, beside its result.
const BYTES_TO_RESAMPLE_A_PIXEL: u64 = 19;

/// The pixels to a unit of length, across and down, if the file says.
pub(super) fn of(bytes: &[u8], format: ImageFormat) -> Option<[f64; 2]> {
    match format {
        ImageFormat::Tiff => {
            let mut decoder = tiff::decoder::Decoder::new(Cursor::new(bytes)).ok()?;
            let mut resolution = |tag| match decoder.find_tag(tag).ok()?? {
                Value::Rational(above, below) => Some(f64::from(above) / f64::from(below)),
                whole => whole.into_u32().ok().map(f64::from),
            };
            Some([resolution(Tag::XResolution)?, resolution(Tag::YResolution)?])
        }
        ImageFormat::Png => {
            let density = png::Decoder::new(Cursor::new(bytes)).read_info().ok()?.info().pixel_dims?;
            Some([density.xppu, density.yppu].map(f64::from))
        }
        // No decoder of ours tells these two, but each has a fixed place in its header.
        ImageFormat::Jpeg if bytes.get(6..11)? == b"JFIF\0" => {
            let number = |at| Some(f64::from(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?)));
            Some([number(14)?, number(16)?])
        }
        ImageFormat::Bmp if *bytes.get(14)? >= 40 => {
            let number = |at| Some(f64::from(i32::from_le_bytes(*bytes.get(at..)?.first_chunk()?)));
            Some([number(38)?, number(42)?])
        }
        _ => None,
    }
}

/// Stretches the coarser side of an image to which `orientation` has been applied, so that no detail is lost.
pub(super) fn with_square_pixels(
    image: Image,
    density: Option<[f64; 2]>,
    orientation: Orientation,
) -> Result<Image, ImageError> {
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let Some(mut density) = density else { return Ok(image) };
    if matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH) {
        density.reverse();
    }
    let ([across, down], size) = (density, [image.width() as f64, image.height() as f64]);
    let finer = across.max(down);
    // Some programs write the image's size where its density belongs.
    if !OBLONG.contains(&(finer / across.min(down))) || density == size {
        return Ok(image);
    }
    let [width, height] = [size[0] * finer / across, size[1] * finer / down].map(|side| side.round() as u32);
    check_size((width, height))?;
    let _memory = claim_memory(BYTES_TO_RESAMPLE_A_PIXEL * u64::from(width) * u64::from(height))?;
    Ok(image.stretched(width as usize, height as usize))
}
