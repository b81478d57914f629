//! Normalised pixels, the input of dictionary learning.

use hfr_base::check_range;
use hfr_data::Image;
use hfr_linalg::Matrix;
use serde::{Deserialize, Serialize};

use crate::extractor::{common_size, describe_each};
use crate::normalise::{unit_length, zero_mean};
use crate::{Error, Extractor, Result};

/// A crop of the grey image, row by row, made zero-mean and unit-length.
///
/// Edges are fractions of the frame. The default keeps columns 30..170 and rows 40..230 of a
/// 200x250 frame, which drops most of the hair and background.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Pixels {
    /// The left edge, 0.15 by default.
    pub left: f64,
    /// The right edge, 0.85 by default.
    pub right: f64,
    /// The top edge, 0.16 by default.
    pub top: f64,
    /// The bottom edge, 0.92 by default.
    pub bottom: f64,
}

impl Default for Pixels {
    fn default() -> Self {
        Self { left: 0.15, right: 0.85, top: 0.16, bottom: 0.92 }
    }
}

impl Pixels {
    /// No crop.
    pub fn whole() -> Self {
        Self { left: 0.0, right: 1.0, top: 0.0, bottom: 1.0 }
    }

    /// The width and height of the crop in a frame of this size: the shape of a row as a picture.
    pub fn crop_size(&self, width: usize, height: usize) -> (usize, usize) {
        (span(self.left, self.right, width).len(), span(self.top, self.bottom, height).len())
    }

    fn check(&self) -> Result<()> {
        for (name, start, end) in
            [("the crop across", self.left, self.right), ("the crop down", self.top, self.bottom)]
        {
            check_range(name, start, 0.0..=1.0)?;
            check_range(name, end, 0.0..=1.0)?;
            if start >= end {
                let (value, allowed) =
                    (format!("{start} to {end}"), "two rising fractions of the frame".into());
                return Err(Error::Parameter { name, value, allowed });
            }
        }
        Ok(())
    }
}

/// The pixels between two fractions of `size`, of which there is at least one.
fn span(start: f64, end: f64, size: usize) -> std::ops::Range<usize> {
    let [start, end] = [start, end].map(|fraction| (fraction * size as f64).round() as usize);
    let start = start.min(size.saturating_sub(1));
    start..end.max(start + 1)
}

impl Extractor for Pixels {
    fn name(&self) -> String {
        "pixels".into()
    }

    fn extract_maps(&self, images: &[&Image]) -> Result<Vec<Matrix>> {
        self.check()?;
        let (width, height) = common_size(self, images, 1)?;
        let (columns, rows) = (span(self.left, self.right, width), span(self.top, self.bottom, height));
        describe_each(images, columns.len() * rows.len(), |image, row| {
            let crop = image.crop(columns.clone(), rows.clone());
            row.iter_mut().zip(crop.pixels()).for_each(|(value, &pixel)| *value = pixel.into());
            zero_mean(row);
            unit_length(row);
        })
    }
}
