use std::io::{self, Write};
use std::path::Path;

use bincode::BorrowDecode;
use bincode::config::Config;
use bincode::de::read::{Reader, SliceReader};
use bincode::de::{Decoder, DecoderImpl};
use bincode::error::DecodeError;
use bincode::serde::BorrowCompat;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result, write_atomically};

/// A BLAKE3 hash of stored bytes.
pub type Checksum = [u8; 32];

/// No real payload comes near this.
const PAYLOAD_LIMIT: usize = 4 << 30;

pub(crate) fn encoding() -> impl Config {
    bincode::config::standard().with_limit::<PAYLOAD_LIMIT>()
}

/// A file format: 8 bytes of magic, a little-endian `u32` version, the payload's BLAKE3 hash, and the
/// payload in bincode's standard encoding.
#[derive(Debug, Clone, Copy)]
pub struct Container {
    /// What the file is called in messages.
    pub kind: &'static str,
    /// The bytes that every such file starts with.
    pub magic: [u8; 8],
    /// The version that is written.
    pub version: u32,
}

impl Container {
    /// Writes `value` atomically.
    pub fn save<T: Serialize>(&self, path: &Path, value: &T) -> Result<()> {
        write_atomically(path, |file| self.write(file, value))
    }

    /// Reads and checks a file of this version, and gives its value and checksum.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is damaged, or is of another kind or version.
    pub fn load<T: DeserializeOwned>(&self, path: &Path) -> Result<(T, Checksum)> {
        let file = self.read(path)?;
        if file.version != self.version {
            return Err(Error::damaged(path, "it was cut short or altered"));
        }
        Ok((file.decode()?, file.checksum))
    }

    pub(crate) fn write<T: Serialize>(&self, file: &mut dyn Write, value: &T) -> io::Result<()> {
        let payload = bincode::serde::encode_to_vec(value, encoding()).map_err(io::Error::other)?;
        file.write_all(&self.magic)?;
        file.write_all(&self.version.to_le_bytes())?;
        file.write_all(blake3::hash(&payload).as_bytes())?;
        file.write_all(&payload)
    }

    /// Reads and checks a file of this version or an earlier one, for the caller to decode by its version.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, fails its checksum, or is of another kind or a later version.
    pub fn read<'a>(&self, path: &'a Path) -> Result<ContainerFile<'a>> {
        let (bytes, kind) = (std::fs::read(path).map_err(Error::io("read", path))?, self.kind);
        let cut_short = || Error::damaged(path, "it is cut short");
        let rest =
            bytes.strip_prefix(&self.magic).ok_or_else(|| Error::WrongKind { path: path.into(), kind })?;
        let (version, rest) = rest.split_first_chunk().ok_or_else(cut_short)?;
        let (&checksum, payload) = rest.split_first_chunk::<32>().ok_or_else(cut_short)?;
        let version = u32::from_le_bytes(*version);
        if version > self.version {
            return Err(Error::NewerFormat {
                path: path.into(),
                kind,
                found: version,
                supported: self.version,
            });
        }
        if version == 0 || blake3::hash(payload) != checksum {
            return Err(Error::damaged(path, "it was cut short or altered"));
        }
        Ok(ContainerFile { version, checksum, path, kind, start: bytes.len() - payload.len(), bytes })
    }
}

/// A file whose checksum is right, not yet decoded.
#[derive(Debug)]
pub struct ContainerFile<'a> {
    /// The version that it was written in.
    pub version: u32,
    /// The hash of its payload.
    pub checksum: Checksum,
    path: &'a Path,
    kind: &'static str,
    start: usize,
    bytes: Vec<u8>,
}

impl ContainerFile<'_> {
    /// The whole payload.
    ///
    /// # Errors
    ///
    /// If it is not exactly one `T`.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        self.decode_with(true)
    }

    /// The payload's first value, whatever follows it.
    ///
    /// # Errors
    ///
    /// If it does not start with a `T`.
    pub fn decode_start<T: DeserializeOwned>(&self) -> Result<T> {
        self.decode_with(false)
    }

    fn decode_with<T: DeserializeOwned>(&self, whole: bool) -> Result<T> {
        decode(&self.bytes[self.start..], whole).map_err(|cause| match cause {
            DecodeError::OtherString(cause) => Error::damaged(self.path, cause),
            _ => Error::damaged(
                self.path,
                format!("its contents are not laid out as those of a {}", self.kind),
            ),
        })
    }
}

/// bincode allocates for a string before reading it, up to a limit that is fixed at compile time. So all
/// of that limit is spent first, except what the payload could need: at most a `u128` for each byte.
fn decode<T: DeserializeOwned>(payload: &[u8], whole: bool) -> std::result::Result<T, DecodeError> {
    let mut decoder = DecoderImpl::new(SliceReader::new(payload), encoding(), ());
    decoder
        .claim_bytes_read(PAYLOAD_LIMIT.saturating_sub(payload.len().saturating_mul(size_of::<u128>())))?;
    let BorrowCompat(value) = BorrowCompat::borrow_decode(&mut decoder)?;
    match decoder.reader().peek_read(1) {
        Some(_) if whole => Err(DecodeError::Other("bytes are left over")),
        _ => Ok(value),
    }
}
