//! `cargo xtask`, with this crate's methods too.

fn main() -> hfr::Result<std::process::ExitCode> {
    outside_method::register()?;
    Ok(xtask::main())
}
