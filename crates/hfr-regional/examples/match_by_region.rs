//! Learns from 60 generated people, and matches the sketches of 40 others to their photos.

use hfr_data::{Generator, Image, Look};
use hfr_linalg::{Matrix, dot};
use hfr_regional::{Error, FeatureMap, Goal, Params, TrainingSet, View};

/// Each cell of a 10x8 grid holds its 5x5 pixels.
fn maps(faces: impl Iterator<Item = Image>) -> Vec<FeatureMap> {
    let cells = |face: Image| {
        let pixels = face.grey().resize(40, 50).values();
        let place = |cell: usize, pixel: usize| (cell / 8 * 5 + pixel / 5) * 40 + cell % 8 * 5 + pixel % 5;
        Vec::from_iter((0..2000).map(|index| pixels[place(index / 25, index % 25)]))
    };
    let values = Matrix::from_rows(faces.map(cells));
    vec![FeatureMap { rows: 10, columns: 8, channels: 25, channels_first: false, values }]
}

#[allow(clippy::print_stdout, reason = "an example shows its result")]
fn main() -> Result<(), Error> {
    let face = |person, look| Generator::new(0).framed(person, look, 0).image;
    let images =
        Vec::from_iter((0..60).flat_map(|person| [Look::Sketch, Look::Photo].map(|look| face(person, look))));
    let subjects = Vec::from_iter((0..images.len()).map(|image| image / 2));
    let pairs = Vec::from_iter((0..60).map(|person| [2 * person, 2 * person + 1]));
    let describe =
        |views: &[(usize, View)]| Ok(maps(views.iter().map(|&(image, view)| view.of(&images[image]))));
    let model = Params::default().fit::<Error>(
        TrainingSet { subjects: &subjects, pairs: &pairs, goal: Goal::SamePicture, seed: 0 },
        describe,
    )?;

    let embed = |look| model.embed(&maps((60..100).map(|person| face(person, look))));
    let (sketches, photos) = (embed(Look::Sketch)?, embed(Look::Photo)?);
    let is_found = |&person: &usize| {
        let score = |photo| dot(sketches.row(person), photos.row(photo));
        (0..40).all(|other| other == person || score(other) < score(person))
    };
    println!("{} of 40 sketches find their photo first", (0..40).filter(is_found).count());
    Ok(())
}
