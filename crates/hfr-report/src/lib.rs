#![doc = include_str!("../README.md")]

mod candidates;
mod figure;
mod html;
mod report;
mod row;
mod table;
mod text;

pub use candidates::{Candidate, CandidateLists, Search};
pub use figure::{Axis, Bar, Bars, Figure, Picture, PictureGrid, Plot, Scale, Series};
pub use hfr_data::{self, Image};
pub use hfr_eval::{self, NonMateRate, StrangerChance};
pub use hfr_sheet::WriteError as Error;
pub use report::{NotRun, Report, Section};
pub use row::{Difference, Outcome, Row};
pub use text::printable;
