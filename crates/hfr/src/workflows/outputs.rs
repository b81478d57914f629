//! Writing an image for each input, without loss of any other image.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};

use hfr_data::{Entry, Image};
use hfr_store::Key;

use crate::workflows::Protected;
use crate::{Error, Result};

/// PNG's keyword for what made a file.
const MAKER: &str = "Source";

/// The PNGs of one command. Each is marked inside, so that only the same command on the same file replaces it.
#[derive(Clone, Copy)]
pub(super) struct Output {
    pub command: &'static str,
}

impl Output {
    /// The source's path is hashed, so that an image which is passed on does not give it away.
    fn mark(self, source: &Path) -> String {
        let source = source.canonicalize().unwrap_or(source.into());
        format!("{} {:.16}", self.command, Key::of_bytes(source.as_os_str().as_encoded_bytes()))
    }

    pub(super) fn save(self, image: &Image, source: &Path, path: &Path) -> Result<()> {
        let write = |file: &mut dyn Write| {
            let mut encoder = png::Encoder::new(file, image.width() as u32, image.height() as u32);
            encoder.set_color(if image.channels() == 1 {
                png::ColorType::Grayscale
            } else {
                png::ColorType::Rgb
            });
            encoder.set_compression(png::Compression::Fast);
            encoder.add_text_chunk(MAKER.into(), self.mark(source))?;
            let mut writer = encoder.write_header()?;
            writer.write_image_data(image.pixels())?;
            Ok(writer.finish()?)
        };
        Ok(hfr_store::write_atomically(path, write)?)
    }

    fn wrote(self, source: &Path, path: &Path) -> bool {
        let file = path.is_file().then(|| File::open(path).ok()).flatten();
        let png = file.and_then(|file| png::Decoder::new(BufReader::new(file)).read_info().ok());
        let mut notes = png.iter().flat_map(|png| &png.info().uncompressed_latin1_text);
        notes.any(|note| note.keyword == MAKER && note.text == self.mark(source))
    }

    /// A PNG under `out` for each entry, in the folders that tell the inputs apart.
    ///
    /// Files that differ only in their extension or case keep the extension, and are numbered if that is not enough,
    /// as are the faces of one file.
    pub(super) fn paths(self, entries: &[Entry], out: &Path, protected: &Protected) -> Result<Vec<PathBuf>> {
        let real = |entry: &Entry| {
            let folder = Path::new(".").join(entry.path.parent()?).canonicalize().ok()?;
            Some(folder.join(entry.path.file_name()?))
        };
        let files: Vec<Option<PathBuf>> = entries.iter().map(real).collect();
        let mut shared =
            files.iter().flatten().next().and_then(|file| file.parent()).unwrap_or(Path::new(""));
        for file in files.iter().flatten() {
            shared = shared.ancestors().find(|folder| file.starts_with(folder)).unwrap_or(Path::new(""));
        }
        let relative = |file: &Option<PathBuf>| -> PathBuf {
            let Some(file) = file else { return "missing".into() };
            let parts = file.strip_prefix(shared).unwrap_or(file).components();
            parts.filter(|part| matches!(part, std::path::Component::Normal(_))).collect()
        };
        let folded = |path: &Path| path.to_string_lossy().to_lowercase();
        let mut owners = HashMap::<String, HashSet<PathBuf>>::new();
        for file in files.iter().map(relative) {
            owners.entry(folded(&file.with_extension("png"))).or_default().insert(file);
        }

        let (protected, mut taken, mut paths) =
            (protected.clone().and_images(entries), HashMap::new(), Vec::new());
        for (file, entry) in files.iter().map(relative).zip(entries) {
            let plain = file.with_extension("png");
            let first =
                if owners[&folded(&plain)].len() == 1 { plain } else { file.with_added_extension("png") };
            let numbered = (2..).map(|number| file.with_added_extension(format!("{number}.png")));
            let mut names = std::iter::once(first).chain(numbered);
            let face = (file.clone(), entry.eyes);
            let name = names.find(|name| *taken.entry(folded(name)).or_insert_with(|| face.clone()) == face);
            let path = out.join(name.expect("the numbers do not end"));
            protected.check(&path)?;
            // A missing input is skipped later, and writes nothing.
            if path.exists() && entry.path.exists() && !self.wrote(&entry.path, &path) {
                return Err(Error::ForeignImage { path, command: self.command, input: entry.path.clone() });
            }
            paths.push(path);
        }
        paths.iter().take(1).try_for_each(|path| hfr_store::check_output(path, b"\x89PNG"))?;
        Ok(paths)
    }
}
