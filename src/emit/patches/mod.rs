//! Every change to what naga would write. Each has a test that fails once naga no longer needs it.

mod aliases;
mod layouts;
#[cfg(test)]
mod tests;

pub use aliases::without_aliases;
pub use layouts::strip_private_layouts;

use naga::{BuiltIn, Module};

use crate::Error;
use crate::lower::Shader;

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

/// HLSL has no semantics for wave built-ins, so naga fills them in at the top of an entry point. But
/// it does that only if one is a direct argument, and ours are in a struct. This adds an unused one.
pub fn with_wave_argument(shader: &Shader) -> Result<Shader, Error> {
    let mut module = shader.module.clone();
    let ty = module
        .types
        .insert(naga::Type { name: None, inner: naga::TypeInner::Scalar(naga::Scalar::U32) }, Default::default());
    for entry_point in &mut module.entry_points {
        let binding = Some(naga::Binding::BuiltIn(BuiltIn::NumSubgroups));
        entry_point.function.arguments.push(naga::FunctionArgument { name: Some("waves".into()), ty, binding });
    }
    Shader::new(module)
}

/// DXC warns about naga's `if ((a == b))`, which stops builds that treat warnings as errors.
pub fn unwrap_conditions(hlsl: &str) -> String {
    let unwrap = |line: &str| {
        let (indent, condition) = line.strip_suffix(")) {")?.split_once("if ((")?;
        let mut depths = condition.chars().scan(0, |depth, c| {
            *depth += i32::from(c == '(') - i32::from(c == ')');
            Some(*depth)
        });
        depths.all(|depth| depth >= 0).then(|| format!("{indent}if ({condition}) {{"))
    };
    hlsl.lines().map(|line| unwrap(line).unwrap_or_else(|| line.to_owned()) + "\n").collect()
}

/// naga writes GLSL for OpenGL, where push constants are a loose uniform.
pub fn declare_push_constants(glsl: &str) -> String {
    let declare = |line: &str| {
        let member = line.strip_prefix("uniform ").filter(|member| member.contains("_immediates_binding_"))?;
        Some(format!("layout(push_constant) uniform PushConstants {{ {member} }};"))
    };
    glsl.lines().map(|line| declare(line).unwrap_or_else(|| line.to_owned()) + "\n").collect()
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
