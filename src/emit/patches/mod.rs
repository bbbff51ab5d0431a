//! Every change to what naga would write. Each has a test that fails once naga no longer needs it.

mod hlsl;
mod includes;
mod layouts;
#[cfg(test)]
mod tests;

pub use hlsl::*;
pub use includes::{take_directives, with_exact_names, with_wave_attributes, without_main};
pub use layouts::strip_private_layouts;

use naga::Module;

/// naga neither writes nor accepts the first line, and drops the second. Tint needs the second for
/// wave operations under a condition that it can't prove to be the same in a whole wave.
pub const WEBGPU_WAVE_DIRECTIVES: &str = "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n\n";

/// naga adds `_` to a name that ends in a digit, and keeps names such as `total_2` for itself.
pub fn restore_entry_points(mut text: String, module: &Module) -> String {
    for name in module.entry_points.iter().map(|entry_point| &entry_point.name) {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        if stem != name {
            let suffixed = format!("{name}_");
            text = map_words(&text, |word| match word {
                _ if word == suffixed => name,
                _ if word == name && stem.ends_with('_') => &suffixed,
                _ => word,
            });
        }
    }
    text
}

fn map_words<'a>(text: &'a str, replace: impl Fn(&'a str) -> &'a str) -> String {
    let is_boundary = |c: char| !c.is_alphanumeric() && c != '_';
    let pieces = text.split_inclusive(is_boundary).flat_map(|piece| {
        let word = piece.trim_end_matches(is_boundary);
        [replace(word), &piece[word.len()..]]
    });
    pieces.collect()
}

/// Replaces each line for which `mend` gives another.
pub fn mend_lines(text: &str, mut mend: impl FnMut(&str) -> Option<String>) -> String {
    text.lines().map(|line| mend(line).unwrap_or_else(|| line.to_owned()) + "\n").collect()
}

/// naga writes GLSL for OpenGL, where push constants are a loose uniform.
pub fn declare_push_constants(glsl: &str) -> String {
    let declare = |line: &str| {
        let member = line.strip_prefix("uniform ").filter(|member| member.contains("_immediates_binding_"))?;
        Some(format!("layout(push_constant) uniform PushConstants {{ {member} }};"))
    };
    mend_lines(glsl, declare)
}

/// naga makes threadgroup variables parameters of a Metal kernel, for which the host would have to
/// allocate memory. In the kernel's body, they allocate themselves.
pub fn declare_threadgroup_memory(msl: &str) -> String {
    let mut text = String::new();
    let mut declarations: Option<String> = None;
    for line in msl.split_inclusive('\n') {
        match (&mut declarations, line.strip_prefix(", threadgroup ")) {
            (Some(declarations), Some(parameter)) => {
                *declarations += &format!("    threadgroup {};\n", parameter.trim_end().replace('&', ""));
            }
            _ => text += line,
        }
        if line.contains("kernel void ") {
            declarations = Some(String::new());
        } else if line.starts_with(") {") {
            text += &declarations.take().unwrap_or_default();
        }
    }
    text
}

/// naga asks a Metal host for one more buffer, with sizes that only bounds checks would read.
pub fn drop_buffer_sizes(msl: &str) -> String {
    let is_binding = |line: &&str| line.starts_with(", constant _mslBufferSizes& _buffer_sizes [[");
    let text: String = msl.split_inclusive('\n').filter(|line| !is_binding(line)).collect();
    let declared = text.find("struct _mslBufferSizes").and_then(|start| Some(start + text[start..].find("};\n")? + 3));
    let (before, after) = text.split_at(declared.unwrap_or(0));
    [before, declared.map_or("", |_| "constant _mslBufferSizes _buffer_sizes = {};\n"), after].concat()
}

/// What kernels use. naga requires every extension for waves if it sees an operation, and none for the built-ins alone.
const WAVE_EXTENSIONS: [&str; 4] = ["basic", "ballot", "shuffle", "shuffle_relative"];

/// naga names GLSL's buffers by their numbers.
pub fn tidy_glsl(glsl: &str, module: &Module) -> String {
    let used = WAVE_EXTENSIONS.iter().filter(|_| glsl.contains("gl_Subgroup"));
    let mut text: String = used.map(|kind| format!("#extension GL_KHR_shader_subgroup_{kind} : require\n")).collect();
    text.extend(glsl.split_inclusive('\n').filter(|line| !line.starts_with("#extension GL_KHR_shader_subgroup_")));
    let names = module.global_variables.iter().filter_map(|(_, variable)| {
        let given = match variable.binding {
            Some(binding) => format!("_group_{}_binding_{}_cs", binding.group, binding.binding),
            None if variable.space == naga::AddressSpace::Immediate => "_immediates_binding_cs".into(),
            None => return None,
        };
        Some((given, variable.name.as_deref()?))
    });
    let names: Vec<_> = names.collect();
    map_words(&text, |word| names.iter().find(|(given, _)| given == word).map_or(word, |(_, name)| name))
}
