//! The C host, on Vulkan, through `tests/c/calls.c`.

use std::path::Path;
use std::process::Command;

use super::tracer::{self, Case, LOG_WORDS, PREPARED_LEN_BINDING};
use crate::emit::c::{self, Tables};
use crate::emit::description::{Access, Origin, Param};
use crate::emit::{preparation, spirv};
use crate::lower::{Shader, parse};
use crate::{Options, Target};

/// Returns a case's part of a header. In C the parameters are push constants, which have no padding of their own.
fn header(name: &str, case: &Case) -> String {
    let mut description = tracer::indirect(case.description.clone());
    description.name = name.into();
    let padding = Param { name: "padding", origin: Origin::Setting, initial: 0 };
    description.params.resize(description.params.len().next_multiple_of(4), padding);
    let variant = &mut description.variants[0];
    let (block, mut number) = (description.buffers.len() + variant.scratch.len(), 0);
    variant.passes.iter_mut().for_each(|pass| pass.buffers.retain(|&at| at != block));
    for entry_point in &mut variant.entry_points {
        number = entry_point.bindings.extract_if(.., |it| it.1 == Access::Params).last().map_or(number, |it| it.0);
    }
    let len = format!("at{number}.word0");
    let wgsl = (case.wgsl.replace(&format!("@group(0) @binding({number}) var<uniform>"), "var<immediate>"))
        .replace(&format!("put({len})"), &format!("put(select({len}, prepared[0], {len} == 0xffffffff))"))
        + &format!("@group(0) @binding({PREPARED_LEN_BINDING}) var<storage> prepared: array<u32>;");
    let module = spirv::of_shader(&Shader::new(parse(&wgsl).unwrap()).unwrap()).unwrap();
    let copies = (tracer::DECOYS + 1) * description.variants[0].entry_points.len();
    let modules = [vec![module; copies], vec![preparation::write(Target::Spirv, false).unwrap()]].concat();
    Tables::new(tracer::with_decoys(description), vec![0; 32], None, true).unwrap().write()
        + &c::spirv_function(name, &modules)
}

/// This writes the commands of `calls.c`, and the files that they load.
struct Script<'a> {
    folder: &'a Path,
    text: String,
    arrays: usize,
}

impl Script<'_> {
    /// Returns the array's number, which is also its file's name.
    fn load(&mut self, words: &[u32]) -> usize {
        std::fs::write(self.folder.join(self.arrays.to_string()), bytemuck::cast_slice(words)).unwrap();
        self.text += &format!("load {}\n", self.arrays);
        self.arrays += 1;
        self.arrays - 1
    }

    /// Returns the number of the log. The first arrays are those of the buffers' positions.
    fn add_runs(&mut self, binding: &tracer::Binding) -> usize {
        let log = self.load(&[0; LOG_WORDS]);
        let lens = self.load(&Vec::from_iter(binding.runs.iter().map(|run| run.asked)));
        let slices =
            binding.slices.iter().enumerate().map(|(at, [start, end])| format!("{at} {start} {} ", end - start));
        let numbers = String::from_iter(binding.numbers.iter().map(|number| format!(" {number}")));
        let arguments = format!("{}{log} 0 {LOG_WORDS}{numbers}", String::from_iter(slices));
        for (at, run) in binding.runs.iter().enumerate() {
            self.text.extend(run.settings.iter().map(|(name, value)| format!("set {name} {value}\n")));
            self.text += &format!("record {} {arguments}\nrecord_indirect {lens} {at} 1 {arguments}\n", run.len);
        }
        self.text += &format!("save {log} {log}\n");
        log
    }
}

fn succeed(command: &mut Command) {
    let run = command.output().unwrap();
    assert!(run.status.success(), "{command:?}: {}", String::from_utf8_lossy(&run.stderr));
}

fn build(folder: &Path, cases: &[Case]) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let first = crate::compile(include_str!("../../../tests/c/first.scan"), &Options::new().target(Target::C)).unwrap();
    let names = Vec::from_iter((0..cases.len()).map(|at| format!("case{at}")));
    let headers = String::from_iter(names.iter().zip(cases).map(|(name, case)| header(name, case)));
    let list = String::from_iter(names.iter().map(|name| format!(" X({name})")));
    std::fs::write(folder.join("first.h"), first[0].bytes()).unwrap();
    std::fs::write(folder.join("cases.h"), format!("#include \"first.h\"\n{headers}#define CASES(X){list}\n")).unwrap();
    let sources = ["tests/c/calls.c", "tests/c/support.c", "tests/c/vulkan.c", "examples/vulkan/gpu.c"];
    let mut command = Command::new("cc");
    command.args(["-DSCANGEN_VULKAN", "-Iexamples/vulkan", "-I"]).arg(folder).args(sources).arg("-lvulkan");
    succeed(command.arg("-o").arg(folder.join("calls")).current_dir(root));
}

mod needs_vulkan_sdk {
    use super::*;

    #[test]
    fn the_c_host_makes_the_simulators_dispatches() {
        let (folder, cases) = (tempfile::tempdir().unwrap(), super::super::cases());
        let mut script = Script { folder: folder.path(), text: String::new(), arrays: 0 };
        let slices = || cases.iter().flat_map(|case| &case.bindings).map(|binding| &binding.slices);
        for at in 0..slices().map(Vec::len).max().unwrap() {
            let end = slices().filter_map(|slices| Some(slices.get(at)?[1])).max().unwrap();
            script.load(&Vec::from_iter((0..end).map(|index| (at as u32 + 1) << 24 | index)));
        }
        let mut logs = Vec::new();
        for (at, case) in cases.iter().enumerate() {
            script.text += &format!("create {at} {}\n", case.capacity);
            logs.extend(case.bindings.iter().map(|binding| (case, binding, script.add_runs(binding))));
        }
        std::fs::write(folder.path().join("script"), script.text).unwrap();
        build(folder.path(), &cases);
        succeed(Command::new(folder.path().join("calls")).arg("script").current_dir(&folder));
        for (case, binding, number) in logs {
            let log = std::fs::read(folder.path().join(number.to_string())).unwrap();
            let log: Vec<u32> = bytemuck::pod_collect_to_vec(&log);
            assert_eq!(log[1..=log[0] as usize], binding.log, "{}: {:?}", case.description.name, binding.runs);
        }
    }
}
