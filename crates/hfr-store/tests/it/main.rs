//! The store through its public API.

mod cache;
mod container;
mod corrections;
mod gallery;
mod migration;
mod narrowing;
mod pooling;
mod rebuilding;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use hfr_store::{Details, Enrollment, Gallery, Key, Matrix, NewImage, Stored};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const DIMENSIONS: usize = 24;

fn gallery_in(folder: &Path) -> Gallery {
    let model = folder.join("trained.hfr");
    fs::write(&model, "model").unwrap();
    Gallery::open_or_create(&folder.join("gallery"), &model, &[1; 32], DIMENSIONS).unwrap()
}

fn template(seed: u64) -> Vec<f32> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    (0..DIMENSIONS).map(|_| random.random_range(-1.0..1.0)).collect()
}

fn add(gallery: &mut Gallery, images: &[(String, u64)]) -> Vec<bool> {
    let templates: Vec<_> = images.iter().map(|&(_, seed)| template(seed)).collect();
    let images = images.iter().zip(&templates);
    let images = images.map(|((subject, seed), template)| NewImage {
        subject,
        path: "a.png",
        digest: Key::of(seed),
        template,
    });
    gallery.add(&images.collect::<Vec<_>>()).unwrap()
}

fn people(range: std::ops::Range<u64>) -> Vec<(String, u64)> {
    range.map(|seed| (format!("person-{seed:04}"), seed)).collect()
}

/// Stores the template of `seed` as the file `file`, in place of the files `replaces`.
fn put(
    gallery: &mut Gallery,
    subject: &str,
    file: u64,
    seed: u64,
    details: &Details,
    replaces: &[u64],
) -> Stored {
    let image = NewImage { subject, path: "a.png", digest: Key::of(&file), template: &template(seed) };
    let replaces = &Vec::from_iter(replaces.iter().map(Key::of));
    gallery.put(&[Enrollment { image, details, replaces }]).unwrap()[0]
}

fn bytes(template: &[f32]) -> Vec<u8> {
    template.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn on_disk(folder: &Path, needle: &[u8]) -> bool {
    let files = fs::read_dir(folder.join("gallery")).unwrap();
    let mut contents = files.map(|file| fs::read(file.unwrap().path()).unwrap());
    contents.any(|bytes| bytes.windows(needle.len()).any(|run| run == needle))
}

/// A search gives what scoring every row of [`hfr_store::pool`] gives, for subjects with these templates' seeds.
fn assert_ranks_as_pooled(gallery: &Gallery, subjects: &BTreeMap<String, Vec<u64>>) {
    let templates = Matrix::from_rows(subjects.values().flatten().map(|&seed| template(seed)));
    let mut next = 0..;
    let rows = Vec::from_iter(subjects.values().map(|seeds| next.by_ref().take(seeds.len()).collect()));
    let (pooled, names) = (hfr_store::pool(&templates, &rows), Vec::from_iter(subjects.keys()));
    let probes = Matrix::from_rows((90_000..90_005).map(template));
    for (probe, hits) in probes.iter_rows().zip(gallery.search(&probes, 10).unwrap()) {
        let scores = Vec::from_iter(pooled.iter_rows().map(|row| hfr_linalg::dot(probe, row)));
        let expected = hfr_linalg::top_k(&scores, 10).into_iter().map(|hit| (names[hit.index], hit.score));
        assert_eq!(
            Vec::from_iter(hits.iter().map(|hit| (&hit.subject.name, hit.score))),
            Vec::from_iter(expected)
        );
    }
}
