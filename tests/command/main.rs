//! The `hfr` binary from end to end, on generated faces and with no download.

mod converting;
mod durability;
mod evaluating;
mod files;
mod formats;
mod harness;
mod refusals;
mod scans;
mod searching;
