use std::fs;

use hfr_data::{DataSet, Entry, Error, Split, SubjectFrom, check_stems, list};
use tempfile::TempDir;

/// A folder of empty files, which is all that listing needs.
fn folder(files: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in files.iter().map(|file| folder.path().join(file)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "").unwrap();
    }
    folder
}

fn open(files: &[&str], subject_from: Option<SubjectFrom>) -> Result<DataSet, Error> {
    DataSet::open(folder(files), subject_from)
}

fn subjects(entries: &[Entry]) -> Vec<&str> {
    entries.iter().map(|entry| entry.subject.as_str()).collect()
}

fn paired_names(set: &DataSet) -> Vec<[&str; 2]> {
    let name = |index: usize| set.entries[index].path.file_name().unwrap().to_str().unwrap();
    set.pairs("sketches", "photos").pairs.into_iter().map(|(a, b)| [name(a), name(b)]).collect()
}

#[test]
fn cuhk_pairs_by_official_names_and_reports_the_rest() {
    let files = [
        "Train/Photos/f-005-01.jpg",
        "Train/Sketches/F2-005-01-sz1.JPG",
        "test/photos/f1-005-01.jpg",
        "test/photos/m-063-01.jpg",
        "test/sketches/f1-005-01-sz1.jpg",
    ];
    let set = open(&files, None).unwrap();
    assert_eq!(set.modalities(), ["photos", "sketches"]);
    assert_eq!(
        paired_names(&set),
        [["F2-005-01-sz1.JPG", "f-005-01.jpg"], ["f1-005-01-sz1.jpg", "f1-005-01.jpg"]]
    );
    let [alone] = set.pairs("sketches", "photos").unpaired[..] else { panic!("one is unpaired") };
    assert_eq!(
        (set.entries[alone].subject.as_str(), set.entries[alone].split),
        ("m-063-01", Some(Split::Test))
    );
}

#[test]
fn images_pair_by_name_or_else_with_the_first() {
    let files = [
        "photos/ann/a.png",
        "photos/ann/b.png",
        "photos/ann/c.png",
        "sketches/ann/0.tif",
        "sketches/ann/b.tif",
    ];
    let set = open(&files, Some(SubjectFrom::Folder)).unwrap();
    assert_eq!(paired_names(&set), [["0.tif", "a.png"], ["b.tif", "b.png"], ["0.tif", "c.png"]]);
}

#[test]
fn litter_is_ignored() {
    let files = [
        "photos/007.JPEG",
        "photos/王 小明.png",
        "photos/._007.JPEG",
        "photos/.DS_Store",
        "photos/Thumbs.db",
        "photos/@eaDir/007.jpg",
        "__MACOSX/photos/007.jpg",
        "notes/readme.txt",
    ];
    assert_eq!(subjects(&open(&files, None).unwrap().entries), ["007", "王 小明"]);
}

#[test]
fn sub_folders_need_to_be_explained() {
    let files = ["photos/2019/ann.jpg", "photos/2019/bob.jpg"];
    assert!(matches!(open(&files, None), Err(Error::SubjectUnclear { .. })));
    assert_eq!(open(&files, Some(SubjectFrom::File)).unwrap().subjects(), ["ann", "bob"]);
    assert_eq!(open(&files, Some(SubjectFrom::Folder)).unwrap().subjects(), ["2019"]);
    let alike = open(&["photos/ann/2019/a.jpg", "photos/bob/2019/a.jpg"], Some(SubjectFrom::Folder));
    assert!(matches!(alike, Err(Error::FoldersAlike { .. })));
}

#[test]
fn a_subject_cannot_be_on_both_sides() {
    let both = open(&["train/photos/1.jpg", "test/sketches/1.jpg"], None);
    assert!(matches!(both, Err(Error::SubjectInBothSplits { .. })));
}

#[test]
fn a_folder_without_images_says_what_to_put_there() {
    assert!(open(&[], None).unwrap_err().to_string().contains("photos/ and sketches/"));
    assert!(matches!(open(&["a.jpg"], None), Err(Error::NoModalities { .. })));
    assert!(matches!(list(&[folder(&["Thumbs.db"])], None), Err(Error::NoImages { .. })));
    assert!(matches!(list(&["no such folder"], None), Err(Error::Read { .. })));
}

#[test]
fn photos_are_the_gallery_of_two_modalities_only() {
    let roles = |modalities: &[&str], probe, gallery| {
        let entries =
            modalities.iter().map(|&name| Entry { modality: name.into(), ..Entry::default() }).collect();
        DataSet { entries }.roles(probe, gallery).map(|roles| format!("{} in {}", roles.probe, roles.gallery))
    };
    assert_eq!(roles(&["photos", "sketches"], None, None).unwrap(), "sketches in photos");
    assert_eq!(roles(&["photos", "nir"], None, None).unwrap(), "nir in photos");
    assert_eq!(roles(&["photos", "nir"], Some("Photos"), None).unwrap(), "photos in nir");
    assert_eq!(roles(&["a", "b", "c"], Some("c"), Some("a")).unwrap(), "c in a");
    assert!(matches!(roles(&["vis", "nir"], None, None), Err(Error::RolesUnclear { .. })));
    assert!(matches!(roles(&["photos", "nir", "sketches"], None, None), Err(Error::RolesUnclear { .. })));
    assert!(matches!(roles(&["photos", "nir"], Some("ir"), None), Err(Error::UnknownModality { .. })));
    assert!(matches!(roles(&["a", "b"], Some("a"), Some("a")), Err(Error::SameModality { .. })));
    assert!(matches!(roles(&["photos"], None, None), Err(Error::TooFewModalities { .. })));
}

#[test]
fn loose_files_and_folders_follow_the_same_rule() {
    let root = folder(&["ann/IMG_0001.jpg", "ann/IMG_0002.jpg", "bob/1.png"]);
    let paths = ["ann", "bob/1.png", "bob/missing.png"].map(|path| root.path().join(path));
    assert_eq!(subjects(&list(&paths, None).unwrap()), ["IMG_0001", "IMG_0002", "1", "missing"]);
    assert_eq!(subjects(&list(&paths, Some(SubjectFrom::Folder)).unwrap()), ["ann", "ann", "bob", "bob"]);
    assert_eq!(subjects(&list(&[&root], Some(SubjectFrom::Folder)).unwrap()), ["ann", "ann", "bob"]);
    assert!(matches!(list(&[&root], None), Err(Error::SubjectUnclear { .. })));
}

#[test]
fn fiducial_points_give_the_eyes() {
    let root = folder(&["photos/a.jpg", "photos/b.jpg", "sketches/a.jpg", "sketch_points/other.3pts"]);
    let many: String = (0..35).map(|point| format!("{} {}\r\n", 10 * point, 200 + point)).collect();
    fs::write(root.path().join("photos/a.dat"), many).unwrap();
    fs::write(root.path().join("sketch_points/A.3pts"), "31.5 34\n45 35\n38 49\n").unwrap();
    let entries = DataSet::open(&root, None).unwrap().entries;
    let eyes = entries
        .iter()
        .map(|entry| entry.eyes.map(|eyes| [eyes.left.x, eyes.left.y, eyes.right.x, eyes.right.y]));
    assert_eq!(
        eyes.collect::<Vec<_>>(),
        [Some([160.0, 216.0, 180.0, 218.0]), None, Some([31.5, 34.0, 45.0, 35.0])]
    );

    for text in ["1 2\n3 4\n5 6\n7 8\n", "1 63 112\n2 137 112\n"] {
        fs::write(root.path().join("photos/b.dat"), text).unwrap();
        assert!(matches!(DataSet::open(&root, None), Err(Error::Fiducials { .. })), "{text}");
    }
}

#[test]
fn files_in_different_folders_share_a_subject_by_their_stem_only_if_asked() {
    let root = folder(&["ann/1.jpg", "ann/1.png", "bob/1.jpg"]);
    let listed = |paths: [&str; 2], from| list(&paths.map(|path| root.path().join(path)), from);
    for paths in [["ann/1.jpg", "bob/1.jpg"], ["ann", "bob"]] {
        assert!(matches!(listed(paths, None), Err(Error::StemsAlike { .. })));
        let asked = listed(paths, Some(SubjectFrom::File)).unwrap();
        assert!(asked.iter().all(|entry| entry.subject == "1" && !entry.named_by_stem));
    }
    assert_eq!(subjects(&listed(["ann/1.jpg", "bob/../ann/1.png"], None).unwrap()), ["1", "1"]);

    let [one, other] = [(); 2].map(|()| open(&["photos/1.jpg", "sketches/1.jpg"], None).unwrap().entries);
    assert!(check_stems(&one).is_ok());
    assert!(matches!(check_stems(&[one, other].concat()), Err(Error::StemsAlike { .. })));
}

#[test]
fn a_listed_data_set_has_a_folder_for_each_person_in_each_modality() {
    let listed = |files| list(&[folder(files)], Some(SubjectFrom::Folder));
    assert_eq!(subjects(&listed(&["photos/ann/1.jpg", "nir/ann/1.jpg"]).unwrap()), ["ann", "ann"]);
    assert_eq!(subjects(&listed(&["test/Photos/ann/1.jpg", "test/swir/ann/1.jpg"]).unwrap()), ["ann", "ann"]);
    for files in [&["ann/2019/1.jpg", "bob/2019/1.jpg"], &["photos/ann/2019/1.jpg", "photos/bob/2019/1.jpg"]]
    {
        assert!(matches!(listed(files), Err(Error::FoldersAlike { .. })));
    }
}
