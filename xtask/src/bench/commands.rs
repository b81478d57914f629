//! The `hfr` commands as whole processes, on generated faces and injected templates.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use hfr_data::Generator;
use hfr_linalg::Matrix;
use hfr_store::{Gallery, Key, NewImage};

use super::injection::Spectrum;
use super::process::{Cost, Program, output};
use super::table::{Table, duration, machine};
use super::workload::{Workload, counted};
use crate::checkout::in_checkout;

const GIGABYTE: u64 = 1_000_000_000;

pub struct Commands<'a> {
    pub work: &'a Workload<'a>,
    pub hfr: Program,
}

/// A command as the table shows it, what grows in it, the number of those, and its cost.
type Timing = (&'static str, &'static str, usize, Cost);

impl Commands<'_> {
    pub fn at_two_sizes(&self) -> Result<Table> {
        let (small, large) =
            (self.at_size(self.work.size(100, 12))?, self.at_size(self.work.size(1000, 24))?);
        let mut rows = Vec::new();
        for line in ["--help", "doctor", "verify fixed.hfr raw/test/sketches/PROBE raw/test/photos/PROBE"] {
            let (name, cost) = (line.split(' ').next().unwrap_or_default(), self.repeated(line)?);
            rows.push(
                [&format!("`{name}`"), "", &duration(cost.seconds), &cost.memory(), "", "", ""]
                    .map(String::from)
                    .into(),
            );
        }
        for (small, large) in small.into_iter().zip(large) {
            let cells = |(_, unit, count, cost): Timing| {
                [format!("{} {unit}", counted(count)), duration(cost.seconds), cost.memory()]
            };
            rows.push([small.0.into()].into_iter().chain(cells(small)).chain(cells(large)).collect());
        }
        let headings = &["Command", "Small", "Time", "Memory", "Large", "Time", "Memory"];
        Ok(Table { name: "commands", caption: machine(), headings, rows })
    }

    /// Every command on `count` training and `count` test subjects, and on a gallery of a hundred times that.
    fn at_size(&self, count: usize) -> Result<Vec<Timing>> {
        self.prepare()?;
        let (subjects, enrolled) = (2 * count, 100 * count);
        let mut timings = Vec::new();
        let mut time = |name, unit, count, line: &str| {
            self.once(line).map(|cost| timings.push((name, unit, count, cost)))
        };
        time(
            "`generate`",
            "subjects",
            subjects,
            &format!("generate faces --unaligned --subjects {subjects}"),
        )?;
        time("`train`", "subjects", count, "train faces/train --recipe viewed --output model.hfr")?;
        time("`evaluate --model`", "subjects", count, "evaluate faces/test --model model.hfr")?;
        self.forget_eyes("faces")?;
        time("`align`", "raw photos", count, "align faces/test/photos --out aligned")?;
        time("`enroll --aligned`", "photos", count, "enroll aligned aligned --aligned --model fixed.hfr")?;
        time("`enroll`", "raw photos", count, "enroll gallery faces/test/photos --model fixed.hfr")?;
        time("`search`, as many enrolled", "raw sketches", count, "search gallery faces/test/sketches")?;
        let features = "features aligned --aligned --extractor vgg --output rows.npy";
        time("`features --extractor vgg`", "photos", count, features)?;
        let drawing = "synthesize exemplars/train aligned --method rslcr --to sketches --out drawn --aligned";
        time("`synthesize --method rslcr`", "photos", count, drawing)?;
        self.inject("gallery", enrolled)?;
        time("`search`, one raw sketch", "enrolled", enrolled, "search gallery raw/test/sketches/PROBE")?;
        time("`gallery list`", "enrolled", enrolled, "gallery list gallery")?;
        time("`gallery check`", "enrolled", enrolled, "gallery check gallery")?;
        time("`gallery export`", "enrolled", enrolled, "gallery export gallery --output templates.npy")?;
        time("`gallery remove`", "enrolled", enrolled, &format!("gallery remove gallery injected-{count}"))?;
        for folder in ["faces", "aligned", "aligned", "gallery", "evaluation", "drawn"] {
            std::fs::remove_dir_all(self.work.scratch.join(folder))?;
        }
        Ok(timings)
    }

    pub fn at_the_limits(&self) -> Result<Table> {
        self.prepare()?;
        let mut rows = Vec::new();
        let mut add = |work: String, cost: Cost, seconds: Option<f64>, bytes: Option<u64>| {
            let limits = [
                seconds.map(|seconds| format!("{seconds} s")),
                bytes.map(|bytes| format!("{} GB", bytes / GIGABYTE)),
            ];
            let met = seconds.is_none_or(|most| cost.seconds <= most)
                && bytes.is_none_or(|most| cost.bytes <= Some(most));
            let limits = limits.into_iter().flatten().chain((!met).then(|| "**missed**".into()));
            rows.push(vec![
                work,
                duration(cost.seconds),
                cost.memory(),
                limits.collect::<Vec<_>>().join(", "),
            ]);
        };
        self.once("enroll vast raw/test/photos --model fixed.hfr")?;
        let (some, most) = (self.work.size(10_000, 1000), self.work.size(1_000_000, 10_000));
        for (enrolled, seconds, bytes) in [(some, 1.0, None), (most, 3.0, Some(4 * GIGABYTE))] {
            let length = counted(self.inject("vast", enrolled)?);
            let work =
                format!("`search` of one raw sketch in {} templates of {length} values", counted(enrolled));
            add(work, self.repeated("search vast raw/test/sketches/PROBE")?, Some(seconds), bytes);
        }
        std::fs::remove_dir_all(self.work.scratch.join("vast"))?;
        let subjects = self.work.size(5000, 30);
        let looks = [hfr_data::Look::Photo, hfr_data::Look::Sketch];
        Generator::new(0).write(
            self.work.scratch.join("crowd"),
            0..subjects,
            &looks,
            hfr_data::Canvas::Framed,
        )?;
        let cost = self.once("train crowd --recipe viewed --output crowd.hfr")?;
        add(format!("`train` on {} subjects", counted(subjects)), cost, None, Some(8 * GIGABYTE));
        Ok(Table {
            name: "limits",
            caption: machine(),
            headings: &["Command", "Time", "Memory", "Limit"],
            rows,
        })
    }

    /// What stays the same at every size: a few raw faces, 88 exemplars, and their model.
    fn prepare(&self) -> Result<()> {
        if self.work.scratch.join("fixed.hfr").exists() {
            return Ok(());
        }
        self.once("generate raw --unaligned --subjects 40")?;
        self.forget_eyes("raw")?;
        self.once(&format!("generate exemplars --seed 1 --subjects {}", self.work.size(176, 24)))?;
        self.once("train exemplars/train --recipe viewed --output fixed.hfr").map(drop)
    }

    /// Without their manifests, a set's test faces take the detector.
    fn forget_eyes(&self, set: &str) -> Result<()> {
        let remove = |manifest| std::fs::remove_file(self.work.scratch.join(set).join(manifest));
        Ok(["manifest.csv", "test/manifest.csv"].into_iter().try_for_each(remove)?)
    }

    /// Fills a gallery up to `subjects` with templates like those in it, and gives their length.
    fn inject(&self, gallery: &str, subjects: usize) -> Result<usize> {
        const AT_ONCE: usize = 16_384;
        let (mut gallery, mut templates) =
            (Gallery::open(&self.work.scratch.join(gallery))?, Matrix::default());
        gallery.for_each_subject(|subject| {
            templates.push_row(&subject.template);
            anyhow::Ok(())
        })?;
        let spectrum = Spectrum::of(&templates);
        for first in (templates.rows()..subjects).step_by(AT_ONCE) {
            let rows = first..subjects.min(first + AT_ONCE);
            let (names, drawn) =
                (Vec::from_iter(rows.clone().map(|row| format!("injected-{row}"))), spectrum.draw(rows, 0));
            let images = names.iter().zip(drawn.iter_rows());
            let images = images.map(|(name, template)| NewImage {
                subject: name,
                path: name,
                digest: Key::of(name),
                template,
            });
            gallery.add(&images.collect::<Vec<_>>())?;
            hfr::progress("injecting templates", first + names.len(), subjects);
        }
        Ok(templates.cols())
    }

    /// The median of three runs.
    fn repeated(&self, line: &str) -> Result<Cost> {
        let mut costs = [self.once(line)?, self.once(line)?, self.once(line)?];
        costs.sort_by(|first, second| first.seconds.total_cmp(&second.seconds));
        Ok(costs[costs.len() / 2])
    }

    /// `PROBE` stands for the file of a test subject in `raw`.
    fn once(&self, line: &str) -> Result<Cost> {
        let line = line.replace("PROBE", &format!("{}.png", Generator::subject_name(20)));
        self.hfr.measure(self.work.scratch, &line)
    }
}

/// Builds `hfr` beside this program. Naming xtask too keeps the features of the libraries that they share.
pub fn build() -> Result<PathBuf> {
    tracing::info!("building hfr");
    let program = std::env::current_exe()?.with_file_name(format!("hfr{}", std::env::consts::EXE_SUFFIX));
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.current_dir(in_checkout("xtask")).args(["build", "--package=hfr", "--package=xtask", "--bin=hfr"]);
    cargo.args(program.parent().is_some_and(|folder| folder.ends_with("release")).then_some("--release"));
    output(&mut cargo, "building hfr").map(|_| program)
}
