//! Every experiment as a whole process, with generated faces standing in for its data sets.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::Result;
use hfr_data::{Canvas, Generator, Look};
use toml::Value;

use super::process::{Cost, Program};
use super::table::{Table, duration, machine};
use super::workload::{Workload, counted};
use crate::checkout::in_checkout;
use crate::experiment::Experiment;
use crate::sets::Sets;

const DISTRACTORS_PER_SUBJECT: usize = 10;
/// As on CUFSF. The default, a fixed number, would take the same time at both sizes and hide all else.
const PIX2PIX_STEPS_PER_SUBJECT: usize = 24;
/// Stands in for the demonstrations' sets, whose size is fixed.
const DRAWN: &str = "drawn";

pub fn at_two_sizes(work: &Workload, xtask: &Program) -> Result<Table> {
    let sets = Sets::new(work.runtime, work.scratch)?;
    let mut experiments = Experiment::all_in(&in_checkout("xtask/experiments"))?;
    experiments.retain(|experiment| !work.quick || sets.declared(&experiment.train.set).generated);
    let [small, large] = [20, work.size(200, 30)];
    let time = |count| at_size(work, xtask, &sets, &experiments, count);
    let row = |(experiment, costs): (&Experiment, (Cost, Cost))| {
        let cells = <[Cost; 2]>::from(costs).map(|cost| [duration(cost.seconds), cost.memory()]);
        [format!("`{}`", experiment.name)].into_iter().chain(cells.concat()).collect()
    };
    Ok(Table {
        name: "experiments",
        caption: format!("{} Small is {small} training subjects, and large {}.", machine(), counted(large)),
        headings: &["Experiment", "Small", "Memory", "Large", "Memory"],
        rows: experiments.iter().zip(time(small)?.into_iter().zip(time(large)?)).map(row).collect(),
    })
}

/// One split of each, in the order of a whole `reproduce` and like it on one cache, which starts empty.
fn at_size(
    work: &Workload,
    xtask: &Program,
    sets: &Sets,
    experiments: &[Experiment],
    count: usize,
) -> Result<Vec<Cost>> {
    let folder = work.scratch.join("experiments");
    let names: BTreeSet<&str> =
        experiments.iter().flat_map(Experiment::sets).map(|name| stand_in(sets, name)).collect();
    for (seed, name) in names.into_iter().enumerate() {
        let distracts = |experiment: &Experiment| experiment.distractors.iter().any(|some| some.set == name);
        // A few spare ones take the place of distractors that the detector refuses.
        let (subjects, looks) = match experiments.iter().any(distracts) {
            true => ((DISTRACTORS_PER_SUBJECT + 1) * count, vec![Look::Photo]),
            false => (2 * count, vec![Look::Photo, sets.declared(name).probe_look()?]),
        };
        draw(&folder.join("data").join(name), seed, subjects, &looks)?;
    }
    let read = |path: String| -> Result<toml::Table> {
        let mut table = toml::from_str(&fs::read_to_string(in_checkout(&path))?)?;
        set_pix2pix_steps(&mut table, PIX2PIX_STEPS_PER_SUBJECT * count);
        Ok(table)
    };
    let write = |name: &str, table: toml::Table| -> Result<String> {
        fs::write(folder.join(format!("{name}.toml")), toml::to_string(&table)?)?;
        Ok(format!("{name}.toml"))
    };
    let time = |Experiment { name, recipes, .. }: &Experiment| {
        let copy = |recipe: &String| write(recipe, read(format!("crates/hfr/recipes/{recipe}.toml"))?);
        let mut declared = read(format!("xtask/experiments/{name}.toml"))?;
        declared.insert("recipes".into(), recipes.iter().map(copy).collect::<Result<Vec<_>>>()?.into());
        resize(&mut declared, sets, count);
        let file = write(name, declared)?;
        xtask.measure(&folder, &format!("reproduce {file} --repeats 1 --data data --cache cache --out out"))
    };
    let costs = experiments.iter().map(time).collect::<Result<_>>()?;
    fs::remove_dir_all(folder)?;
    Ok(costs)
}

fn stand_in<'a>(sets: &Sets, name: &'a str) -> &'a str {
    if sets.declared(name).generated { DRAWN } else { name }
}

/// Half under `train` and half under `test`. With no manifest, the detector runs where it would on the real set.
fn draw(folder: &Path, seed: usize, subjects: usize, looks: &[Look]) -> Result<()> {
    // Sets must not share names, or they would be taken to share people.
    let first = 100_000 * seed;
    for (part, people) in [("train", 0..subjects / 2), ("test", subjects / 2..subjects)] {
        let people = first + people.start..first + people.end;
        Generator::new(0).write(folder.join(part), people, looks, Canvas::Framed)?;
        fs::remove_file(folder.join(part).join("manifest.csv"))?;
    }
    Ok(())
}

/// Points an experiment at the stand-ins, with `count` for each number of subjects.
fn resize(experiment: &mut toml::Table, sets: &Sets, count: usize) {
    // The stand-ins have one photo a person, and no manifest.
    if experiment.remove("other-photo").is_some() {
        experiment.retain(|key, _| !["group-by", "extras"].contains(&key));
    }
    for (key, sample) in experiment.iter_mut().filter_map(|(key, value)| Some((key, value.as_table_mut()?))) {
        let Some(set) = sample.get("set").and_then(Value::as_str) else { continue };
        sample.insert("set".into(), stand_in(sets, set).into());
        if key == "distractors" {
            sample.insert("images".into(), ((DISTRACTORS_PER_SUBJECT * count) as i64).into());
        } else if sample.get("subjects").is_none_or(Value::is_integer) {
            sample.insert("subjects".into(), (count as i64).into());
        }
    }
}

fn set_pix2pix_steps(table: &mut toml::Table, steps: usize) {
    for (key, value) in table {
        let values = match value {
            Value::Array(values) => values.as_mut_slice(),
            value => std::slice::from_mut(value),
        };
        for inner in values.iter_mut().filter_map(Value::as_table_mut) {
            if key == "pix2pix" {
                inner.insert("steps".into(), (steps as i64).into());
            } else {
                set_pix2pix_steps(inner, steps);
            }
        }
    }
}
