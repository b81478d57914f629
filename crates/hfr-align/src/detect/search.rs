//! Choosing the view in which an image shows its faces best.
//!
//! YuNet also takes a face that is upside down or inverted for an ordinary one, but with a lower score.

use std::cell::{Cell, OnceCell};

use hfr_data::Image;

use super::Located;
use super::candidate::{self, Candidate};
use super::close_up::{CloseUps, Face};
use super::network::Session;
use super::plan::{self, LOOKS, Looks};
use super::tone::Tone;
use super::view::{Look, View};
use crate::frame::lie_apart_within;
use crate::polarity::{has_bright_eyes, is_dark, is_white_on_black};
use crate::similarity::{degrees_between, distance, lies_within};
use crate::{Error, FaceLocation};

/// If the largest face is narrower than this in the network's pixels, others like it may have been missed.
const SURE_WIDTH: f32 = 28.0;
/// A face that scores this much in close-up is the right way up.
const CONFIDENT: f32 = 0.89;
/// How much higher a turned face must score than an upright one.
const TURNED_HANDICAP: f32 = 0.02;
/// How much lower a face may score inverted, if its pixels say that it is white on black.
const WHITE_ON_BLACK_BONUS: f32 = 0.1;
/// A view shows a face that is turned from it by fewer degrees than this as well as any other view.
const SAME_TURN: f32 = 20.0;
/// The least score of a face beside the largest, or of one that is reported as too small.
const BYSTANDER: f32 = 0.7;
/// The least score, with more contrast, of a face that had enough. That view is then only a second try, and among blots one may succeed.
const SECOND_TRY: f32 = 0.8;

/// What one view showed.
struct Sighting {
    view: View,
    look: usize,
    /// The largest face, then any of similar size.
    largest: Vec<Face>,
    smaller: Vec<Candidate>,
}

/// The work on one grey image.
pub(super) struct Search<'a> {
    session: &'a Session<'a>,
    image: &'a Image,
    inverted: OnceCell<Image>,
    looks: [OnceCell<Look>; LOOKS.len()],
    /// The eye distance of the largest face that was passed over for its size.
    too_small: Cell<Option<f32>>,
}

impl<'a> Search<'a> {
    pub fn new(session: &'a Session<'a>, image: &'a Image) -> Self {
        Self {
            session,
            image,
            inverted: OnceCell::new(),
            looks: Default::default(),
            too_small: Cell::new(None),
        }
    }

    pub fn largest(&self) -> Result<Located, Error> {
        let Some(Sighting { view, largest, smaller, .. }) = self.best()? else {
            return Err(self
                .too_small
                .get()
                .map_or(Error::NoFace, |eye_distance| Error::TooSmall { eye_distance }));
        };
        let [face] = largest[..] else { return Err(Error::SeveralFaces { count: largest.len() }) };
        let mut found = vec![self.location(view, &face)];
        self.add_bystanders(view, &smaller, &mut found)?;
        Ok(Located { face: found[0], others: found.len() - 1 })
    }

    pub fn all(&self) -> Result<Vec<FaceLocation>, Error> {
        let Some(Sighting { view, largest, .. }) = self.best()? else { return Ok(Vec::new()) };
        let mut found: Vec<_> = largest.iter().map(|face| self.location(view, face)).collect();
        for (_, look) in self.looks(view, plan::for_every_face(view)) {
            self.add_bystanders(view, &look.candidates(self.session, view)?, &mut found)?;
        }
        found.sort_by(|a, b| b.eye_distance().total_cmp(&a.eye_distance()));
        Ok(found)
    }

    fn best(&self) -> Result<Option<Sighting>, Error> {
        let mut best = self.sight(View::UPRIGHT, plan::USUAL)?;
        let is_confident =
            |best: &Option<Sighting>| best.as_ref().is_some_and(|best| self.is_confident(best));
        if is_confident(&best) {
            return Ok(best);
        }
        // A face that shows as it is needs no more contrast and no finer look, whichever way up it is.
        let plain_look = best.as_ref().map(|best| best.look);
        let dark =
            self.looks(View::UPRIGHT, plan::USUAL).next().is_some_and(|(_, look)| is_dark(&look.scaled));
        for (view, looks) in plan::further_views(dark) {
            let looks = match plain_look {
                Some(_) if view.tone != Tone::Plain => continue,
                Some(finest) => &looks[..looks.partition_point(|&look| look <= finest)],
                None => looks,
            };
            let Some(seen) = self.sight(view, looks)? else { continue };
            if best.as_ref().is_none_or(|best| self.displaces(&seen, best)) {
                best = Some(seen);
                if is_confident(&best) {
                    break;
                }
            }
        }
        Ok(best)
    }

    fn is_confident(&self, sighting: &Sighting) -> bool {
        sighting.score() >= CONFIDENT
            && (sighting.view.inverted || !has_bright_eyes(self.image, sighting.largest[0].eyes))
    }

    fn displaces(&self, later: &Sighting, earlier: &Sighting) -> bool {
        let [new, old] = [later, earlier].map(|seen| FaceLocation::from(seen.largest[0].eyes));
        // A second view of the same thing is no reason to move the eyes, or to drop a rival face.
        let only_confirms = earlier.view.tone == Tone::Plain
            && !earlier.view.is_diagonal()
            && earlier.view.inverted == later.view.inverted
            && degrees_between(new.turn(), earlier.view.degrees.into()) < SAME_TURN;
        !only_confirms
            && 2.0 * new.eye_distance() > old.eye_distance()
            && self.merit(later) > self.merit(earlier)
    }

    fn merit(&self, seen: &Sighting) -> f32 {
        let is_borne_out = seen.view.inverted && is_white_on_black(self.image, seen.largest[0].eyes);
        let bonus = if is_borne_out { WHITE_ON_BLACK_BONUS } else { 0.0 };
        seen.score() + bonus - if seen.view.degrees == 0 { 0.0 } else { TURNED_HANDICAP }
    }

    /// Takes looks in one view until one shows faces that are large enough to be sure of.
    fn sight(&self, view: View, looks: Looks) -> Result<Option<Sighting>, Error> {
        let mut unsure = None;
        for (index, look) in self.looks(view, looks) {
            let faces = look.candidates(self.session, view)?;
            let size = (self.image.width(), self.image.height());
            let (largest, smaller) = candidate::largest(&faces, size, |face| self.examine(view, face))?;
            if largest.is_empty() {
                continue;
            }
            let sighting = Some(Sighting { view, look: index, largest, smaller });
            // An enlarged image shows nothing new.
            if look.scale() <= 1.0 || faces.iter().any(|face| face.width() >= SURE_WIDTH * look.scale()) {
                return Ok(sighting);
            }
            unsure = sighting;
        }
        Ok(unsure)
    }

    /// Those of some looks that suit the image. Each is made when it is first reached.
    fn looks(&self, view: View, looks: Looks) -> impl Iterator<Item = (usize, &Look)> {
        let longer_side = self.image.width().max(self.image.height());
        looks.iter().copied().filter(move |&index| plan::suits(view, index, longer_side)).map(|index| {
            let (side, margin) = LOOKS[index];
            (index, self.looks[index].get_or_init(|| Look::new(self.image, side, margin)))
        })
    }

    fn examine(&self, view: View, candidate: &Candidate) -> Result<Option<Face>, Error> {
        let image =
            if view.inverted { self.inverted.get_or_init(|| self.image.inverted()) } else { self.image };
        let Some(face) = (CloseUps { session: self.session, image, view }).examine(candidate.landmarks)?
        else {
            return Ok(None);
        };
        // With more contrast, a chin or a blot at the image's edge can pass for part of a face.
        let is_inside = |point| lies_within(point, image.width(), image.height());
        if face.score < plan::least_score(view)
            || (view.tone != Tone::Plain && !face.outline().into_iter().all(is_inside))
            || (view.tone != Tone::Plain && face.score < SECOND_TRY && face.has_full_contrast(image))
            || (view.inverted && !has_bright_eyes(self.image, face.eyes))
        {
            return Ok(None);
        }
        let eye_distance = distance(face.eyes.left, face.eyes.right);
        if eye_distance < FaceLocation::MIN_EYE_DISTANCE && face.score >= BYSTANDER {
            self.too_small.update(|so_far| Some(eye_distance.max(so_far.unwrap_or_default())));
        }
        Ok((eye_distance >= FaceLocation::MIN_EYE_DISTANCE).then_some(face))
    }

    /// Adds the candidates that prove to be faces, and are not yet among those found.
    fn add_bystanders(
        &self,
        view: View,
        candidates: &[Candidate],
        found: &mut Vec<FaceLocation>,
    ) -> Result<(), Error> {
        for candidate in candidates {
            let is_new = |face: &FaceLocation| !found.iter().any(|known| known.is_same_face(face));
            if !is_new(&candidate.eyes().map(|eye| self.image.position_in_file(eye)).into()) {
                continue;
            }
            let face = self.examine(view, candidate)?.filter(|face| face.score >= BYSTANDER);
            let is_whole = |face: &Face| lie_apart_within(face.eyes, self.image.width(), self.image.height());
            let face = face.filter(is_whole).map(|face| self.location(view, &face)).filter(is_new);
            found.extend(face);
        }
        Ok(())
    }

    fn location(&self, view: View, face: &Face) -> FaceLocation {
        FaceLocation { eyes: face.eyes.map(|eye| self.image.position_in_file(eye)), inverted: view.inverted }
    }
}

impl Sighting {
    fn score(&self) -> f32 {
        self.largest.iter().map(|face| face.score).fold(0.0, f32::max)
    }
}
