//! Moving a gallery to another model.

use std::path::Path;

use hfr_align::Frame;
use hfr_data::{Entry, Eyes, Image, Point};
use hfr_store::{Checksum, EnrolledImage, Key, Staged};
use rayon::prelude::*;

use super::enroll::warn_of_guess;
use super::gallery::template_len;
use super::holdings::image_entry;
use super::inputs::BATCH;
use super::manifests::Manifests;
use super::{Gallery, Skipped, StoredFace};
use crate::pipeline::{Face, Model, Placement, Runtime, Side};
use crate::{Error, Result, progress};

/// How to [rebuild](Gallery::rebuild) a gallery.
#[derive(Debug, Clone, Copy, Default)]
pub struct Rebuild {
    /// Erase the images that cannot be used, which otherwise keep the gallery with its old model.
    pub drop_missing: bool,
    /// The images from format 1, which did not record it, were enrolled as aligned.
    pub aligned: bool,
}

/// What became of one batch of a rebuild.
#[derive(Debug, Default)]
pub struct Rebuilt {
    /// How many new templates are now on disk.
    pub stored: usize,
    /// The files that have gone, changed, or show no face to the new model.
    pub missing: Vec<Skipped>,
}

type Held = (String, EnrolledImage);

impl Gallery {
    /// Makes every template again with the model in `model_file`, from the same face of the same file, and then
    /// switches to that model. Until then the gallery works as before, and a later call goes on from the last
    /// batch that `report` was shown.
    ///
    /// # Errors
    ///
    /// If some images cannot be used and are not to be dropped, or the gallery cannot be written.
    pub fn rebuild(
        mut self,
        runtime: &Runtime,
        model_file: &Path,
        options: Rebuild,
        mut report: impl FnMut(Rebuilt),
    ) -> Result<Self> {
        let (model, checksum) = Model::load_with_checksum(model_file)?;
        let (held, wanted) = (&self.model.modalities().gallery, model.modalities());
        if *held == wanted.probe {
            let (path, found, wanted) = (self.store.folder().into(), held.clone(), wanted.gallery.clone());
            return Err(Error::WrongModality { path, found, wanted });
        }
        let (dimensions, subjects) = (template_len(runtime, &model)?, self.store.subject_count()?);
        let (mut cursor, mut missing, mut manifests) = (0, Vec::new(), Manifests::default());
        loop {
            let images = self.store.unstaged(&checksum, &mut cursor, BATCH)?;
            if images.is_empty() {
                break;
            }
            let (mut outcome, mut usable) = (Rebuilt::default(), Vec::new());
            let faces = self.same_faces(runtime, &model, &images, options, &mut manifests)?;
            for (held @ (subject, image), face) in images.iter().zip(faces) {
                match face {
                    Ok(face) => usable.push((held, face)),
                    Err(cause) => {
                        missing.push((subject.clone(), image.digest));
                        outcome.missing.push(Skipped { path: image.path.clone().into(), cause });
                    }
                }
            }
            outcome.stored = usable.len();
            self.stage(runtime, (&model, &checksum), usable)?;
            report(outcome);
            progress("rebuilding", cursor.min(subjects), subjects);
        }
        self.drop_missing(&missing, options)?;
        // The file is copied only now, and a long rebuild leaves time to train it again.
        if Model::load_with_checksum(model_file)?.1 != checksum {
            return Err(Error::ModelChanged { path: model_file.into() });
        }
        Ok(Self { store: self.store.switch_model(model_file, &checksum, dimensions)?, model })
    }

    fn drop_missing(&mut self, missing: &[(String, Key)], options: Rebuild) -> Result<()> {
        let (count, images) = (missing.len(), self.store.image_count()?);
        if count == 0 {
            return Ok(());
        }
        // With none at all to be found, a disk is more likely unplugged than every file gone.
        if !options.drop_missing || count == images {
            return Err(Error::ImagesMissing { count, images });
        }
        self.store
            .remove_images(&Vec::from_iter(missing.iter().map(|(subject, digest)| (&**subject, *digest))))?;
        Ok(())
    }

    /// Aligns for `model` the face that each image was enrolled with.
    fn same_faces(
        &self,
        runtime: &Runtime,
        model: &Model,
        images: &[Held],
        options: Rebuild,
        manifests: &mut Manifests,
    ) -> Result<Vec<Result<Face>>> {
        let (old, unknown) = (self.model.alignment(), options.aligned.then_some(StoredFace::Aligned));
        let keeps_frame = old == model.alignment();
        let source = |(subject, image): &Held| {
            let mut entry = image_entry(subject, image);
            if Key::of_file(&entry.path).map_err(|cause| gone(&entry, cause))? != image.digest {
                return Err(Error::ImageChanged { path: entry.path, subject: entry.subject });
            }
            let is_aligned = StoredFace::of(image).or(unknown) == Some(StoredFace::Aligned);
            if let Some(frame) = old.frame().filter(|_| is_aligned && !keeps_frame) {
                entry.eyes = Some(eyes_in(&Image::open(&entry.path)?, frame));
            }
            Ok((entry, if is_aligned && keeps_frame { Placement::Aligned } else { Placement::Unknown }))
        };
        let mut sources: Vec<Result<_>> = images.par_iter().map(source).collect();
        sources.iter_mut().flatten().for_each(|(entry, _)| manifests.annotate(entry));
        let align = |placement| {
            let own = sources.iter().flatten().filter(|source| source.1 == placement);
            let entries = Vec::from_iter(own.map(|(entry, _)| entry.clone()));
            model.aligner(runtime, placement).align_all(&entries).map(Vec::into_iter)
        };
        let (mut whole, mut cut) = (align(Placement::Aligned)?, align(Placement::Unknown)?);
        let face = |source: Result<(Entry, Placement)>| {
            let faces = if source?.1 == Placement::Aligned { &mut whole } else { &mut cut };
            faces.next().expect("each entry gave a result")
        };
        Ok(sources.into_iter().map(face).collect())
    }

    fn stage(
        &mut self,
        runtime: &Runtime,
        (model, checksum): (&Model, &Checksum),
        faces: Vec<(&Held, Face)>,
    ) -> Result<()> {
        let (images, faces): (Vec<_>, Vec<_>) = faces.into_iter().unzip();
        let templates = model.embed(runtime, Side::Reference, &faces)?;
        let location = |((_, image), face): (&&Held, &Face)| {
            if face.other_faces() > 0 {
                warn_of_guess(face);
            }
            StoredFace::of(image)
                .filter(|stored| stored.location().is_some())
                .unwrap_or(StoredFace::of_face(face))
                .to_json()
        };
        let locations = Vec::from_iter(images.iter().zip(&faces).map(location));
        let staged = images.iter().enumerate().map(|(row, (subject, image))| Staged {
            subject,
            image,
            template: templates.row(row),
            location: Some(&locations[row]),
        });
        Ok(self.store.stage(checksum, &Vec::from_iter(staged))?)
    }
}

fn gone(entry: &Entry, cause: hfr_store::Error) -> Error {
    match entry.path.try_exists() {
        Ok(false) => Error::ImageGone { path: entry.path.clone(), subject: entry.subject.clone() },
        _ => cause.into(),
    }
}

/// Where the eyes are in the file of an image that fills `frame`, at whatever scale.
fn eyes_in(image: &Image, frame: Frame) -> Eyes {
    let scale = image.width() as f32 / frame.width as f32;
    let scaled = |Point { x, y }| {
        image.position_in_file(Point { x: (x + 0.5) * scale - 0.5, y: (y + 0.5) * scale - 0.5 })
    };
    Eyes { left: scaled(frame.eyes.left), right: scaled(frame.eyes.right) }
}
