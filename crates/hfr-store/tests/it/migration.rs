//! Format 1 is read as it lies, and its first change migrates it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use hfr_linalg::{column_means, scan};
use hfr_store::{Details, Error, Gallery, Key, Matrix};
use rusqlite::{Connection, params};

use crate::{DIMENSIONS, add, assert_ranks_as_pooled, bytes, people, template};

/// Writes what the first release wrote, for subjects of whom a third have three images.
fn format_1(folder: &Path) -> BTreeMap<String, Vec<u64>> {
    let seeds = |first: u64| {
        Vec::from_iter((0..if first.is_multiple_of(3) { 3 } else { 1 }).map(|at| first + 1000 * at))
    };
    let subjects = BTreeMap::from_iter(people(0..200).into_iter().map(|(name, first)| (name, seeds(first))));
    let database = Connection::open(folder.join("gallery.sqlite")).unwrap();
    let (id, tables) = (i32::from_be_bytes(*b"HFRG"), include_str!("../../src/gallery/format-1.sql"));
    database
        .execute_batch(&format!("BEGIN; PRAGMA application_id = {id}; PRAGMA user_version = 1; {tables}"))
        .unwrap();
    database.execute("INSERT INTO model VALUES (?, ?)", params![[1u8; 32], DIMENSIONS as i64]).unwrap();
    let mut records = vec![0; subjects.len() * scan::record_len(DIMENSIONS)];
    for ((slot, (name, seeds)), record) in
        (0..).zip(&subjects).zip(records.chunks_mut(scan::record_len(DIMENSIONS)))
    {
        database.execute("INSERT INTO subjects VALUES (?, ?)", params![slot, name]).unwrap();
        for seed in seeds {
            let (digest, template) = (Key::of(seed), bytes(&template(*seed)));
            let checksum = Key::of_bytes(&template).and(&(name, digest, "a.png"));
            let row = params![name, digest.as_bytes(), "a.png", checksum.as_bytes(), template];
            database.execute("INSERT INTO images VALUES (?, ?, ?, ?, ?)", row).unwrap();
        }
        scan::encode(&column_means(&Matrix::from_rows(seeds.iter().map(|&seed| template(seed)))), record);
    }
    let checksum = Key::of_bytes(&records).and(&0i64);
    database.execute("INSERT INTO blocks VALUES (0, ?, ?)", params![checksum.as_bytes(), records]).unwrap();
    database.execute_batch("COMMIT").unwrap();
    subjects
}

#[test]
fn a_read_only_gallery_is_searched_with_pooled_templates() {
    let folder = tempfile::tempdir().unwrap();
    let (subjects, file) = (format_1(folder.path()), folder.path().join("gallery.sqlite"));
    // SQLite does not write a file with this header, whoever the user is.
    let mut protected = fs::read(&file).unwrap();
    protected[18] = 3;
    fs::write(&file, &protected).unwrap();
    let mut gallery = Gallery::open(folder.path()).unwrap();
    assert!(matches!(gallery.settle(), Err(Error::Database { .. })));
    assert_ranks_as_pooled(&gallery, &subjects);
    assert_eq!((gallery.check().unwrap(), gallery.format()), ((200, 334), 1));
    assert!(gallery.columns().unwrap().is_empty() && fs::read(&file).unwrap() == protected);
}

#[test]
fn the_first_change_migrates_everything_or_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut subjects = format_1(folder.path());
    let [mut gallery, bystander] = [(); 2].map(|()| Gallery::open(folder.path()).unwrap());
    let before = bystander.subject("person-0003").unwrap().unwrap();
    assert!(gallery.remove(&["typo"]).is_err());
    assert_eq!((gallery.check().unwrap(), gallery.format()), ((200, 334), 1));

    gallery.settle().unwrap();
    assert_eq!(gallery.subject("person-0003").unwrap().unwrap(), before);
    assert_eq!(before.images[2].details, Details::default());
    add(&mut gallery, &[("person-0001".into(), 5000)]);
    subjects.insert("person-0001".into(), vec![1, 5000]);
    for gallery in [gallery, bystander] {
        assert_ranks_as_pooled(&gallery, &subjects);
        assert_eq!((gallery.check().unwrap(), gallery.format()), ((200, 335), 2));
    }
}
