//! Holds the output to what other GPUs, browsers and engines need, where none of them can run here.

use std::collections::BTreeSet;

use naga::{AddressSpace, Block, Statement};
use scangen::{Options, Target};

use crate::manifest_host::list;
use crate::support::{compile, kernel_manifest};

/// Between them, these have every atomic in workgroup memory.
const STATEMENTS: [&str; 4] = [
    "sort radix over u32 with index workgroup 32",
    "sort counting over u32 range 0..9 starts strategy shared workgroup 32",
    "histogram over u32 range 0..9",
    "scan inclusive sum over f32 deterministic workgroup 8",
];

fn parse(wgsl: &str) -> (naga::Module, naga::valid::ModuleInfo) {
    let module = naga::front::wgsl::parse_str(wgsl).unwrap();
    let (flags, capabilities) = (naga::valid::ValidationFlags::all(), naga::valid::Capabilities::all());
    let info = naga::valid::Validator::new(flags, capabilities).validate(&module).unwrap();
    (module, info)
}

fn flatten(block: &Block) -> Vec<&Statement> {
    block
        .iter()
        .flat_map(|statement| match statement {
            Statement::Block(block) => flatten(block),
            Statement::If { accept: first, reject: second, .. }
            | Statement::Loop { body: first, continuing: second, .. } => [flatten(first), flatten(second)].concat(),
            other => vec![other],
        })
        .collect()
}

/// A driver for Xclipse mishandles the first, and older Firefox and Safari refuse the second.
#[test]
fn no_atomic_in_workgroup_memory_is_stored_or_loaded_uniformly() {
    for statement in STATEMENTS {
        let (module, info) = parse(&compile(statement, Target::Wgsl));
        let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
        let entry_points =
            module.entry_points.iter().enumerate().map(|(at, it)| (&it.function, info.get_entry_point(at)));
        let mut updates = 0;
        for (function, info) in functions.chain(entry_points) {
            let is_shared_atomic = |pointer: naga::Handle<naga::Expression>| {
                let ty = info[pointer].ty.inner_with(&module.types);
                ty.is_atomic_pointer(&module.types) && ty.pointer_space() == Some(AddressSpace::WorkGroup)
            };
            for found in flatten(&function.body) {
                match *found {
                    Statement::Store { pointer, .. } | Statement::WorkGroupUniformLoad { pointer, .. } => {
                        assert!(!is_shared_atomic(pointer), "{statement}: {:?}", function.name);
                    }
                    Statement::Atomic { pointer, .. } => updates += usize::from(is_shared_atomic(pointer)),
                    _ => {}
                }
            }
        }
        assert!(updates > 0, "{statement}");
    }
}

/// Metal's fast math may assume that no float is infinite.
#[test]
fn an_infinite_identity_is_never_a_constant_float() {
    let peak = "fn peak(a: f32, b: f32) -> f32 { return max(a, b); } operator peak identity -inf";
    for (program, bits) in [
        (&format!("{peak} k = reduce peak over f32")[..], "4286578688u"),
        ("k = reduce sum over f32 init inf", "2139095040u"),
    ] {
        let text = compile(program, Target::Wgsl);
        let uses: Vec<_> = text.match_indices(bits).map(|(at, _)| &text[at + bits.len()..]).collect();
        assert!(!uses.is_empty() && uses.iter().all(|after| after.starts_with(" + ")), "{program}");
    }
    // The built-in operators compare bits.
    assert!(!compile("reduce max over f32", Target::Msl).contains("float"));
}

/// Godot refuses push constants for a pass in which it finds none.
#[test]
fn every_pass_has_the_push_constants() {
    let options = Options::new().target(Target::Wgsl).target(Target::Glsl).push_constants(true);
    for statement in STATEMENTS {
        let outputs = scangen::compile(statement, &options).unwrap();
        let (module, info) = parse(outputs[0].text().unwrap());
        let block = module.global_variables.fetch_if(|it| it.space == AddressSpace::Immediate).unwrap();
        assert!((0..module.entry_points.len()).all(|at| !info.get_entry_point(at)[block].is_empty()));
        assert_eq!(outputs[1].text().unwrap().matches("layout(push_constant)").count(), module.entry_points.len());
    }
}

#[test]
fn a_constant_buffer_has_the_manifests_name_and_its_members_have_others() {
    for (unity, push_constants) in [(false, false), (true, false), (false, true)] {
        let options = Options::new().target(Target::Hlsl).unity(unity).push_constants(push_constants);
        let text =
            scangen::compile("k = reduce sum over u32 workgroup 1", &options).unwrap()[0].text().unwrap().to_owned();
        let words = text.split_once("\n\n").unwrap().1.split(|c: char| !c.is_alphanumeric() && c != '_');
        assert!(text.contains("cbuffer k_params :") && words.filter(|word| *word == "k_params").count() == 1);
    }
}

#[test]
fn spirv_declares_only_the_capabilities_that_the_manifest_needs() {
    use spirv::Capability::{self, *};
    for statement in ["sum over f16", "sum over f64 strategy shared", "max over f16 strategy shared", "sum over i64"] {
        let statement = format!("scan inclusive {statement} workgroup 4");
        let mut allowed = vec![Shader];
        for feature in list(&kernel_manifest(&statement)["needs"]["features"]) {
            allowed.extend(match feature.as_str().unwrap() {
                "subgroups" => &[GroupNonUniform, GroupNonUniformBallot, GroupNonUniformShuffle, GroupNonUniformShuffleRelative][..],
                "shader-f16" => &[Float16],
                "shader-int64" => &[Int64],
                _ => &[Float64],
            });
        }
        let outputs = scangen::compile(&statement, &Options::new().target(Target::Spirv)).unwrap();
        let words: Vec<u32> = bytemuck::pod_collect_to_vec(outputs[0].bytes());
        let declared = words[5..].chunks(2).take_while(|it| it[0] & 0xffff == spirv::Op::Capability as u32);
        let declared: BTreeSet<_> = declared.map(|it| Capability::from_u32(it[1]).unwrap()).collect();
        assert_eq!(declared, allowed.into_iter().collect(), "{statement}");
        assert!(!String::from_utf8_lossy(outputs[0].bytes()).contains("16bit_storage"));
    }
}
