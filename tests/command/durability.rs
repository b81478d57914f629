//! Kills, a full disk and rivals lose nothing that was reported stored.

use std::io::{BufRead, BufReader};
use std::process::Command;
use std::time::{Duration, Instant};

use crate::harness::{BINARY, Run, Scratch, rows, shared};

const MANY: usize = 700;
const ENROLL: &str = "enroll gallery many --model @model.hfr --aligned";

/// With a folder of enough subjects for several batches.
fn crowded() -> Scratch {
    let here = Scratch::new();
    let photo = image::open(shared("faces/test/photos/person-0020.png")).unwrap();
    photo.thumbnail(64, 80).save(here.path("a.png")).unwrap();
    let bytes = here.read("a.png");
    (0..MANY).for_each(|subject| here.write(&format!("many/{subject}.png"), &bytes));
    here
}

fn reported(output: &str) -> usize {
    let counts =
        output.lines().filter_map(|line| line.strip_prefix("stored ")?.split(',').next()?.parse().ok());
    counts.max().unwrap_or(0)
}

fn held(here: &Scratch) -> usize {
    here.ok("gallery check gallery");
    rows(&here.ok("gallery list gallery")).len()
}

#[test]
fn a_killed_enrollment_keeps_what_it_reported_and_can_be_repeated() {
    let (here, mut before) = (crowded(), 0);
    for delay in [0, 7, 19] {
        let mut child = here.command(Command::new(BINARY), ENROLL).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let first = lines.next();
        std::thread::sleep(Duration::from_millis(delay));
        child.kill().unwrap();
        child.wait().unwrap();
        let (promised, now) =
            (reported(&Vec::from_iter(first.into_iter().chain(lines)).join("\n")), held(&here));
        assert!(now > 0 && now >= before + promised);
        before = now;
    }
    assert!(here.ok(ENROLL).contains(&format!("{} added, {before} already held", MANY - before)));
}

#[test]
fn a_killed_training_leaves_the_old_model_or_the_new() {
    const TRAIN: &str = "train @faces/test --recipe @small.toml --output m.hfr";
    let (here, old) = (Scratch::new(), std::fs::read(shared("model.hfr")).unwrap());
    let start = Instant::now();
    here.ok(TRAIN);
    let (whole, new) = (start.elapsed(), here.read("m.hfr"));
    for share in [0.6, 0.8, 0.9, 1.0] {
        here.write("m.hfr", &old);
        let mut child = here.command(Command::new(BINARY), TRAIN).spawn().unwrap();
        std::thread::sleep(whole.mul_f64(share));
        child.kill().unwrap();
        child.wait().unwrap();
        assert!([&old, &new].contains(&&here.read("m.hfr")));
    }
}

#[test]
fn enrollments_at_once_store_each_image_once() {
    let here = crowded();
    let children = [(); 2].map(|()| here.command(Command::new(BINARY), ENROLL).spawn().unwrap());
    let runs = children.map(|child| Run::from(child.wait_with_output().unwrap()));
    assert!(runs.iter().all(|run| run.status == Some(0)), "{}{}", runs[0].log, runs[1].log);
    assert_eq!((reported(&runs[0].out) + reported(&runs[1].out), held(&here)), (MANY, MANY));
}

/// What a write past a limit on the size of files does.
#[cfg(unix)]
#[derive(Clone, Copy, PartialEq)]
enum Limit {
    /// As on a full disk.
    Fails,
    /// It kills the process in the middle of its writing, which no timer could hit as surely.
    Kills,
}

#[cfg(unix)]
fn with_limit(here: &Scratch, bytes: usize, limit: Limit, line: &str) -> Run {
    let (mut shell, trap) = (Command::new("sh"), if limit == Limit::Fails { "trap '' XFSZ;" } else { "" });
    shell.args(["-c", &format!("{trap} ulimit -c 0; ulimit -f {}; exec \"$0\" \"$@\"", bytes / 512), BINARY]);
    here.command(shell, line).output().unwrap().into()
}

/// Stops `line` at ever later writes. Each time the gallery must be whole, as it was or as it will be, and
/// repeating the command must finish it.
#[cfg(unix)]
fn assert_loses_nothing(here: &Scratch, line: &str) {
    let state = || {
        let (gallery, mut subjects) = (hfr::Gallery::open(here.path("gallery")).unwrap(), Vec::new());
        gallery.store().check().unwrap();
        let visit = |subject| {
            subjects.push(subject);
            hfr::Result::Ok(())
        };
        gallery.store().for_each_subject(visit).unwrap();
        (gallery.store().format(), subjects)
    };
    let files = ["gallery/model.hfr", "gallery/gallery.sqlite"].map(|name| (name, here.read(name)));
    let before = state();
    here.ok(line);
    let (after, size) = (state(), here.read(files[1].0).len());
    assert!(after != before);
    let mut stopped = 0;
    for (eighths, limit) in (1..=10).zip([Limit::Kills, Limit::Fails].into_iter().cycle()) {
        std::fs::remove_dir_all(here.path("gallery")).unwrap();
        files.iter().for_each(|(name, bytes)| here.write(name, bytes));
        let Run { status, log, .. } = with_limit(here, size * eighths / 8, limit, line);
        assert!([&before, &after].contains(&&state()), "{eighths}: {log}");
        if status != Some(0) {
            stopped += 1;
            assert!(limit == Limit::Kills || (status == Some(1) && log.contains("free")), "{log}");
            here.ok(line);
        }
        assert!(state() == after && !here.path("gallery/.hfr-rewrite-due").exists(), "{eighths}");
    }
    assert!(stopped >= 4, "{stopped}");
}

#[cfg(unix)]
#[test]
fn a_stopped_migration_loses_nothing() {
    let here = Scratch::new();
    crate::formats::copy(&here, "tests/fixtures/format-1/fused", "gallery");
    assert_loses_nothing(&here, "gallery migrate gallery");
}

#[cfg(unix)]
#[test]
fn a_stopped_correction_loses_nothing() {
    let here = Scratch::enrolled();
    let photo = shared("faces/test/photos/person-0025.png");
    let row = format!("{},person-0025,60,110,140,115", photo.display());
    here.write("fix.csv", format!("path,subject,{}\n{row}\n", crate::galleries::EYES));
    assert_loses_nothing(&here, "enroll gallery fix.csv");
}

#[cfg(unix)]
#[test]
fn a_stopped_rebuild_loses_nothing() {
    let here = Scratch::enrolled();
    crate::galleries::train_other(&here);
    assert_loses_nothing(&here, "gallery rebuild gallery --model other.hfr");
}

#[test]
fn a_killed_rebuild_goes_on_where_it_stopped() {
    const REBUILD: &str = "gallery rebuild gallery --model other.hfr";
    let here = crowded();
    crate::galleries::train_other(&here);
    here.ok(ENROLL);
    let mut child = here.command(Command::new(BINARY), REBUILD).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let first = reported(&lines.next().unwrap().unwrap());
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(held(&here), MANY);
    let was_stopped = here.ok("info gallery").contains("recipe: small");
    let again = reported(&here.ok(REBUILD));
    assert!(first > 0 && (!was_stopped || first + again <= MANY), "{first} and {again}");
    assert!(held(&here) == MANY && here.ok("info gallery").contains("recipe: other"));
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_an_error_that_damages_nothing() {
    let here = crowded();
    let with_room = |bytes: usize, line: &str| {
        let run = with_limit(&here, bytes, Limit::Fails, line);
        assert!(run.status == Some(1) && run.log.contains("error: cannot"), "{}", run.log);
        run
    };
    here.ok("enroll gallery @faces/test/photos --model @model.hfr");
    let run = with_room(here.read("gallery/gallery.sqlite").len() + 70_000, ENROLL);
    assert_eq!(held(&here), 20 + reported(&run.out));

    here.copy("model.hfr", "m.hfr");
    with_room(10_000, "train @faces/test --recipe @small.toml --output m.hfr");
    assert!(here.read("m.hfr") == here.read("gallery/model.hfr"));
}
