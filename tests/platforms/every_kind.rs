//! The suite's kernels of every clause, type and algorithm, through the compilers that are quick enough.

use scangen::{Options, Target};
use serde_json::Value;

use crate::routes::Route;
use crate::routes::job::{list, text, variants};
use crate::support::{compile, read};

fn compile_all(route: Route) {
    let mut failures = Vec::new();
    for file in ["kinds", "widths", "moves", "algorithms", "fused", "parts", "sorts"] {
        let program = read(&format!("tests/suite/{file}.scan"));
        let manifest: Value = serde_json::from_str(&compile(&program, Target::Manifest)).unwrap();
        for kernel in list(&manifest["kernels"]) {
            if list(&variants(kernel)[0]["needs"]["features"]).contains(&"shader-f64".into())
                && !route.has("shader-f64")
            {
                continue;
            }
            let name = text(&kernel["name"]);
            let kernel = route.compile_with(&program, Options::new().kernel(name));
            let shaders = kernel.and_then(|kernel| kernel.shaders(&kernel.job(&[])));
            failures.extend(shaders.err().map(|failure| format!("{name} in {file}.scan: {failure}")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn dxc_compiles_our_hlsl() {
    compile_all(Route::Dxc);
}

#[test]
fn dxc_compiles_wgpus_hlsl() {
    compile_all(Route::WgpuDxc);
}

#[test]
fn clang_compiles_our_metal() {
    compile_all(Route::Metal);
}
