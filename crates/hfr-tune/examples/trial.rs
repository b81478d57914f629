#![allow(missing_docs)]
use hfr_data::Image;
use hfr_features::*;
use hfr_synth::{Fit, Synthesizer};
use hfr_tune::*;
fn knob(n: &str, a: f64) -> f64 { std::env::var(n).map_or(a, |t| t.parse().unwrap()) }
fn load(n: &str) -> Vec<Image> { std::fs::read(format!("{n}.u8")).unwrap().chunks(112 * 112).map(|c| Image::new(112, 112, 1, c.to_vec())).collect() }
fn save(n: &str, i: &[Image]) { std::fs::write(format!("{n}.u8"), i.iter().flat_map(|i| i.pixels()).copied().collect::<Vec<_>>()).unwrap() }
fn main() {
    let a: Vec<String> = std::env::args().collect();
    let (set, out) = (&a[2], &a[3]);
    if a[1] == "cut" {
        let det = hfr_align::Detector::new(&std::fs::read("/work/shared/models/face_detection_yunet_2023mar.onnx").unwrap()).unwrap();
        let frame = OnnxNetwork::open("/work/shared/models/mobilefacenet.onnx".as_ref()).unwrap().input_format(FaceNetInput::Auto).unwrap().frame;
        let cut = |l: &str| { let i = Image::open(l).unwrap(); det.eyes(&i).map_or(Image::new(112, 112, 1, vec![0; 12544]), |e| frame.warp(&i.grey(), e).unwrap()) };
        return save(out, &std::fs::read_to_string(set).unwrap().lines().map(cut).collect::<Vec<_>>());
    }
    let (photos, probes) = (load(&format!("{set}-photo")), load(&format!("{set}-probe")));
    let who: Vec<usize> = std::fs::read_to_string(format!("{set}.txt")).unwrap().lines().map(|l| l.parse().unwrap()).collect();
    if a[1] == "synth" {
        let pairs = hfr_synth::Pairs { sources: photos.iter().collect(), targets: probes.iter().collect(), subjects: who };
        let lfw = load("lfw");
        let lfw: Vec<_> = lfw.iter().take(knob("N", 1e9) as usize).collect();
        let drawn = if a[4] == "pix2pix" {
            hfr_synth::Pix2pix { steps: Some(knob("STEPS", 3000.) as u64), l1_weight: knob("L1", 100.), ..Default::default() }.fit(&pairs, 0).unwrap().synthesize(&lfw)
        } else {
            let patches = hfr_synth::Patches { size: knob("SIZE", 12.) as usize, overlap: knob("OVER", 6.) as usize };
            a[4].parse::<hfr_synth::Method>().unwrap().with_patches(patches).fit(&pairs, 0).unwrap().synthesize(&lfw)
        };
        return save(out, &drawn.unwrap());
    }
    let mut net = OnnxNetwork::open("/work/shared/models/mobilefacenet.onnx".as_ref()).unwrap();
    let mut embed = a.get(4).cloned().unwrap_or_default();
    if a[1] == "tune" {
        let lfw = load("lfw");
        let drawn: Vec<_> = a[4..].iter().map(|n| load(n)).collect();
        let examples = Examples {
            real: (0..who.len()).map(|i| Pair { photo: &photos[i], probe: &probes[i], subject: who[i] }).collect(),
            synthesized: drawn.iter().flat_map(|d| d.iter().zip(&lfw).enumerate().map(|(i, (probe, photo))| Pair { photo, probe, subject: 10000 + i })).collect(),
        };
        let params = TuneParams { steps: knob("STEPS", 400.) as u64, batch: knob("BATCH", 16.) as usize, rate: knob("RATE", 0.004), bend: knob("BEND", 0.03) as f32, spliced_share: knob("SPLICE", 0.5), synthesized_share: knob("SYN", 0.5), inner_weight: knob("INNER", 1.), ..Default::default() };
        let bytes = Tuning { network: &net, input: FaceNetInput::Auto, params: &params, examples: &examples, seed: 0, gpu: None }.run().unwrap();
        std::fs::write(format!("{out}.onnx"), &bytes).unwrap();
        net = OnnxNetwork::from_bytes("t", &bytes).unwrap();
        embed = format!("{set}-val-probe");
    }
    let m = FaceNet::new(&net, &FaceNetParams::embedding_only(true)).unwrap().extract(&load(&embed).iter().collect::<Vec<_>>()).unwrap();
    std::fs::write(format!("{out}.f32"), m.as_slice().iter().flat_map(|v| v.to_le_bytes()).collect::<Vec<_>>()).unwrap();
}
