//! Every change to what naga would write. Each has a test that fails once naga no longer needs it.

use std::collections::HashSet;

use naga::{MemoryDecorations, Module, TypeInner};
use spirv::{Decoration, Op, StorageClass};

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

/// In HLSL and GLSL, naga writes atomic loads and stores as plain ones. Without these qualifiers a
/// poll could be served from a stale cache, and every tile would take the slow fallback.
pub fn with_coherent_atomics(shader: &Shader) -> Result<Shader, Error> {
    let mut module = shader.module.clone();
    for (_, variable) in module.global_variables.iter_mut() {
        if let TypeInner::Array { base, .. } = module.types[variable.ty].inner
            && let TypeInner::Atomic(_) = module.types[base].inner
            && variable.binding.is_some()
        {
            variable.memory_decorations = MemoryDecorations::COHERENT | MemoryDecorations::VOLATILE;
        }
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

/// naga gives every array and struct an explicit layout, which Vulkan forbids in workgroup memory.
/// This keeps it only on the types that buffers use.
pub fn strip_private_layouts(words: &[u32]) -> Vec<u32> {
    let (header, mut rest) = words.split_at(5);
    let mut instructions = Vec::new();
    while let Some(first) = rest.first() {
        let (instruction, after) = rest.split_at((first >> 16) as usize);
        instructions.push((Op::from_u32(first & 0xffff), instruction));
        rest = after;
    }

    // A type is declared after its parts, so one backward walk finds them all.
    let external = [StorageClass::Uniform, StorageClass::StorageBuffer, StorageClass::PushConstant];
    let mut in_buffers = HashSet::new();
    for &(op, instruction) in instructions.iter().rev() {
        match (op, &instruction[1..]) {
            (Some(Op::TypePointer), &[_, class, pointee]) if external.iter().any(|&known| known as u32 == class) => {
                in_buffers.insert(pointee);
            }
            (Some(Op::TypeArray | Op::TypeRuntimeArray), [id, element, ..]) if in_buffers.contains(id) => {
                in_buffers.insert(*element);
            }
            (Some(Op::TypeStruct), [id, members @ ..]) if in_buffers.contains(id) => in_buffers.extend(members),
            _ => {}
        }
    }

    let layout = [Decoration::ArrayStride, Decoration::Offset, Decoration::MatrixStride, Decoration::ColMajor];
    let kept = instructions.into_iter().filter(|&(op, instruction)| match (op, &instruction[1..]) {
        (Some(Op::Decorate), [id, decoration, ..]) | (Some(Op::MemberDecorate), [id, _, decoration, ..]) => {
            in_buffers.contains(id) || !layout.iter().any(|&known| known as u32 == *decoration)
        }
        _ => true,
    });
    header.iter().chain(kept.flat_map(|(_, instruction)| instruction)).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::emit::{Unit, glsl, hlsl, spirv};
    use crate::lower::Params;
    use crate::plan::Plan;

    fn with_unit(statement: &str, test: impl FnOnce(&Unit)) {
        let plan = Plan::of(statement);
        test(&Unit::new(&plan, &plan.variants[0], Params::PushConstants).unwrap());
    }

    fn naga_wgsl(Shader { module, info }: &Shader) -> String {
        naga::back::wgsl::write_string(module, info, naga::back::wgsl::WriterFlags::empty()).unwrap()
    }

    #[test]
    fn naga_still_lacks_the_wave_directives() {
        assert!(naga::front::wgsl::parse_str("enable subgroups;").is_err());
        let module = naga::front::wgsl::parse_str("diagnostic(off, subgroup_uniformity); fn f() {}").unwrap();
        assert!(!naga_wgsl(&Shader::new(module).unwrap()).contains("diagnostic"));
    }

    #[test]
    fn naga_still_renames_names_that_end_in_a_digit() {
        with_unit("value_1 = scan inclusive sum over u32", |unit| {
            let text = naga_wgsl(&unit.shader);
            assert!(text.contains("fn value_1_(") && text.contains("value_1: u32"));
            let text = restore_entry_points(text, &unit.shader.module);
            assert!(text.contains("fn value_1(") && text.contains("value_1_: u32"));
        });
    }

    #[test]
    fn naga_still_writes_atomic_loads_as_plain_ones() {
        with_unit("scan inclusive sum over u32", |unit| {
            let text = hlsl::from_naga(unit, &unit.shader).unwrap();
            assert!(text.contains("scan_sum_scratch.Load(") && !text.contains("globallycoherent"));
            assert!(hlsl::write(unit).unwrap().contains("globallycoherent RWByteAddressBuffer scan_sum_scratch"));
            assert!(glsl::write(unit).unwrap().contains("coherent volatile buffer"));
        });
    }

    #[test]
    fn naga_still_doubles_parentheses() {
        with_unit("scan inclusive sum over u32", |unit| {
            assert!(hlsl::from_naga(unit, &unit.shader).unwrap().contains(" == 0u)) {"));
        });
        assert_eq!(unwrap_conditions("  if ((a == (b))) {\n"), "  if (a == (b)) {\n");
        assert_eq!(unwrap_conditions("if ((a) == (b)) {\n"), "if ((a) == (b)) {\n");
    }

    #[test]
    fn naga_still_writes_push_constants_for_opengl() {
        with_unit("scan inclusive sum over u32", |unit| {
            let text = glsl::from_naga(unit, &unit.shader, "scan_sum").unwrap();
            assert!(!text.contains("push_constant"));
            assert!(declare_push_constants(&text).contains("layout(push_constant)"));
        });
    }

    #[test]
    fn naga_still_lays_out_workgroup_memory() {
        with_unit("scan inclusive sum over u32", |unit| {
            let words = spirv::from_naga(unit).unwrap();
            assert!(strip_private_layouts(&words).len() < words.len());
        });
    }
}
