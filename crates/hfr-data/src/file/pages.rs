//! The pages of a TIFF file, as told from its thumbnails and masks.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::Cursor;

use tiff::decoder::Decoder;
use tiff::tags::Tag;

use crate::ImageError;

/// The bits of `NewSubfileType` that mark a smaller copy of a page, and a transparency mask.
const THUMBNAIL_OR_MASK: u32 = 0b101;
/// The value of the older `SubfileType` that marks a smaller copy.
const OLD_THUMBNAIL: u32 = 2;

/// The file with its one page first, where decoders look.
pub(super) fn only_page(bytes: &[u8]) -> Result<Cow<'_, [u8]>, ImageError> {
    let mut decoder = Decoder::new(Cursor::new(bytes))?;
    let first = decoder.ifd_pointer();
    let (mut next, mut seen, mut pages) = (first, HashSet::new(), Vec::new());
    while let Some(pointer) = next.filter(|pointer| seen.insert(pointer.0)) {
        let directory = decoder.read_directory(pointer)?;
        let mut tags = decoder.read_directory_tags(&directory);
        let mut number = |tag| tags.find_tag_unsigned::<u32>(tag).map(Option::unwrap_or_default);
        if directory.contains(Tag::ImageWidth)
            && number(Tag::NewSubfileType)? & THUMBNAIL_OR_MASK == 0
            && number(Tag::SubfileType)? != OLD_THUMBNAIL
        {
            pages.push(pointer);
        }
        next = directory.next();
    }
    match pages[..] {
        [page] if Some(page) != first => Ok(Cow::Owned(starting_at(bytes, page.0))),
        [] | [_] => Ok(Cow::Borrowed(bytes)),
        _ => Err(ImageError::SeveralPages { count: pages.len() }),
    }
}

/// A copy whose header points to another directory.
fn starting_at(bytes: &[u8], directory: u64) -> Vec<u8> {
    // The offset takes 8 bytes in a BigTIFF and 4 otherwise, and lies as many bytes into the file.
    let size = if bytes[2..4].contains(&43) { 8 } else { 4 };
    let mut copy = bytes.to_vec();
    let offset = &mut copy[size..2 * size];
    offset.copy_from_slice(&directory.to_le_bytes()[..size]);
    if bytes.starts_with(b"MM") {
        offset.reverse();
    }
    copy
}
