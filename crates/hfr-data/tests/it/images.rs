use std::fs;
use std::path::{Path, PathBuf};

use hfr_data::{Image, ImageError, Point};
use proptest::prelude::*;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/images").join(name)
}

fn fixtures() -> Vec<(String, Vec<u8>)> {
    let files = fs::read_dir(fixture("")).unwrap().map(Result::unwrap);
    let mut files: Vec<_> =
        files.map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap())).collect();
    files.sort();
    assert!(files.len() > 40);
    files
}

#[test]
fn every_variant_decodes_as_its_clean_twin() {
    for (name, bytes) in fixtures() {
        let twin =
            Image::open(fixture(if name.starts_with("grey") { "grey.png" } else { "colour.png" })).unwrap();
        let image = Image::decode(&bytes).unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(format!("{image:?}"), format!("{twin:?}"), "{name}");
        let worst = image.pixels().iter().zip(twin.pixels()).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
        let is_jpeg = bytes.starts_with(b"\xFF\xD8");
        assert!(
            worst <= if is_jpeg { 4 } else { u8::from(name.contains("cmyk")) },
            "{name} is off by {worst}"
        );
    }
}

#[test]
fn a_file_cut_anywhere_is_refused_or_has_lost_no_pixel() {
    for (name, bytes) in fixtures() {
        let whole = Image::decode(&bytes).unwrap();
        for length in 0..bytes.len() {
            match Image::decode(&bytes[..length]) {
                Ok(image) => assert!(image == whole, "{name} cut to {length} of {} bytes", bytes.len()),
                Err(error) => assert!(!error.to_string().contains('\n')),
            }
        }
    }
}

#[test]
fn a_thumbnail_does_not_pass_for_the_end_of_a_jpeg_and_a_trailer_does_no_harm() {
    let plain = fs::read(fixture("grey.jpg")).unwrap();
    let comment = [b"\xFF\xFE", &(plain.len() as u16 + 2).to_be_bytes()[..], &plain].concat();
    let bytes = [&plain[..2], &comment, &plain[2..]].concat();
    assert!(matches!(Image::decode(&bytes[..bytes.len() - 10]), Err(ImageError::Damaged(_))));
    assert_eq!(
        Image::decode(&[&bytes[..], b"\xFF\xDA video"].concat()).unwrap(),
        Image::decode(&plain).unwrap()
    );
}

fn scan(name: &str) -> Result<Image, ImageError> {
    Image::decode(&fs::read(fixture("../scans").join(name)).unwrap())
}

#[test]
fn further_pages_and_frames_are_not_passed_over() {
    assert!(matches!(scan("two-pages.tif"), Err(ImageError::SeveralPages { count: 2 })));
    for name in ["animation.gif", "animation.png", "animation.webp"] {
        assert!(matches!(scan(name), Err(ImageError::Animation)), "{name}");
    }
}

#[test]
fn oblong_pixels_become_square_and_positions_follow() {
    let twin = Image::open(fixture("grey.png")).unwrap();
    for name in ["oblong.tif", "oblong.png", "oblong.bmp", "oblong.jpg", "oblong-turned.png"] {
        let image = scan(name).unwrap();
        assert_eq!((image.width(), image.height()), (12, 16), "{name}");
        assert!(image.pixels().iter().zip(twin.pixels()).all(|(a, b)| a.abs_diff(*b) <= 7), "{name}");
        let (in_file, in_image) = (Point { x: 3.0, y: 2.0 }, Point { x: 3.0, y: 4.5 });
        assert_eq!(image.rgb().position_from_file(in_file), in_image);
        assert_eq!(image.position_in_file(in_image), in_file);
    }
}

#[test]
fn a_fax_is_read_in_either_bit_order() {
    for name in ["dots-fill-order-1.tif", "dots-fill-order-2.tif"] {
        assert_eq!(scan(name).unwrap(), scan("dots.png").unwrap(), "{name}");
    }
}

#[test]
fn a_hot_pixel_does_not_hide_the_depth_of_camera_data() {
    let levels = (0..40_000).map(|index| if index == 7 { u16::MAX } else { index % 256 * 16 });
    let bytes: Vec<u8> =
        b"P5 200 200 65535 ".iter().copied().chain(levels.flat_map(u16::to_be_bytes)).collect();
    assert_eq!(Image::decode(&bytes).unwrap().pixels()[5..9], [5, 6, 255, 8]);
}

#[test]
fn a_huge_image_is_refused_from_its_header() {
    let error = Image::decode(b"P5 20000 20000 255 ").unwrap_err();
    assert!(matches!(error, ImageError::TooManyPixels { width: 20000, height: 20000 }), "{error}");
}

#[test]
fn a_jpeg_too_short_for_its_size_is_refused_but_a_blank_one_is_not() {
    let mut bytes = fs::read(fixture("grey.jpg")).unwrap();
    let frame = bytes.windows(2).position(|marker| marker == b"\xFF\xC0").unwrap();
    bytes[frame + 5..][..4].fill(0x2F);
    assert!(matches!(Image::decode(&bytes), Err(ImageError::Damaged(_))));
    let blank = Image::new(2000, 2000, 1, vec![128; 4_000_000]);
    assert!(Image::decode(&blank.to_jpeg(1).unwrap()).unwrap() == blank);
}

#[test]
fn errors_name_the_file() {
    for path in [fixture("missing.png"), fixture("../make.py")] {
        assert!(Image::open(&path).unwrap_err().to_string().contains(path.to_str().unwrap()));
    }
}

#[test]
fn saved_images_come_back_the_same() {
    let folder = tempfile::tempdir().unwrap();
    for image in ["grey.png", "colour.png"].map(|name| Image::open(fixture(name)).unwrap()) {
        for name in ["new/a.png", "a.TIF", "a.bmp", "a.ppm", "a.webp"] {
            image.save(folder.path().join(name)).unwrap();
            assert_eq!(Image::open(folder.path().join(name)).unwrap(), image, "{name}");
        }
        assert_eq!(Image::decode(&image.to_png()).unwrap(), image);
        assert_eq!(Image::decode(&image.to_jpeg(90).unwrap()).unwrap().channels(), image.channels());
        assert!(image.save(folder.path().join("a.doc")).is_err());
    }
}

#[test]
fn damage_never_panics() {
    let files = fixtures();
    let config = ProptestConfig {
        cases: 2000,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    };
    proptest!(config, |(file in 0..files.len(), place: prop::sample::Index, byte: u8)| {
        let mut bytes = files[file].1.clone();
        *place.get_mut(&mut bytes) = byte;
        if let Ok(image) = Image::decode(&bytes) {
            prop_assert_eq!(image.pixels().len(), image.width() * image.height() * image.channels());
        }
    });
}
