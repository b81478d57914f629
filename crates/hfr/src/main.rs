//! The `hfr` command, with the built-in methods.

fn main() -> std::process::ExitCode {
    hfr::command::main()
}
