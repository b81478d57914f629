//! An image with its faces boxed and numbered.

use hfr_align::FaceLocation;
use hfr_data::{Eyes, Image};
use tiny_skia::{FillRule, IntSize, LineCap, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, Transform};

/// The least and the most that the picture's longer side has, so that the numbers can be read on a screen.
const SIDES: (usize, usize) = (600, 2000);
/// The box about a face, in eye distances from the point between the eyes: left, top, right and bottom.
const BOX: [f32; 4] = [-1.2, -1.1, 1.2, 1.7];
/// The strokes of each digit, on a grid one wide and two high.
const DIGITS: [&[(f32, f32)]; 10] = [
    &[(0., 0.), (1., 0.), (1., 2.), (0., 2.), (0., 0.)],
    &[(0.1, 0.4), (0.6, 0.), (0.6, 2.)],
    &[(0., 0.), (1., 0.), (1., 0.8), (0., 2.), (1., 2.)],
    &[(0., 0.), (1., 0.), (1., 1.), (0.3, 1.), (1., 1.), (1., 2.), (0., 2.)],
    &[(0.8, 2.), (0.8, 0.), (0., 1.4), (1., 1.4)],
    &[(1., 0.), (0., 0.), (0., 0.9), (1., 0.9), (1., 2.), (0., 2.)],
    &[(1., 0.), (0., 0.), (0., 2.), (1., 2.), (1., 1.), (0., 1.)],
    &[(0., 0.), (1., 0.), (0.3, 2.)],
    &[(0., 1.), (0., 0.), (1., 0.), (1., 2.), (0., 2.), (0., 1.), (1., 1.)],
    &[(1., 1.), (0., 1.), (0., 0.), (1., 0.), (1., 2.), (0., 2.)],
];
const YELLOW: [u8; 3] = [255, 214, 0];
const BLACK: [u8; 3] = [0; 3];

/// The image with a box about each face, a dot on each eye, and the faces' numbers from 1.
pub(super) fn numbered(image: &Image, faces: &[FaceLocation]) -> Image {
    let longer = image.width().max(image.height());
    let side = longer.clamp(SIDES.0, SIDES.1);
    let [width, height] = [image.width(), image.height()].map(|length| (length * side).div_ceil(longer));
    let opaque = image
        .resize(width, height)
        .rgb()
        .pixels()
        .as_chunks()
        .0
        .iter()
        .flat_map(|&[r, g, b]| [r, g, b, 255])
        .collect();
    let canvas =
        IntSize::from_wh(width as u32, height as u32).and_then(|size| Pixmap::from_vec(opaque, size));
    let mut canvas = Canvas { pixels: canvas.expect("the pixels fill it"), line: side as f32 / 500.0 };

    let scale = side as f32 / longer as f32;
    let mut corners = Vec::new();
    for face in faces {
        let Eyes { left, right } = face.eyes.map(|eye| image.position_from_file(eye));
        let (across, down) = (right.x - left.x, right.y - left.y);
        let (x, y) = ((left.x + right.x) / 2.0 + 0.5, (left.y + right.y) / 2.0 + 0.5);
        corners.push(
            canvas.mark(Transform::from_row(across, down, -down, across, x, y).post_scale(scale, scale)),
        );
    }
    // Numbers come last, so that no box crosses one.
    for (number, corner) in (1..).zip(corners) {
        canvas.label(number, corner);
    }
    let pixels = canvas.pixels.data().as_chunks().0.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
    Image::new(width, height, 3, pixels)
}

struct Canvas {
    pixels: Pixmap,
    /// The width of a line, which is the unit of everything drawn.
    line: f32,
}

impl Canvas {
    /// Draws a face's box and eyes, given the map from eye distances to pixels. Gives the box's highest corner.
    fn mark(&mut self, to_canvas: Transform) -> tiny_skia::Point {
        let [left, top, right, bottom] = BOX;
        let mut points =
            [(left, top), (right, top), (right, bottom), (left, bottom), (-0.5, 0.0), (0.5, 0.0)]
                .map(Into::into);
        to_canvas.map_points(&mut points);
        let (corners, eyes) = points.split_at(4);
        let mut path = PathBuilder::new();
        add_line(&mut path, corners.iter().chain(&corners[..1]).map(|corner| (corner.x, corner.y)));
        eyes.iter().for_each(|eye| path.push_circle(eye.x, eye.y, self.line / 2.0));
        if let Some(path) = path.finish() {
            self.stroke(&path, BLACK, 2.0);
            self.stroke(&path, YELLOW, 1.0);
        }
        *corners
            .iter()
            .min_by(|a, b| (a.x + 2.0 * a.y).total_cmp(&(b.x + 2.0 * b.y)))
            .expect("a box has corners")
    }

    /// Writes a number on a tag above a point, or as near to that as the canvas allows.
    fn label(&mut self, number: usize, above: tiny_skia::Point) {
        let (digits, unit) = (number.to_string(), 6.0 * self.line);
        let (width, height) = ((0.4 + 1.6 * digits.len() as f32) * unit, 3.0 * unit);
        let left = above.x.min(self.pixels.width() as f32 - width).max(0.0);
        let top = (above.y - height).max(0.0);
        if let Some(tag) = Rect::from_xywh(left, top, width, height).map(PathBuilder::from_rect) {
            self.pixels.fill_path(&tag, &paint(YELLOW), FillRule::Winding, Transform::identity(), None);
        }
        let mut path = PathBuilder::new();
        for (place, digit) in digits.bytes().enumerate() {
            let on_tag =
                |&(x, y): &(f32, f32)| (left + (0.5 + 1.6 * place as f32 + x) * unit, top + (0.5 + y) * unit);
            add_line(&mut path, DIGITS[usize::from(digit - b'0')].iter().map(on_tag));
        }
        path.finish().iter().for_each(|path| self.stroke(path, BLACK, 1.6));
    }

    fn stroke(&mut self, path: &Path, colour: [u8; 3], lines: f32) {
        let stroke = Stroke {
            width: lines * self.line,
            line_cap: LineCap::Square,
            miter_limit: 1.5,
            ..Stroke::default()
        };
        self.pixels.stroke_path(path, &paint(colour), &stroke, Transform::identity(), None);
    }
}

fn add_line(path: &mut PathBuilder, points: impl Iterator<Item = (f32, f32)>) {
    for (index, (x, y)) in points.enumerate() {
        if index == 0 { path.move_to(x, y) } else { path.line_to(x, y) }
    }
}

fn paint([red, green, blue]: [u8; 3]) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, 255);
    paint
}
