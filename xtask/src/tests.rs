//! Every declared protocol, in miniature on generated faces, and the house rules.

mod protocols;

use std::path::Path;
use std::process::Command;

use clap::Parser;
use hfr::Runtime;
use hfr::command::console::Options;
use hfr::pipeline::{Features, Synthesis};
use hfr_data::{Generator, Look};
use hfr_store::Cache;

use crate::Arguments;
use crate::checkout::in_checkout;
use crate::experiment::{Experiment, Method, Subjects};
use crate::programme::Programme;
use crate::sets::Sets;
use crate::settings::Settings;
use crate::shard::{self, Shard};

const SUBJECTS: usize = 16;

/// A folder of different generated people for each named set, aligned as its makers' are.
fn lay_out(runtime: &Runtime, data: &Path, names: &[&str]) {
    let sets = Sets::new(runtime, data).unwrap();
    for name in names.iter().filter(|name| sets.remedy(&[name]).is_some()) {
        let generator = Generator::new(name.bytes().map(u64::from).sum());
        let frame = sets.declared(name).frame;
        let looks = [Look::Photo, sets.declared(name).probe_look().unwrap()];
        let mut manifest = String::from(
            "path,subject,modality,split,shot,gender,style,left_eye_x,left_eye_y,right_eye_x,right_eye_y\n",
        );
        let shots = if ["fs2k", "rap3df"].contains(name) { 2 } else { 1 };
        let images =
            (0..SUBJECTS * shots).flat_map(|image| looks.map(|look| (image / shots, image % shots, look)));
        for (subject, shot, look) in images {
            let (portrait, frame) =
                (generator.framed(subject, look, shot), frame.unwrap_or(sets.frame("cuhk")));
            let (modality, split) = (look.modality(), if subject < 10 { "train" } else { "test" });
            let (file, group) = (format!("{modality}-{subject}-{shot}.png"), subject % 2);
            std::fs::create_dir_all(data.join(name)).unwrap();
            frame.warp(&portrait.image, portrait.eyes).unwrap().save(data.join(name).join(&file)).unwrap();
            let hfr_data::Eyes { left, right } = frame.eyes;
            manifest += &format!(
                "{file},{subject},{modality},{split},{shot},{group},{group},{},{},{},{}\n",
                left.x, left.y, right.x, right.y
            );
        }
        std::fs::write(data.join(name).join("manifest.csv"), manifest).unwrap();
    }
}

/// The same protocol with few people, no weights, and quick synthesizers.
fn miniature(runtime: &Runtime, mut experiment: Experiment) -> Experiment {
    let quick = |seed: usize| -> Synthesis {
        let text = format!(
            "method.lle = {{ patches = {{ size = {}, overlap = 0 }}, search.radius = 0 }}",
            20 + seed
        );
        hfr::pipeline::parse_toml("test", &text).unwrap()
    };
    for sample in [Some(&mut experiment.train), experiment.synthesis_set.as_mut()].into_iter().flatten() {
        if let Subjects::Random(count) = &mut sample.subjects {
            *count = 10;
        }
    }
    experiment.distractors.iter_mut().for_each(|distractors| distractors.images = 5);
    if let Some(subsets) = &mut experiment.subsets {
        (subsets.synthesizers, subsets.named) = (vec![quick(0), quick(1)], vec![0b10]);
    }
    experiment.all.synthesizers = Some(vec![quick(0)]);
    let is_network = |features: &Features| ["vgg", "face-net"].contains(&features.name());
    let uses_network = |method: &Method| {
        experiment.recipe(runtime, method).unwrap().branches.iter().any(|branch| is_network(&branch.features))
    };
    let sift: Option<Features> = hfr::pipeline::parse_toml("test", "sift.cell = 32").ok();
    let methods = experiment.methods.iter().map(|method| Method {
        features: if uses_network(method) { sift.clone() } else { method.features.clone() },
        redraw: method.redraw.as_ref().map(|_| quick(0)),
        ..method.clone()
    });
    experiment.methods = methods.collect();
    if experiment.subsets.is_some() {
        experiment.all.features = sift;
    }
    experiment
}

fn cached_in(folder: &Path) -> Runtime {
    let mut runtime = Runtime::default();
    runtime.cache = Cache::at(folder);
    runtime
}

fn results(out: &Path) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(out.join("results.csv")).unwrap();
    text.lines().skip(1).map(|line| line.split(',').map(String::from).collect()).collect()
}

#[test]
fn every_protocol_runs_and_measures_each_of_its_methods() {
    let folder = tempfile::tempdir().unwrap();
    let (data, out, runtime) =
        (folder.path().join("data"), folder.path().join("out"), cached_in(folder.path()));
    let settings = Settings { data: Some(data.clone()), repeats: 1.try_into().ok(), ..Settings::default() };
    for experiment in settings.chosen().unwrap() {
        let experiment = miniature(&runtime, experiment);
        lay_out(&runtime, &data, &experiment.sets());
        std::fs::create_dir_all(&data).unwrap();
        Programme::new(&runtime, &settings, vec![experiment.clone()])
            .unwrap()
            .report(&runtime, &settings, &out)
            .unwrap();
        let rows = results(&out);
        let measured =
            |method: &str| rows.iter().any(|row| row[2] == method && row[4].parse::<f64>().is_ok());
        assert!(
            experiment.methods.iter().all(|method| measured(&method.name)),
            "{}: {rows:?}",
            experiment.name
        );
        assert!(experiment.quoted.keys().all(|system| !measured(system)), "{}: {rows:?}", experiment.name);
        assert_eq!(experiment.subsets.is_some(), measured("2: lle"));
        assert!(out.join("splits").join(format!("{}.csv", experiment.name)).is_file());
    }
}

#[test]
fn an_experiment_without_data_has_rows_but_no_figure_of_ours() {
    let (folder, runtime) = (tempfile::tempdir().unwrap(), Runtime::default());
    let experiments = vec!["ajl-forensic".into()];
    let settings = Settings { experiments, data: Some(folder.path().into()), ..Settings::default() };
    let programme = Programme::new(&runtime, &settings, settings.chosen().unwrap()).unwrap();
    let error = programme.report(&runtime, &settings, folder.path()).unwrap_err().to_string();
    assert!(error.contains("put the forensic sketch set in"), "{error}");
    let rows = results(folder.path());
    assert!(rows.iter().all(|row| row[4].is_empty()));
    assert!(
        rows.iter().any(|row| row[2] == "ajl" && row[7] == "72.86" && row.contains(&"no data".into())),
        "{rows:?}"
    );
}

#[test]
fn shards_merge_into_the_unsharded_result_and_only_if_alike() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    lay_out(&Runtime::default(), &path("data"), &["cuhk"]);
    let settings =
        Settings { experiments: vec!["ajl-cuhk".into()], data: Some(path("data")), ..Settings::default() };
    let programme = |runtime: &Runtime, settings: &Settings| {
        Programme::new(runtime, settings, vec![miniature(runtime, settings.chosen().unwrap().remove(0))])
            .unwrap()
    };
    let options: Options = Arguments::parse_from(["xtask", "cache"]).options;
    let run_shard = |shard: &str, settings: &Settings| {
        let (runtime, shard) = (cached_in(&path("cache")), shard.parse::<Shard>().unwrap());
        shard.run(&runtime, &programme(&runtime, settings), settings, &options, &path("sharded")).unwrap();
    };
    let refusal =
        || shard::Receipt::agreed(&path("sharded")).err().map(|error| error.to_string()).unwrap_or_default();
    run_shard("1/2", &settings);
    assert!(refusal().contains("shard 2/2 has not finished"));
    run_shard("2/2", &Settings { seed: 1, ..settings.clone() });
    assert!(refusal().contains("different settings"));
    run_shard("2/2", &settings);

    let (runtime, receipt) = (cached_in(&path("cache")), shard::Receipt::agreed(&path("sharded")).unwrap());
    let merged = programme(&runtime, &settings);
    assert!(merged.plans[0].work_ahead(&runtime).unwrap().contains("every split is in the cache"));
    receipt.report(&runtime, &merged, &path("sharded")).unwrap();
    let runtime = Runtime::default();
    programme(&runtime, &settings).report(&runtime, &settings, &path("whole")).unwrap();
    assert_eq!(results(&path("sharded")), results(&path("whole")));
}

#[test]
fn algorithm_crates_build_without_libtorch() {
    for name in [
        "linalg",
        "ajl",
        "jdl",
        "baselines",
        "eval",
        "synth",
        "features",
        "data",
        "align",
        "weights",
        "report",
        "store",
        "regional",
        "tune",
    ] {
        let mut tree = Command::new(env!("CARGO"));
        tree.current_dir(in_checkout("xtask")).args([
            "tree",
            "--locked",
            "--prefix=none",
            "--package",
            &format!("hfr-{name}"),
        ]);
        let output = tree.output().unwrap();
        let packages = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success() && !packages.contains("torch-sys"), "hfr-{name} needs:\n{packages}");
    }
}
