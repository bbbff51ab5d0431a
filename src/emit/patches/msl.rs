//! The changes to naga's Metal.

use super::{missing, replace};
use crate::Error;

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
pub fn drop_buffer_sizes(msl: &str) -> Result<String, Error> {
    let (before, rest) = msl.split_once("struct _mslBufferSizes").ok_or_else(|| missing("_mslBufferSizes"))?;
    let is_kept = |line: &&str| !line.starts_with(", constant _mslBufferSizes& _buffer_sizes [[");
    let lines = rest.split_inclusive('\n').skip_while(|line| *line != "\n").skip(1).filter(is_kept);
    let after = lines.collect::<String>().replace(",\n    constant _mslBufferSizes& _buffer_sizes", "");
    Ok(before.to_owned() + &after.replace(", _buffer_sizes", ""))
}

/// naga declares a buffer as an array of one item, and then indexes past that.
pub fn with_buffers_as_pointers(msl: &str) -> Result<String, Error> {
    let typedefs = msl.lines().filter_map(|line| Some((line, line.strip_prefix("typedef ")?.strip_suffix("[1];")?)));
    let mut text = msl.to_owned();
    for (line, declaration) in typedefs {
        let (item, array) = declaration.rsplit_once(' ').ok_or_else(|| missing("typedef"))?;
        text = replace(&text, &format!("{line}\n"), "")?
            .replace(&format!("device {array}& "), &format!("device {item}* "))
            .replace(&format!("device {array} const& "), &format!("device {item} const* "));
    }
    Ok(text)
}

/// Nothing uses this header, whose namespace would clash with a kernel named `simd`, nor an entry point's empty struct.
pub fn without_unused_declarations(msl: &str, entry_points: &[&str]) -> Result<String, Error> {
    let structs = entry_points.iter().map(|name| format!("struct {name}Input {{\n}};\n"));
    structs
        .chain(["#include <simd/simd.h>\n".into()])
        .try_fold(msl.to_owned(), |text, unused| replace(&text, &unused, ""))
}
