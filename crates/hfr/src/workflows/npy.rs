//! Matrices in NumPy's `.npy` format.

use std::io::{self, Write};

use hfr_linalg::{Matrix, View};
use npyz::{NpyFile, Order, WriterBuilder};

/// A matrix's header has 128 bytes and two opening brackets.
const MAX_HEADER: usize = 1024;
const MAX_BRACKETS: usize = 8;

/// npyz allocates whatever length a header announces, and its parser's time is exponential in the nesting.
fn has_plain_header(bytes: &[u8]) -> bool {
    let (length, rest) = match *bytes {
        [_, _, _, _, _, _, 1, _, a, b, ref rest @ ..] => ([a, b, 0, 0], rest),
        [_, _, _, _, _, _, _, _, a, b, c, d, ref rest @ ..] => ([a, b, c, d], rest),
        _ => return false,
    };
    rest.get(..u32::from_le_bytes(length) as usize).is_some_and(|header| {
        header.len() <= MAX_HEADER
            && header.iter().filter(|byte| b"([{".contains(byte)).count() <= MAX_BRACKETS
    })
}

/// Reads a two-dimensional array of `float32` or `float64`.
pub(crate) fn read(bytes: &[u8]) -> Result<Matrix, String> {
    let invalid = |cause: &str| format!("{cause}; save it with numpy.save as float32 or float64");
    let file = has_plain_header(bytes).then(|| NpyFile::new(bytes).ok()).flatten();
    let file = file.ok_or_else(|| invalid("it does not start with the header of a NumPy matrix"))?;
    let &[rows, cols] = file.shape() else {
        return Err(format!("its shape is {:?}; save a matrix with a row for each image", file.shape()));
    };
    if rows.checked_mul(cols).is_none_or(|count| count == 0 || count > bytes.len() as u64) {
        return Err(format!("it does not hold the {rows}x{cols} values that it announces; save it again"));
    }
    let (rows, cols, order) = (rows as usize, cols as usize, file.order());
    let values = match file.try_data::<f32>() {
        Ok(values) => values.collect(),
        Err(file) => {
            file.into_vec::<f64>().map(|values| values.into_iter().map(|value| value as f32).collect())
        }
    };
    let values: Vec<f32> = values.map_err(|cause| invalid(&cause.to_string()))?;
    Ok(match order {
        Order::C => Matrix::from_vec(rows, cols, values),
        Order::Fortran => View::new(cols, rows, &values).t().to_matrix(),
    })
}

/// Writes a `float32` matrix a row at a time.
pub struct NpyWriter<W: Write>(npyz::NpyWriter<f32, W>);

impl<W: Write> NpyWriter<W> {
    /// Writes the header.
    pub fn new(file: W, rows: usize, cols: usize) -> io::Result<Self> {
        npyz::WriteOptions::new()
            .default_dtype()
            .shape(&[rows as u64, cols as u64])
            .writer(file)
            .begin_nd()
            .map(Self)
    }

    /// Writes the next row or rows.
    pub fn push(&mut self, values: &[f32]) -> io::Result<()> {
        self.0.extend(values.iter().copied())
    }

    /// Checks that every row was written.
    pub fn finish(self) -> io::Result<()> {
        self.0.finish()
    }
}
