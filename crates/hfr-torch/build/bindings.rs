//! Compiles torch-sys's C++, once for all profiles and checkouts.

use std::env;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::store;

/// The name of the static library.
pub const LIBRARY: &str = "hfr_tch";

const TORCH_SYS: &str = "torch-sys-0.24.0";
const FILES: [&str; 2] = ["torch_api.cpp", "torch_api_generated.cpp"];

/// Returns the folder of the static library.
pub fn compile(libtorch: &Path) -> Result<PathBuf, String> {
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").pic(true).opt_level(1).debug(false).warnings(false);
    build.cargo_metadata(false).cargo_warnings(false).define("GLOG_USE_GLOG_EXPORT", None);
    build.include(libtorch.join("include")).include(libtorch.join("include/torch/csrc/api/include"));

    let mut key = DefaultHasher::new();
    (libtorch, env::var_os("TARGET"), store::variable("CXX"), store::variable("CXXFLAGS")).hash(&mut key);
    store::folder(&format!("{TORCH_SYS}-{:016x}", key.finish()), |folder| {
        let sources = package()?.join("libtch");
        build.files(FILES.map(|file| sources.join(file))).out_dir(folder);
        build.try_compile(LIBRARY).map_err(|cause| {
            format!("cannot compile tch's bindings: install a C++17 compiler, or name one in CXX ({cause})")
        })?;
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.path().extension().is_some_and(|extension| extension == "o") {
                fs::remove_file(entry.path()).ok();
            }
        }
        Ok(())
    })
}

/// Cargo does not tell a build script where a dependency lies, but has unpacked it by now: in a
/// registry's folder, or in a vendor folder that holds this crate or stands beside its workspace.
fn package() -> Result<PathBuf, String> {
    let cargo_home =
        env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".cargo")));
    let registries = cargo_home.and_then(|home| fs::read_dir(home.join("registry/src")).ok());
    let registered =
        registries.into_iter().flatten().flatten().map(|registry| registry.path().join(TORCH_SYS));
    let manifest = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let vendors =
        manifest.ancestors().skip(1).take(2).flat_map(|folder| [folder.into(), folder.join("vendor")]);
    let vendored = vendors.flat_map(|vendor: PathBuf| [vendor.join(TORCH_SYS), vendor.join("torch-sys")]);
    (store::variable("HFR_TORCH_SYS").map(PathBuf::from).into_iter().chain(registered).chain(vendored))
        .find(|package| package.join("libtch").join(FILES[0]).exists())
        .ok_or_else(|| {
            format!("cannot find the sources of {TORCH_SYS}: set HFR_TORCH_SYS to that package's folder")
        })
}
