//! Hashes of source code, so that changed code never hits a stale entry of the cache.
//!
//! Each component hashes its own code in [`Component::source`](super::Component::source). This is the code that they share.

use std::sync::LazyLock;

use hfr_store::Key;
use include_dir::{Dir, DirEntry, include_dir};

static PIPELINE: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/src/pipeline");

/// Hashes the files of `source` whose top-level name starts with one of `parts`.
pub(crate) fn hash_parts(source: &Dir, parts: &[&str]) -> Key {
    fn hash_entry(entry: &DirEntry) -> Key {
        match entry {
            DirEntry::File(file) => Key::of_bytes(file.contents()),
            DirEntry::Dir(folder) => Key::of(&folder.entries().iter().map(hash_entry).collect::<Vec<_>>()),
        }
    }
    let wanted =
        |entry: &&DirEntry| parts.iter().any(|part| entry.path().to_string_lossy().starts_with(part));
    Key::of(&source.entries().iter().filter(wanted).map(hash_entry).collect::<Vec<_>>())
}

/// Hashes whole crates, with the pixels and numerics that all of them build on.
pub(crate) fn hash_crates(sources: &[&Dir]) -> Key {
    static NUMERICS: LazyLock<Key> = LazyLock::new(|| PIXELS.and(&hash_parts(&hfr_linalg::SOURCE, &[""])));
    NUMERICS.and(&sources.iter().map(|source| hash_parts(source, &[""])).collect::<Vec<_>>())
}

pub(crate) static PIXELS: LazyLock<Key> = LazyLock::new(|| hash_parts(&hfr_data::SOURCE, &["raster"]));

/// A hash of the code that turns aligned faces into scores, whichever methods a recipe names.
pub fn source_key() -> Key {
    static SHARED: LazyLock<Key> = LazyLock::new(|| {
        hash_crates(&[&PIPELINE, &hfr_align::SOURCE, &hfr_features::SOURCE, &hfr_eval::SOURCE])
            .and(hfr_store::POOLING_SOURCE)
    });
    *SHARED
}
