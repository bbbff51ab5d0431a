//! The changes to naga's GLSL.

use naga::{AddressSpace, Module};

use super::mend_lines;
use crate::emit::names::map_words;

/// naga writes GLSL for OpenGL, where push constants are a loose uniform.
pub fn declare_push_constants(glsl: &str) -> String {
    let declare = |line: &str| {
        let member = line.strip_prefix("uniform ").filter(|member| member.contains("_immediates_binding_"))?;
        Some(format!("layout(push_constant) uniform PushConstants {{ {member} }};"))
    };
    mend_lines(glsl, declare)
}

/// Kernels use these. naga requires every extension for waves if it sees an operation, and none for the built-ins
/// alone.
const WAVE_EXTENSIONS: [&str; 4] = ["basic", "ballot", "shuffle", "shuffle_relative"];

/// naga names GLSL's buffers by their numbers.
pub fn tidy_glsl(glsl: &str, module: &Module) -> String {
    let used = WAVE_EXTENSIONS.iter().filter(|_| glsl.contains("gl_Subgroup"));
    let mut text: String = used.map(|kind| format!("#extension GL_KHR_shader_subgroup_{kind} : require\n")).collect();
    text.extend(glsl.split_inclusive('\n').filter(|line| !line.starts_with("#extension GL_KHR_shader_subgroup_")));
    let names = module.global_variables.iter().filter_map(|(_, variable)| {
        let given = match variable.binding {
            Some(binding) => format!("_group_{}_binding_{}_cs", binding.group, binding.binding),
            None if variable.space == AddressSpace::Immediate => "_immediates_binding_cs".into(),
            None => return None,
        };
        Some((given, variable.name.as_deref()?))
    });
    let names: Vec<_> = names.collect();
    map_words(&text, |word| names.iter().find(|(given, _)| given == word).map_or(word, |(_, name)| name))
}
