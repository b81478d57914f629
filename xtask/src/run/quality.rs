//! Image quality, speed and contact sheets of the synthesizers, on the first split.

use anyhow::Result;
use hfr::pipeline::{Face, Quality, Synthesis, control_images};
use hfr::{Runtime, Side, Trial};
use hfr_data::Image;
use hfr_report::{Picture, PictureGrid, Section};

use super::row;
use crate::experiment::{Extra, QUALITY_METRICS};
use crate::plan::Plan;

const SUBJECTS_SHOWN: usize = 5;

/// The test faces drawn on one side.
pub struct Drawn {
    images: Vec<Image>,
    quality: Quality,
    seconds_each: Option<f64>,
}

pub fn judged_syntheses(plan: &Plan) -> impl Iterator<Item = &Synthesis> {
    let judged = plan.experiment.extras.contains(&Extra::SynthesisQuality);
    plan.recipes.iter().filter(move |_| judged).flat_map(|recipe| &recipe.redraw)
}

/// Draws the test faces on both sides.
pub fn judge(runtime: &Runtime, plan: &Plan, synthesis: &Synthesis) -> Result<Vec<Drawn>> {
    let Trial { train, synthesis_set, test, seed, .. } = &plan.trials[0];
    let fitted = synthesis.fit(runtime, synthesis_set.as_ref().unwrap_or(train), &Side::BOTH, *seed)?;
    let draw = |(one, to): (&hfr::pipeline::FittedSynthesizer, Side)| {
        let (images, seconds_each) = one.synthesize_timed(runtime, &test.faces.paired(to.other()))?;
        Ok(Drawn {
            quality: Quality::measure(runtime, &images, &test.faces.paired(to))?,
            images,
            seconds_each,
        })
    };
    fitted.iter().zip(Side::BOTH).map(draw).collect()
}

pub fn section(runtime: &Runtime, plan: &Plan) -> Result<Section> {
    let Trial { train, test, .. } = &plan.trials[0];
    let control = |to: Side| -> Result<Drawn> {
        let images = control_images(train, to, &test.faces.paired(to.other()));
        Ok(Drawn {
            quality: Quality::measure(runtime, &images, &test.faces.paired(to))?,
            images,
            seconds_each: None,
        })
    };
    let notes =
        format!("the mean face plus the input's blurred detail, with no synthesis; {}", plan.data_notes);
    let mut judged = vec![("control", notes, vec![control(Side::Probe)?, control(Side::Reference)?])];
    for (method, recipe) in plan.experiment.methods.iter().zip(&plan.recipes) {
        if let Some(synthesis) = &recipe.redraw {
            tracing::info!("{}: {}", plan.experiment.name, method.name);
            judged.push((&method.name, plan.notes(runtime, recipe)?, judge(runtime, plan, synthesis)?));
        }
    }

    let mut section = Section::default();
    for to in Side::BOTH {
        let (from_name, to_name) = (train.modalities.of(to.other()), train.modalities.of(to));
        let suffix = if to == Side::Probe { String::new() } else { format!("-to-{to_name}") };
        for (name, notes, drawn) in &judged {
            let Drawn { quality: Quality { ssim, fsim, scoot }, seconds_each, .. } = drawn[to as usize];
            let figures = [Some(ssim), Some(fsim), Some(scoot), seconds_each];
            section.rows.extend(QUALITY_METRICS.into_iter().zip(figures).filter_map(|(metric, figure)| {
                Some(
                    row(&plan.experiment, name, format!("{metric}{suffix}"))
                        .measured(figure?, None, 1)
                        .notes(notes),
                )
            }));
        }
        let (inputs, real) = (test.faces.paired(to.other()), test.faces.paired(to));
        let picture = |face: &Face| Picture::new((*face.image).clone(), "");
        let line = |pair: usize| {
            let drawn =
                judged.iter().map(|(_, _, drawn)| Picture::new(drawn[to as usize].images[pair].clone(), ""));
            [picture(inputs[pair]), picture(real[pair])].into_iter().chain(drawn).collect()
        };
        let columns = ["input", "real"]
            .into_iter()
            .chain(judged.iter().map(|(name, ..)| *name))
            .map(String::from)
            .collect();
        let rows = (0..inputs.len()).step_by(inputs.len().div_ceil(SUBJECTS_SHOWN)).map(line).collect();
        section
            .figures
            .push(PictureGrid { title: format!("From {from_name} to {to_name}"), columns, rows }.into());
    }
    Ok(section)
}
