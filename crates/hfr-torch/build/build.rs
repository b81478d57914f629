//! With the `bundled` feature, does what torch-sys's own build script would, after getting libtorch.
//!
//! That script runs before any of ours and fails without a libtorch, so `bundled` turns it off
//! through tch's `doc-only` feature.

#[cfg(feature = "bundled")]
mod bindings;
#[cfg(feature = "bundled")]
mod libtorch;
#[cfg(feature = "bundled")]
mod link;
#[cfg(feature = "bundled")]
mod platform;
#[cfg(feature = "bundled")]
mod store;

fn main() {
    println!("cargo::rerun-if-changed=build");
    #[cfg(feature = "bundled")]
    if store::variable("DOCS_RS").is_none()
        && let Err(cause) = libtorch::obtain().and_then(|libtorch| link::link(&libtorch))
    {
        println!("cargo::error={}", cause.split_whitespace().collect::<Vec<_>>().join(" "));
    }
}
