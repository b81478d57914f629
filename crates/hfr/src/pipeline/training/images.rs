//! The real and synthesized images that matchers learn from.

use super::Training;
use crate::Result;
use crate::pipeline::matching::Extraction;
use crate::pipeline::{
    Alignment, Branch, Face, FaceMaps, MatcherParams, Recipe, Row, Runtime, Side, TrainingData,
};

/// Real probes, real references, then synthesized images.
pub(in crate::pipeline) struct TrainingImages {
    pub faces: Vec<Face>,
    pub rows: Vec<Row>,
    pub pairs: Vec<(usize, usize)>,
}

impl TrainingImages {
    /// References are redrawn if anything looks at them: a branch that learns, or the scores of `hold_out`.
    pub fn new(runtime: &Runtime, training: &Training, recipe: &Recipe, hold_out: bool) -> Result<Self> {
        let (set, names) = (training.faces, training.faces.subjects());
        let row = |face: &Face, side, synthesizer| Row {
            subject: names.partition_point(|&name| name < face.subject()),
            side,
            synthesizer,
        };
        let pairs =
            set.pairs.iter().map(|&(probe, reference)| (probe, set.probes.len() + reference)).collect();
        let mut images = Self { faces: Vec::new(), rows: Vec::new(), pairs };
        for side in Side::BOTH {
            images.faces.extend_from_slice(set.side(side));
            images.rows.extend(set.side(side).iter().map(|face| row(face, side, None)));
        }
        if let Some(redraw) = recipe.redraw.as_ref().filter(|_| recipe.learns() || hold_out) {
            let redrawn = redraw.synthesize_training(runtime, training, &[Side::Probe])?.concat();
            for (&(_, reference), image) in images.pairs.iter().zip(redrawn) {
                images.faces[reference] = images.faces[reference].with_image(image);
            }
        }
        for (index, synthesis) in recipe.synthesizers_for(&set.modalities.probe).iter().enumerate() {
            for (to, synthesized) in
                Side::BOTH.into_iter().zip(synthesis.synthesize_training(runtime, training, &Side::BOTH)?)
            {
                for (source, image) in set.paired(to.other()).into_iter().zip(synthesized) {
                    images.faces.push(source.with_image(image));
                    images.rows.push(row(source, to, Some(index)));
                }
            }
        }
        Ok(images)
    }

    /// The images that `matcher` learns from.
    pub fn extraction<'a>(
        &'a self,
        runtime: &'a Runtime,
        alignment: Alignment,
        branches: &'a [Branch],
        matcher: &MatcherParams,
    ) -> Extraction<'a> {
        let count = self.rows.partition_point(|row| row.synthesizer.is_none() || matcher.needs().synthesis);
        let sides = self.rows[..count].iter().map(|row| row.side).collect();
        Extraction::new(runtime, alignment, branches, &self.faces[..count], sides)
    }

    /// Labels the faces of an [`extraction`](Self::extraction).
    pub fn training_data<'a>(&self, faces: FaceMaps<'a>, run: Training<'a>) -> TrainingData<'a> {
        let rows = self.rows[..faces.len()].to_vec();
        TrainingData::new(faces, rows, self.pairs.clone(), run)
    }
}
