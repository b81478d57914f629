//! Pictures for the page of candidates. Each is cut where its face was when it was scored.

use std::collections::HashMap;
use std::path::Path;

use hfr_align::{FaceLocation, Frame};
use hfr_data::Image;
use hfr_store::{EnrolledImage, Key};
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

/// One file may hold the faces of several subjects.
type Identity = (String, Key, Option<String>);

fn identity(image: &EnrolledImage) -> Identity {
    (image.path.clone(), image.digest, image.details.location.clone())
}

impl Pictures {
    /// A gallery keeps no pixels, so an image whose file has gone or changed gets no picture.
    pub fn read<'a>(&mut self, images: impl Iterator<Item = &'a EnrolledImage>) {
        let images = images.map(|image| (identity(image), image));
        let unread: HashMap<_, _> = images.filter(|(identity, _)| !self.0.contains_key(identity)).collect();
        self.0.par_extend(unread.into_par_iter().map(|(identity, image)| {
            let path = Path::new(&image.path);
            let is_unchanged = Key::of_file(path).is_ok_and(|digest| digest == image.digest);
            if !is_unchanged {
                tracing::warn!("no picture: {path:?} has gone or changed since it was enrolled");
            }
            let location = StoredFace::of(image).and_then(StoredFace::location);
            (identity, is_unchanged.then(|| picture(path, location)).flatten())
        }));
    }

    pub fn get(&self, image: &EnrolledImage) -> Option<&Image> {
        self.0.get(&identity(image))?.as_ref()
    }

    pub fn thumbnail(&self, image: &EnrolledImage) -> Option<Image> {
        self.get(image).map(|picture| shrunk(picture, THUMBNAIL_SIDE))
    }
}
