//! Trains on generated faces, enrolls other people's photos, and searches them with a sketch.

use hfr::{FaceFiles, Gallery, Reading, Recipe, Runtime, Side};
use hfr_data::{Canvas, Generator, Look};

#[allow(clippy::print_stdout, reason = "an example shows its result")]
fn main() -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let [train, test, model, gallery] =
        ["train", "test", "model.hfr", "gallery"].map(|name| scratch.path().join(name));
    let (generator, looks) = (Generator::new(0), [Look::Photo, Look::Sketch]);
    generator.write(&train, 0..60, &looks, Canvas::Unaligned)?;
    generator.write(&test, 60..100, &looks, Canvas::Unaligned)?;

    let (runtime, reading) = (Runtime::default(), Reading::default());
    FaceFiles::open(&train, &reading)?.train(&runtime, &Recipe::open("classic")?, None, 0)?.save(&model)?;

    let mut gallery = Gallery::open_or_create(&runtime, gallery, model)?;
    let photos = gallery.model().inputs(Side::Reference, &[&test], &reading)?;
    gallery.enroll(&runtime, &photos, |batch| assert!(batch.skipped.is_empty()))?;

    let sketch = gallery.model().inputs(Side::Probe, &[test.join("sketches/person-0075.png")], &reading)?;
    println!("{}", gallery.search(&runtime, &sketch, 5)?.table());
    Ok(())
}
