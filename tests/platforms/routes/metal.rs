//! Compiles Metal as C++ against the stand-in library in `metal/`, and runs it on the CPU.

use std::process::Command;

use super::job::{Buffers, Job};
use super::{Failure, native};
use crate::support::Folder;

const CLANG: &str = "clang-16";

/// Metal's literals are single precision, and its `half` arithmetic rounds at each step.
const DIALECT: &str = "-x c++ -std=c++17 -nostdinc -fdeclspec -fno-exceptions -fno-strict-aliasing \
    -Xclang -cl-single-precision-constant -fexcess-precision=16 -ffp-contract=off -Wno-user-defined-literals";

/// Without the last flag, an array of one element at the end of a struct could have any length.
const CHECKS: &str = "-w -fsanitize=bounds -fno-sanitize-recover=all -fstrict-flex-arrays=3";

/// Makes a shared library whose one export calls the entry point for a thread.
/// `sized` has the bindings whose sizes naga's bounds checks ask for.
pub fn compile(msl: &str, entry_point: &str, sized: &[u32]) -> Result<Vec<u8>, Failure> {
    let folder = Folder::new();
    folder.write("kernel.metal", with_shared_locals(msl) + &caller(msl, entry_point, sized)?);
    let mut command = Command::new(CLANG);
    command.args(DIALECT.split(' ')).args(CHECKS.split(' ')).arg("-I").arg(native::sources().join("metal"));
    command.args(["-shared", "-fPIC", "-fvisibility=hidden", "kernel.metal", "-lm", "-o", "kernel.so"]);
    native::execute(&mut command, &folder)?;
    Ok(folder.bytes("kernel.so"))
}

pub fn run(job: &Job, shaders: &[Vec<u8>]) -> Result<Vec<Buffers>, Failure> {
    let host = native::build("metal", CLANG, &["-fsanitize=bounds", "-rdynamic"]);
    native::run(&mut Command::new(host), job, shaders)
}

/// Plain naga declares every runtime-sized array with one element, whatever the WGSL. So for its output,
/// only the end of the buffer can be checked.
pub fn with_open_arrays(msl: &str) -> String {
    let open = |line: &str| match line.strip_suffix("[1];") {
        Some(start) if line.starts_with("typedef ") => format!("{start}[];\n"),
        _ => format!("{line}\n"),
    };
    msl.lines().map(open).collect()
}

/// In C++, each thread would have its own copy of a kernel's `threadgroup` variables.
fn with_shared_locals(msl: &str) -> String {
    let share = |(number, line): (usize, &str)| {
        let declaration = line.trim().strip_prefix("threadgroup ").and_then(|rest| rest.strip_suffix(';'));
        match declaration.and_then(|declaration| declaration.rsplit_once(' ')) {
            Some((ty, name)) => format!("    {ty}& {name} = metal::stand_in::Shared{{{number}}};\n"),
            None => format!("{line}\n"),
        }
    };
    msl.lines().enumerate().map(share).collect()
}

/// C++ ignores the attributes by which Metal fills a kernel's parameters, so this follows them.
fn caller(msl: &str, entry_point: &str, sized: &[u32]) -> Result<String, Failure> {
    let (_, rest) =
        msl.split_once(&format!("kernel void {entry_point}(\n")).ok_or(format!("no kernel {entry_point}"))?;
    let argument = |(number, parameter): (usize, &str)| {
        let attribute = parameter.split_once("[[").map_or("", |(_, attribute)| attribute.trim_end_matches(']'));
        if parameter.contains("_mslBufferSizes") {
            let sizes: Vec<_> = sized.iter().map(|binding| format!("stand_in_buffer_bytes({binding})")).collect();
            format!("{{{}}}", sizes.join(", "))
        } else if parameter.contains("threadgroup ") {
            format!("metal::stand_in::Shared{{{number}}}")
        } else if let Some(binding) = attribute.strip_prefix("buffer(") {
            let form = if parameter.contains('*') { "Pointer" } else { "Reference" };
            format!("metal::stand_in::Buffer{form}{{{}}}", binding.trim_end_matches(')'))
        } else {
            format!("metal::stand_in::{attribute}()")
        }
    };
    let arguments: Vec<_> = rest.lines().take_while(|line| !line.starts_with(')')).enumerate().map(argument).collect();
    Ok(format!("\nvoid stand_in_kernel() {{ ::{entry_point}({}); }}\n", arguments.join(", ")))
}
