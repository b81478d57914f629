//! Each probe beside the photo that it is most like. A data set seldom says which one a sketch was drawn from.

use hfr_data::Image;
use tch::Tensor;

use super::network::{Program, Weights};
use super::passes::{in_passes, unit_rows};
use crate::tuning::in_order;
use crate::{Labelled, Result, Tuning};

/// The faces of a modality from which its mean maps are estimated.
const FOR_MEANS: usize = 64;

/// Two grey or colour images of one face.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub photo: &'a Image,
    pub probe: &'a Image,
    /// `None` for an unpaired photo.
    pub subject: Option<usize>,
}

/// A pair for each probe whose subject has a photo, with each subject's together.
pub(super) fn pair_up<'a>(
    tuning: &Tuning<'a>,
    program: &Program,
    weights: &Weights,
) -> Result<Vec<Pair<'a>>> {
    let (probes, photos) = (in_order(&tuning.probes), in_order(&tuning.photos));
    let describe = |faces: &[Labelled]| -> Result<Tensor> {
        let pass = |faces: &[Labelled], weights| {
            let maps = program
                .run(&weights, &Vec::from_iter(faces.iter().map(|face| face.image.grey().values())))?;
            // The embedding is alike in all of a subject's photos, so it serves only if there is nothing else.
            let inner = &maps[..(maps.len() - 1).max(1)];
            Ok(Tensor::f_cat(&inner.iter().map(unit_rows).collect::<Result<Vec<_>>>()?, 1)?)
        };
        Ok(Tensor::f_cat(&in_passes(program.device, faces, || weights.share(), pass)?, 0)?)
    };
    let mean = |faces: &[Labelled]| -> Result<Tensor> {
        let some = Vec::from_iter(faces.iter().copied().step_by(faces.len().div_ceil(FOR_MEANS)));
        Ok(describe(&some)?.f_mean_dim(0, true, None)?)
    };
    let (probe_mean, photo_mean, mut pairs) = (mean(&probes)?, mean(&photos)?, Vec::new());
    for own in probes.chunk_by(|a, b| a.subject == b.subject) {
        let subject = own[0].subject;
        let start = photos.partition_point(|photo| photo.subject < subject);
        let candidates = &photos[start..photos.partition_point(|photo| photo.subject <= subject)];
        let closest: Vec<i64> = match candidates.len() {
            0 => continue,
            1 => vec![0; own.len()],
            _ => {
                let candidates = unit_rows(&describe(candidates)?.f_sub(&photo_mean)?)?.f_transpose(0, 1)?;
                describe(own)?.f_sub(&probe_mean)?.f_matmul(&candidates)?.f_argmax(1, false)?.try_into()?
            }
        };
        pairs.extend(own.iter().zip(closest).map(|(probe, photo)| Pair {
            photo: candidates[photo as usize].image,
            probe: probe.image,
            subject: Some(subject),
        }));
    }
    Ok(pairs)
}
