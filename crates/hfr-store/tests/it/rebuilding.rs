//! Moving a gallery to another model.

use std::fs;

use hfr_store::{Details, Error, Gallery, Matrix, Staged};

use crate::{add, bytes, gallery_in, on_disk, people, put, template};

const NEW: [u8; 32] = [2; 32];

/// The new model's template is the first half of the old one's, reversed.
fn converted(old: &[f32]) -> Vec<f32> {
    old[..12].iter().rev().copied().collect()
}

/// Stages about `count` images, and gives their number.
fn stage(gallery: &mut Gallery, count: usize) -> usize {
    let images = gallery.unstaged(&NEW, &mut 0, count).unwrap();
    let templates = Vec::from_iter(images.iter().map(|(_, image)| converted(&image.template)));
    let staged = images.iter().zip(&templates);
    let staged = staged.map(|((subject, image), template)| Staged {
        subject,
        image,
        template,
        location: Some("found"),
    });
    gallery.stage(&NEW, &Vec::from_iter(staged)).unwrap();
    images.len()
}

#[test]
fn a_rebuild_resumes_follows_changes_and_switches_only_when_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (mut gallery, model) = (gallery_in(folder.path()), folder.path().join("new.hfr"));
    fs::write(&model, "new model").unwrap();
    add(&mut gallery, &people(0..300));
    assert_eq!(stage(&mut gallery, 200), 200);
    let unfinished = gallery.switch_model(&model, &NEW, 12);
    assert!(matches!(unfinished, Err(Error::RebuildUnfinished { images: 100, .. })));

    let (mut gallery, bystander) = (gallery_in(folder.path()), gallery_in(folder.path()));
    let corrected = Details {
        location: Some("found".into()),
        corrected: true,
        columns: [("sex".into(), "f".into())].into(),
    };
    put(&mut gallery, "person-0001", 1, 1001, &corrected, &[]);
    put(&mut gallery, "person-0001", 1002, 1002, &Details::default(), &[]);
    assert!(on_disk(folder.path(), &bytes(&converted(&template(2)))));
    gallery.remove(&["person-0002"]).unwrap();
    assert!([1, 2].iter().all(|&seed| !on_disk(folder.path(), &bytes(&converted(&template(seed))))));
    assert_eq!(stage(&mut gallery, 1000), 102);
    assert_eq!(
        bystander.search(&Matrix::from_rows([template(5)]), 1).unwrap()[0][0].subject.name,
        "person-0005"
    );

    let gallery = gallery.switch_model(&model, &NEW, 12).unwrap();
    assert_eq!((gallery.check().unwrap(), gallery.model_checksum()), ((299, 300), &NEW));
    let images = gallery.subject("person-0001").unwrap().unwrap().images;
    assert_eq!((&images[0].template, &images[0].details), (&converted(&template(1001)), &corrected));
    assert_eq!(fs::read(folder.path().join("gallery/model.hfr")).unwrap(), b"new model");
    assert!(!on_disk(folder.path(), &bytes(&template(5))));
    assert!(matches!(bystander.subject_count(), Err(Error::Rebuilt { .. })));
}

#[test]
fn a_kill_between_the_commit_and_the_models_renaming_leaves_the_new_model() {
    let folder = tempfile::tempdir().unwrap();
    let mut gallery = gallery_in(folder.path());
    let (waiting, usual) = (folder.path().join("gallery/model-0101010101010101.hfr"), gallery.model_file());
    fs::rename(&usual, &waiting).unwrap();
    fs::write(&usual, "old model").unwrap();
    assert_eq!(gallery.model_file(), waiting);
    gallery.settle().unwrap();
    assert_eq!((gallery.model_file(), fs::read(&usual).unwrap()), (usual, b"model".into()));
}
