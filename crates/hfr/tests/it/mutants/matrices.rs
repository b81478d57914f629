//! The `.npy` files of features that were made elsewhere.

use std::path::Path;

use hfr::workflows::ImportedFeatures;
use rand::Rng;

use super::{alter, fuzz, rounds};

const HEADER: &str = "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }\n";

fn npy(version: u8, header: &str) -> Vec<u8> {
    let length = &(header.len() as u32).to_le_bytes()[..if version == 1 { 2 } else { 4 }];
    [b"\x93NUMPY", &[version, 0][..], length, header.as_bytes(), &[0x3f; 48]].concat()
}

fn read(bytes: &[u8], folder: &Path) -> hfr::Result<()> {
    for (name, contents) in [
        ("a.png", &b""[..]),
        ("b.png", b""),
        ("mine.csv", b"path,subject\na.png,a\nb.png,b\n"),
        ("mine.npy", bytes),
    ] {
        std::fs::write(folder.join(name), contents).unwrap();
    }
    ImportedFeatures::read(&folder.join("mine.npy"), []).map(drop)
}

#[test]
fn npy_files() {
    read(&npy(1, HEADER), tempfile::tempdir().unwrap().path()).unwrap();
    fuzz("npy", 5 * rounds(), |random, folder| {
        let number = alter::integer(2, random).to_string();
        let words = [
            &*number,
            "",
            "True",
            "'>f8'",
            "'|O'",
            "'<U9'",
            "[('a', '<f4', (9,))]",
            "-",
            "'\\N{",
            "1e999",
            "é",
        ];
        let word = match random.random_ratio(1, 8) {
            true => alter::pick(&["(", "[", "{", "-", "1+", "9"], random)
                .repeat(alter::pick(&[3, 40, 5000], random)),
            false => alter::pick(&words, random).to_owned(),
        };
        let old = alter::pick(&["2", "3", "4", "'<f4'", "False", "(2, 3)", "'shape'", "}", "\n"], random);
        let mut bytes = npy(random.random_range(1..=3), &HEADER.replace(old, &word));
        let at = random.random_range(0..bytes.len());
        match random.random_range(0..6) {
            0 => bytes.truncate(at),
            1 => bytes[at] = random.random(),
            2 => bytes[6 + at % 6] = random.random(),
            _ => {}
        }
        read(&bytes, folder)
    });
}

#[test]
fn a_header_that_is_endless_deep_or_misspelt_is_refused_in_one_line() {
    let deep = format!("{}2{}", "(".repeat(200), ",)".repeat(200));
    let endless = b"\x93NUMPY\x02\x00\xff\xff\xff\xff{}".to_vec();
    for bytes in [endless, npy(1, &HEADER.replace('2', &deep)), npy(1, &HEADER.replace('}', ""))] {
        let message = read(&bytes, tempfile::tempdir().unwrap().path()).unwrap_err().to_string();
        assert!(message.contains("header of a NumPy matrix") && !message.contains('\n'), "{message}");
    }
}
