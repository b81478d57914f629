//! Reading an ONNX graph without trusting the file.
//!
//! rten's parser allocates whatever length a field claims, seeks backwards for one that overflows, and
//! recurses as deep as messages nest. A file that passes here does none of these to it.

use std::io::{self, Cursor};

use rten_onnx::onnx::ModelProto;
use rten_onnx::protobuf::{DecodeMessage, OwnedValues, ProtobufError, ReadValue, ValueReader};

/// The stack that nested messages may take: room for dozens of branches within branches.
const MAX_STACK_BYTES: usize = 128 << 10;

pub(super) fn read_model(bytes: &[u8]) -> Result<ModelProto, ProtobufError> {
    let length = bytes.len() as u64;
    ModelProto::decode(Bounded {
        values: ValueReader::from_buf(bytes),
        length,
        stack_start: stack_position(),
    })
}

/// The parser does not tell its reader how deep it is, but the address of a local does.
fn stack_position() -> usize {
    let local = 0u8;
    std::ptr::from_ref(std::hint::black_box(&local)).addr()
}

struct Bounded<'a> {
    values: ValueReader<Cursor<&'a [u8]>>,
    length: u64,
    stack_start: usize,
}

impl Bounded<'_> {
    fn check_room(&self, bytes: usize) -> io::Result<()> {
        match bytes as u64 <= self.length.saturating_sub(self.position()) {
            true => Ok(()),
            false => Err(io::Error::other("it is cut short or damaged")),
        }
    }
}

impl ReadValue for Bounded<'_> {
    type Types = OwnedValues;

    fn read_i32(&mut self) -> Result<i32, ProtobufError> {
        self.values.read_i32()
    }

    fn read_i64(&mut self) -> Result<i64, ProtobufError> {
        self.values.read_i64()
    }

    fn read_varint(&mut self) -> Result<u64, ProtobufError> {
        if stack_position().abs_diff(self.stack_start) > MAX_STACK_BYTES {
            return Err(io::Error::other("its graphs are nested too deeply").into());
        }
        self.values.read_varint()
    }

    fn read_bytes(&mut self, length: usize) -> Result<Vec<u8>, ProtobufError> {
        self.check_room(length)?;
        self.values.read_bytes(length)
    }

    fn read_string(&mut self, length: usize) -> Result<String, ProtobufError> {
        self.check_room(length)?;
        self.values.read_string(length)
    }

    fn skip(&mut self, length: usize) -> Result<(), ProtobufError> {
        self.check_room(length)?;
        self.values.skip(length)
    }

    fn position(&self) -> u64 {
        self.values.position()
    }
}
