//! The order in which an image is looked at, from the likely and cheap to the rare and costly.

use super::tone::Tone;
use super::view::View;

/// The scales: the image's longer side in the network's pixels, and the least margin around it. The first suits
/// portraits, the second tight crops, the others ever smaller faces on a large page.
pub(super) const LOOKS: [(usize, usize); 7] =
    [(144, 8), (64, 32), (240, 8), (368, 8), (944, 8), (2000, 8), (4000, 8)];

/// Places in [`LOOKS`].
pub(super) type Looks = &'static [usize];
/// The looks that every image may get, upright and as it is.
pub(super) const USUAL: Looks = &[0, 1, 3, 4];
const EVERY: Looks = &[0, 1, 3, 4, 5, 6];
const PORTRAIT: Looks = &[0, 1];
const COARSE: Looks = &[0, 1, 3];
const DENSE: Looks = &[0, 1, 2, 3];
const FINE: Looks = &[4];
const FINEST: Looks = &[5, 6];

const QUARTERS: [u16; 3] = [180, 90, 270];
const DIAGONALS: [u16; 4] = [45, 315, 135, 225];

/// Whether a look suits an image with this longer side. The costlier a look and the rarer its view, the less it
/// may enlarge the image.
pub(super) fn suits(view: View, look: usize, longer_side: usize) -> bool {
    let is_usual = view == View::UPRIGHT && USUAL.contains(&look);
    let side = LOOKS[look].0;
    let enlargement = if is_usual || side < 300 { 3.0 } else { 1.5 };
    side as f32 <= enlargement * longer_side as f32
}

/// The views to try, each with its looks, when the usual ones leave doubt. `dark` adds more for white on black.
pub(super) fn further_views(dark: bool) -> Vec<(View, Looks)> {
    let mut plan = Vec::new();
    let mut add = |turns: &[u16], inverted, tone, looks: Looks| {
        plan.extend(turns.iter().map(|&degrees| (View { degrees, inverted, tone }, looks)));
    };
    let if_dark = |turns: &'static [u16]| if dark { turns } else { &[] };
    add(&[0], true, Tone::Plain, COARSE);
    for turns in [&QUARTERS[..], &DIAGONALS] {
        add(turns, false, Tone::Plain, COARSE);
        add(if_dark(turns), true, Tone::Plain, COARSE);
    }
    for tone in [Tone::EvenSoft, Tone::Even, Tone::Stretched] {
        add(&[0], false, tone, DENSE);
    }
    add(if_dark(&[0]), true, Tone::EvenSoft, PORTRAIT);
    add(&QUARTERS, false, Tone::EvenSoft, PORTRAIT);
    add(&[0], false, Tone::Plain, FINEST);
    add(&QUARTERS, false, Tone::Plain, FINE);
    add(if_dark(&[0]), true, Tone::Plain, FINE);
    plan
}

/// The looks that a view gets when every face is wanted.
pub(super) fn for_every_face(view: View) -> Looks {
    if view.tone == Tone::Plain { EVERY } else { DENSE }
}

/// The least score in close-up of a face found in a view. The more views are tried, the more each must show.
pub(super) fn least_score(view: View) -> f32 {
    match (view.degrees == 0 && !view.inverted, view.tone) {
        (true, Tone::Plain) => 0.0,
        (true, _) => 0.6,
        (false, Tone::Plain) => 0.8,
        (false, _) => 0.86,
    }
}
