//! The faces in YuNet's outputs, and the choice among them.

use hfr_data::{Eyes, Point};

use crate::Error;
use crate::similarity::{Similarity, at, centroid, lies_within};

/// Two boxes are one face if they share more than this part of the smaller one.
const SAME_FACE_OVERLAP: f32 = 0.5;
/// A face with this part of the largest one's area is of similar size.
const SIMILAR_AREA: f32 = 0.64;
/// Keeps the suppression of overlaps, which is quadratic, quick on a picture of a crowd.
const MAX_CANDIDATES: usize = 2000;

/// The eyes, the tip of the nose and the corners of the mouth, each pair from the viewer's left.
pub(super) type Landmarks = [Point; 5];

/// One detection.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Candidate {
    pub score: f32,
    pub top_left: Point,
    pub bottom_right: Point,
    pub landmarks: Landmarks,
}

/// The network's outputs at one stride: for each cell, row by row, 1, 1, 4 and 10 values.
pub(super) struct Level<'a> {
    pub stride: usize,
    pub columns: usize,
    pub class: &'a [f32],
    pub object: &'a [f32],
    pub boxes: &'a [f32],
    pub points: &'a [f32],
}

impl Level<'_> {
    /// Positions are offsets from the cell's corner and sizes are logarithms, both in strides. The score is
    /// the geometric mean of the two confidences.
    pub fn decode(&self, least_score: f32) -> impl Iterator<Item = Candidate> {
        let stride = self.stride as f32;
        let scores = self.class.iter().zip(self.object).map(|(class, object)| (class * object).sqrt());
        let shapes = self.boxes.as_chunks::<4>().0.iter().zip(self.points.as_chunks::<10>().0);
        let confident = scores.zip(shapes).enumerate().filter(move |(_, (score, _))| *score >= least_score);
        confident.map(move |(cell, (score, (&[x, y, width, height], points)))| {
            let (column, row) = ((cell % self.columns) as f32, (cell / self.columns) as f32);
            let place = |x: f32, y: f32| at((column + x) * stride, (row + y) * stride);
            let (across, down) = (width.exp() / 2.0, height.exp() / 2.0);
            Candidate {
                score,
                top_left: place(x - across, y - down),
                bottom_right: place(x + across, y + down),
                landmarks: std::array::from_fn(|index| place(points[2 * index], points[2 * index + 1])),
            }
        })
    }
}

impl Candidate {
    /// The same face under a map. Its box moves and scales, but does not turn.
    pub fn mapped(&self, map: &Similarity) -> Self {
        let Point { x, y } = map.apply(centroid([(self.top_left, 1.0), (self.bottom_right, 1.0)]));
        let [across, down] =
            [self.width(), self.bottom_right.y - self.top_left.y].map(|side| side * map.scale() / 2.0);
        Self {
            score: self.score,
            top_left: at(x - across, y - down),
            bottom_right: at(x + across, y + down),
            landmarks: self.landmarks.map(|point| map.apply(point)),
        }
    }

    pub fn eyes(&self) -> Eyes {
        Eyes { left: self.landmarks[0], right: self.landmarks[1] }
    }

    pub fn width(&self) -> f32 {
        self.bottom_right.x - self.top_left.x
    }

    fn area(&self) -> f32 {
        self.area_within(self.top_left, self.bottom_right)
    }

    fn area_within(&self, top_left: Point, bottom_right: Point) -> f32 {
        let width = self.bottom_right.x.min(bottom_right.x) - self.top_left.x.max(top_left.x);
        let height = self.bottom_right.y.min(bottom_right.y) - self.top_left.y.max(top_left.y);
        width.max(0.0) * height.max(0.0)
    }

    fn is_same_face(&self, other: &Self) -> bool {
        self.area_within(other.top_left, other.bottom_right)
            > SAME_FACE_OVERLAP * self.area().min(other.area())
    }
}

/// The best-scoring detection of each face, best first.
pub(super) fn distinct(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut faces = Vec::<Candidate>::new();
    for candidate in candidates.into_iter().take(MAX_CANDIDATES) {
        if !faces.iter().any(|face| face.is_same_face(&candidate)) {
            faces.push(candidate);
        }
    }
    faces
}

/// What `examine` makes of the face that covers the most of an image, and of those of similar size. Then the
/// smaller candidates, which it has not seen.
///
/// A face with an eye outside the image cannot be aligned and does not count. Nor does one in which `examine`
/// finds nothing.
pub(super) fn largest<T>(
    faces: &[Candidate],
    (width, height): (usize, usize),
    examine: impl Fn(&Candidate) -> Result<Option<T>, Error>,
) -> Result<(Vec<T>, Vec<Candidate>), Error> {
    let area = |face: &Candidate| face.area_within(at(0.0, 0.0), at(width as f32, height as f32));
    let is_whole = |face: &&Candidate| face.landmarks[..2].iter().all(|&eye| lies_within(eye, width, height));
    let mut by_area: Vec<_> = faces.iter().filter(is_whole).copied().collect();
    by_area.sort_by(|a, b| area(b).total_cmp(&area(a)));

    let (mut similar, mut least_area, mut rest) = (Vec::new(), 0.0, by_area.into_iter().peekable());
    while let Some(face) = rest.next_if(|face| area(face) >= least_area) {
        if let Some(found) = examine(&face)? {
            least_area = least_area.max(SIMILAR_AREA * area(&face));
            similar.push(found);
        }
    }
    Ok((similar, rest.collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn face(x: f32, y: f32, side: f32, score: f32) -> Candidate {
        let landmarks = [(0.3, 0.4), (0.7, 0.4), (0.5, 0.6), (0.35, 0.8), (0.65, 0.8)];
        let landmarks = landmarks.map(|(across, down)| at(x + across * side, y + down * side));
        Candidate { score, top_left: at(x, y), bottom_right: at(x + side, y + side), landmarks }
    }

    /// The choice in a 250x250 image, if a closer look bears out only scores over 0.65.
    fn chosen(faces: &[Candidate]) -> Vec<Candidate> {
        largest(faces, (250, 250), |face| Ok((face.score > 0.65).then_some(*face))).unwrap().0
    }

    #[test]
    fn a_false_detection_is_neither_chosen_nor_a_rival() {
        let real = face(100.0, 50.0, 90.0, 0.9);
        assert_eq!(chosen(&[real, face(0.0, 0.0, 85.0, 0.6), face(0.0, 110.0, 130.0, 0.6)]), [real]);
    }

    #[test]
    fn a_cell_decodes_to_pixels() {
        let (mut class, mut boxes, mut points) = ([0.1; 6], [0.0; 24], [0.0; 60]);
        class[5] = 0.64;
        boxes[20..].copy_from_slice(&[0.5, 0.25, 2f32.ln(), 4f32.ln()]);
        points[50..].copy_from_slice(&[0.0, -0.5, 1.0, -0.5, 0.5, 0.0, 0.0, 1.0, 1.0, 1.0]);
        let level = Level {
            stride: 16,
            columns: 3,
            class: &class,
            object: &[1.0; 6],
            boxes: &boxes,
            points: &points,
        };
        let [found] = level.decode(0.6).collect::<Vec<_>>()[..] else { panic!("one cell is confident") };
        assert!((found.score - 0.8).abs() < 1e-6);
        assert_eq!((found.top_left, found.bottom_right), (at(24.0, -12.0), at(56.0, 52.0)));
        assert_eq!(
            found.landmarks,
            [at(32.0, 8.0), at(48.0, 8.0), at(40.0, 16.0), at(32.0, 32.0), at(48.0, 32.0)]
        );
    }

    #[test]
    fn overlapping_detections_are_one_face() {
        let (best, other) = (face(10.0, 10.0, 50.0, 0.9), face(70.0, 10.0, 50.0, 0.7));
        let part = face(20.0, 20.0, 20.0, 0.8);
        assert_eq!(distinct(vec![face(14.0, 8.0, 52.0, 0.85), other, part, best]), [best, other]);
    }

    #[test]
    fn the_clearly_largest_face_is_chosen_whatever_its_score() {
        let large = face(100.0, 50.0, 90.0, 0.7);
        assert_eq!(chosen(&[face(10.0, 10.0, 60.0, 0.95), large]), [large]);
    }

    #[test]
    fn faces_of_similar_size_are_not_chosen_between() {
        let faces = [face(10.0, 50.0, 80.0, 0.7), face(120.0, 50.0, 90.0, 0.95), face(0.0, 0.0, 20.0, 0.9)];
        assert_eq!(chosen(&faces), [faces[1], faces[0]]);
    }

    #[test]
    fn a_face_cut_through_its_eyes_does_not_count() {
        let (cut, whole) = (face(-50.0, 20.0, 120.0, 0.9), face(100.0, 50.0, 90.0, 0.9));
        assert_eq!(chosen(&[cut, whole]), [whole]);
        assert_eq!(chosen(&[cut]), []);
    }
}
