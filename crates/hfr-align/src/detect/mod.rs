//! Finding the eyes of the one face in an image.

mod candidate;
mod network;
mod pupil;

use candidate::{Candidate, Landmarks};
use hfr_data::{Eyes, Image, Point};
use network::{GRAIN, Network};

use crate::similarity::{Similarity, at, centroid, distance};
use crate::warp::warp;
use crate::{Error, FaceLocation, Frame};

/// The looks taken until one finds a face: the image's longer side in the network's pixels, and the least
/// margin around it. The first suits portraits, the second tight crops, the others a small face on a large page.
const LOOKS: [(usize, usize); 4] = [(144, 8), (64, 32), (368, 8), (944, 8)];
/// A look that would enlarge the image more than this is passed over.
const MAX_ENLARGEMENT: usize = 3;
/// If the largest face is narrower than this in the network's pixels, others like it may have been missed.
const SURE_WIDTH: f32 = 28.0;

/// The upright view in which YuNet's landmarks are steadiest. Its eyes are symmetric about its middle.
const CLOSE_UP: Frame =
    Frame { width: 128, height: 128, eyes: Eyes { left: at(47.5, 52.5), right: at(79.5, 52.5) } };
/// A close-up is taken again, this many times at most, while it moves an eye by more than `SETTLED`.
const MAX_CLOSE_UPS: usize = 3;
const SETTLED: f32 = 0.12;

/// The eyes, in eye distances from the point between them.
const UNIT_EYES: Eyes = Eyes { left: at(-0.5, 0.0), right: at(0.5, 0.0) };
/// Where YuNet puts its landmarks in a close-up on average, in the same units: a little below the pupils.
const MEAN_LANDMARKS: Landmarks =
    [at(-0.5, 0.04), at(0.5, 0.04), at(0.0, 0.6), at(-0.42, 1.02), at(0.42, 1.02)];
const LANDMARK_WEIGHTS: [f32; 5] = [1.0, 1.0, 0.3, 0.5, 0.5];
/// Pupils are surer than YuNet's eyes, but nose and mouth still steady the scale of a freely drawn face.
const PUPIL_WEIGHTS: [f32; 5] = [1.0, 1.0, 0.15, 0.3, 0.3];

/// Finds faces with YuNet (Wu, Peng and Yu, 2023). One detector serves any number of threads.
///
/// ```no_run
/// use hfr_align::{Detector, Frame};
/// use hfr_data::Image;
///
/// let detector = Detector::new(&std::fs::read("face_detection_yunet_2023mar.onnx")?)?;
/// let face = detector.align(&Image::open("scan.tif")?, &Frame::default())?;
/// face.save("aligned.png")?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Detector {
    network: Network,
}

/// The face that an image is of.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Located {
    /// Where it is.
    pub face: FaceLocation,
    /// How many smaller faces were seen beside it.
    pub others: usize,
}

impl Detector {
    /// Loads the bytes of YuNet's ONNX file.
    pub fn new(onnx: &[u8]) -> Result<Self, Error> {
        Ok(Self { network: Network::load(onnx)? })
    }

    /// The eyes of the image's face, which must be clearly the largest one and roughly upright.
    ///
    /// Colour is not looked at, so a photo and its grey copy give the same eyes.
    pub fn eyes(&self, image: &Image) -> Result<Eyes, Error> {
        Ok(self.locate(image)?.face.eyes)
    }

    /// Every face, the largest first.
    pub fn faces(&self, image: &Image) -> Result<Vec<FaceLocation>, Error> {
        let (image, mut found) = (image.grey(), Vec::<FaceLocation>::new());
        for (side, margin) in LOOKS {
            for face in self.look(&image, side, margin)?.0 {
                match self.examine(&image, face.landmarks) {
                    Ok(face) if !found.iter().any(|other| other.is_same_face(&face)) => found.push(face),
                    Ok(_) | Err(Error::NoFace) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        found.sort_by(|a, b| b.eye_distance().total_cmp(&a.eye_distance()));
        Ok(found)
    }

    /// The clearly largest face.
    pub fn locate(&self, image: &Image) -> Result<Located, Error> {
        let image = image.grey();
        let (mut unsure, mut verdict) = (None, Error::NoFace);
        let size = (image.width(), image.height());
        for (side, margin) in
            LOOKS.into_iter().filter(|&(side, _)| side <= MAX_ENLARGEMENT * size.0.max(size.1))
        {
            let (faces, scale) = self.look(&image, side, margin)?;
            // An enlarged image shows nothing new.
            let sure = scale <= 1.0 || faces.iter().any(|face| face.width() >= SURE_WIDTH * scale);
            let chosen = candidate::choose(&faces, size, |face| self.examine(&image, face.landmarks));
            match chosen.map(|face| Located { face, others: faces.len() - 1 }) {
                Ok(eyes) if sure => return Ok(eyes),
                Ok(eyes) => unsure = Some(eyes),
                Err(Error::NoFace) => {}
                Err(several @ Error::SeveralFaces { .. }) if !sure => (unsure, verdict) = (None, several),
                Err(error) => return Err(error),
            }
        }
        unsure.ok_or(verdict)
    }

    /// The image's face, warped to a frame.
    pub fn align(&self, image: &Image, frame: &Frame) -> Result<Image, Error> {
        frame.warp(image, self.eyes(image)?)
    }

    /// The faces seen with the image scaled to `side`, and the image's pixels for each of the network's.
    fn look(&self, image: &Image, side: usize, margin: usize) -> Result<(Vec<Candidate>, f32), Error> {
        let scale = image.width().max(image.height()) as f32 / side as f32;
        let padded =
            |length: usize| ((length as f32 / scale).round() as usize + 2 * margin).next_multiple_of(GRAIN);
        let (width, height) = (padded(image.width()), padded(image.height()));
        let middle = |width: usize, height: usize| at((width - 1) as f32 / 2.0, (height - 1) as f32 / 2.0);
        let to_image =
            Similarity::through(scale, 0.0, middle(width, height), middle(image.width(), image.height()));
        let faces = self.network.faces(&warp(image, to_image, width, height))?;
        Ok((faces.iter().map(|face| face.mapped(&to_image)).collect(), scale))
    }

    /// Pins down the eyes of a face roughly found. What shows no face in close-up was none.
    fn examine(&self, image: &Image, mut landmarks: Landmarks) -> Result<FaceLocation, Error> {
        let mut eyes = fit(MEAN_LANDMARKS, landmarks, LANDMARK_WEIGHTS)?;
        for _ in 0..MAX_CLOSE_UPS {
            landmarks = self.close_up(image, eyes)?;
            let before = std::mem::replace(&mut eyes, fit(MEAN_LANDMARKS, landmarks, LANDMARK_WEIGHTS)?);
            let moved = distance(before.left, eyes.left).max(distance(before.right, eyes.right));
            if moved <= SETTLED * distance(eyes.left, eyes.right) {
                break;
            }
        }
        let with_eyes = |Eyes { left, right }, [_, _, nose, mouth_left, mouth_right]: Landmarks| {
            [left, right, nose, mouth_left, mouth_right]
        };
        let landmarks = with_eyes(pupil::refine(image, eyes), landmarks);
        let eyes = fit(with_eyes(UNIT_EYES, MEAN_LANDMARKS), landmarks, PUPIL_WEIGHTS)?;
        let in_file = |point| image.position_in_file(point);
        Ok(FaceLocation { eyes: eyes.map(in_file), inverted: false })
    }

    /// The mean of the landmarks in an upright view of the face and in that view's mirror image.
    fn close_up(&self, image: &Image, eyes: Eyes) -> Result<Landmarks, Error> {
        let to_image = Similarity::between(CLOSE_UP.eyes, eyes);
        let view = warp(image, to_image, CLOSE_UP.width, CLOSE_UP.height);
        let expected = Similarity::between(UNIT_EYES, CLOSE_UP.eyes);
        let is_expected = |landmarks: &Landmarks| {
            distance(landmarks[2], expected.apply(MEAN_LANDMARKS[2])) < expected.scale()
        };
        let find = |view: &Image| -> Result<_, Error> {
            Ok(self.network.faces(view)?.iter().map(|face| face.landmarks).find(is_expected))
        };
        let unmirror = |landmarks: Landmarks| {
            [1, 0, 2, 4, 3]
                .map(|index| landmarks[index])
                .map(|Point { x, y }| at((CLOSE_UP.width - 1) as f32 - x, y))
        };
        let views: Vec<Landmarks> =
            find(&view)?.into_iter().chain(find(&view.mirror())?.map(unmirror)).collect();
        if views.is_empty() {
            return Err(Error::NoFace);
        }
        Ok(std::array::from_fn(|index| to_image.apply(centroid(views.iter().map(|view| (view[index], 1.0))))))
    }
}

/// Where the eyes fall when a template in eye distances is laid over the landmarks found.
fn fit(template: Landmarks, found: Landmarks, weights: [f32; 5]) -> Result<Eyes, Error> {
    let map = Similarity::fit(template, found, weights);
    let eyes = Eyes { left: map.apply(UNIT_EYES.left), right: map.apply(UNIT_EYES.right) };
    map.scale().is_normal().then_some(eyes).ok_or(Error::NoFace)
}
