//! Images as scanners, cameras and parties leave them.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use hfr::pipeline::Runtime;
use hfr_data::{Generator, Image, Look};
use image::imageops::{self, FilterType};
use image::{DynamicImage, GrayImage, Luma};

use crate::harness::{Run, Scratch, rank1, rows};

/// A scratch folder with the detector in its `models`, or a line on the terminal that there is none.
fn with_detector() -> Option<Scratch> {
    let mut folders = Vec::from_iter(std::env::var_os("HFR_MODELS").map(PathBuf::from));
    folders.push(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../models"));
    let name = hfr_weights::YUNET.files[0];
    let Some(detector) = Runtime::new(folders, Default::default()).weights.find(&hfr_weights::YUNET) else {
        let line = format!("SKIPPED: {} needs {name}\n", std::thread::current().name().unwrap());
        std::io::stderr().write_all(line.as_bytes()).unwrap();
        return None;
    };
    let here = Scratch::new();
    here.write(&format!("models/{name}"), fs::read(detector).unwrap());
    Some(here)
}

/// A generated face, 200x250 with its eyes near (63, 112) and (137, 112). The test subjects are 20 to 39.
fn face(subject: usize, look: Look) -> GrayImage {
    GrayImage::from_raw(200, 250, Generator::new(0).framed(subject, look, 0).image.grey().pixels().to_vec())
        .unwrap()
}

fn page(width: u32, height: u32, parts: &[(&GrayImage, i64, i64)]) -> GrayImage {
    let mut page = GrayImage::from_pixel(width, height, Luma([250]));
    parts.iter().for_each(|&(part, left, top)| imageops::replace(&mut page, part, left, top));
    page
}

fn save(here: &Scratch, path: &str, image: impl Into<DynamicImage>) {
    here.write(path, "");
    image.into().save(here.path(path)).unwrap();
}

/// Saves a page with half as many rows, and the resolution that says so.
fn save_fax(here: &Scratch, path: &str, page: &GrayImage) {
    let (mut bytes, rows) = (Vec::new(), page.height() / 2);
    let mut encoder = png::Encoder::new(&mut bytes, page.width(), rows);
    encoder.set_pixel_dims(Some(png::PixelDimensions { xppu: 8000, yppu: 4000, unit: png::Unit::Meter }));
    let squashed = imageops::resize(page, page.width(), rows, FilterType::Triangle);
    encoder.write_header().unwrap().write_image_data(&squashed).unwrap();
    here.write(path, bytes);
}

fn first_candidates(here: &Scratch, probes: &str) -> Vec<String> {
    let found = rows(&here.ok(&format!("search gallery {probes} --top 1 --format csv")));
    found.iter().map(|row| row["subject"].clone()).collect()
}

#[test]
fn each_form_of_a_scan_finds_what_its_clean_twin_finds() {
    let Some(here) = with_detector() else { return };
    here.ok("enroll gallery @faces/test/photos --model @model.hfr");
    for subject in 20..23 {
        let clean = page(280, 330, &[(&face(subject, Look::Sketch), 40, 40)]);
        let mut negative = clean.clone();
        imageops::invert(&mut negative);
        let ten_bits = image::ImageBuffer::from_fn(280, 330, |x, y| Luma([4 * u16::from(clean[(x, y)][0])]));
        save(&here, &format!("upside-down/{subject}.png"), imageops::rotate180(&clean));
        save(&here, &format!("sideways/{subject}.png"), imageops::rotate90(&clean));
        save(&here, &format!("white-on-black/{subject}.png"), negative);
        save(&here, &format!("ten-bit/{subject}.png"), ten_bits);
        save_fax(&here, &format!("fax/{subject}.png"), &clean);
        save(&here, &format!("clean/{subject}.png"), clean);
    }
    let clean = first_candidates(&here, "clean");
    for form in ["upside-down", "sideways", "white-on-black", "ten-bit", "fax"] {
        assert_eq!(first_candidates(&here, form), clean, "{form}");
    }
}

#[test]
fn a_manifest_gives_the_eyes_of_any_form_in_the_files_pixels() {
    let here = Scratch::new();
    let clean = face(20, Look::Sketch);
    let mut negative = clean.clone();
    imageops::invert(&mut negative);
    save(&here, "in/upside-down.png", imageops::rotate180(&clean));
    save(&here, "in/sideways.png", imageops::rotate90(&clean));
    save(&here, "in/white-on-black.png", negative);
    save_fax(&here, "in/fax.png", &clean);
    here.write(
        "in/manifest.csv",
        "path,subject,left_eye_x,left_eye_y,right_eye_x,right_eye_y,upside_down\n\
         upside-down.png,a,62,137,136,137,yes\nsideways.png,a,137,63,137,137,\n\
         white-on-black.png,a,63,112,137,112,\nfax.png,a,63,55.75,137,55.75,\n",
    );
    here.ok("align in --recipe classic --out out");
    here.ok("align in/white-on-black.png --aligned --recipe classic --out out/as-given");
    let pixels = |form: &str| Image::open(here.path(&format!("out/{form}.png"))).unwrap().pixels().to_vec();
    for form in ["upside-down", "sideways", "white-on-black", "as-given/white-on-black"] {
        assert!(pixels(form) == *clean, "{form}");
    }
    let coarse = imageops::resize(&clean, 200, 125, FilterType::Triangle);
    assert!(pixels("fax") == *imageops::resize(&coarse, 200, 250, FilterType::Triangle));
}

#[test]
fn a_model_trained_on_aligned_images_takes_no_image_as_aligned_by_its_size() {
    let here = Scratch::new();
    here.ok("train @faces --aligned --recipe classic --output m.hfr");
    here.ok("enroll gallery @faces/test/photos --model m.hfr");
    let mut manifest = String::from("path,subject,left_eye_x,left_eye_y,right_eye_x,right_eye_y\n");
    for subject in 20..30 {
        let (name, small) = (
            Generator::subject_name(subject),
            imageops::resize(&face(subject, Look::Sketch), 160, 200, FilterType::Triangle),
        );
        save(&here, &format!("{name}.png"), page(200, 250, &[(&small, 0, 0)]));
        manifest += &format!("{name}.png,{name},50.3,89.5,109.5,89.5\n");
    }
    here.write("small.csv", manifest);
    let found =
        |more: &str| rank1(&here.ok(&format!("search gallery small.csv --top 1 --format csv {more}")));
    assert!(found("") >= found("--aligned") + 0.3, "{} against {}", found(""), found("--aligned"));
    here.fails("search gallery person-0020.png", "face_detection_yunet_2023mar.onnx");
}

#[test]
fn a_model_that_never_learned_where_its_eyes_are_asks_for_aligned() {
    let here = Scratch::new();
    for (subject, look) in (0..10).flat_map(|subject| [(subject, Look::Photo), (subject, Look::Sketch)]) {
        let small = imageops::resize(&face(subject, look), 64, 80, FilterType::Triangle);
        save(&here, &format!("set/{}/{subject}.png", look.modality()), small);
    }
    here.write(
        "pixels.toml",
        "[[branch]]\nfeatures.pixels = {}\npca = 8\nmatcher.ajl.variant = 'joint-bayesian'",
    );
    here.ok("train set --aligned --recipe pixels.toml --output m.hfr");
    here.fails("verify m.hfr set/sketches/0.png set/photos/0.png", "pass --aligned");
    here.ok("verify m.hfr set/sketches/0.png set/photos/0.png --aligned");
}

#[test]
fn a_face_a_few_pixels_wide_gets_no_candidates() {
    let here = Scratch::enrolled();
    save(&here, "tiny.png", imageops::resize(&face(20, Look::Sketch), 16, 20, FilterType::Triangle));
    here.write("tiny.csv", "path,subject,left_eye_x,left_eye_y,right_eye_x,right_eye_y\ntiny.png,a,5,9,11,9");
    for probe in ["tiny.png --aligned", "tiny.csv"] {
        let Run { status, log, .. } = here.run(&format!("search gallery {probe}"));
        assert!(status == Some(1) && log.contains("tiny.png: the face is too small"), "{log}");
    }
}

#[test]
fn the_faces_of_a_group_are_listed_drawn_and_enrolled() {
    let Some(here) = with_detector() else { return };
    let large = imageops::resize(&face(21, Look::Photo), 320, 400, FilterType::Triangle);
    let party = page(640, 400, &[(&face(20, Look::Photo), 10, 70), (&large, 300, 0)]);
    save(&here, "party.png", imageops::rotate180(&party));
    save(&here, "wall.png", page(60, 60, &[]));
    let Run { status, out, log } = here.run("faces party.png wall.png --draw numbered");
    assert!(status == Some(3) && log.contains("wall.png: no face found"), "{log}");
    let listed: Vec<_> = rows(&out)
        .iter()
        .map(|row| ["face", "subject", "upside_down"].map(|column| &*row[column]).join(" "))
        .collect();
    assert_eq!(listed, ["1 party-1 yes", "2 party-2 yes"]);
    assert_eq!(Image::open(here.path("numbered/party.png")).unwrap().channels(), 3);

    here.write("elsewhere/party.csv", out);
    here.ok("enroll gallery elsewhere/party.csv --model @model.hfr");
    let found =
        first_candidates(&here, "@faces/test/sketches/person-0020.png @faces/test/sketches/person-0021.png");
    assert_eq!(found, ["party-2", "party-1"]);
    here.ok("align elsewhere/party.csv --out both");
    assert_eq!(fs::read_dir(here.path("both")).unwrap().count(), 2);
}

#[test]
fn align_takes_a_folder_for_each_person_under_each_modality() {
    let here = Scratch::new();
    for modality in ["photos", "nir"] {
        here.copy("faces/test/photos/person-0020.png", &format!("set/{modality}/ann/1.png"));
    }
    here.ok("align set --aligned --subject-from folder --out out");
    assert!(here.path("out/photos/ann/1.png").exists() && here.path("out/nir/ann/1.png").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn an_image_too_large_for_the_memory_at_hand_is_named_and_the_rest_go_on() {
    let here = Scratch::new();
    here.write("in/huge.ppm", "P6 12000 12000 65535 ");
    here.copy("faces/test/photos/person-0020.png", "in/small.png");
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "ulimit -v 2500000; exec \"$@\"", "sh", crate::harness::BINARY]);
    let Run { status, log, .. } =
        here.command(shell, "align in --aligned --threads 1 --out out").output().unwrap().into();
    assert!(status == Some(3) && log.contains("huge.ppm: reading it takes 2592 MB"), "{log}");
}
