#![doc = include_str!("../README.md")]

mod range;
mod replace;

pub use range::{OutOfRange, check_range};
pub use replace::{PARTIAL_PREFIX, folder_of, io_remedy, replace_file, sync_folder, write_beside};
