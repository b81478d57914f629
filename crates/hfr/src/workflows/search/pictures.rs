//! Pictures for the page of candidates. Each is cut where its face was when it was scored.

use std::collections::HashMap;
use std::path::Path;

use hfr_align::{FaceLocation, Frame};
use hfr_data::Image;
use hfr_report::{CandidateLists, Picture};
use hfr_store::{EnrolledImage, Hit, Key};
use rayon::prelude::*;

use crate::workflows::StoredFace;
use crate::{Error, Result};

/// The longer side of a picture of a whole image.
const WHOLE_SIDE: usize = 400;
/// The longer side of a picture of a candidate's other image.
const THUMBNAIL_SIDE: usize = 125;

/// More probes and candidates than a browser shows with ease.
const MAX_PICTURES: usize = 10_000;

pub(super) fn check_count(found: usize) -> Result<()> {
    if found > MAX_PICTURES { Err(Error::TooManyPictures { found, most: MAX_PICTURES }) } else { Ok(()) }
}

/// The face at `location`, or with no location the whole image: looking again might find someone else.
pub(super) fn picture(path: &Path, location: Option<FaceLocation>) -> Option<Image> {
    let image = Image::open(path).ok()?;
    match location {
        Some(location) => Frame::default().cut(&image, &location).ok(),
        None => Some(shrunk(&image, WHOLE_SIDE)),
    }
}

fn shrunk(image: &Image, side: usize) -> Image {
    let longer = image.width().max(image.height()).max(side);
    image.resize((image.width() * side).div_ceil(longer), (image.height() * side).div_ceil(longer))
}

/// The pictures of enrolled images, each read once however many lists show it.
#[derive(Default)]
pub(super) struct Pictures(HashMap<Identity, Option<Image>>);

/// The longer side that is wanted, the file, and the face, since one file may show several subjects.
type Identity = (usize, String, Key, Option<String>);

/// `place` is the image's among its subject's, best first.
fn identity(place: usize, image: &EnrolledImage) -> Identity {
    let side = if place == 0 { WHOLE_SIDE } else { THUMBNAIL_SIDE };
    (side, image.path.clone(), image.digest, image.details.location.clone())
}

impl Pictures {
    /// A gallery keeps no pixels, so an image whose file has gone or changed gets no picture.
    pub fn read(&mut self, hits: &[Hit]) {
        let shown = 1 + CandidateLists::OTHER_IMAGES_SHOWN;
        let images = hits.iter().flat_map(|hit| hit.subject.images.iter().take(shown).enumerate());
        let images = images.map(|(place, image)| (identity(place, image), image));
        let unread: HashMap<_, _> = images.filter(|(identity, _)| !self.0.contains_key(identity)).collect();
        self.0.par_extend(unread.into_par_iter().map(|(identity @ (side, ..), image)| {
            let path = Path::new(&image.path);
            if !Key::of_file(path).is_ok_and(|digest| digest == image.digest) {
                tracing::warn!("no picture: {path:?} has gone or changed since it was enrolled");
                return (identity, None);
            }
            let location = StoredFace::of(image).and_then(StoredFace::location);
            (identity, picture(path, location).map(|picture| shrunk(&picture, side)))
        }));
    }

    /// A subject's images with their paths, and with those pictures that were read.
    pub fn of(&self, images: Vec<EnrolledImage>) -> impl Iterator<Item = Picture> {
        images.into_iter().enumerate().map(|(place, image)| Picture {
            image: self.0.get(&identity(place, &image)).cloned().flatten(),
            caption: image.path,
        })
    }
}
