use hfr_align::{Error, FaceLocation, Frame};
use hfr_data::{Generator, Image, Look, Point, Portrait};
use proptest::prelude::*;

use crate::eyes;

fn drawn(width: usize, height: usize, level: impl Fn(f32, f32) -> f32) -> Image {
    let values: Vec<_> =
        (0..width * height).map(|index| level((index % width) as f32, (index / width) as f32)).collect();
    Image::from_values(width, height, 1, &values)
}

/// The centre of the brightness in some columns.
fn bright_spot(image: &Image, columns: std::ops::Range<usize>) -> Point {
    let lit = image
        .values()
        .into_iter()
        .enumerate()
        .map(|(index, value)| (index % image.width(), index / image.width(), value));
    let add = |(sum_x, sum_y, total), (x, y, value): (usize, usize, f32)| {
        (sum_x + value * x as f32, sum_y + value * y as f32, total + value)
    };
    let (x, y, total) = lit.filter(|(x, ..)| columns.contains(x)).fold((0.0, 0.0, 0.0), add);
    Point { x: x / total, y: y / total }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn eyes_land_on_the_frames_at_any_scale_and_turn(half in 18f32..200.0, turn in -3.1f32..3.1, x in 295f32..305.0) {
        let (down, across) = (half * turn.sin(), half * turn.cos());
        let given = eyes([x - across, 300.0 - down, x + across, 300.0 + down]);
        let spot = |eye: Point, x: f32, y: f32| (1.0 - (x - eye.x).hypot(y - eye.y) / (0.3 * half)).max(0.0);
        let image = drawn(601, 603, |x, y| 255.0 * (spot(given.left, x, y) + spot(given.right, x, y)));
        let frame = Frame::default();
        let face = frame.warp(&image, given).unwrap();
        for (found, wanted) in [(bright_spot(&face, 0..100), frame.eyes.left), (bright_spot(&face, 100..200), frame.eyes.right)] {
            prop_assert!((found.x - wanted.x).hypot(found.y - wanted.y) < 0.1, "{found:?}");
        }
    }
}

#[test]
fn fine_hatching_shrinks_to_an_even_grey() {
    let hatching = drawn(1400, 1600, |x, _| 255.0 * (x % 2.0));
    for distance in [140.0, 148.0, 230.0, 400.0] {
        let face = Frame::default().warp(&hatching, eyes([500.0, 750.0, 500.0 + distance, 755.0])).unwrap();
        let worst = face.pixels().iter().map(|pixel| pixel.abs_diff(128)).max().unwrap();
        assert!(worst < 25, "off by {worst} with eyes {distance} apart");
    }
}

#[test]
fn a_shift_copies_colour_and_repeats_the_edge() {
    let image = Image::new(100, 4, 3, (0..1200).map(|index| (index % 251) as u8).collect());
    let face = Frame::default().warp(&image, eyes([10.0, 1.0, 84.0, 1.0])).unwrap();
    assert_eq!(face.crop(53..153, 111..115), image);
    assert_eq!(face.crop(0..1, 0..1), image.crop(0..1, 0..1));
    assert_eq!(face.crop(199..200, 249..250), image.crop(99..100, 3..4));
}

#[test]
fn reframing_follows_the_resolution_and_refuses_other_shapes() {
    let ramp = |scale: f32| {
        drawn((200.0 * scale) as usize, (250.0 * scale) as usize, |x, y| (x + y + 1.0) / scale / 2.0)
    };
    let own = Frame { eyes: eyes([75.0, 125.0, 125.0, 125.0]), ..Frame::default() };
    let square = Frame { width: 250, ..own };
    let [small, large] = [1.0, 3.0].map(|scale| Frame::default().reframe(&ramp(scale), &own).unwrap());
    assert!(small.pixels().iter().zip(large.pixels()).all(|(a, b)| a.abs_diff(*b) <= 1));
    assert_eq!(own.reframe(&ramp(1.0), &own).unwrap(), ramp(1.0));
    assert!(matches!(Frame::default().reframe(&ramp(1.0), &square), Err(Error::NotFramed { .. })));
}

#[test]
fn degenerate_eyes_and_frames_are_errors() {
    let image = drawn(100, 100, |x, _| x);
    for bad in [
        [50.0; 4],
        [0.3, 0.4, 0.7, 0.4],
        [f32::NAN, 1.0, 50.0, 1.0],
        [30.0, 40.0, 170.0, 40.0],
        [-1.0, -1.0, 60.0, 40.0],
    ] {
        assert!(matches!(Frame::default().warp(&image, eyes(bad)), Err(Error::Eyes { .. })), "{bad:?}");
    }
    let frame = Frame::default();
    for bad in [
        Frame { width: 0, ..frame },
        Frame { height: 1 << 20, ..frame },
        Frame { eyes: eyes([137.0, 112.0, 63.0, 112.0]), ..frame },
    ] {
        assert_eq!(bad.warp(&image, eyes([30.0, 40.0, 70.0, 40.0])), Err(Error::Frame(bad)));
    }
}

#[test]
fn given_eyes_on_a_white_on_black_drawing_cut_its_twin_on_paper() {
    for (subject, look) in (0..8).flat_map(|subject| Look::ALL.map(|look| (subject, look))) {
        let Portrait { image, eyes } = Generator::new(0).framed(subject, look, 0);
        let cut = |image: &Image, inverted| {
            Frame::ARCFACE.cut(image, &FaceLocation::given(image, eyes, inverted)).unwrap()
        };
        let twin = Frame::ARCFACE.warp(&image, eyes).unwrap();
        let is_twin = |face: Image| face.pixels().iter().zip(twin.pixels()).all(|(a, b)| a.abs_diff(*b) <= 1);
        assert!(is_twin(cut(&image, None)) && is_twin(cut(&image.inverted(), Some(true))));
        assert!(look != Look::Sketch || is_twin(cut(&image.inverted(), None)), "{subject}");
        assert!(!is_twin(cut(&image.inverted(), Some(false))));
    }
}

#[test]
fn a_face_a_few_pixels_wide_is_not_cut() {
    let (image, face) = (drawn(100, 100, |x, _| x), eyes([40.0, 40.0, 46.0, 40.0]).into());
    assert_eq!(Frame::default().cut(&image, &face), Err(Error::TooSmall { eye_distance: 6.0 }));
}
