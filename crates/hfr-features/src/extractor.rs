//! The trait that every extractor implements.

use hfr_base::check_range;
use hfr_data::Image;
use hfr_linalg::Matrix;
use rayon::prelude::*;

use crate::{Error, Result};

/// The longest side accepted, in pixels. Aligned faces have a few hundred.
pub(crate) const MAX_SIDE: usize = 2048;

/// The most values that describe one face. The defaults give about 30,000, and stay within this in any frame.
const MAX_LENGTH: usize = MAX_SIDE * MAX_SIDE;

/// How a row holds a feature map: a grid of cells over the face, with the same channels in each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Layout {
    /// The cells from top to bottom.
    pub rows: usize,
    /// The cells from left to right.
    pub columns: usize,
    /// The values in a cell.
    pub channels: usize,
    /// Whether the order is channel, row, column. Otherwise it is row, column, channel.
    pub channels_first: bool,
}

/// Turns aligned faces into rows of numbers.
///
/// Images are seen in grey. A row does not depend on the rest of its batch, and is never NaN or
/// infinite. A batch is spread over the threads of the current rayon pool.
pub trait Extractor: Send {
    /// The name that results carry. It tells one set of weights from another.
    fn name(&self) -> String;

    /// The SHA-256 of the weights in use, if there are any.
    fn weights_sha256(&self) -> Option<&str> {
        None
    }

    /// The names of the feature maps that one pass gives.
    fn maps(&self) -> Vec<String> {
        vec![self.name()]
    }

    /// The layout of each of [`maps`](Self::maps) for faces of this size, if the extractor knows it.
    fn layouts(&self, _width: usize, _height: usize) -> Option<Vec<Layout>> {
        None
    }

    /// A matrix for each of [`maps`](Self::maps), with a row for each image.
    fn extract_maps(&self, images: &[&Image]) -> Result<Vec<Matrix>>;

    /// A row for each image, with its maps side by side.
    fn extract(&self, images: &[&Image]) -> Result<Matrix> {
        let mut maps = self.extract_maps(images)?;
        Ok(if maps.len() == 1 { maps.remove(0) } else { Matrix::join_columns(&Vec::from_iter(&maps)) })
    }
}

/// The width and height that all images share, each at least `least`. An empty batch has the smallest frame.
pub(crate) fn common_size(
    extractor: &dyn Extractor,
    images: &[&Image],
    least: usize,
) -> Result<(usize, usize)> {
    let mut sizes = images.iter().map(|image| (image.width(), image.height()));
    let first @ (width, height) = sizes.next().unwrap_or((least, least));
    if let Some(other) = sizes.find(|&size| size != first) {
        return Err(Error::MixedSizes { first, other });
    }
    if width.min(height) < least || width.max(height) > MAX_SIDE {
        return Err(Error::FrameSize { extractor: extractor.name(), width, height, least });
    }
    Ok(first)
}

/// One map, in which `describe` fills a row of `length` zeros from each grey image.
pub(crate) fn describe_each(
    images: &[&Image],
    length: usize,
    describe: impl Fn(&Image, &mut [f32]) + Sync,
) -> Result<Vec<Matrix>> {
    check_range("the number of features that the frame and the settings give", length, 1..=MAX_LENGTH)?;
    let mut features = Matrix::zeros(images.len(), length);
    let rows = features.as_mut_slice().par_chunks_mut(length);
    rows.zip(images).for_each(|(row, image)| describe(&image.grey(), row));
    Ok(vec![features])
}

pub(crate) fn check_finite(origin: &str, features: &Matrix) -> Result<()> {
    features.first_non_finite_row().map_or(Ok(()), |row| Err(Error::NonFinite { origin: origin.into(), row }))
}
