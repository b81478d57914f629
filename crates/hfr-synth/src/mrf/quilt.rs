//! Joins patches along minimum-error seams.

use hfr_data::Image;

use crate::engine::{Grid, PatchLocation};

/// Pastes one target patch for each node, in order. Each replaces what lies to the right of a seam
/// through its left overlap and below a seam through its upper one.
pub(super) fn quilt(grid: &Grid, targets: &[Image], chosen: &[PatchLocation]) -> Image {
    let (size, width, channels) = (grid.size, grid.columns.length, targets[0].channels());
    let mut canvas = vec![0u8; targets[0].pixels().len()];
    for (node, location) in chosen.iter().enumerate() {
        let ((column, row), rect, patch) =
            (grid.place(node), grid.rect(node), targets[location.pair].pixels());
        let old = |x: usize, y: usize| ((rect.y + y) * width + rect.x + x) * channels;
        let new = |x: usize, y: usize| ((location.y + y) * width + location.x + x) * channels;
        let error = |x, y| {
            let pixels = canvas[old(x, y)..][..channels].iter().zip(&patch[new(x, y)..]);
            pixels.map(|(old, new)| u32::from(old.abs_diff(*new)).pow(2)).sum()
        };
        let overlap = |starts: &[usize], index: usize| {
            if index == 0 { 0 } else { starts[index - 1] + size - starts[index] }
        };
        let left = seam(size, overlap(&grid.columns.starts, column), |y, x| error(x, y));
        let top = seam(size, overlap(&grid.rows.starts, row), error);
        for (y, &from) in left.iter().enumerate() {
            for x in (from..size).filter(|&x| y >= top[x]) {
                (0..channels).for_each(|channel| canvas[old(x, y) + channel] = patch[new(x, y) + channel]);
            }
        }
    }
    Image::new(width, grid.rows.length, channels, canvas)
}

/// The connected path of least total `error(along, across)`, as a place across for each step along.
fn seam(length: usize, width: usize, error: impl Fn(usize, usize) -> u32) -> Vec<usize> {
    let mut path = vec![0; length];
    if width == 0 {
        return path;
    }
    let near = |across: usize| across.saturating_sub(1)..width.min(across + 2);
    let mut totals: Vec<u32> = Vec::with_capacity(length * width);
    totals.extend((0..width).map(|across| error(0, across)));
    for along in 1..length {
        for across in 0..width {
            let before = totals[(along - 1) * width..][near(across)]
                .iter()
                .fold(u32::MAX, |least, &total| least.min(total));
            totals.push(before + error(along, across));
        }
    }
    let mut choices = 0..width;
    for (place, totals) in path.iter_mut().zip(totals.chunks_exact(width)).rev() {
        *place = choices.min_by_key(|&across| totals[across]).unwrap_or(0);
        choices = near(*place);
    }
    path
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Patches;
    use crate::engine::Blend;
    use crate::testing::{noise, rng};

    #[test]
    fn the_seam_is_the_cheapest_connected_path() {
        for seed in 0..20 {
            let errors = noise(4, 5, 1, &mut rng(seed));
            let error = |along: usize, across: usize| u32::from(errors.pixels()[along * 4 + across]);
            let cost = |path: &[usize]| {
                path.iter().enumerate().map(|(along, &across)| error(along, across)).sum::<u32>()
            };
            let is_connected = |path: &[usize]| path.windows(2).all(|step| step[0].abs_diff(step[1]) <= 1);
            let paths = (0..1024).map(|code| Vec::from_iter((0..5).map(|along| code >> (2 * along) & 3)));
            let found = seam(5, 4, error);
            assert!(is_connected(&found));
            assert_eq!(
                Some(cost(&found)),
                paths.filter(|path| is_connected(path)).map(|path| cost(&path)).min()
            );
        }
    }

    #[test]
    fn patches_meet_where_they_agree() {
        let first = Image::new(6, 4, 1, vec![10; 24]);
        let agreement = [3, 2, 3, 3];
        let second = Image::new(
            6,
            4,
            1,
            (0..24).map(|at| if at % 6 == agreement[at / 6] { 10 } else { 200 }).collect(),
        );
        let grid = Grid::new(Patches { size: 4, overlap: 2 }, (6, 4), Blend::Average).unwrap();
        let joined = quilt(
            &grid,
            &[first, second],
            &[PatchLocation { pair: 0, x: 0, y: 0 }, PatchLocation { pair: 1, x: 2, y: 0 }],
        );
        let expected: Vec<u8> =
            (0..24).map(|at| if at % 6 <= agreement[at / 6] { 10 } else { 200 }).collect();
        assert_eq!(joined.pixels(), expected);
    }

    #[test]
    fn patches_of_one_image_rebuild_it() {
        let image = noise(13, 11, 3, &mut rng(1));
        let grid = Grid::new(Patches { size: 5, overlap: 2 }, (13, 11), Blend::Average).unwrap();
        let own = Vec::from_iter(grid.nodes().map(|node| PatchLocation {
            pair: 0,
            x: grid.rect(node).x,
            y: grid.rect(node).y,
        }));
        assert_eq!(quilt(&grid, std::slice::from_ref(&image), &own), image);
    }
}
