#![doc = include_str!("../README.md")]

pub mod bob;
mod calibration;
mod error;
mod metric;
mod open_set;
mod quality;
mod ranks;
mod split;
mod statistics;
mod stranger_chance;
mod table;
mod threshold;
mod verification;

pub use calibration::{Calibration, NonMateRate};
pub use error::{Error, Result};
pub use metric::Metric;
pub use open_set::{OpenSet, Strangers};
pub use quality::{fsim, scoot, ssim};
pub use ranks::{Miss, Ranks, Scored};
pub use split::{MAX_REPEATS, Split, random_splits, splits_from_csv, splits_to_csv};
pub use statistics::{Interval, Summary, mean_curve};
pub use stranger_chance::{StrangerChance, StrangerTail};
pub use table::{Label, ScoreTable};
pub use verification::Verification;

/// This crate's source, which callers hash so that a cached result never outlives the code that made it.
#[doc(hidden)]
pub static SOURCE: include_dir::Dir<'static> = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
