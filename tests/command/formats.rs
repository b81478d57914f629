//! Files stored by an earlier release open whole, and rank as they did.

use std::fs;
use std::path::Path;

use crate::harness::{Scratch, rows};

/// Copies a folder of the repository to `to`.
pub fn copy(here: &Scratch, from: &str, to: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(from);
    for file in walkdir::WalkDir::new(&folder).into_iter().flatten().filter(|file| file.path().is_file()) {
        let name = file.path().strip_prefix(&folder).unwrap().to_str().unwrap();
        here.write(&format!("{to}/{name}"), fs::read(file.path()).unwrap());
    }
}

fn with_fixtures(name: &str) -> Scratch {
    let here = Scratch::new();
    copy(&here, &format!("tests/fixtures/{name}"), ".");
    copy(&here, "tests/fixtures/format-1/probes", "probes");
    copy(&here, "crates/hfr-features/tests/fixtures", "models");
    here
}

fn assert_ranks_alike(here: &Scratch, name: &str, options: &str) {
    here.ok(&format!("gallery check {name}"));
    let found = rows(&here.ok(&format!("search {name} probes --aligned --top 5 --format csv {options}")));
    let expected = rows(&here.text(&format!("{name}.csv")));
    assert_eq!((found.len(), expected.len()), (20, 20));
    for (found, expected) in found.iter().zip(&expected) {
        let [now, then] = [found, expected].map(|row| row["score"].parse::<f32>().unwrap());
        assert_eq!(found["subject"], expected["subject"]);
        assert!((now - then).abs() < 1e-3 * then.abs().max(1.0), "{name}: {now} was {then}");
    }
}

#[test]
fn format_1_galleries_and_models_rank_as_they_did() {
    for (fixtures, options) in [("format-1", ""), ("format-1-networks", "--face-net models/residual.onnx")] {
        let here = with_fixtures(fixtures);
        for name in ["fused", "regional"] {
            assert_ranks_alike(&here, name, options);
        }
    }
}

#[test]
fn a_format_1_model_saved_again_scores_as_it_did() {
    let here = with_fixtures("format-1-networks");
    for name in ["fused", "regional"] {
        hfr::Model::load(&here.path(&format!("{name}/model.hfr")))
            .unwrap()
            .save(&here.path("again.hfr"))
            .unwrap();
        assert_eq!(here.read("again.hfr")[8], 2);
        let [old, new] = [format!("{name}/model.hfr"), "again.hfr".into()].map(|model| {
            let images = "probes/person-0012.png probes/person-0013.png";
            here.ok(&format!("verify {model} {images} --aligned --face-net models/residual.onnx"))
        });
        assert_eq!(old, new);
    }
}

#[test]
fn format_1_synthesizers_draw_as_they_did() {
    let here = with_fixtures("format-1-networks");
    for method in ["rslcr", "lle", "mrf", "mwf", "sfs", "sre", "svr"] {
        here.ok(&format!(
            "synthesize synthesizers/{method}.hfr probes/person-0012.png --aligned --out {method}"
        ));
        let [now, then] = [format!("{method}/person-0012.png"), format!("synthesizers/{method}.png")]
            .map(|file| hfr_data::Image::open(here.path(&file)).unwrap());
        let differences =
            now.pixels().iter().zip(then.pixels()).map(|(now, then)| usize::from(now.abs_diff(*then)));
        assert!(now.pixels().len() == then.pixels().len() && differences.sum::<usize>() < 100, "{method}");
    }
}

#[test]
fn a_model_that_names_an_unregistered_method_says_so() {
    let (here, model) = (Scratch::new(), fs::read(crate::harness::shared("model.hfr")).unwrap());
    let mut payload = model[44..].to_vec();
    let name = payload.windows(3).position(|bytes| bytes == b"ajl").unwrap();
    payload[name..][..3].copy_from_slice(b"own");
    here.write("own.hfr", [&model[..12], hfr_store::Key::of_bytes(&payload).as_bytes(), &payload].concat());
    here.fails(
        "enroll gallery @faces/test/photos --model own.hfr",
        "the matcher \"own\", which is not registered",
    );
}
