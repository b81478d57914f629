//! The guide's steps, through the library and through both programs.

use std::path::Path;
use std::process::Command;

use hfr::hfr_data::{Canvas, Generator, Look};
use hfr::{FaceFiles, Gallery, Reading, Recipe, Runtime, Side};

fn run(program: &str, folder: &Path, arguments: &str) -> String {
    for file in ["recipe.toml", "experiment.toml"] {
        std::fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join(file), folder.join(file)).unwrap();
    }
    let output = Command::new(program).current_dir(folder).args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_library_trains_saves_loads_and_searches_once_the_methods_are_registered() -> hfr::Result<()> {
    let scratch = tempfile::tempdir().unwrap();
    let path = |name: &str| scratch.path().join(name);
    for (name, people) in [("train", 0..40), ("test", 40..60)] {
        Generator::new(0).write(path(name), people, &[Look::Photo, Look::Sketch], Canvas::Unaligned)?;
    }
    run(env!("CARGO_BIN_EXE_my-hfr"), scratch.path(), "train train --recipe recipe.toml --output theirs.hfr");
    let refusal = hfr::Model::load(&path("theirs.hfr")).unwrap_err().to_string();
    assert!(refusal.contains("the extractor \"lbp\", which is not registered"), "{refusal}");

    outside_method::register()?;
    let (runtime, reading) = (Runtime::default(), Reading::default());
    let recipe = Recipe::from_toml("mine", "[[branch]]\nfeatures.lbp = {}\nmatcher.steady = {}")?;
    FaceFiles::open(path("train"), &reading)?.train(&runtime, &recipe, None, 0)?.save(&path("model.hfr"))?;
    let mut gallery = Gallery::open_or_create(&runtime, path("gallery"), path("model.hfr"))?;
    let photos = gallery.model().inputs(Side::Reference, &[path("test")], &reading)?;
    gallery.enroll(&runtime, &photos, |batch| assert!(batch.skipped.is_empty()))?;

    let sketches = gallery.model().inputs(Side::Probe, &[path("test")], &reading)?;
    let searches = gallery.search(&runtime, &sketches, 1)?.searches;
    let found = searches.iter().filter(|search| search.probe.contains(&search.candidates[0].subject)).count();
    assert!(found >= 10, "{found} of 20, where chance is 1");
    Ok(())
}

#[test]
fn the_command_enrolls_searches_and_evaluates() {
    let scratch = tempfile::tempdir().unwrap();
    let hfr = |arguments| run(env!("CARGO_BIN_EXE_my-hfr"), scratch.path(), arguments);
    hfr("generate faces --subjects 60");
    hfr("train faces/train --recipe recipe.toml --output model.hfr");
    hfr("enroll gallery faces/test/photos --model model.hfr");
    assert!(
        hfr("search gallery faces/test/sketches/person-0042.png --top 3 --format csv")
            .contains(",person-0042,")
    );
    assert!(hfr("evaluate faces --recipe recipe.toml").contains("lbp + hog"));
}

#[test]
fn an_experiment_compares_it_with_a_built_in_matcher() {
    let scratch = tempfile::tempdir().unwrap();
    run(
        env!("CARGO_BIN_EXE_my-xtask"),
        scratch.path(),
        "reproduce experiment.toml --out results --cache cache",
    );
    let results = std::fs::read_to_string(scratch.path().join("results/results.csv")).unwrap();
    let rank1 = |method: &str| -> f64 {
        let row = results.lines().find(|row| row.contains(&format!(",{method},rank1,"))).unwrap();
        row.split(',').nth(4).unwrap().parse().unwrap()
    };
    assert!(rank1("steady") > rank1("cosine"), "{results}");
}
