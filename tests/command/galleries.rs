//! Enrolling the right face under the right name, correcting a gallery, and moving it to another model.

use std::fs;

use hfr::hfr_data::{Generator, Look};
use image::{GrayImage, Luma, imageops};

use crate::harness::{Run, Scratch, matrix, rows, shared};

pub const EYES: &str = "left_eye_x,left_eye_y,right_eye_x,right_eye_y";
const MODEL: &str = "--model @model.hfr";

fn photo(person: usize) -> String {
    format!("faces/test/photos/person-00{person}.png")
}

/// Two test subjects side by side, of whom the right one is larger. Gives the manifest cells of their eyes.
fn party(here: &Scratch, name: &str, [left, right]: [usize; 2]) -> [&'static str; 2] {
    let face = |person| image::open(shared(&photo(person))).unwrap().into_luma8();
    let mut canvas = GrayImage::from_pixel(700, 520, Luma([128]));
    imageops::replace(&mut canvas, &face(left), 20, 100);
    imageops::replace(&mut canvas, &imageops::resize(&face(right), 400, 500, imageops::Triangle), 280, 10);
    canvas.save(here.path(name)).unwrap();
    ["83,212,157,212", "406.5,234.5,554.5,234.5"]
}

fn exported(here: &Scratch, gallery: &str) -> Vec<Vec<f32>> {
    here.ok(&format!("gallery export {gallery} --output {gallery}.npy"));
    matrix(&here.read(&format!("{gallery}.npy")))
}

#[track_caller]
fn assert_alike(found: &[Vec<f32>], expected: &[Vec<f32>]) {
    assert_eq!((found.len(), found[0].len()), (expected.len(), expected[0].len()));
    for (found, expected) in found.concat().iter().zip(expected.concat()) {
        assert!((found - expected).abs() <= 1e-3 * (1.0 + expected.abs()), "{found} is not {expected}");
    }
}

/// A model with another frame and other features than the shared one.
pub fn train_other(here: &Scratch) {
    let frame =
        "[frame]\nwidth = 48\nheight = 56\neyes = { left = { x = 14, y = 24 }, right = { x = 34, y = 24 } }";
    here.write(
        "other.toml",
        format!("{frame}\n[[branch]]\nfeatures.hog = {{}}\npca = 15\nmatcher.cosine = {{}}"),
    );
    here.ok("train @faces --recipe other.toml --output other.hfr");
}

#[test]
fn files_of_different_folders_never_merge_by_their_stem() {
    let here = Scratch::new();
    here.copy(&photo(25), "ann/1.png");
    here.copy(&photo(26), "bob/1.png");
    here.fails(&format!("enroll gallery ann/1.png bob/1.png {MODEL} --aligned"), "different folders");
    assert!(!here.path("gallery").exists());
    here.ok(&format!("enroll gallery ann {MODEL} --aligned"));
    here.fails("enroll gallery bob/1.png --aligned", "different folders");

    fs::rename(here.path("ann"), here.path("moved")).unwrap();
    assert!(
        here.ok("enroll gallery bob/../moved --aligned").contains("1 already held, 0 skipped, 1 of those")
    );
    assert!(rows(&here.ok("gallery list gallery"))[0]["path"].contains("moved"));
    here.ok("enroll gallery bob/1.png --aligned --subject-from file");
    assert!(here.ok("gallery check gallery").contains("1 subjects, 2 images"));
}

#[test]
fn bad_input_leaves_no_empty_gallery() {
    let here = Scratch::new();
    here.write("list.xlsx", b"PK\x03\x04 and the rest of a workbook");
    here.write("typo.csv", "path,subject\nabsent.png,ann\n");
    here.copy(&photo(25), "needs-detector.png");
    for (path, words) in
        [("list.xlsx", "CSV"), ("typo.csv", "no file could be used"), ("needs-detector.png", "detector")]
    {
        here.fails(&format!("enroll gallery {path} {MODEL}"), words);
        assert!(!here.path("gallery").exists(), "{path}");
    }
}

#[test]
fn other_eyes_replace_the_template_and_leave_the_columns() {
    let here = Scratch::enrolled();
    let people = exported(&here, "gallery");
    let guest_looks_like = || {
        let guest = exported(&here, "gallery").pop().unwrap();
        let distance =
            |place: &usize| people[*place].iter().zip(&guest).map(|(a, b)| (a - b).powi(2)).sum::<f32>();
        20 + (0..people.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap()
    };
    let [left, right] = party(&here, "party.png", [25, 26]);
    here.write("wrong.csv", format!("path,subject,{EYES},town\nparty.png,guest,{right},Oslo\n"));
    here.write("right.csv", format!("path,subject,{EYES}\nparty.png,guest,{left}\n"));
    here.ok("enroll gallery wrong.csv");
    assert_eq!(guest_looks_like(), 26);
    assert!(here.ok("enroll gallery right.csv").contains("0 added, 0 already held, 0 skipped, 1 replaced;"));
    assert_eq!(guest_looks_like(), 25);

    here.write("plain.csv", "path,subject\nparty.png,guest\n");
    for manifest in ["right.csv", "plain.csv"] {
        assert!(here.ok(&format!("enroll gallery {manifest}")).contains("1 already held, 0 skipped;"));
    }
    let guest = rows(&here.ok("gallery list gallery")).pop().unwrap();
    assert_eq!((&*guest["left_eye_x"], &*guest["town"]), ("83", "Oslo"));
}

#[test]
fn a_changed_file_replaces_its_template_and_renamed_files_keep_theirs() {
    let here = Scratch::new();
    let enroll = format!("enroll gallery people --subject-from folder --aligned {MODEL}");
    let step = |people: [usize; 2]| {
        here.copy(&photo(people[0]), "people/ann/1.png");
        here.copy(&photo(people[1]), "people/ann/2.png");
        let summary = here.ok(&enroll);
        let store = hfr::hfr_store::Gallery::open(&here.path("gallery")).unwrap();
        for image in store.images("ann").unwrap() {
            assert_eq!(hfr::hfr_store::Key::of_file(image.path.as_ref()).unwrap(), image.digest);
        }
        (summary, store.image_count().unwrap())
    };
    assert_eq!(step([25, 26]).1, 2);
    let (summary, images) = step([27, 26]);
    assert!(summary.contains("0 added, 1 already held, 0 skipped, 1 replaced") && images == 2, "{summary}");
    assert_eq!(step([26, 27]).1, 2);
    assert_eq!(step([28, 26]).1, 2);
}

#[test]
fn one_face_under_two_names_gets_a_warning_and_two_faces_do_not() {
    let here = Scratch::new();
    let [left, right] = party(&here, "party.png", [25, 26]);
    here.write("both.csv", format!("path,subject,{EYES}\nparty.png,ann,{left}\nparty.png,bob,{right}\n"));
    here.write("again.csv", format!("path,subject,{EYES}\nparty.png,cat,{right}\n"));
    here.write("twice.csv", format!("path,subject,{EYES}\nparty.png,cat,{left}\n"));
    assert!(!here.run(&format!("enroll gallery both.csv {MODEL}")).log.contains("also as"));
    let Run { status, log, .. } = here.run("enroll gallery again.csv twice.csv");
    assert!(status == Some(3) && log.contains("also as \"bob\"") && log.contains("listed twice"), "{log}");

    here.fails("gallery remove gallery --image party.png", "[\"ann\", \"bob\", \"cat\"]");
    here.fails("gallery remove gallery --image other.png", "no such image");
    fs::remove_file(here.path("party.png")).unwrap();
    assert!(
        here.ok("gallery remove gallery cat --image party.png")
            .contains("erased 1 images; the gallery has 2")
    );
}

#[test]
fn the_list_enrolls_as_the_gallery_was() {
    let here = Scratch::enrolled();
    let [left, _] = party(&here, "party.png", [25, 26]);
    image::open(here.path("party.png")).unwrap().rotate180().save(here.path("turned.png")).unwrap();
    let manifest = format!(
        "path,subject,{EYES},upside_down,note\nparty.png,person-0025,{left},,\"=a, \"\"b\"\"\"\nturned.png,-1,616,307,542,307,yes,\n"
    );
    here.write("more.csv", manifest);
    here.ok("enroll gallery more.csv");
    let list = here.ok("gallery list gallery");
    assert!(list.starts_with("subject,path,") && list.contains("'=a, "));
    here.write("elsewhere/list.csv", &list);
    assert!(here.ok("enroll gallery elsewhere/list.csv").contains("0 added, 22 already held, 0 skipped;"));
    here.ok(&format!("enroll copy elsewhere/list.csv {MODEL}"));
    assert_eq!(here.ok("gallery list copy"), list);
    assert_alike(&exported(&here, "copy"), &exported(&here, "gallery"));
}

#[test]
fn a_rebuild_keeps_corrections_and_waits_for_files_that_have_gone() {
    let here = Scratch::enrolled();
    train_other(&here);
    let [left, _] = party(&here, "party.png", [25, 26]);
    here.write("fix.csv", format!("path,subject,{EYES},town\nparty.png,person-0025,{left},Oslo\n"));
    here.ok("enroll gallery fix.csv");
    here.write("list.csv", here.ok("gallery list gallery"));
    [(27, "gone.png"), (28, "changed.png")]
        .iter()
        .for_each(|&(person, name)| here.copy(&photo(person), name));
    here.ok("enroll gallery gone.png changed.png --aligned");
    fs::remove_file(here.path("gone.png")).unwrap();
    here.copy(&photo(29), "changed.png");

    let before = exported(&here, "gallery");
    let Run { status, log, .. } = here.run("gallery rebuild gallery --model other.hfr");
    assert!(status == Some(1) && log.contains("2 of the 23 images"), "{log}");
    assert!(
        log.contains("gone.png, an image of \"gone\", has gone") && log.contains("changed.png has changed")
    );
    assert_eq!(exported(&here, "gallery"), before);
    assert!(here.ok("info gallery").contains("unfinished, with 21 images"));

    let Run { status, out, .. } = here.run("gallery rebuild gallery --model other.hfr --drop-missing");
    assert!(
        status == Some(3) && !out.contains("stored") && out.contains("21 images of 20 subjects, 2 erased")
    );
    assert_eq!(here.ok("gallery list gallery"), here.text("list.csv"));
    assert_eq!(here.read("gallery/model.hfr"), here.read("other.hfr"));
    here.ok("enroll fresh list.csv --model other.hfr");
    assert_alike(&exported(&here, "gallery"), &exported(&here, "fresh"));
}

#[test]
fn a_rebuild_finds_the_eyes_of_aligned_images_in_the_old_frame() {
    let here = Scratch::new();
    train_other(&here);
    here.copy(&photo(25), "a.png");
    here.ok(&format!("enroll gallery a.png --aligned {MODEL}"));
    here.ok("gallery rebuild gallery --model other.hfr");
    // The shared frame has its left eye at (20, 36) of 64x80, and the file is 200x250.
    let row = rows(&here.ok("gallery list gallery")).remove(0);
    assert_eq!((&*row["left_eye_x"], &*row["left_eye_y"]), ("63.5625", "113.5625"));
}

#[test]
fn search_export_and_evaluate_pool_alike() {
    let here = Scratch::new();
    let mut manifest = format!("path,subject,modality,{EYES}\n");
    for person in 0..12 {
        let photos = (0..1 + 2 * usize::from(person < 4)).map(|shot| (Look::Photo, "photos", shot));
        for (look, modality, shot) in photos.chain([(Look::Sketch, "sketches", 0)]) {
            let (face, name) =
                (Generator::new(5).unaligned(person, look, shot), format!("{person}-{modality}-{shot}.png"));
            face.image.save(here.path(&name)).unwrap();
            let (left, right) = (face.eyes.left, face.eyes.right);
            manifest +=
                &format!("{name},s{person},{modality},{},{},{},{}\n", left.x, left.y, right.x, right.y);
        }
    }
    here.write("set.csv", manifest);
    here.ok(&format!("enroll gallery set.csv {MODEL}"));
    here.ok(&format!("evaluate set.csv {MODEL} --bob"));
    let file = fs::read_dir(here.path("evaluation/bob/split-1/scores")).unwrap().next().unwrap().unwrap();
    let evaluated = rows(&fs::read_to_string(file.path()).unwrap());
    let searched = rows(&here.ok("search gallery set.csv --top 12 --format csv"));
    here.ok("gallery export gallery --output probes.npy --probes set.csv");
    let (subjects, probes) = (exported(&here, "gallery"), matrix(&here.read("probes.npy")));
    for found in &searched[..12] {
        let is_pair = |row: &&crate::harness::Row| {
            row["probe_subject_id"] == "s0" && row["bio_ref_subject_id"] == found["subject"]
        };
        let vector = &subjects[found["subject"][1..].parse::<usize>().unwrap()];
        let others = [
            evaluated.iter().find(is_pair).unwrap()["score"].parse().unwrap(),
            hfr::hfr_linalg::dot(vector, &probes[0]),
        ];
        assert_alike(&[others.to_vec()], &[vec![found["score"].parse().unwrap(); 2]]);
    }
}

#[test]
fn info_describes_a_model_or_a_gallery() {
    let here = Scratch::enrolled();
    let (model, gallery) = (here.ok("info @model.hfr"), here.ok("info gallery"));
    for line in [
        "recipe: small",
        "searches: photos with sketches",
        "branch: sift, scored by ajl",
        "trained on: 20 subjects",
    ] {
        assert!(model.contains(line) && gallery.contains(line), "{line}\n{model}");
    }
    assert!(gallery.starts_with("gallery: gallery, format 2\nsubjects: 20\nimages: 20\n"), "{gallery}");
    here.fails("info @small.toml", "not an hfr model");
    here.fails("info @faces", "no gallery");
}

#[test]
fn the_subjects_other_photos_choose_among_several_faces() {
    let Some(models) = crate::harness::detector_folder() else { return };
    let here = Scratch::new();
    let run = |line: &str| here.run(&format!("{line} --models {models} {MODEL}"));
    party(&here, "party.png", [25, 26]);
    here.copy(&photo(25), "alone.png");
    here.write("party.csv", "path,subject\nparty.png,ann\n");
    here.write("both.csv", "path,subject\nparty.png,ann\nalone.png,ann\n");
    let is_on_left = |gallery: &str| {
        let list = rows(&here.ok(&format!("gallery list {gallery}")));
        let row = list.iter().find(|row| row["path"].ends_with("party.png")).unwrap();
        row["left_eye_x"].parse::<f32>().unwrap() < 200.0
    };
    assert!(
        run("enroll together both.csv").log.contains("has 2 faces; took the one like")
            && is_on_left("together")
    );

    assert!(
        run("enroll later party.csv").log.contains("has 2 faces, and the largest was taken")
            && !is_on_left("later")
    );
    assert!(
        run("enroll later both.csv").out.contains("1 added, 1 already held, 0 skipped, 1 replaced")
            && is_on_left("later")
    );
}

#[test]
fn of_faces_of_one_size_only_other_photos_can_choose() {
    let Some(models) = crate::harness::detector_folder() else { return };
    let here = Scratch::enrolled();
    let mut canvas = GrayImage::from_pixel(460, 290, Luma([128]));
    for (person, left) in [(26, 20), (25, 240)] {
        imageops::replace(&mut canvas, &image::open(shared(&photo(person))).unwrap().into_luma8(), left, 20);
    }
    canvas.save(here.path("pair.png")).unwrap();
    here.write("pair.csv", "path,subject\npair.png,person-0025\n");
    here.write("new.csv", "path,subject\npair.png,newcomer\n");
    let Run { status, out, log } = here.run(&format!("enroll gallery pair.csv new.csv --models {models}"));
    assert!(status == Some(3) && out.contains("1 added, 0 already held, 1 skipped"), "{out}{log}");
    let list = rows(&here.ok("gallery list gallery"));
    let row = list.iter().find(|row| row["path"].ends_with("pair.png")).unwrap();
    assert!(row["subject"] == "person-0025" && row["left_eye_x"].parse::<f32>().unwrap() > 240.0);
}
