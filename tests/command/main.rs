//! The `hfr` binary from end to end, on generated faces and with no download.

mod candidate_lists;
mod converting;
mod durability;
mod evaluating;
mod files;
mod formats;
mod galleries;
mod harness;
mod refusals;
mod scans;
mod searching;
mod starting;
