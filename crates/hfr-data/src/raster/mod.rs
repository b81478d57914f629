//! Pixels in memory.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A position in pixels. The centre of the top-left pixel is (0, 0).
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Distance from the left.
    pub x: f32,
    /// Distance from the top.
    pub y: f32,
}

/// The centres of both eyes, named as the viewer sees them once the face is upright.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Eyes {
    /// The eye on the viewer's left.
    pub left: Point,
    /// The eye on the viewer's right.
    pub right: Point,
}

impl Eyes {
    /// Both eyes under a map of the plane.
    pub fn map(self, map: impl Fn(Point) -> Point) -> Self {
        Self { left: map(self.left), right: map(self.right) }
    }
}

/// An 8-bit grey or RGB image, row by row with its channels interleaved.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Image {
    width: usize,
    height: usize,
    channels: usize,
    #[serde(with = "serde_bytes")]
    pixels: Vec<u8>,
    /// The width and height in the file, if its pixels were oblong and have been stretched.
    #[serde(skip)]
    file_size: Option<(usize, usize)>,
}

#[derive(Deserialize)]
struct Unchecked {
    width: usize,
    height: usize,
    channels: usize,
    #[serde(with = "serde_bytes")]
    pixels: Vec<u8>,
}

impl TryFrom<Unchecked> for Image {
    type Error = String;

    fn try_from(Unchecked { width, height, channels, pixels }: Unchecked) -> Result<Self, String> {
        let expected = width.checked_mul(height).and_then(|area| area.checked_mul(channels));
        if !matches!(channels, 1 | 3) || pixels.is_empty() || expected != Some(pixels.len()) {
            return Err(format!(
                "{} bytes are not a {width}x{height} image of {channels} channels",
                pixels.len()
            ));
        }
        Ok(Self { width, height, channels, pixels, file_size: None })
    }
}

impl Image {
    /// Wraps pixels. Panics unless `channels` is 1 or 3 and they fill a frame that is not empty.
    pub fn new(width: usize, height: usize, channels: usize, pixels: Vec<u8>) -> Self {
        Self::try_from(Unchecked { width, height, channels, pixels })
            .unwrap_or_else(|cause| panic!("{cause}"))
    }

    /// Rounds and clamps values on the scale 0 to 255, laid out as for [`Image::new`].
    pub fn from_values(width: usize, height: usize, channels: usize, values: &[f32]) -> Self {
        Self::new(width, height, channels, values.iter().map(|value| (value + 0.5) as u8).collect())
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// 1 for grey, 3 for RGB.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The bytes, row by row with channels interleaved.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// The pixels as values from 0 to 255.
    pub fn values(&self) -> Vec<f32> {
        self.pixels.iter().map(|&pixel| f32::from(pixel)).collect()
    }

    /// The image in grey, by the ITU-R 601 weights that MATLAB and Pillow use.
    pub fn grey(&self) -> Cow<'_, Self> {
        if self.channels == 1 {
            return Cow::Borrowed(self);
        }
        let luma = |&[r, g, b]: &[u8; 3]| {
            ((19595 * u32::from(r) + 38470 * u32::from(g) + 7471 * u32::from(b) + 0x8000) >> 16) as u8
        };
        Cow::Owned(self.recoloured(1, self.pixels.as_chunks().0.iter().map(luma).collect()))
    }

    /// The image with three channels.
    pub fn rgb(&self) -> Cow<'_, Self> {
        if self.channels == 3 {
            return Cow::Borrowed(self);
        }
        Cow::Owned(self.recoloured(3, self.pixels.iter().flat_map(|&grey| [grey; 3]).collect()))
    }

    /// The negative: white for black, and black for white.
    pub fn inverted(&self) -> Self {
        self.recoloured(self.channels, self.pixels.iter().map(|pixel| 255 - pixel).collect())
    }

    fn recoloured(&self, channels: usize, pixels: Vec<u8>) -> Self {
        Self { file_size: self.file_size, ..Self::new(self.width, self.height, channels, pixels) }
    }

    /// Where a position in the file, as a manifest gives it, lies in this image.
    ///
    /// The two differ only if the file has oblong pixels, which reading made square.
    pub fn position_from_file(&self, point: Point) -> Point {
        self.file_size.map_or(point, |size| rescaled(point, size, (self.width, self.height)))
    }

    /// The reverse of [`Image::position_from_file`].
    pub fn position_in_file(&self, point: Point) -> Point {
        self.file_size.map_or(point, |size| rescaled(point, (self.width, self.height), size))
    }

    /// Resizes a file's image, and remembers the size that it had.
    pub(crate) fn stretched(&self, width: usize, height: usize) -> Self {
        Self { file_size: Some((self.width, self.height)), ..self.resize(width, height) }
    }

    /// A rectangle of the image. Panics if it reaches outside.
    pub fn crop(&self, columns: Range<usize>, rows: Range<usize>) -> Self {
        let lines = self.pixels.chunks_exact(self.width * self.channels).skip(rows.start).take(rows.len());
        let span = columns.start * self.channels..columns.end * self.channels;
        let pixels = lines.flat_map(|line| &line[span.clone()]).copied().collect();
        Self::new(columns.len(), rows.len(), self.channels, pixels)
    }

    /// The image with left and right exchanged.
    pub fn mirror(&self) -> Self {
        let lines = self.pixels.chunks_exact(self.width * self.channels);
        let pixels =
            lines.flat_map(|line| line.chunks_exact(self.channels).rev().flatten()).copied().collect();
        Self::new(self.width, self.height, self.channels, pixels)
    }

    /// Resamples with a triangle filter, which also averages when shrinking.
    pub fn resize(&self, width: usize, height: usize) -> Self {
        if (width, height) == (self.width, self.height) {
            return self.clone();
        }
        let pixels = match self.channels {
            1 => self.resample::<image::Luma<u8>>(width, height),
            _ => self.resample::<image::Rgb<u8>>(width, height),
        };
        Self::new(width, height, self.channels, pixels)
    }

    fn resample<P: image::Pixel<Subpixel = u8> + 'static>(&self, width: usize, height: usize) -> Vec<u8> {
        let source =
            image::ImageBuffer::<P, _>::from_raw(self.width as u32, self.height as u32, self.pixels())
                .expect("the pixels fill the frame");
        image::imageops::resize(&source, width as u32, height as u32, image::imageops::Triangle).into_raw()
    }
}

fn rescaled(point: Point, from: (usize, usize), to: (usize, usize)) -> Point {
    let along = |position: f32, from, to| (position + 0.5) * to as f32 / from as f32 - 0.5;
    Point { x: along(point.x, from.0, to.0), y: along(point.y, from.1, to.1) }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Image({}x{}x{})", self.width, self.height, self.channels)
    }
}
