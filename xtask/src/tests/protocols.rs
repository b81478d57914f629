//! Protocols that a user writes, and the slips that they can hold.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use hfr::Runtime;
use hfr_align::Frame;
use hfr_data::{Canvas, Generator, Look};
use tempfile::TempDir;

use crate::programme::Programme;
use crate::sets::Sets;
use crate::settings::Settings;

const MINE: &str = "train = { set = 'mine', subjects = 4 }\n";
const PIXELS: &str = "[[branch]]\nfeatures.pixels = {}\nmatcher.cosine = {}\n";

/// A data folder that holds the set `mine`.
struct Data(TempDir);

impl Data {
    fn new() -> Self {
        let data = Self(tempfile::tempdir().unwrap());
        data.draw("mine", 1, Look::Sketch);
        data
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn draw(&self, name: &str, seed: u64, probes: Look) {
        Generator::new(seed).write(self.path(name), 0..6, &[Look::Photo, probes], Canvas::Framed).unwrap();
    }

    /// Plans an experiment with these keys and a last method, `plain`.
    fn plan(&self, recipe: &str, keys: &str) -> Result<Programme> {
        let head = format!("title = ''\ndescription = ''\nrepeats = 2\nrecipes = ['{recipe}']");
        fs::write(self.path("own.toml"), format!("{head}\n{keys}\n[[method]]\nname = 'plain'"))?;
        let experiments = vec![self.path("own.toml").display().to_string()];
        let settings = Settings { experiments, data: Some(self.path("")), ..Settings::default() };
        Programme::new(&Runtime::default(), &settings, settings.chosen()?)
    }

    #[track_caller]
    fn refuses(&self, keys: &str, cause: &str) {
        let error = self.plan("classic", keys).err().expect("it is refused").to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn distractors_are_other_people_in_the_gallerys_modality_and_as_many_as_asked() {
    let data = Data::new();
    let keys =
        |set: &str, images: usize| format!("{MINE}distractors = {{ set = '{set}', images = {images} }}");
    data.draw("others", 2, Look::Sketch);
    let plan = data.plan("classic", &keys("others", 6)).unwrap().plans.remove(0);
    assert!(plan.trials[0].test.distractors.iter().all(|face| face.entry.modality == "photos"));
    assert_eq!(plan.data_notes, "4/2 subjects; 6 distractors; generated faces, not a benchmark");
    data.refuses(&keys("others", 7), "has 6 photos");
    data.refuses(&keys("mine", 1), "also in the data set");
    data.refuses(&format!("{}\ntest = 'others'", keys("others", 1)), "also in the data set");
    data.refuses(&keys("generated", 1), "hfr generate");

    // Its eyes now lie outside it.
    let spoilt = data.path("others/photos/person-0000.png");
    hfr_data::Image::new(8, 8, 1, vec![0; 64]).save(spoilt).unwrap();
    data.refuses(&keys("others", 6), "only 5 images");
}

#[test]
fn a_test_set_has_the_training_sets_modalities() {
    let data = Data::new();
    data.draw("night", 2, Look::NearInfrared);
    data.refuses(&format!("{MINE}test = 'night'"), "has nir where the training set has sketches");
}

#[test]
fn a_recipes_frame_is_honoured_unless_it_is_built_in_and_the_set_has_its_makers() {
    let data = Data::new();
    data.draw("cuhk", 2, Look::Sketch);
    let frame = |recipe: &str, set: &str| {
        let programme = data.plan(recipe, &MINE.replace("mine", set)).unwrap();
        programme.plans[0].trials[0].train.alignment.frame().unwrap()
    };
    let [aligned, unaligned] = [("aligned", "frame = {}\n"), ("unaligned", "")].map(|(name, frame)| {
        fs::write(data.path(name), format!("{frame}{PIXELS}")).unwrap();
        data.path(name).display().to_string()
    });
    let makers = Sets::new(&Runtime::default(), &data.path("")).unwrap().frame("cuhk");
    assert_ne!(makers, Frame::default());
    assert_eq!(
        [frame("classic", "cuhk"), frame(&unaligned, "cuhk"), frame("jdl-paper", "mine")],
        [makers; 3]
    );
    assert_eq!([frame(&aligned, "cuhk"), frame("jdl-paper", "generated")], [Frame::default(); 2]);
    data.refuses(&format!("{MINE}[[method]]\nname = 'jdl'\nrecipe = 'jdl-paper'"), "different frames");
}

#[test]
fn only_a_matcher_that_learns_from_synthesizers_is_given_its_own() {
    let (data, synthesizers) = (Data::new(), "synthesizers = [{ method.lle = {} }]");
    let own = format!("{MINE}[[method]]\nname = 'lle'\n{synthesizers}\n");
    data.refuses(&own, "lle has `synthesizers`, which its matcher does not learn from");
    data.plan("classic", &format!("{own}matcher.ajl = {{}}")).unwrap();
    data.plan("classic", &format!("{MINE}all.{synthesizers}")).unwrap();
}

#[test]
fn slips_are_named_with_a_remedy_that_xtask_has() {
    let data = Data::new();
    data.refuses("train = { set = 'mine', subjects = 'all' }", "leaves none to test");
    data.refuses(&format!("{MINE}[[method]]\nname = 'theirs'\npaper.rank-1 = 50"), "write one of rank1, eer");
    data.refuses(&format!("{MINE}quoted.theirs.rank-1 = 50"), "theirs has a figure for \"rank-1\"");
    let quality = "extras = ['synthesis-quality']\nquoted.theirs.ssim-to-photos = 0.5";
    data.plan("classic", &format!("{MINE}{quality}")).unwrap();

    fs::create_dir_all(data.path("people/photos/one")).unwrap();
    fs::copy(data.path("mine/photos/person-0000.png"), data.path("people/photos/one/1.png")).unwrap();
    data.refuses(&MINE.replace("mine", "people"), "give people a manifest.csv");
}

#[test]
fn a_method_that_lacks_its_face_network_is_reported_as_not_run() {
    let data = Data::new();
    let keys = format!("{MINE}[[method]]\nname = 'net'\nfeatures.face-net = {{}}");
    let programme = data.plan("classic", &keys).unwrap();
    programme.report(&Runtime::default(), &Settings::default(), &data.path("out")).unwrap();
    let page = fs::read_to_string(data.path("out/report.html")).unwrap();
    assert!(page.contains("net of own") && page.contains("--face-net"));
}
