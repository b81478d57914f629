use std::fs;

use tch::Tensor;

use super::adam::Adam;
use super::design::Design;
use super::examples::Example;
use super::folder::Checkpoint;
use super::networks::{Discriminator, Generator};
use super::run::Run;
use super::trainer::Trainer;
use super::*;
use crate::{Fit, Synthesizer};

/// Colour stripes of a size that no stride divides, and their grey negatives.
struct Stripes {
    sources: Vec<Image>,
    targets: Vec<Image>,
}

impl Stripes {
    fn new() -> Self {
        let source = |subject: usize| {
            let level = |index: usize| (index / 3 % 29 / (3 + subject) % 2 * 150 + index % 3 * 20 + 30) as u8;
            Image::new(29, 35, 3, (0..29 * 35 * 3).map(level).collect())
        };
        let sources: Vec<Image> = (0..4).map(source).collect();
        Self { targets: sources.iter().map(|source| negative(&source.grey())).collect(), sources }
    }

    fn pairs(&self) -> Pairs<'_> {
        Pairs {
            sources: self.sources.iter().collect(),
            targets: self.targets.iter().collect(),
            subjects: vec![0, 1, 2, 3],
        }
    }
}

fn negative(image: &Image) -> Image {
    Image::new(
        image.width(),
        image.height(),
        image.channels(),
        image.pixels().iter().map(|level| !level).collect(),
    )
}

fn short(steps: u64) -> Pix2pix {
    Pix2pix { steps: Some(steps), ..Pix2pix::default() }
}

fn folder_of(job: &Job, parent: &tempfile::TempDir) -> Folder {
    Folder::create(parent.path(), job.size.name(), job.fingerprint()).unwrap()
}

#[test]
fn training_steps_equal_pytorchs() -> Result<()> {
    hfr_torch::set_threads(1);
    let noise = |count: usize, salt: usize, scale: f32| -> Vec<f32> {
        (salt..salt + count)
            .map(|i| scale * (((i * i * 31 + i * 17) % 2001) as f32 - 1000.0) / 1000.0)
            .collect()
    };
    let paper = Design::of(Pix2pixSize::Paper);
    let design =
        Design { generator: &[4, 6, 8, 8], discriminator: &[4, 6, 8], halvings: 2, dropouts: 0, ..paper };
    let (generator, discriminator) = (Generator::new(&design, 3, 1), Discriminator::new(&design, 3, 1));
    let [generator_adam, discriminator_adam] = [&generator.layout, &discriminator.layout]
        .map(|layout| Adam::new(layout, &noise(layout.count(), 0, 0.2), Device::Cpu));
    let mut trainer = Trainer {
        generator,
        discriminator,
        generator_adam: generator_adam?,
        discriminator_adam: discriminator_adam?,
        l1_weight: 2.0,
    };
    let [source, target] = [(3, 1), (1, 500)]
        .map(|(channels, salt)| Tensor::from_slice(&noise(channels * 1024, salt, 1.0)).view([1, -1, 32, 32]));
    let example = Example { source, target, guide: None };
    let mut losses = Vec::new();
    for step in 0..3 {
        losses.extend(weights::values(&trainer.step(
            &example,
            step,
            [0.01, 0.02],
            &mut Stream::Step(step).of(0),
        )?)?);
    }
    let expected = include_str!("../../../tests/fixtures/pix2pix.txt").split_whitespace();
    let expected: Vec<f32> = expected.map(|loss| loss.parse().unwrap()).collect();
    assert_eq!(losses.len(), expected.len());
    assert!(losses.iter().zip(&expected).all(|(ours, theirs)| (ours - theirs).abs() < 1e-4), "{losses:?}");
    Ok(())
}

#[test]
fn the_paper_size_has_the_authors_weights_and_runs() {
    let design = Design::of(Pix2pixSize::Paper);
    let thousands = |count: usize| (count + 500) / 1000;
    assert_eq!(thousands(Generator::new(&design, 3, 3).layout.count()), 54_414);
    assert_eq!(thousands(Discriminator::new(&design, 3, 3).layout.count()), 2_769);

    let stripes = Stripes::new();
    let model = Pix2pix { size: Some(Pix2pixSize::Paper), ..short(1) }.fit(&stripes.pairs(), 0).unwrap();
    let synthesized = model.synthesize(&stripes.pairs().sources[..2]).unwrap();
    assert_eq!((synthesized[0].width(), synthesized[0].height(), synthesized[0].channels()), (29, 35, 1));
    assert_ne!(synthesized[0], synthesized[1]);
}

#[test]
fn the_loss_falls_and_is_logged_with_samples() {
    let (stripes, parent) = (Stripes::new(), tempfile::tempdir().unwrap());
    let (pairs, params) = (stripes.pairs(), Pix2pix { folder: Some(parent.path().into()), ..short(200) });
    let synthesized = params.fit(&pairs, 0).unwrap().synthesize(&pairs.sources).unwrap();
    for (synthesized, target) in synthesized.iter().zip(&pairs.targets) {
        let error: f32 = synthesized.values().iter().zip(target.values()).map(|(a, b)| (a - b).abs()).sum();
        assert!(error / (29.0 * 35.0) < 15.0, "{error}");
    }

    let folder = folder_of(&Job::new(&params, &pairs, [3, 1], 0), &parent).path;
    let log = fs::read_to_string(folder.join("losses.csv")).unwrap();
    let l1: Vec<f32> =
        log.lines().skip(1).map(|line| line.rsplit(',').next().unwrap().parse().unwrap()).collect();
    assert!(l1[l1.len() - 1] < l1[0] / 3.0, "{log}");
    assert_eq!(Image::open(folder.join("samples-000200.png")).unwrap().width(), 3 * 29);
}

#[test]
fn a_resumed_training_equals_an_unbroken_one() -> Result<()> {
    let (stripes, parent) = (Stripes::new(), tempfile::tempdir().unwrap());
    let (pairs, params) = (stripes.pairs(), Pix2pix { folder: Some(parent.path().into()), ..short(30) });
    let unbroken = short(30).fit(&pairs, 0).unwrap();

    let job = Job::new(&params, &pairs, [3, 1], 0);
    let (mut run, folder) = (Run::new(&job, None)?, folder_of(&job, &parent));
    run.advance()?;
    run.advance()?;
    folder.save(&run.checkpoint()?)?;
    assert_eq!(params.fit(&pairs, 0).unwrap(), unbroken);
    assert!(!folder.path.join("samples-000006.png").exists(), "the first steps were taken again");
    assert!(folder.path.join("samples-000009.png").exists());
    assert_eq!(fs::read_to_string(folder.path.join("losses.csv")).unwrap().lines().count(), 11);

    assert!(matches!(folder.load(), Some(Checkpoint::Finished { .. })));
    assert_eq!(params.fit(&pairs, 0).unwrap(), unbroken);
    Ok(())
}

#[test]
fn damaged_and_foreign_checkpoints_are_ignored() {
    let (stripes, parent) = (Stripes::new(), tempfile::tempdir().unwrap());
    let (pairs, params) = (stripes.pairs(), Pix2pix { folder: Some(parent.path().into()), ..short(2) });
    let [own, foreign] = [0, 1]
        .map(|seed| folder_of(&Job::new(&params, &pairs, [3, 1], seed), &parent).path.join("checkpoint.bin"));
    let expected = params.fit(&pairs, 0).unwrap();
    assert_ne!(params.fit(&pairs, 1).unwrap(), expected);
    let whole = fs::read(&own).unwrap();
    let mut flipped = whole.clone();
    flipped[1000] ^= 1;
    for bytes in [&[][..], &whole[..1000], &flipped, &fs::read(foreign).unwrap()] {
        fs::write(&own, bytes).unwrap();
        assert_eq!(params.fit(&pairs, 0).unwrap(), expected);
    }
}

#[test]
fn a_subjects_own_target_has_no_influence() {
    let mut stripes = Stripes::new();
    let before = short(5).synthesize_held_out(&stripes.pairs(), 0).unwrap();
    stripes.targets[2] = negative(&stripes.targets[2]);
    let after = short(5).synthesize_held_out(&stripes.pairs(), 0).unwrap();
    assert_eq!(before[2], after[2]);
    assert_ne!(before, after);
}

#[test]
fn results_do_not_depend_on_threads_batches_or_saving() {
    let stripes = Stripes::new();
    let pairs =
        Pairs { sources: stripes.pairs().targets, targets: stripes.pairs().sources, ..stripes.pairs() };
    let [alone, side_by_side] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| short(10).synthesize_held_out(&pairs, 0).unwrap())
    });
    assert_eq!(alone, side_by_side);
    assert_eq!(alone[0].channels(), 3);

    let (model, format) = (short(5).fit(&pairs, 0).unwrap(), bincode::config::standard());
    let bytes = bincode::serde::encode_to_vec(&model, format).unwrap();
    let (loaded, _): (Pix2pixModel, _) = bincode::serde::decode_from_slice(&bytes, format).unwrap();
    assert_eq!(
        loaded.synthesize(&[&pairs.sources[3].rgb()]).unwrap(),
        model.synthesize(&pairs.sources).unwrap()[3..]
    );
    assert!(model.synthesize(&[]).unwrap().is_empty());
}

#[test]
fn bad_input_is_rejected_and_the_least_is_accepted() {
    let pixel = Image::new(1, 1, 1, vec![128]);
    let pairs = Pairs { sources: vec![&pixel], targets: vec![&pixel], subjects: vec![0] };
    let model = short(3).fit(&pairs, 0).unwrap();
    assert_eq!(model.synthesize(&[&pixel]).unwrap()[0].pixels().len(), 1);

    let refusal = |params: Pix2pix| params.fit(&pairs, 0).unwrap_err().to_string();
    assert!(refusal(short(0)).contains("`steps` is 0"));
    assert!(refusal(Pix2pix { l1_weight: f64::NAN, ..short(1) }).contains("`l1-weight` is NaN"));
    let file = tempfile::NamedTempFile::new().unwrap();
    assert!(refusal(Pix2pix { folder: Some(file.path().into()), ..short(1) }).starts_with("cannot write"));
    assert!(model.synthesize(&[&pixel.resize(2, 2)]).unwrap_err().to_string().contains("is 2x2"));
    let damaged = Pix2pixModel { colour_source: true, ..model };
    assert!(damaged.synthesize(&[&pixel]).unwrap_err().to_string().contains("damaged"));
}

#[test]
fn the_size_follows_the_device_unless_given() {
    assert_eq!(Pix2pix::default().on(Device::Cpu).size, Some(Pix2pixSize::Compact));
    assert_eq!(Pix2pix::default().on(Device::Cuda(0)).resolved_steps(88), 200 * 88);
    let compact = Pix2pix { size: "compact".parse().ok(), ..Pix2pix::default() };
    assert_eq!(compact.on(Device::Cuda(0)).resolved_size().name(), "pix2pix-compact");
}
