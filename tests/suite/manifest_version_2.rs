//! Version 2 of the manifest, and the options that bring it.

use std::collections::{BTreeMap, BTreeSet};

use scangen::{Builder, Options, Target};
use serde_json::Value;

use crate::job::{Job, list, number, text, variants, variants_in};
use crate::support::{Folder, SUM, snapshot};

const PROGRAM: &str = "
    fn is_odd(x: u32, mask: u32) -> bool { return (x & mask) == 1; }
    sums = scan inclusive sum over u32
    rows = reduce max over f32 rows workgroup 4
    odd = select is_odd over u32 uniform u32 workgroup 4
    cells = sort counting over i32 range -9..999 starts workgroup 4";

fn compiled(program: &str, flags: &str) -> (Folder, Value) {
    let folder = Folder::new();
    folder.write("k.scan", program);
    folder.shell(&format!("scangen compile k.scan -o out/ --target manifest {flags}"));
    let manifest = serde_json::from_str(&folder.text("out/k.json")).unwrap();
    (folder, manifest)
}

/// Returns every object in a value, each with the names of the fields that lead to it.
fn objects(path: &str, value: &Value) -> Vec<(String, Value)> {
    match value {
        Value::Array(items) => items.iter().flat_map(|item| objects(path, item)).collect(),
        Value::Object(fields) => {
            let inner = fields.iter().flat_map(|(name, field)| objects(&format!("{path}.{name}"), field));
            inner.chain([(path.into(), value.clone())]).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn its_text() {
    let (folder, _) = compiled("total = reduce sum over u32 strategy shared", "--indirect");
    snapshot("manifest_version_2", &folder.text("out/k.json"));
}

#[test]
fn json_utility_could_read_it_and_the_manual_has_every_field() {
    let keywords = "base checked default event fixed in is object operator out params ref string";
    let manual = crate::support::read("docs/manifest.md");
    let (mut fields_at, mut type_of) = (BTreeMap::new(), BTreeMap::new());
    for flags in ["--manifest-version 2", "--indirect --split-passes --push-constants"] {
        for (path, object) in objects("", &compiled(PROGRAM, flags).1) {
            let (path, object) =
                (path.replace(".preparation", ".kernels.variants.entry_points"), object.as_object().unwrap());
            let names = Vec::from_iter(object.keys().cloned());
            assert_eq!(*fields_at.entry(path.clone()).or_insert(names.clone()), names, "{path}");
            // Unity stops reading at a depth of 10.
            assert!(path.matches('.').count() < 7, "{path}");
            for (name, field) in object {
                assert!(!keywords.split(' ').any(|keyword| keyword == name), "{path}.{name}");
                assert!(manual.contains(&format!("`{name}`")), "the manual lacks {path}.{name}");
                for item in field.as_array().map_or(std::slice::from_ref(field), Vec::as_slice) {
                    let is_int = || item.as_i64().is_some_and(|it| i32::try_from(it).is_ok());
                    assert!(
                        item.is_string() || item.is_boolean() || item.is_object() || is_int(),
                        "{path}.{name}: {item}"
                    );
                    let ty = (field.is_array(), std::mem::discriminant(item));
                    assert_eq!(*type_of.entry(format!("{path}.{name}")).or_insert(ty), ty, "{path}.{name}");
                }
            }
        }
    }
}

#[test]
fn it_names_exactly_the_files_that_the_same_options_write() {
    let all = "wgsl,spirv,hlsl,glsl,msl";
    for flags in [
        format!("--target {all},webgpu --manifest-version 2 --kernel odd"),
        format!("--target {all} --manifest-version 2 --kernel rows --split-passes --indirect --push-constants"),
        format!("--target {all},webgpu --kernel rows --split-passes --indirect --unity"),
    ] {
        let (folder, manifest) = compiled(PROGRAM, &flags);
        let files = objects("", &manifest).into_iter().filter(|(path, _)| path.ends_with(".files"));
        let mut named = BTreeSet::from(["k.json".to_owned()]);
        for (_, file) in files {
            let (name, entry_point) = (text(&file["name"]), text(&file["entry_point"]));
            let declaration =
                if file["target"] == "spirv" { format!("{entry_point}\0") } else { format!(" {entry_point}(") };
            assert!(String::from_utf8_lossy(&folder.bytes(&format!("out/{name}"))).contains(&declaration), "{file}");
            assert!(!flags.contains("split") || (entry_point == "main") != (file["target"] == "msl"), "{file}");
            named.insert(name.into());
        }
        assert_eq!(Vec::from_iter(named), folder.list("out"), "{flags}");
    }
}

#[test]
fn it_lists_every_variant_and_only_asking_for_it_gives_them_all_files() {
    for (flags, with_files) in [("--indirect", 1), ("--manifest-version 2", 5)] {
        let (_, manifest) = compiled("sort radix over u32", flags);
        let kernel = &manifest["kernels"][0];
        let names = Vec::from_iter(variants(kernel).iter().map(|variant| text(&variant["name"])));
        assert_eq!(
            (&names[..], variants_in(kernel, "spirv").len()),
            (
                &["wave_large_short_nvidia", "wave_large_nvidia", "wave_large_lean_nvidia", "wave", "shared"][..],
                with_files
            )
        );
    }
}

#[test]
fn both_versions_give_the_same_greatest_length() {
    let [first, second] = ["", "--manifest-version 2"].map(|flags| compiled(PROGRAM, flags).1);
    for (old, new) in list(&first["kernels"]).iter().zip(list(&second["kernels"])) {
        let long = variants(new).iter().filter(|variant| !text(&variant["name"]).contains("short"));
        let least = long.map(|variant| number(&variant["max_capacity"])).min();
        assert_eq!(least, old["max_len"].as_u64(), "{}", old["name"]);
    }
}

#[test]
fn version_1_is_the_default_and_refuses_what_it_cannot_describe() {
    assert_eq!(compiled(SUM, "--manifest-version 1").1, compiled(SUM, "").1);
    let folder = Folder::new();
    let compile = |flags: &[&str]| folder.scangen(&[&["compile", "-e", SUM, "-o", "out/"], flags].concat());
    for flag in ["--indirect", "--split-passes"] {
        assert_eq!(compiled(SUM, flag).1["version"], 2);
        compile(&["--manifest-version", "1", flag]).fails(2, "use version 2");
        compile(&["--target", "rust", flag]).fails(2, "is for shader files");
    }
    compile(&["--manifest-version", "3"]).fails(2, "1..=2");
    assert!(folder.list("").is_empty());
    let error = scangen::compile(SUM, &Options::new().manifest_version(0)).unwrap_err();
    assert_eq!(error.to_string(), "there is no version 0 of the manifest; use 1 or 2");
}

#[test]
fn the_options_leave_host_code_alone_and_the_builder_has_them() {
    let (folder, _) = compiled(SUM, "--target rust,wgsl --indirect --split-passes --manifest-version 2");
    let builder = Builder::new(folder.path("k.scan")).target(Target::Wgsl).target(Target::Manifest);
    builder.indirect(true).split_passes(true).manifest_version(2).out_dir(folder.path("built")).build().unwrap();
    Builder::new(folder.path("k.scan")).out_dir(folder.path("built")).build().unwrap();
    folder.shell("diff -r out built");
}

mod needs_lavapipe {
    use super::*;
    use crate::manifest_host::{Compile, run};
    use crate::references::*;

    /// Runs each variant that has files, directly and with the length on the GPU.
    fn check(case: &Case, target: &str, flags: &str, compile: impl Fn(&Folder, &crate::job::EntryPoint) -> Vec<u8>) {
        let folder = Folder::new();
        folder.write("k.scan", format!("{} workgroup 16", case.program));
        folder.shell(&format!("scangen compile k.scan -o . --target manifest,{target} --indirect {flags}"));
        let manifest: Value = serde_json::from_str(&folder.text("k.json")).unwrap();
        let (kernel, compile): (_, Compile) = (&manifest["kernels"][0], &|entry_point| compile(&folder, entry_point));
        let variants = variants_in(kernel, target);
        assert!(!variants.is_empty());
        for variant in variants {
            let (calls, expected) = case.examples_both_ways(tile_of(variant));
            assert_outputs(&calls, &run(&Job::new(&manifest, kernel, variant, target, &calls), compile), &expected);
        }
    }

    mod needs_spirv_tools {
        use super::*;
        use crate::support::tool;

        fn check_spirv(case: &Case, flags: &str) {
            check(case, "spirv", flags, |folder, entry_point| {
                tool("spirv-val", &["--target-env", "vulkan1.1", &entry_point.file]).in_folder(folder).succeeds();
                folder.bytes(&entry_point.file)
            });
        }

        #[test]
        fn every_variant_runs() {
            check_spirv(&SCAN, "--manifest-version 2");
            check_spirv(&REDUCTION, "--manifest-version 2 --push-constants");
            check_spirv(&SORT, "--manifest-version 2 --split-passes --push-constants");
        }

        #[test]
        fn declared_buffers_single_results_and_limits_work() {
            for case in [&CHAINED_SCAN, &PARTITION, &MAPPED_SORT, &WEIGHTED_HISTOGRAM] {
                check_spirv(case, "");
            }
        }
    }

    mod needs_glslang {
        use super::*;

        #[test]
        fn glsl_runs() {
            for (case, flags) in [(&REDUCTION, ""), (&REDUCTION, "--split-passes --push-constants")] {
                check(case, "glsl", flags, |folder, entry_point| {
                    crate::compilers::through_glslang(folder)(entry_point)
                });
            }
        }
    }
}

mod needs_dawn {
    use super::*;
    use crate::support::{root, tool};

    /// Tint refuses a barrier that depends on anything which may differ between threads.
    #[test]
    fn tint_accepts_a_length_from_the_gpu() {
        let (folder, _) = compiled(PROGRAM, "--target webgpu --indirect --split-passes --manifest-version 2");
        std::fs::remove_file(folder.path("out/k.json")).unwrap();
        let report = tool("node", &[]).arg(root().join("tests/web/tint.js")).arg(folder.path("out")).succeeds();
        assert_eq!(report.matches("accepted").count(), folder.list("out").len());
    }
}
