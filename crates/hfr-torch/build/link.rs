//! Links tch's bindings and libtorch, so that the system's loader finds them when a program starts.
//!
//! Cargo passes libraries on to dependents, but not an rpath. So the bindings become a shared library whose
//! name is its full path, and it carries the rpath to libtorch. Windows has neither, and searches `PATH`.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::bindings::{self, LIBRARY};
use crate::store;

/// Never `torch`, which does not load without all of CUDA's libraries.
const NEEDS: [&str; 2] = ["torch_cpu", "c10"];

pub fn link(libtorch: &Path) -> Result<(), String> {
    let (archive, libraries) = (bindings::compile(libtorch)?, libtorch.join("lib"));
    if store::target("OS") != "windows" {
        search(&shared_library(&archive, &libraries)?);
        println!("cargo::rustc-link-lib=dylib={LIBRARY}");
        return Ok(());
    }
    // `cargo run` and `cargo test` put a search folder on `PATH` only if it is in the target folder.
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    copy_dlls(&libraries, &out).map_err(|cause| format!("cannot copy libtorch's DLLs: {cause}"))?;
    [&archive, &libraries, &out].into_iter().for_each(|folder| search(folder));
    println!("cargo::rustc-link-lib=static:-bundle={LIBRARY}");
    NEEDS.iter().for_each(|library| println!("cargo::rustc-link-lib={library}"));
    println!("cargo::warning=to run a program without cargo, add {} to PATH", libraries.display());
    Ok(())
}

fn search(folder: &Path) {
    println!("cargo::rustc-link-search=native={}", folder.display());
}

/// Returns the folder of the shared library made from the static one in the folder `archive`.
fn shared_library(archive: &Path, libraries: &Path) -> Result<PathBuf, String> {
    let is_macos = store::target("OS") == "macos";
    let mut key = DefaultHasher::new();
    (archive, include_str!("link.rs")).hash(&mut key);
    let name = format!("bindings-{:016x}", key.finish());
    let file = format!("lib{LIBRARY}.{}", if is_macos { "dylib" } else { "so" });
    let installed = store::path(&name)?.join(&file);
    store::folder(&name, |folder| {
        let compiler = cc::Build::new().cpp(true).cargo_metadata(false).try_get_compiler();
        let mut command = compiler.map_err(|cause| cause.to_string())?.to_command();
        command.args(["-shared", "-o"]).arg(folder.join(&file));
        // The bindings call back into the program, which defines their stream functions.
        let [before, after, naming] = match is_macos {
            true => ["-Wl,-all_load", "-Wl,-undefined,dynamic_lookup", "-install_name"],
            false => ["-Wl,--whole-archive", "-Wl,--no-whole-archive,--enable-new-dtags", "-soname"],
        };
        command.arg(before).arg(archive.join(format!("lib{LIBRARY}.a"))).arg(after);
        for (option, path) in [(naming, installed.as_path()), ("-rpath", libraries)] {
            command.args(["-Xlinker", option, "-Xlinker"]).arg(path);
        }
        command.arg("-L").arg(libraries).args(NEEDS.map(|library| format!("-l{library}")));
        let output = command.output().map_err(|cause| format!("cannot run the C++ compiler: {cause}"))?;
        match output.status.success() {
            true => Ok(()),
            false => Err(format!("cannot link tch's bindings: {}", String::from_utf8_lossy(&output.stderr))),
        }
    })
}

fn copy_dlls(libraries: &Path, out: &Path) -> io::Result<()> {
    for entry in fs::read_dir(libraries)? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "dll") {
            fs::copy(entry.path(), out.join(entry.file_name()))?;
        }
    }
    Ok(())
}
