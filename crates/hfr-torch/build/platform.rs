//! Which machines PyTorch's wheel serves.

/// The least that CUDA 13, which the Linux wheel is built for, runs on.
const LEAST_DRIVER: f32 = 580.0;
const LEAST_CAPABILITY: f32 = 7.5;

/// Whether there is a wheel for a target's operating system, architecture and C library.
pub fn has_wheel(target: [&str; 3]) -> bool {
    matches!(
        target,
        ["linux", "x86_64" | "aarch64", "gnu"] | ["macos", "aarch64", _] | ["windows", "x86_64", "msvc"]
    )
}

/// Why CUDA 13 cannot run, given what `nvidia-smi` says of a field for each GPU. What it cannot tell is no obstacle.
pub fn cuda_13_obstacle(query: impl Fn(&str) -> String) -> Option<String> {
    let needs =
        [("driver_version", "driver", LEAST_DRIVER), ("compute_cap", "compute capability", LEAST_CAPABILITY)];
    needs.into_iter().find_map(|(field, name, least)| {
        let number = |line: &str| line.trim().split('.').take(2).collect::<Vec<_>>().join(".").parse().ok();
        let best = query(field).lines().filter_map(number).reduce(f32::max)?;
        (best < least).then(|| format!("CUDA 13 needs {name} {least}, and this machine has {best}"))
    })
}
