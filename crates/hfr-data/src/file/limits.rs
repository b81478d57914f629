//! How large an image may be, and whether there is the memory to decode it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::ImageError;

/// The largest image that is decoded. An A4 page scanned at 1200 dots an inch has 139 million pixels.
pub const MAX_PIXELS: u64 = 150_000_000;

/// Room for the largest image with four 16-bit channels, and for its metadata.
pub(super) const MAX_BYTES: u64 = 9 * MAX_PIXELS;

/// Images that need more than this are decoded one at a time, or two could count on the same free memory.
const LARGE: u64 = 200_000_000;
static LARGE_IMAGE: Mutex<()> = Mutex::new(());

pub(super) fn check_size((width, height): (u32, u32)) -> Result<(), ImageError> {
    match u64::from(width) * u64::from(height) {
        0 => Err(ImageError::Damaged("it has no pixels".into())),
        1..=MAX_PIXELS => Ok(()),
        _ => Err(ImageError::TooManyPixels { width, height }),
    }
}

/// Asks for the memory ahead of a decoder, which would abort the program if it were refused.
///
/// The caller holds the result for as long as it uses the memory.
pub(super) fn claim_memory(bytes: u64) -> Result<Option<MutexGuard<'static, ()>>, ImageError> {
    let turn = (bytes > LARGE).then(|| LARGE_IMAGE.lock().unwrap_or_else(PoisonError::into_inner));
    let mut trial = Vec::<u8>::new();
    let granted = trial.try_reserve_exact(usize::try_from(bytes).unwrap_or(usize::MAX));
    // The optimiser may otherwise drop an allocation that nothing uses, and call it a success.
    std::hint::black_box(&trial);
    granted.map(|()| turn).map_err(|_| ImageError::OutOfMemory { bytes })
}
