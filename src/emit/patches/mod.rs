//! Every change to what naga would write. Each has a test that fails once naga no longer needs it.
//!
//! A patch of text sees placeholders instead of names. One that has a certain target fails if that is missing.

mod glsl;
mod hlsl;
mod includes;
mod msl;
mod spirv;
#[cfg(test)]
mod tests;
mod wgsl;

pub use glsl::*;
pub use hlsl::*;
pub use includes::*;
pub use msl::*;
pub use spirv::*;
pub use wgsl::*;

use crate::Error;

/// naga neither writes nor accepts the first line, and drops the second. Tint needs the second for
/// wave operations under a condition that it can't prove to be the same in a whole wave.
pub const WEBGPU_WAVE_DIRECTIVES: &str = "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n\n";

/// Replaces each line for which `mend` gives another.
pub fn mend_lines(text: &str, mut mend: impl FnMut(&str) -> Option<String>) -> String {
    text.lines().map(|line| mend(line).unwrap_or_else(|| line.to_owned()) + "\n").collect()
}

pub fn missing(target: &str) -> Error {
    Error::Internal { message: format!("naga's output has no `{target}` to change") }
}

pub fn replace(text: &str, old: &str, new: &str) -> Result<String, Error> {
    if text.contains(old) { Ok(text.replace(old, new)) } else { Err(missing(old)) }
}
