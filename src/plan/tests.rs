use crate::emit::units;
use crate::plan::{Arguments, Plan, Variant};

const WIDE: &str = "struct Wide { a: f16, b: array<mat3x3f, 5> } fn first(a: Wide, b: Wide) -> Wide { return a; }
        fn lift(x: vec3f) -> Wide { return Wide(); } operator first identity Wide() unchecked";

#[test]
fn kernels_fit_their_workgroup_memory_and_need_less_scratch_than_input() {
    let builtin = ["u32", "vec3u", "vec4f", "vec3u packed", "vec4u segmented", "f16", "vec4<f64> deterministic"]
        .map(|ty| format!("sum over {ty}"));
    for rest in builtin.into_iter().chain(["first over Wide".into(), "first over Wide map lift rows".into()]) {
        for workgroup in [1, 31, 100, 256, 257, 1024].map(Some).into_iter().chain([None]) {
            let clause = workgroup.map_or(String::new(), |threads| format!("workgroup {threads}"));
            let plan = Plan::of(&format!("{WIDE} scan inclusive {rest} {clause}"));
            for unit in units(&plan).unwrap() {
                let (tile, threads) = (unit.variant.tile, unit.variant.tile.threads);
                assert!(
                    unit.shader.workgroup_bytes() <= super::layers::workgroup_words(threads) * 4,
                    "{rest}: {tile:?}"
                );
                assert!(
                    threads == 1
                        || unit.variant.scratch[0].each < tile.len() * plan.kernel.fold().unwrap().element.stride,
                    "{rest}: {tile:?}"
                );
            }
        }
    }
}

#[test]
fn sorts_and_selections_fit_too_and_a_sort_needs_under_1_3_times_its_data() {
    let plain =
        ["sort radix over f32", "sort radix over u64 with f16", "sort counting over i32 range -9..999 with index"];
    for statement in plain.into_iter().chain([
        "histogram over u32 range 0..4000",
        "histogram over u32 range 0..65536",
        "select odd over u32 with vec3f",
    ]) {
        for workgroup in ["", "workgroup 1", "workgroup 27", "workgroup 100", "workgroup 256", "workgroup 1024"] {
            let plan = Plan::of(&format!("fn odd(x: u32) -> bool {{ return x % 2 == 1; }} {statement} {workgroup}"));
            let data: u64 =
                plan.callers_buffers().map(|(_, contents)| contents.size().at(&Arguments::new(1 << 20, 1))).sum();
            for unit in units(&plan).unwrap() {
                let Variant { tile, scratch, is_large, .. } = unit.variant;
                let room = if *is_large { 12 << 10 } else { super::layers::workgroup_words(tile.threads) };
                assert!(unit.shader.workgroup_bytes() <= room * 4, "{statement}: {tile:?}");
                let scratch: u64 = scratch.iter().map(|size| size.at(&Arguments::new(1 << 20, 1))).sum();
                assert!(scratch * 10 < data * 13, "{statement}: {tile:?}");
            }
        }
    }
}

/// With a few words more, only one would run on each of the H100's processors.
#[test]
fn two_lean_tiles_of_keys_fit_48_kib() {
    for clause in ["", "strategy shared"] {
        let plan = Plan::of(&format!("sort radix over u32 {clause}"));
        let lean = units(&plan).unwrap().into_iter().rfind(|unit| unit.variant.is_large).unwrap();
        assert!(lean.shader.workgroup_bytes() <= 24 << 10, "{clause}: {}", lean.shader.workgroup_bytes());
    }
}

#[test]
fn parts_runs_and_expansions_fit_too() {
    let statements = [
        "reduce sum over u32 by offsets",
        "reduce first over Wide by key Wide",
        "reduce sum over vec3u by key u32 packed",
        "scan inclusive first over Wide columns",
        "scan inclusive sum over vec2f by offsets",
        "unique over u32 lengths",
        "fn itself(n: u32) -> u32 { return n; } expand itself over u32",
    ];
    for (statement, threads) in statements.into_iter().flat_map(|it| [31, 256, 1024].map(|threads| (it, threads))) {
        for unit in units(&Plan::of(&format!("{WIDE} {statement} workgroup {threads}"))).unwrap() {
            assert!(
                unit.shader.workgroup_bytes() <= super::layers::workgroup_words(threads) * 4,
                "{statement} {threads}"
            );
        }
    }
}

#[test]
fn sorts_of_parts_and_top_fit_too() {
    for statement in ["sort radix over u64 by offsets with u32", "sort radix over f16 rows", "top 100 over f64 rows"] {
        for workgroup in ["", "workgroup 1", "workgroup 256", "workgroup 700", "workgroup 1024"] {
            for unit in units(&Plan::of(&format!("{statement} {workgroup}"))).unwrap() {
                let Variant { tile, is_large, .. } = unit.variant;
                let room = if *is_large { 12 << 10 } else { super::layers::workgroup_words(tile.threads) };
                assert!(unit.shader.workgroup_bytes() <= room * 4, "{statement}: {tile:?}");
            }
        }
    }
}
