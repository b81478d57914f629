//! Writing an image.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::pnm::{PnmEncoder, PnmSubtype, SampleEncoding};
use image::{ExtendedColorType, ImageEncoder, ImageFormat};

use crate::{Error, Image, ImageError};

const SAVED_JPEG_QUALITY: u8 = 95;

impl Image {
    /// Writes the image in the format that the path's extension names, creating its folder if need be.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let bytes = match ImageFormat::from_path(path).ok().filter(ImageFormat::writing_enabled) {
            Some(format) => self.encode(format),
            None => Err(ImageError::UnknownExtension),
        };
        let bytes = bytes.map_err(|cause| Error::Image { path: path.into(), cause })?;
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::writing(path))?;
        fs::write(path, bytes).map_err(Error::writing(path))
    }

    /// The bytes of a PNG file.
    pub fn to_png(&self) -> Vec<u8> {
        self.encode(ImageFormat::Png).expect("PNG holds any 8-bit image")
    }

    /// The bytes of a JPEG file of a quality from 1 to 100. Fails for a side of over 65,535 pixels.
    pub fn to_jpeg(&self, quality: u8) -> Result<Vec<u8>, ImageError> {
        let mut bytes = Vec::new();
        self.write_with(JpegEncoder::new_with_quality(&mut bytes, quality))?;
        Ok(bytes)
    }

    fn encode(&self, format: ImageFormat) -> Result<Vec<u8>, ImageError> {
        let mut bytes = Cursor::new(Vec::new());
        match format {
            ImageFormat::Jpeg => return self.to_jpeg(SAVED_JPEG_QUALITY),
            // The encoder's own choice is PAM, which few programs read.
            ImageFormat::Pnm => {
                let subtype = if self.channels() == 1 { PnmSubtype::Graymap } else { PnmSubtype::Pixmap };
                self.write_with(PnmEncoder::new(&mut bytes).with_subtype(subtype(SampleEncoding::Binary)))?;
            }
            ImageFormat::Gif => return Err(ImageError::UnknownExtension),
            _ => {
                let (width, height, colour) = self.layout();
                image::write_buffer_with_format(&mut bytes, self.pixels(), width, height, colour, format)
                    .map_err(ImageError::unwritable)?;
            }
        }
        Ok(bytes.into_inner())
    }

    fn write_with(&self, encoder: impl ImageEncoder) -> Result<(), ImageError> {
        let (width, height, colour) = self.layout();
        encoder.write_image(self.pixels(), width, height, colour).map_err(ImageError::unwritable)
    }

    fn layout(&self) -> (u32, u32, ExtendedColorType) {
        let colour = if self.channels() == 1 { ExtendedColorType::L8 } else { ExtendedColorType::Rgb8 };
        (self.width() as u32, self.height() as u32, colour)
    }
}
