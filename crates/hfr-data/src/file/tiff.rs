//! The kinds of TIFF that scanners and paint programs write and the `image` crate refuses or misreads.

use std::borrow::Cow;
use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, GrayAlphaImage, RgbImage};
use tiff::decoder::{Decoder, DecodingResult};
use tiff::tags::Tag;

use super::flatten::LastChannel;
use super::limits::check_size;
use crate::ImageError;

const BLACK_IS_ZERO: u16 = 1;
const PALETTE: u16 = 3;
const LOWEST_BIT_FIRST: u16 = 2;

/// What a channel beyond the colours means. Photoshop and macOS premultiply.
pub(super) fn last_channel(bytes: &[u8]) -> Result<LastChannel, ImageError> {
    let extra = Decoder::new(Cursor::new(bytes))?.find_tag_unsigned_vec::<u16>(Tag::ExtraSamples)?;
    Ok(match extra.as_deref() {
        Some([0, ..]) => LastChannel::Other,
        Some([1, ..]) => LastChannel::PremultipliedOpacity,
        _ => LastChannel::Opacity,
    })
}

/// Fax modems store each byte of the pixel data backwards, which the decoder does not heed.
pub(super) fn in_usual_bit_order(mut bytes: Cow<'_, [u8]>) -> Result<Cow<'_, [u8]>, ImageError> {
    let mut decoder = Decoder::new(Cursor::new(&*bytes))?;
    if decoder.find_tag_unsigned(Tag::FillOrder)? != Some(LOWEST_BIT_FIRST) {
        return Ok(bytes);
    }
    let mut numbers = |tag| decoder.find_tag_unsigned_vec::<usize>(tag).map(Option::unwrap_or_default);
    let mut strips: Vec<_> =
        numbers(Tag::StripOffsets)?.into_iter().zip(numbers(Tag::StripByteCounts)?).collect();
    strips.sort_unstable();
    // Strips may share their data, which must be reversed only once.
    let mut done = 0;
    for (start, length) in strips {
        let end = start.saturating_add(length).max(done);
        let strip = bytes.to_mut().get_mut(start.max(done)..end).unwrap_or_default();
        strip.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
        done = end;
    }
    Ok(bytes)
}

/// An 8-bit palette or grey-and-alpha TIFF.
pub(super) struct RareKind {
    width: u32,
    height: u32,
    palette: Option<[[u8; 3]; 256]>,
    pub orientation: Orientation,
}

impl RareKind {
    /// Reads the header. Gives `None` for any other kind.
    pub fn of(bytes: &[u8]) -> Result<Option<Self>, ImageError> {
        let mut decoder = Decoder::new(Cursor::new(bytes))?;
        let (width, height) = decoder.dimensions()?;
        check_size((width, height))?;
        let mut number = |tag| decoder.find_tag_unsigned::<u16>(tag).map(|value| value.unwrap_or(1));
        let orientation =
            Orientation::from_exif(number(Tag::Orientation)? as u8).unwrap_or(Orientation::NoTransforms);
        let palette = match (number(Tag::PhotometricInterpretation)?, number(Tag::SamplesPerPixel)?) {
            (BLACK_IS_ZERO, 2) => None,
            (PALETTE, 1) => {
                let levels = decoder.get_tag_u16_vec(Tag::ColorMap)?;
                let [red, green, blue] = levels.as_chunks::<256>().0 else { return Ok(None) };
                // Old programs write levels up to 255, which libtiff also takes as such and not as black.
                let shift = if levels.iter().all(|&level| level < 256) { 0 } else { 8 };
                Some(std::array::from_fn(|index| {
                    [red, green, blue].map(|table| (table[index] >> shift) as u8)
                }))
            }
            _ => return Ok(None),
        };
        Ok(Some(Self { width, height, palette, orientation }))
    }

    /// The size of the decoded pixels, at most.
    pub fn total_bytes(&self) -> u64 {
        3 * u64::from(self.width) * u64::from(self.height)
    }

    pub fn decode(&self, bytes: &[u8]) -> Result<DynamicImage, ImageError> {
        let image = match &self.palette {
            None => {
                GrayAlphaImage::from_raw(self.width, self.height, samples(bytes)?).map(DynamicImage::from)
            }
            Some(palette) => {
                let indices = samples(&palette_as_grey(bytes))?.into_iter();
                let pixels = indices.flat_map(|index| palette[usize::from(index)]).collect();
                RgbImage::from_raw(self.width, self.height, pixels).map(DynamicImage::from)
            }
        };
        image.ok_or_else(|| {
            ImageError::Unsupported("a TIFF with under 8 bits and a palette or transparency".into())
        })
    }
}

fn samples(bytes: &[u8]) -> Result<Vec<u8>, ImageError> {
    match Decoder::new(Cursor::new(bytes))?.read_image()? {
        DecodingResult::U8(samples) => Ok(samples),
        _ => Err(ImageError::Unsupported("a grey TIFF with transparency and more than 8 bits".into())),
    }
}

/// The decoder refuses palettes, but hands over the indices if the file's directory calls them grey.
fn palette_as_grey(bytes: &[u8]) -> Vec<u8> {
    // Tag 262, one 16-bit number, then the value, in each byte order.
    let (entry, value_at) = match bytes.first() {
        Some(b'I') => ([6, 1, 3, 0, 1, 0, 0, 0, PALETTE as u8, 0], 8),
        _ => ([1, 6, 0, 3, 0, 0, 0, 1, 0, PALETTE as u8], 9),
    };
    let mut relabelled = bytes.to_vec();
    if let Some(start) = bytes.windows(entry.len()).position(|window| window == entry) {
        relabelled[start + value_at] = BLACK_IS_ZERO as u8;
    }
    relabelled
}
