//! From an aligned face to a network's input.

use hfr_align::Frame;
use hfr_data::{Eyes, Point};
use serde::{Deserialize, Serialize};

/// The side of the ArcFace template, which InsightFace, AdaFace and SFace all align to.
const TEMPLATE_SIDE: usize = 112;
const TEMPLATE_EYES: [(f32, f32); 2] = [(38.2946, 51.6963), (73.5318, 51.5014)];

/// How a network expects its pixels. Faces are given in grey, so the order of colours never matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FaceNetInput {
    /// `Raw` if the graph starts by shifting or scaling its input, and otherwise `Centred`.
    #[default]
    Auto,
    /// `(v - 127.5) / 127.5`: InsightFace's ArcFace networks trained in PyTorch, and AdaFace.
    #[serde(alias = "arcface", alias = "adaface")]
    Centred,
    /// 0 to 255: SFace, and InsightFace's networks from MXNet.
    #[serde(alias = "sface")]
    Raw,
}

/// The shape and scale of a network's input.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct InputFormat {
    /// The crop that the network was trained on.
    pub frame: Frame,
    /// The shape of a batch of one face.
    pub shape: [usize; 4],
    /// Whether the channels come after the rows and columns.
    pub channels_last: bool,
    /// Whether pixels go from 0 to 255, and not from -1 to 1.
    pub raw: bool,
}

impl InputFormat {
    /// `None` unless `declared` is one square or upright image. Free sizes are those of the template.
    pub(super) fn new(declared: &[Option<usize>], raw: bool) -> Option<Self> {
        let (channels, height, width, channels_last) = match *declared {
            [None | Some(1), Some(channels @ (1 | 3)), height, width] => (channels, height, width, false),
            [None | Some(1), height, width, Some(channels @ (1 | 3))] => (channels, height, width, true),
            _ => return None,
        };
        let [width, height] = [width, height].map(|size| size.unwrap_or(TEMPLATE_SIDE));
        if width < 16 || width > height || height > 512 {
            return None;
        }
        // Other sizes get the template scaled to their height, and centred.
        let scale = height as f32 / TEMPLATE_SIDE as f32;
        let margin = (width as f32 - height as f32) / 2.0;
        let [left, right] = TEMPLATE_EYES.map(|(x, y)| Point { x: x * scale + margin, y: y * scale });
        let shape = if channels_last { [1, height, width, channels] } else { [1, channels, height, width] };
        Some(Self { frame: Frame { width, height, eyes: Eyes { left, right } }, shape, channels_last, raw })
    }

    /// The input's values for the grey levels, from 0 to 255, of a face in [`frame`](Self::frame).
    pub fn arrange(&self, mut values: Vec<f32>) -> Vec<f32> {
        if !self.raw {
            values.iter_mut().for_each(|value| *value = (*value - 127.5) / 127.5);
        }
        match self.channels_last {
            true => values.iter().flat_map(|&value| std::iter::repeat_n(value, self.shape[3])).collect(),
            false => values.repeat(self.shape[1]),
        }
    }
}
