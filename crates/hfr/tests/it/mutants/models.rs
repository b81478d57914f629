//! Models of every matcher, and saved synthesizers of every method.

use hfr::{Model, Synthesizer};
use rand::Rng;

use super::specimens::Stored;
use super::{alter, fuzz, rounds};

pub const PIXELS: &str = "features.pixels = { left = 0.3, right = 0.6, top = 0.3, bottom = 0.5 }";
const REGIONS: &str = "matcher.regional = { channels = 4, rows = 2, columns = 2, template = 12 }";

fn fuzz_stored<T: Stored>(name: &str, settings: &str, rounds: u64) {
    let specimen = T::specimen(settings);
    let sound = T::payload(&specimen).unwrap();
    T::try_payload(&sound, tempfile::tempdir().unwrap().path()).unwrap();
    let fields = alter::fields::<T>(&sound);
    fuzz(name, rounds, move |random, folder| {
        if random.random_ratio(1, 3) {
            let mut payload = sound.clone();
            alter::bytes(&mut payload, &fields, random);
            return T::try_payload(&payload, folder);
        }
        loop {
            let mut tree = specimen.clone();
            (0..random.random_range(1..=2)).for_each(|_| alter::tree(&mut tree, random));
            if let Some(payload) = T::payload(&tree).ok().filter(|payload| *payload != sound) {
                return T::try_payload(&payload, folder);
            }
        }
    });
}

macro_rules! specimens {
    ($stored:ty, $rounds:expr, $($name:ident: $settings:literal,)*) => {$(
        #[test]
        fn $name() {
            fuzz_stored::<$stored>(stringify!($name), &format!($settings), $rounds);
        }
    )*};
}

specimens! {
    Model, rounds(),
    cosine: "[[branch]]\nfeatures.gabor = {{}}\nmatcher.cosine = {{}}",
    ajl: "[[branch]]\nfeatures.hog.cell = 16\npca = 5\nmatcher.ajl = {{ shrinkage.fixed = 0.1, rounds = 2 }}",
    jdl: "[[branch]]\n{PIXELS}\nmatcher.jdl = {{ atoms = 4, distance = 'euclidean' }}",
    jdl_patch: "[[branch]]\n{PIXELS}\nmatcher.jdl-patch = {{ patch = 4, overlap = 1, atoms = 4 }}",
    cdl: "[[branch]]\n{PIXELS}\nmatcher.cdl = {{ atoms = 4, rounds = 2 }}",
    cca_and_pls: "[[branch]]\n{PIXELS}\nmatcher.cca = {{}}\n[[branch]]\n{PIXELS}\nmatcher.pls = {{}}",
    mvda: "[[branch]]\nfeatures.surf.scale = 1\npca = 5\nmatcher.mvda = {{}}",
    nlda: "[[branch]]\n{PIXELS}\nmatcher.nlda = {{}}",
    regional: "[[branch]]\nfeatures.sift.cell = 6\n{REGIONS}\n[[branch]]\nfeatures.sift.cell = 8\n{REGIONS}",
    redrawn: "redraw.method.lle = {{}}\n[[branch]]\n{PIXELS}\nmatcher.cosine = {{}}",
}

specimens! {
    Synthesizer, rounds() / 2,
    rslcr: "method.rslcr = {{ patches = {{ size = 8, overlap = 2 }}, samples = 10, nearest = 5 }}",
    lle: "method.lle = {{}}",
    mrf: "method.mrf = {{}}",
    mwf: "method.mwf = {{}}",
    sfs: "method.sfs = {{}}",
    sre: "method.sre = {{ atoms = 4, samples = 100 }}",
    svr: "method.svr = {{ clusters = 2, samples = 100 }}",
}

#[cfg(feature = "torch")]
specimens! {
    Synthesizer, rounds() / 10,
    pix2pix: "method.pix2pix.steps = 1",
}
