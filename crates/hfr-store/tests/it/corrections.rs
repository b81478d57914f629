//! Replacing and removing single images.

use std::collections::BTreeMap;

use hfr_store::{Details, Error, Gallery, Key, Stored};

use crate::{add, assert_ranks_as_pooled, bytes, gallery_in, on_disk, people, put, template};

fn at(location: &str) -> Details {
    Details { location: Some(location.into()), corrected: true, ..Details::default() }
}

#[test]
fn a_replaced_or_removed_image_leaves_no_trace() {
    let folder = tempfile::tempdir().unwrap();
    let (mut gallery, traces) = (gallery_in(folder.path()), |needle: &[u8]| on_disk(folder.path(), needle));
    add(&mut gallery, &people(0..300));
    let mut expected = BTreeMap::from_iter(people(0..300).into_iter().map(|(name, seed)| (name, vec![seed])));
    assert_eq!(put(&mut gallery, "ann", 1000, 1000, &at("bystander"), &[]), Stored::Added);
    assert_eq!(put(&mut gallery, "ann", 1001, 1001, &at("first file"), &[]), Stored::Added);
    assert_eq!(put(&mut gallery, "ann", 1002, 1002, &at("mistake"), &[]), Stored::Added);
    assert!(traces(&bytes(&template(1000))) && traces(b"bystander"));

    assert_eq!(put(&mut gallery, "ann", 1000, 2000, &at("left"), &[]), Stored::Replaced);
    assert_eq!(put(&mut gallery, "ann", 1000, 2000, &at("left"), &[]), Stored::Held);
    assert_eq!(put(&mut gallery, "ann", 1000, 2000, &at("left face"), &[]), Stored::Updated);
    assert_eq!(put(&mut gallery, "ann", 2001, 2001, &at("second file"), &[1001]), Stored::Replaced);
    gallery.settle().unwrap();
    assert!(!traces(&bytes(&template(1000))) && !traces(&bytes(&template(1001))) && !traces(b"bystander"));

    let unwanted = [("ann", Key::of(&1002u64)), ("person-0007", Key::of(&7u64)), ("bob", Key::of(&7u64))];
    assert_eq!(gallery.remove_images(&unwanted).unwrap(), 2);
    assert!(!traces(&bytes(&template(1002))) && !traces(b"mistake") && !traces(b"person-0007"));
    let images = gallery.subject("ann").unwrap().unwrap().images;
    assert_eq!((&images[0].template, &images[0].details), (&template(2000), &at("left face")));
    expected.remove("person-0007");
    expected.insert("ann".into(), vec![2000, 2001]);
    assert_ranks_as_pooled(&gallery, &expected);
    assert_eq!(gallery.check().unwrap(), (300, 301));
}

#[test]
fn altered_details_and_pooling_are_damage() {
    for change in [
        "UPDATE images SET corrected = 0",
        "UPDATE images SET location = NULL, corrected = 0, cells = NULL",
        "UPDATE scales SET scale = 1.25",
        "DELETE FROM scales",
        "DELETE FROM population",
        "UPDATE population SET centre = zeroblob(96)",
        "UPDATE columns SET name = 'age'",
        "DELETE FROM columns",
    ] {
        let folder = tempfile::tempdir().unwrap();
        let mut gallery = gallery_in(folder.path());
        add(&mut gallery, &people(0..20));
        let details = Details { columns: [("sex".into(), "f".into())].into(), ..at("left") };
        put(&mut gallery, "person-0001", 100, 100, &details, &[]);
        let database = rusqlite::Connection::open(folder.path().join("gallery/gallery.sqlite")).unwrap();
        database.execute(change, []).unwrap();
        let checked = Gallery::open(&folder.path().join("gallery")).unwrap().check();
        assert!(matches!(checked, Err(Error::Damaged { .. })), "{change}: {checked:?}");
    }
}
