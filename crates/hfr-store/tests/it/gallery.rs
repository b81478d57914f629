use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use hfr_linalg::Matrix;
use hfr_store::{Error, Gallery, Key, NewImage};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{DIMENSIONS, add, assert_ranks_as_pooled, gallery_in, on_disk, people, template};

#[test]
fn searches_equal_scoring_every_pooled_template_after_any_additions_and_removals() {
    let folder = tempfile::tempdir().unwrap();
    let (mut gallery, mut random) = (gallery_in(folder.path()), ChaCha8Rng::seed_from_u64(0));
    let mut expected = BTreeMap::<String, Vec<u64>>::new();
    for round in 0..6 {
        let images: Vec<_> =
            (0..200).map(|n| (format!("s{}", random.random_range(0..900)), round * 200 + n)).collect();
        add(&mut gallery, &images);
        images.into_iter().for_each(|(subject, seed)| expected.entry(subject).or_default().push(seed));
        let removed: Vec<_> = expected.keys().filter(|_| random.random_bool(0.15)).cloned().collect();
        gallery.remove(&removed).unwrap();
        expected.retain(|subject, _| !removed.contains(subject));

        assert_ranks_as_pooled(&gallery, &expected);
        assert_eq!(gallery.check().unwrap(), (expected.len(), expected.values().map(Vec::len).sum()));
    }
}

#[test]
fn the_same_image_is_stored_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut gallery = gallery_in(folder.path());
    assert_eq!(
        add(&mut gallery, &[("007".into(), 1), ("007".into(), 1), ("7".into(), 1)]),
        [true, false, true]
    );
    assert!(gallery.holds("007", &Key::of(&1u64)).unwrap());
    assert_eq!(gallery.check().unwrap(), (2, 2));
}

#[test]
fn removal_leaves_no_trace_on_disk_and_is_all_or_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut gallery = gallery_in(folder.path());
    add(&mut gallery, &people(0..600));
    assert!(matches!(gallery.remove(&["person-0001", "typo"]), Err(Error::NoSuchSubject { .. })));
    let on_disk = |needle: &[u8]| on_disk(folder.path(), needle);
    let vector = crate::bytes(&template(1));
    assert!(on_disk(b"person-0001") && on_disk(&vector));
    gallery.remove(&["person-0001"]).unwrap();
    assert!(!on_disk(b"person-0001") && !on_disk(&vector));
}

/// The copy has no name, so it shows only among the process's open files, and only for a moment.
#[test]
#[cfg(target_os = "linux")]
fn a_removals_working_copy_is_in_the_gallerys_folder() {
    let folder = tempfile::tempdir().unwrap();
    let (mut gallery, people) = (gallery_in(folder.path()), people(0..20));
    // SQLite would hold a copy under 16 MB in memory.
    let (path, template) = (&"long".repeat(300_000), &template(0));
    let images =
        people.iter().map(|(subject, seed)| NewImage { subject, path, digest: Key::of(seed), template });
    gallery.add(&images.collect::<Vec<_>>()).unwrap();
    let own = folder.path().join("gallery").canonicalize().unwrap();
    let is_copy = |file: &Path| file.starts_with(&own) && file.to_string_lossy().ends_with("(deleted)");
    let seen = people[..4].iter().any(|(name, _)| {
        std::thread::scope(|scope| {
            let removal = scope.spawn(|| gallery.remove(&[name]).unwrap());
            let looks =
                std::iter::from_fn(|| (!removal.is_finished()).then(|| fs::read_dir("/proc/self/fd")));
            looks
                .flatten()
                .flatten()
                .flatten()
                .flat_map(|open| open.path().read_link())
                .any(|file| is_copy(&file))
        })
    });
    assert!(seen);
}

#[test]
fn writers_at_the_same_time_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::thread::scope(|scope| {
        for writer in 0..3 {
            scope.spawn(move || {
                let mut gallery = gallery_in(folder);
                people(writer * 30..writer * 30 + 40)
                    .chunks(10)
                    .for_each(|batch| drop(add(&mut gallery, batch)));
            });
        }
    });
    assert_eq!(gallery_in(folder).check().unwrap(), (100, 100));
}

#[test]
fn damage_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    add(&mut gallery_in(folder.path()), &people(0..50));
    let (gallery, file) = (folder.path().join("gallery"), folder.path().join("gallery/gallery.sqlite"));
    let whole = fs::read(&file).unwrap();
    let mut altered = whole.clone();
    altered[whole.windows(4).position(|run| run == template(3)[5].to_le_bytes()).unwrap()] ^= 1;
    for bytes in [&whole[..0], &whole[..whole.len() / 2], &altered] {
        fs::write(&file, bytes).unwrap();
        let searched =
            Gallery::open(&gallery).and_then(|open| open.search(&Matrix::from_rows([template(3)]), 5));
        assert!(matches!(searched, Err(Error::Damaged { .. })), "{searched:?}");
    }
    let mut newer = whole;
    newer[63] = 3;
    fs::write(&file, newer).unwrap();
    assert!(matches!(Gallery::open(&gallery), Err(Error::NewerFormat { .. })));
}

#[test]
fn altered_dimensions_are_damage_and_no_huge_allocation() {
    let folder = tempfile::tempdir().unwrap();
    add(&mut gallery_in(folder.path()), &people(0..50));
    let database = rusqlite::Connection::open(folder.path().join("gallery/gallery.sqlite")).unwrap();
    database.execute("UPDATE model SET dimensions = 4294901760", []).unwrap();
    for name in ["person-0000", "person-0049"] {
        assert!(matches!(gallery_in(folder.path()).remove(&[name]), Err(Error::Damaged { .. })));
    }
}

#[test]
fn another_model_or_a_used_folder_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    gallery_in(folder.path());
    let open =
        |path: &Path| Gallery::open_or_create(path, &folder.path().join("trained.hfr"), &[2; 32], DIMENSIONS);
    assert!(matches!(open(&folder.path().join("gallery")), Err(Error::OtherModel { .. })));
    assert!(matches!(open(folder.path()), Err(Error::FolderInUse { .. })));
}

#[test]
fn a_search_reaches_every_run_of_a_large_gallery() {
    let folder = tempfile::tempdir().unwrap();
    let mut gallery = gallery_in(folder.path());
    add(&mut gallery, &people(0..7000));
    let probe = template(10_000);
    let scores: Vec<f32> = (0..7000).map(|seed| hfr_linalg::dot(&probe, &template(seed))).collect();
    let expected = hfr_linalg::top_k(&scores, 50).into_iter().map(|hit| format!("person-{:04}", hit.index));
    let hits = gallery.search(&Matrix::from_rows([&probe]), 50).unwrap().remove(0);
    assert!(hits.into_iter().map(|hit| hit.subject.name).eq(expected));
    assert_eq!(gallery.check().unwrap(), (7000, 7000));
}
