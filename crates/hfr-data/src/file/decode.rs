//! Reading an image however it was saved.

use std::borrow::Cow;
use std::fs;
use std::io::{Cursor, ErrorKind};
use std::path::Path;

use image::codecs::{gif::GifDecoder, png::PngDecoder, webp::WebPDecoder};
use image::metadata::Orientation;
use image::{AnimationDecoder, DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};

use super::flatten::{LastChannel, flatten};
use super::limits::{MAX_BYTES, check_size, claim_memory};
use super::{density, jpeg, pages, tiff};
use crate::{Error, Image, ImageError};

/// A decoder's working buffers and its result, or the result and its turned or flattened copy.
const COPIES_WHILE_DECODING: u64 = 3;

impl Image {
    /// Reads an image file, as [`Image::decode`] does.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or decoded. The error names it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = fs::metadata(path).map_err(Error::reading(path))?.len();
        let image = match (bytes <= MAX_BYTES).then(|| fs::read(path)) {
            None => Err(ImageError::FileTooLarge { bytes, limit: MAX_BYTES }),
            Some(Err(cause)) if cause.kind() == ErrorKind::OutOfMemory => {
                Err(ImageError::OutOfMemory { bytes })
            }
            Some(read) => Self::decode(&read.map_err(Error::reading(path))?),
        };
        image.map_err(|cause| Error::Image { path: path.into(), cause })
    }

    /// Decodes JPEG, PNG, TIFF, BMP, GIF, PGM/PPM or WebP, told apart by content.
    ///
    /// The result is upright by its EXIF orientation, has square pixels and 8 bits a channel, shows white
    /// paper through any transparency, and has one channel if all its pixels are grey.
    ///
    /// # Errors
    ///
    /// If the file is damaged or cut short, holds several pages or frames, has more than
    /// [`MAX_PIXELS`](crate::MAX_PIXELS), or needs more memory than can be had.
    pub fn decode(bytes: &[u8]) -> Result<Self, ImageError> {
        let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
        let format = format.ok_or(ImageError::UnknownFormat)?;
        let bytes = match format {
            ImageFormat::Tiff => tiff::in_usual_bit_order(pages::only_page(bytes)?)?,
            _ => Cow::Borrowed(bytes),
        };
        let (image, orientation) = decode_upright(&bytes, format)?;
        density::with_square_pixels(image, density::of(&bytes, format), orientation)
    }
}

/// The image, and the orientation that has been applied to it.
fn decode_upright(bytes: &[u8], format: ImageFormat) -> Result<(Image, Orientation), ImageError> {
    let last = if format == ImageFormat::Tiff { tiff::last_channel(bytes)? } else { LastChannel::Opacity };
    let finish = |mut image: DynamicImage, orientation| {
        image.apply_orientation(orientation);
        Ok((flatten(image, last), orientation))
    };
    if format == ImageFormat::Tiff
        && let Some(rare) = tiff::RareKind::of(bytes)?
    {
        let _memory = claim_memory(COPIES_WHILE_DECODING * rare.total_bytes())?;
        return finish(rare.decode(bytes)?, rare.orientation);
    }

    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    reader.limits(decoder_limits());
    let mut decoder = reader.into_decoder()?;
    check_size(decoder.dimensions())?;
    if format == ImageFormat::Jpeg && !(jpeg::is_whole(bytes) && jpeg::can_fill(bytes, decoder.dimensions()))
    {
        return Err(ImageError::Damaged("the JPEG data ends early".into()));
    }
    let _memory = claim_memory(COPIES_WHILE_DECODING * decoder.total_bytes())?;
    if is_animation(bytes, format)? {
        return Err(ImageError::Animation);
    }
    let orientation = decoder.orientation()?;
    finish(DynamicImage::from_decoder(decoder)?, orientation)
}

fn decoder_limits() -> Limits {
    let mut limits = Limits::no_limits();
    limits.max_alloc = Some(2 * MAX_BYTES);
    limits
}

fn is_animation(bytes: &[u8], format: ImageFormat) -> Result<bool, ImageError> {
    let bytes = Cursor::new(bytes);
    let frames = match format {
        ImageFormat::Gif => {
            let mut decoder = GifDecoder::new(bytes)?;
            // A frame may claim to be far larger than the image whose size was checked.
            let mut limits = Limits::no_limits();
            limits.max_alloc = Some((COPIES_WHILE_DECODING + 1) * decoder.total_bytes());
            decoder.set_limits(limits)?;
            decoder.into_frames()
        }
        ImageFormat::Png => match PngDecoder::with_limits(bytes, decoder_limits())? {
            decoder if decoder.is_apng()? => decoder.apng()?.into_frames(),
            _ => return Ok(false),
        },
        ImageFormat::WebP => match WebPDecoder::new(bytes)? {
            decoder if decoder.has_animation() => decoder.into_frames(),
            _ => return Ok(false),
        },
        _ => return Ok(false),
    };
    Ok(frames.take(2).try_fold(0, |count, frame| frame.map(|_| count + 1))? > 1)
}
