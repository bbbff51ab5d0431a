//! NVIDIA's driver gives each entry point of a SPIR-V module the workgroup memory of all, and has 48 KiB.

use std::collections::HashMap;

use scangen::Target;
use serde_json::Value;

use crate::job::{list, number, text, variants};
use crate::support::{Folder, compile, tool};

/// Adds up the workgroup variables in a module's listing.
fn declared_bytes(listing: &str) -> u64 {
    let (mut sizes, mut total) = (HashMap::new(), 0);
    for line in listing.lines() {
        let (id, size) = match Vec::from_iter(line.split_whitespace())[..] {
            [id, "=", "OpTypeInt" | "OpTypeFloat", bits, ..] => (id, bits.parse::<u64>().unwrap() / 8),
            [id, "=", "OpTypeVector", scalar, count] => {
                (id, sizes.get(scalar).unwrap_or(&4) * count.parse::<u64>().unwrap())
            }
            [id, "=", "OpConstant", _, value] => (id, value.parse().unwrap_or(0)),
            [id, "=", "OpTypeArray", element, length] => (id, sizes.get(element).unwrap_or(&0) * sizes[length]),
            [id, "=", "OpTypeStruct", ref members @ ..] => (id, members.iter().filter_map(|it| sizes.get(it)).sum()),
            [id, "=", "OpTypePointer", "Workgroup", pointee] => (id, sizes[pointee]),
            [_, "=", "OpVariable", pointer, "Workgroup"] => {
                total += sizes[pointer];
                continue;
            }
            _ => continue,
        };
        sizes.insert(id, size);
    }
    total
}

#[test]
fn a_c_header_has_a_module_for_each_entry_point() {
    let header = compile("sort radix over u32 workgroup 8 strategy shared", Target::C);
    let modules = header.matches("static const uint32_t code").count();
    let entry_points = header.matches("{\"sort_radix_").count();
    assert!(modules > 1 && modules == entry_points, "{modules} for {entry_points}");
}

mod needs_spirv_tools {
    use super::*;

    #[test]
    fn a_module_declares_little_more_than_its_largest_pass_needs() {
        let folder = Folder::new();
        let program = "
            fn itself(n: u32) -> u32 { return n; }
            keys = sort radix over u32
            pairs = sort radix over u64 with u32
            wide = sort radix over u32 with u32 workgroup 1024
            parts = sort radix over u32 with u32 by offsets
            best = top 100 over f32 with index
            sums = scan inclusive sum over u32 by offsets algorithm multipass workgroup 1024
            copies = expand itself over u32 workgroup 1024";
        folder.write("k.scan", program);
        folder.shell("scangen compile k.scan --target spirv,manifest --manifest-version 2 -o out/");
        let manifest: Value = serde_json::from_str(&folder.text("out/k.json")).unwrap();
        for variant in list(&manifest["kernels"]).iter().flat_map(variants) {
            let spirv = list(&variant["entry_points"][0]["files"]).iter().find(|file| file["target"] == "spirv");
            let file = folder.path("out").join(text(&spirv.unwrap()["name"]));
            tool("spirv-val", &["--target-env", "vulkan1.1"]).arg(&file).succeeds();
            let declared = declared_bytes(&tool("spirv-dis", &[]).arg(&file).succeeds());
            let needed = number(&variant["needs"]["workgroup_bytes"]);
            let allowed = needed - needed / 10..=(needed + needed / 10).min(48 << 10);
            assert!(allowed.contains(&declared), "{}: {declared} for {needed}", file.display());
        }
    }
}
