//! Whether a network tells people apart. One that is fed the wrong scale still runs, and ranks badly.

use hfr_data::{Generator, Image, Look};
use hfr_linalg::{dot, normalize_rows};
use rayon::prelude::*;

use super::{FaceNet, FaceNetInput, FaceNetParams, OnnxNetwork};
use crate::{Error, Extractor, Result};

const PEOPLE: usize = 16;
/// A separation that leaves no doubt, so that the other scale need not be tried.
const CLEAR: f64 = 0.98;
/// Halfway between chance and no mistakes.
const LEAST: f64 = 0.75;

impl OnnxNetwork {
    /// Checks on 32 generated faces that the embedding tells people apart when fed pixels at this scale.
    ///
    /// A photo is compared with a near-infrared image, so that likeness of pixels is not enough.
    ///
    /// # Errors
    /// If it does little better than chance, or is in doubt and makes under half the mistakes at the other scale.
    pub fn check_tells_people_apart(&self, input: FaceNetInput) -> Result<()> {
        let format = self.input_format(input)?;
        let draw = |look| -> Result<Vec<Image>> {
            let portraits =
                (0..PEOPLE).into_par_iter().map(|person| Generator::new(0).unaligned(person, look, 0));
            portraits.map(|face| Ok(format.frame.warp(&face.image.grey(), face.eyes)?)).collect()
        };
        let faces = [draw(Look::Photo)?, draw(Look::NearInfrared)?];
        let found = self.separation(input, &faces)?;
        if found >= CLEAR {
            return Ok(());
        }
        let (other, setting, scale) = match format.raw {
            true => (FaceNetInput::Centred, "centred", "0 to 255"),
            false => (FaceNetInput::Raw, "raw", "-1 to 1"),
        };
        let remedy = match self.separation(other, &faces) {
            Ok(better) if 2.0 * (1.0 - better) < 1.0 - found && better >= LEAST => {
                format!("set `input = \"{setting}\"` for the face network in the recipe")
            }
            _ if found >= LEAST => return Ok(()),
            _ => {
                "give a network trained to recognise faces, which takes pixels from 0 to 255 or from -1 to 1"
                    .into()
            }
        };
        let cause = format!(
            "with pixels from {scale} it tells people apart badly: a person beats a stranger in {:.0}% of trials",
            100.0 * found
        );
        Err(Error::Network { path: self.path().into(), cause, remedy })
    }

    /// How often two images of one person are more alike than two of different people.
    fn separation(&self, input: FaceNetInput, faces: &[Vec<Image>; 2]) -> Result<f64> {
        let network = FaceNet::new(self, &FaceNetParams { input, ..FaceNetParams::embedding_only(false) })?;
        let mut embeddings = network.extract(&Vec::from_iter(faces.iter().flatten()))?;
        normalize_rows(&mut embeddings);
        let score = |photo, probe| dot(embeddings.row(photo), embeddings.row(PEOPLE + probe));
        let pairs = (0..PEOPLE).flat_map(|photo| (0..PEOPLE).map(move |probe| (photo, probe)));
        let strangers: Vec<_> = pairs.filter(|(a, b)| a != b).map(|(a, b)| score(a, b)).collect();
        let mates = (0..PEOPLE).map(|person| score(person, person));
        let wins: usize =
            mates.map(|mate| strangers.iter().filter(|&&stranger| mate > stranger).count()).sum();
        Ok(wins as f64 / (PEOPLE * strangers.len()) as f64)
    }
}
