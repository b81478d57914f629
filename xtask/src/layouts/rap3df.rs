//! The second collection of RAP3DF, whose near-infrared images are raw camera data.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use hfr::pipeline::Role;
use hfr_data::{Entry, Image, Split};
use serde::Deserialize;
use serde_json::Value;

use super::Shot;

const INDEX: &str = "rap3df_data_02/database.json";

/// Model-labelled: each of these seems to repeat a person who has another identifier.
const REPEATS: [&str; 4] = ["HO0XR9WJXA", "9ZRBSP79OR", "QHLIZZYMRH", "77I4X1NQFM"];

const INFRARED_SIZE: (usize, usize) = (119, 149);
/// The colour images were saved squeezed to the depth camera's width.
const COLOUR_SIZE: (usize, usize) = (175, 149);

#[derive(Deserialize)]
struct Files {
    rgb: String,
    ir_data_with_bg: String,
}

/// Writes every shot as two PNGs under `out`. Every other person trains. The rest have their first frontal photo in
/// the gallery, and their other poses as probes.
pub fn convert(source: &Path, out: &Path) -> Result<Vec<Entry>> {
    let read = |name: &str| {
        std::fs::read(source.join(name)).map_err(|cause| {
            anyhow!(
                "cannot read {name} in {}: {cause}; give a whole copy of the maker's repository",
                source.display()
            )
        })
    };
    let index: BTreeMap<String, Value> = serde_json::from_slice(&read(INDEX)?)
        .map_err(|cause| anyhow!("{INDEX} is damaged ({cause}); fetch it again"))?;
    let people = index.iter().filter(|(name, _)| *name != "_faces" && !REPEATS.contains(&name.as_str()));
    let mut entries = Vec::new();
    for (place, (subject, poses)) in people.enumerate() {
        let shots = shots_of(poses);
        let names_are_plain = shots
            .keys()
            .chain([subject])
            .flat_map(|name| name.chars())
            .all(|letter| letter.is_alphanumeric() || letter == '_');
        ensure!(names_are_plain, "{INDEX} has an odd name under {subject:?}; fetch it again");
        let is_frontal = |name: &str| name.starts_with("front");
        let enrolled = shots
            .keys()
            .find(|name| is_frontal(name))
            .with_context(|| format!("{subject} has no frontal shot"))?;
        for (name, files) in &shots {
            let (split, role) = match place % 2 {
                0 => (Split::Train, None),
                _ if name == enrolled => (Split::Test, Some(Role::Gallery)),
                _ => (Split::Test, (!is_frontal(name)).then_some(Role::Probe)),
            };
            // Each pixel has two bytes, of which the first holds the picture.
            let pixels: Vec<u8> = read(&files.ir_data_with_bg)?.into_iter().step_by(2).collect();
            let (width, height) = INFRARED_SIZE;
            ensure!(
                pixels.len() == width * height,
                "{} is not {width}x{height}; fetch it again",
                files.ir_data_with_bg
            );

            let [photo, infrared] = ["photos", "nir"]
                .map(|modality| out.join(modality).join(subject).join(format!("{name}.png")));
            [&photo, &infrared]
                .into_iter()
                .filter_map(|path| path.parent())
                .try_for_each(std::fs::create_dir_all)?;
            Image::open(source.join(&files.rgb))?.resize(COLOUR_SIZE.0, COLOUR_SIZE.1).save(&photo)?;
            Image::new(width, height, 1, pixels).save(&infrared)?;
            entries.extend(Shot { subject, name, split, role }.entries(photo, infrared, "nir"));
        }
    }
    Ok(entries)
}

/// A person's shots, named by their pose and the three letters that end their files' names.
fn shots_of(poses: &Value) -> BTreeMap<String, Files> {
    let mut shots = BTreeMap::new();
    for (pose, list) in poses.as_object().into_iter().flatten() {
        for files in Vec::<Files>::deserialize(list).unwrap_or_default() {
            let letters = files.rgb.trim_end_matches(".bmp").rsplit('_').next().unwrap_or_default();
            shots.insert(format!("{pose}_{letters}"), files);
        }
    }
    shots
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_other_person_is_tested_with_one_frontal_photo_and_the_other_poses() {
        let folder = tempfile::tempdir().unwrap();
        let (source, out) = (folder.path().join("source"), folder.path().join("out"));
        std::fs::create_dir_all(source.join("rap3df_data_02")).unwrap();
        std::fs::write(source.join("ir.data"), [90, 3].repeat(119 * 149)).unwrap();
        let shot = |letters: &str| {
            Image::new(119, 149, 3, vec![50; 119 * 149 * 3])
                .save(source.join(format!("rgb_{letters}.bmp")))
                .unwrap();
            json!({"rgb": format!("rgb_{letters}.bmp"), "ir_data_with_bg": "ir.data"})
        };
        let person = json!({"front": [shot("ZZZ"), shot("BBB")], "left": [shot("AAA")], "demography": null});
        let index = json!({"A": person, "B": person, REPEATS[0]: person, "_faces": ["A", "B"]});
        std::fs::write(source.join(INDEX), index.to_string()).unwrap();

        let entries = convert(&source, &out).unwrap();
        let named = entries.iter().filter(|entry| Role::of(entry).unwrap().is_some());
        let named: Vec<&Path> = named.map(|entry| entry.path.strip_prefix(&out).unwrap()).collect();
        assert_eq!(named, ["photos/B/front_BBB.png", "nir/B/left_AAA.png"].map(Path::new));
        assert!(entries.len() == 12 && entries[0].split == Some(Split::Train));
        assert!(Image::open(&entries[1].path).unwrap().pixels().iter().all(|&pixel| pixel == 90));
    }
}
