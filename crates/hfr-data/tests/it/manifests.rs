use std::fs;

use hfr_data::{DataSet, Entry, Error, Eyes, ManifestError, Point, Split, list, write_manifest};
use proptest::prelude::*;

const CLEAN: &str = "path,subject,modality,split,left_eye_x,left_eye_y,right_eye_x,right_eye_y,sex\n\
    photos/a b.jpg,007,photos,train,63.5,112,137,111,f\n\
    sketches/é.png,7,sketches,,,,,,\n";

/// The entries of a manifest, with paths from its folder.
fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Entry>, Error> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("Manifest.CSV"), bytes).unwrap();
    let entries = DataSet::open(&folder, None)?.entries.into_iter();
    Ok(entries
        .map(|entry| Entry { path: entry.path.strip_prefix(&folder).unwrap().into(), ..entry })
        .collect())
}

#[test]
fn every_column_is_read() {
    let first = Entry {
        path: "photos/a b.jpg".into(),
        subject: "007".into(),
        modality: "photos".into(),
        split: Some(Split::Train),
        eyes: Some(Eyes { left: Point { x: 63.5, y: 112.0 }, right: Point { x: 137.0, y: 111.0 } }),
        attributes: [("sex".into(), "f".into())].into(),
        ..Entry::default()
    };
    let second = Entry {
        path: "sketches/é.png".into(),
        subject: "7".into(),
        modality: "sketches".into(),
        ..Entry::default()
    };
    assert_eq!(read(CLEAN).unwrap(), [first, second]);
}

#[test]
fn spreadsheets_variants_read_as_the_clean_file() {
    let (header, rows) = CLEAN.split_once('\n').unwrap();
    let utf16: Vec<u8> =
        format!("\u{feff}{}", CLEAN.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16).unwrap(), read(CLEAN).unwrap());
    for variant in [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        format!("sep=;\n{}", CLEAN.replace(',', ";").replace("63.5", "63,5")),
        CLEAN.replace(',', " , "),
        CLEAN.replace('/', "\\"),
        CLEAN.replace("007", "\"=\"\"007\"\"\""),
        CLEAN.replace(",photos,train", ",Photos,TRAIN"),
        CLEAN.replace("63.5,112,137,111", "137,111,63.5,112"),
        CLEAN.replace('\n', ",,\n\n,,,\n"),
        format!("{}\n{rows}", header.to_uppercase().replace('_', " ")),
        format!("Faces, spring; draft,,\n\n{CLEAN}"),
        CLEAN.repeat(2),
        format!("\u{feff}{CLEAN}").repeat(2),
        CLEAN.replace(",f\n", ",\"f\n\"\n"),
    ] {
        assert_eq!(read(&variant).unwrap(), read(CLEAN).unwrap(), "{variant}");
    }
}

#[test]
fn names_that_look_alike_are_one_subject() {
    let entries =
        read("path,subject,modality\na.jpg,Zoë Lee,photos\nb.jpg,Zoe\u{308}\u{a0}Lee,nir\n").unwrap();
    assert_eq!(DataSet { entries }.subjects(), ["Zoë Lee"]);
}

#[test]
fn a_bad_row_is_named_by_its_line() {
    for (row, expected) in [
        ("c.jpg,,photos", ManifestError::EmptyCell("subject")),
        ("c.jpg,c\0,photos", ManifestError::ControlCharacter("c\0".into())),
        ("c.jpg,c,photos,dev", ManifestError::Split("dev".into())),
        ("c.jpg,c,photos,,1,2,3", ManifestError::Coordinate { column: "right_eye_y", value: String::new() }),
        (
            "c.jpg,c,photos,,\"1,234\",2,3,4",
            ManifestError::Coordinate { column: "left_eye_x", value: "1,234".into() },
        ),
        ("c.jpg,\"=\"\" \"\"\",photos", ManifestError::EmptyCell("subject")),
        ("sketches/é.png,8,sketches", ManifestError::Contradiction { first: 3 }),
    ] {
        match read(format!("{CLEAN}\n{row}\n").replace('\n', "\r\n")) {
            Err(Error::ManifestLine { line, cause, .. }) => assert_eq!((line, cause), (5, expected)),
            other => panic!("{row}: {other:?}"),
        }
    }
}

#[test]
fn cells_out_of_place_are_named_by_their_line() {
    use hfr_sheet::Error::{ExtraCell, OpenQuote};
    for (row, expected) in [
        ("c.jpg,c,photos,,,,,,f,more", ExtraCell { line: 5, found: "more".into() }),
        ("c.jpg,\"c,photos\nd.jpg,d,photos", OpenQuote { line: 5 }),
        ("c.jpg,c,photos,,,,,,\"f\nd.jpg,d,photos", OpenQuote { line: 5 }),
        ("c.jpg,c,photos,,,,,,\"f\nd.jpg,d,photos,,,,,,\"m\"", OpenQuote { line: 5 }),
    ] {
        match read(format!("{CLEAN}\n{row}\n").replace('\n', "\r\n")) {
            Err(Error::Manifest { cause, .. }) => assert_eq!(cause, expected.into()),
            other => panic!("{row}: {other:?}"),
        }
    }
}

#[test]
fn a_bad_file_is_explained() {
    for (bytes, expected) in [
        (&b"path,subject,modality\n\xE9.jpg,a,photos"[..], ManifestError::NotText),
        (b"", ManifestError::NoHeader),
        (b"path,subject,modality\n", ManifestError::NoRows),
        (b"path,subject\na.jpg,a", ManifestError::MissingColumn("modality")),
        (b"path,subject,modality,left_eye_x", ManifestError::MissingColumn("left_eye_y")),
        (b"path,subject,modality,eye1_x", ManifestError::UnknownEyeColumn("eye1_x".into())),
        (
            format!("path,subject,{}", "a".repeat(257)).as_bytes(),
            ManifestError::LongColumnName { column: 3, limit: 256 },
        ),
        (
            b"path,subject,Subject",
            hfr_sheet::Error::RepeatedColumn("subject".into(), "Subject".into()).into(),
        ),
    ] {
        assert!(matches!(read(bytes), Err(Error::Manifest { cause, .. }) if cause == expected), "{expected}");
    }
}

#[test]
fn a_column_named_like_an_eye_comes_back() {
    let folder = tempfile::tempdir().unwrap();
    let (manifest, path) = (folder.path().join("people.csv"), folder.path().join("a.png"));
    let attributes = [("eyewear_index".into(), "2".into())].into();
    let entries = [Entry { path, subject: "a".into(), attributes, ..Entry::default() }];
    write_manifest(&manifest, &entries).unwrap();
    assert_eq!(list(&[&manifest], None).unwrap(), entries);
}

#[test]
fn a_workbook_is_told_to_become_csv() {
    let folder = tempfile::tempdir().unwrap();
    let is_workbook = |error| matches!(error, Error::Manifest { cause: ManifestError::Workbook, .. });
    fs::write(folder.path().join("a.png"), "").unwrap();
    for name in ["people.xlsx", "people.ODS", "people.xls", "renamed.csv", "Manifest.xlsx"] {
        let path = folder.path().join(name);
        fs::write(&path, b"PK\x03\x04").unwrap();
        assert!(is_workbook(list(&[&path], None).unwrap_err()), "{name}");
        assert!(is_workbook(DataSet::open(&path, None).unwrap_err()), "{name}");
        assert_eq!(list(&[&folder], None).is_err_and(is_workbook), name == "Manifest.xlsx");
    }
}

#[test]
fn a_group_photo_has_a_row_for_each_person() {
    let with = |row| read(format!("{CLEAN}photos/a b.jpg,{row}\n"));
    assert_eq!(with("008,photos,train,263,112,337,111").unwrap().len(), 3);
    for row in ["007,photos,train,263,112,337,111", "008,photos,train,63.5,112,137,111", "008,photos"] {
        assert!(matches!(
            with(row),
            Err(Error::ManifestLine { cause: ManifestError::Contradiction { .. }, .. })
        ));
    }
}

#[test]
fn a_column_says_that_a_face_is_upside_down_whatever_the_order_of_its_eyes() {
    let header = "path,subject,modality,left_eye_x,left_eye_y,right_eye_x,right_eye_y,Upside down";
    let left_x =
        |cells| read(format!("{header}\na.png,a,photos,{cells}")).map(|rows| rows[0].eyes.unwrap().left.x);
    for (cells, x) in
        [("10,5,50,6,yes", 50.0), ("50,6,10,5,TRUE", 50.0), ("50,6,10,5,no", 10.0), ("50,6,10,5,", 10.0)]
    {
        assert_eq!(left_x(cells).unwrap(), x, "{cells}");
    }
    assert!(left_x("10,5,50,6,180").unwrap_err().to_string().contains("write yes or no"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn damage_gives_named_entries_or_one_line(edits: [(prop::sample::Index, prop::sample::Index); 2]) {
        let mut bytes = CLEAN.as_bytes().to_vec();
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = *byte.get(b"\",;\n\r\0 '=.0x\xff");
        }
        match read(bytes) {
            Ok(entries) => prop_assert!(entries.iter().all(|entry| !entry.subject.is_empty())),
            Err(error) => prop_assert!(!error.to_string().contains(char::is_control)),
        }
    }

    #[test]
    fn any_turn_and_inversion_come_back(turn in -3.2f32..3.2, inverted: Option<bool>) {
        let folder = tempfile::tempdir().unwrap();
        let (manifest, path) = (folder.path().join("people.csv"), folder.path().join("a.png"));
        let right = Point { x: 90.0 + 50.0 * turn.cos(), y: 90.0 + 50.0 * turn.sin() };
        let eyes = Some(Eyes { left: Point { x: 90.0, y: 90.0 }, right });
        let entries = [Entry { path, subject: "a".into(), eyes, inverted, ..Entry::default() }];
        write_manifest(&manifest, &entries).unwrap();
        prop_assert_eq!(list(&[&manifest], None).unwrap(), entries);
    }

    #[test]
    fn written_names_come_back_and_are_never_formulas(subject in "['=+@a0-]{1,3}[,;\"é=a]{0,4}") {
        let folder = tempfile::tempdir().unwrap();
        let manifest = folder.path().join("people.csv");
        let entries = [Entry { path: folder.path().join("=a.png"), subject, ..Entry::default() }];
        write_manifest(&manifest, &entries).unwrap();
        prop_assert_eq!(list(&[&manifest], None).unwrap(), entries);
        let row = csv::Reader::from_path(&manifest).unwrap().records().next().unwrap().unwrap();
        let is_formula = |cell: &str| cell.starts_with(['=', '+', '-', '@']) && !["-0", "-00"].contains(&cell);
        prop_assert!(!row.iter().any(is_formula));
    }
}
