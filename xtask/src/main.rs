//! `cargo xtask`, with the built-in methods.

fn main() -> std::process::ExitCode {
    xtask::main()
}
