//! One photo a person in the gallery, and only probes that do not come from it.

use hfr::pipeline::{Face, TestImages, Unaligned};
use hfr::{FaceSet, Side};
use hfr_data::{Entry, Image};

/// Each file is its path under its modality, and then any cells such as `shot=a`.
fn set(probes: &[&str], photos: &[&str]) -> FaceSet {
    let face = |file: &&str| {
        let (path, cells) = file.split_once(' ').unwrap_or((file, ""));
        let attributes = cells
            .split(' ')
            .filter_map(|cell| cell.split_once('='))
            .map(|(column, value)| (column.into(), value.into()));
        let entry = Entry {
            path: path.into(),
            subject: path[..3].into(),
            attributes: attributes.collect(),
            ..Entry::default()
        };
        Face::new(entry, Image::new(1, 1, 1, vec![0]))
    };
    FaceSet {
        probes: probes.iter().map(face).collect(),
        references: photos.iter().map(face).collect(),
        ..crate::faces(0..0, |n| n)
    }
}

fn chosen(images: TestImages, faces: FaceSet) -> [String; 2] {
    let faces = images.of(faces).unwrap();
    Side::BOTH.map(|side| {
        Vec::from_iter(faces.entries_of(side).map(|entry| entry.path.to_string_lossy())).join(" ")
    })
}

#[test]
fn names_say_which_photo_a_probe_comes_from() {
    let faces = set(&["ann/a.png", "ann/b.png", "bob/a.png"], &["ann/b.jpg", "ann/a.jpg", "bob/a.jpg"]);
    assert_eq!(chosen(TestImages::OtherPhoto, faces.clone()), ["ann/b.png", "ann/a.jpg bob/a.jpg"]);
    assert_eq!(chosen(TestImages::OtherAndSamePhoto, faces)[0], "ann/a.png ann/b.png bob/a.png");
}

#[test]
fn a_manifests_shots_and_roles_come_first() {
    let probes = [
        "ann/1 shot=x role=probe",
        "ann/2 shot=y role=probe",
        "ann/3 shot=memory role=Probe",
        "ann/4 shot=z",
    ];
    let faces = set(&probes, &["ann/5 shot=x", "ann/6 shot=y role=gallery", "ann/7 shot=z"]);
    assert_eq!(chosen(TestImages::OtherPhoto, faces), ["ann/1 ann/3", "ann/6"]);
}

#[test]
fn a_gallery_photo_with_no_face_is_not_replaced_by_a_better_one() {
    let mut faces = set(&["ann/a", "ann/b"], &["ann/b.jpg", "ann/a.jpg"]);
    let entry = (*faces.references.pop().unwrap().entry).clone();
    faces.unaligned.push(Unaligned { side: Side::Reference, entry });
    assert_eq!(chosen(TestImages::OtherPhoto, faces), ["ann/b", "ann/a.jpg"]);
}

#[test]
fn a_set_that_cannot_show_it_is_refused() {
    let faults = [
        (set(&["ann/sketch1", "ann/sketch2"], &["ann/photo1", "ann/photo2"]), "`shot` column"),
        (set(&["ann/a", "bob/a"], &["ann/a.jpg", "bob/a.jpg"]), "every test probe comes from"),
        (set(&["ann/a"], &["ann/a.jpg role=gallery", "ann/b.jpg role=gallery"]), "keep one"),
        (set(&["ann/a"], &["ann/a.jpg", "ann/b.jpg role=galery"]), "write gallery, probe or nothing"),
    ];
    for (faces, cause) in faults {
        let message = TestImages::OtherPhoto.of(faces).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
