//! What `hfr info` says of a model or a gallery.

use std::path::Path;

use hfr_store::Key;

use super::Gallery;
use crate::Result;
use crate::pipeline::{Alignment, Modalities, Model, stored};

/// Named facts about a model file, or about a gallery's folder and its model. No weights are needed.
///
/// # Errors
///
/// If `path` is neither, or is damaged.
pub fn describe(path: &Path) -> Result<Vec<(&'static str, String)>> {
    if !path.is_dir() {
        return describe_model(&Model::load(path)?, path);
    }
    let Gallery { store, model } = Gallery::open(path)?;
    let (columns, staged) = (store.columns()?, store.staged_count()?);
    let mut facts = vec![
        ("gallery", format!("{}, format {}", path.display(), store.format())),
        ("subjects", store.subject_count()?.to_string()),
        ("images", store.image_count()?.to_string()),
        ("columns", if columns.is_empty() { "none".into() } else { columns.join(", ") }),
        ("template", format!("{} values", store.dimensions())),
    ];
    if staged > 0 {
        facts.push((
            "rebuild",
            format!("unfinished, with {staged} images done; `hfr gallery rebuild` goes on"),
        ));
    }
    facts.extend(describe_model(&model, &store.model_file())?);
    Ok(facts)
}

fn describe_model(model: &Model, path: &Path) -> Result<Vec<(&'static str, String)>> {
    let (file, Modalities { probe, gallery }) = (stored::MODEL.read(path)?, model.modalities());
    let (width, height) = model.alignment().size();
    let frame = match model.alignment() {
        Alignment::Warped(_) => format!("{width}x{height}"),
        Alignment::AsGiven { .. } => format!("{width}x{height}, as its training images were aligned"),
    };
    let mut facts = vec![
        ("model", format!("{}, format {}", path.display(), file.version)),
        ("checksum", format!("{:.12}", Key::from(file.checksum))),
        ("recipe", model.recipe().name.clone()),
        ("searches", format!("{gallery} with {}", if model.is_starter() { "any probe" } else { probe })),
        ("frame", frame),
    ];
    for (branch, weights) in model.recipe().branches.iter().zip(model.weights_sha256()) {
        let weights = weights.map(|hash| format!(" (weights with SHA-256 {hash:.12})")).unwrap_or_default();
        facts.push((
            "branch",
            format!("{}{weights}, scored by {}", branch.features.name(), branch.matcher.name()),
        ));
    }
    let subjects = if model.is_starter() { "generated people, and no real face" } else { "subjects" };
    facts.push(("trained on", format!("{} {subjects}", model.training_subjects())));
    facts.extend(model.held_out_rank1().map(|rank1| ("held-out rank-1", rank1.to_string())));
    facts.extend(model.warnings().iter().map(|warning| ("warning", warning.clone())));
    Ok(facts)
}
