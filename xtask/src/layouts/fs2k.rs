//! FS2K as its makers ship it, with our model-labelled table of who its photos show.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use hfr::pipeline::Role;
use hfr_data::{Entry, Split, SubjectFrom};
use serde::Deserialize;

use super::Shot;

const PEOPLE: &str = include_str!("fs2k-people.csv");
const ANNOTATIONS: [&str; 2] = ["anno_train.json", "anno_test.json"];

/// The makers' labels for one pair.
#[derive(Deserialize)]
struct Annotation {
    image_name: String,
    gender: u8,
    /// Counted from 0 here, and from 1 in their paper.
    style: u8,
}

pub fn is_in(folder: &Path) -> bool {
    folder.join(ANNOTATIONS[0]).is_file()
}

pub fn entries(folder: &Path) -> Result<Vec<Entry>> {
    entries_by(folder, PEOPLE)
}

fn entries_by(folder: &Path, people: &str) -> Result<Vec<Entry>> {
    let mut labels = HashMap::new();
    for path in ANNOTATIONS.map(|name| folder.join(name)) {
        let unreadable = |cause: anyhow::Error| {
            anyhow!("cannot read {}: {cause}; give the folder of FS2K", path.display())
        };
        let read = || Ok(serde_json::from_slice::<Vec<Annotation>>(&std::fs::read(&path)?)?);
        labels.extend(read().map_err(unreadable)?.into_iter().map(|label| (label.image_name.clone(), label)));
    }
    // Their extensions vary.
    let files = hfr_data::list(&["photo", "sketch"].map(|name| folder.join(name)), Some(SubjectFrom::File))?;
    let files: HashMap<PathBuf, PathBuf> =
        files.into_iter().map(|file| (file.path.with_extension(""), file.path)).collect();
    let find = |name: String| {
        files
            .get(&folder.join(&name))
            .cloned()
            .with_context(|| format!("{} lacks {name}; unpack all of FS2K", folder.display()))
    };

    let mut entries = Vec::new();
    for line in people.lines().skip(2) {
        let [part, number, subject, split, role] = line.split(',').collect::<Vec<_>>()[..] else {
            bail!("the table of FS2K's people has the broken line {line:?}");
        };
        let name = &format!("photo{part}/image{number}");
        let label =
            labels.get(name).with_context(|| format!("FS2K's annotations lack {name}; unpack all of it"))?;
        let shot = Shot {
            subject,
            name,
            split: Split::named(split).context("a split has no name")?,
            role: Role::named(role),
        };
        let (photo, sketch) =
            (find(format!("photo/{name}"))?, find(format!("sketch/sketch{part}/sketch{number}"))?);
        for mut entry in shot.entries(photo, sketch, "sketches") {
            entry
                .attributes
                .insert("gender".into(), if label.gender == 0 { "male" } else { "female" }.into());
            entry.attributes.insert("style".into(), (u16::from(label.style) + 1).to_string());
            entries.push(entry);
        }
    }
    Ok(entries)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn the_table_keeps_people_on_one_side_and_gives_each_test_person_one_gallery_photo() {
        let rows: Vec<Vec<&str>> = PEOPLE.lines().skip(2).map(|line| line.split(',').collect()).collect();
        let people =
            |column: usize, value| rows.iter().filter(move |row| row[column] == value).map(|row| row[2]);
        let [train, test] = ["train", "test"].map(|split| people(3, split).collect::<HashSet<_>>());
        assert!(train.is_disjoint(&test) && people(4, "gallery").collect::<HashSet<_>>() == test);
        assert_eq!(
            [train.len(), test.len(), people(4, "gallery").count(), people(4, "probe").count()],
            [515, 534, 534, 310]
        );
    }

    #[test]
    fn files_get_their_person_shot_role_and_labels() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
            std::fs::write(folder.path().join(name), text).unwrap();
        };
        write(
            "anno_train.json",
            r#"[{"image_name": "photo2/image0007", "gender": 1, "style": 2, "hair": 0}]"#,
        );
        write("anno_test.json", "[]");
        write("photo/photo2/image0007.JPG", "");
        write("sketch/sketch2/sketch0007.png", "");
        let [photo, sketch] = &entries_by(folder.path(), "\n\n2,0007,p1,test,probe").unwrap()[..] else {
            panic!()
        };
        assert!(photo.shot() == sketch.shot() && sketch.subject == "p1" && sketch.split == Some(Split::Test));
        assert_eq!([Role::of(photo).unwrap(), Role::of(sketch).unwrap()], [None, Some(Role::Probe)]);
        assert_eq!([&sketch.attributes["gender"], &sketch.attributes["style"]], ["female", "3"]);
        assert!(entries(folder.path()).unwrap_err().to_string().contains("lack photo1/image0001"));
    }
}
