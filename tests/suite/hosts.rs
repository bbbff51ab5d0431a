//! Generated host code, in the programs and pages that use it.

mod user_crates;

use scangen::Target;

use crate::support::{Folder, HEADLINE, Run, compile, read, root, tool};
use user_crates::{build_folder, copy};
pub use user_crates::{cargo, user_crate};

#[test]
fn generated_rust_is_formatted() {
    let folder = Folder::new();
    let program = read("tests/release/rust/kernels.scan") + &read("tests/users/fused.scan");
    folder.write("kernels.rs", compile(&program, Target::Rust));
    for edition in ["2021", "2024"] {
        tool("rustfmt", &["--check", "--edition", edition, "kernels.rs"]).in_folder(&folder).succeeds();
    }
}

#[test]
fn a_module_has_what_its_kernels_share_once_and_labels_every_object() {
    for target in [Target::Rust, Target::Js] {
        let module = compile(&read("tests/web/host.scan"), target);
        assert_eq!(module.matches("fn prepare()").count(), 1);
        assert!(!module.contains("label: None"));
    }
}

#[test]
fn generated_rust_passes_clippy() {
    let folder = user_crates::crate_of_many_kernels("31");
    user_crates::clippy(&folder).succeeds();
    folder.write("src/lib.rs", folder.text("src/lib.rs") + "pub fn one() -> u32 { return 1; }");
    user_crates::clippy(&folder).fails(101, "needless_return");
}

#[test]
fn the_library_alone_needs_neither_wgpu_nor_the_commands_crates() {
    let tree =
        cargo(&["tree", "--no-default-features", "--edges", "normal", "--prefix", "none"]).in_folder(root()).succeeds();
    let crates: Vec<_> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
    assert!(crates.contains(&"naga"));
    assert!(!crates.iter().any(|name| ["wgpu", "clap", "indicatif", "npyz", "pollster"].contains(name)), "{tree}");
}

mod needs_lavapipe {
    use super::*;

    #[test]
    fn the_build_script_example_runs_and_follows_its_program() {
        let folder = user_crate("examples/build-script", "31");
        let run = || cargo(&["run"]).in_folder(&folder);
        assert_eq!(run().succeeds(), "[0, 3, 4, 8, 9]\n");
        assert!(!run().finish().err.contains("Compiling"));
        folder.write("kernels.scan", "offsets = scan inclusive max over u32");
        assert_eq!(run().succeeds(), "[3, 3, 4, 4, 5]\n");
        folder.write("kernels.scan", "offsets = scan inclusive max over uint");
        run().fails(101, "in WGSL, this is `u32`");
    }

    #[test]
    fn the_particle_examples_run() {
        let folder = user_crate("examples/particles", "31");
        let run = |name| cargo(&["run", "--bin", name]).in_folder(&folder).succeeds();
        assert_eq!(run("cull"), "60601 of 100000 are visible, from far to near\n");
        assert_eq!(run("grid"), "100000 particles are in their cells\n");
        assert_eq!(run("stream"), "1000000 emitters have 5999994 particles, in 4 chunks\n");
        let frames = [(400, 500, 499), (600, 1000, 699), (12_000, 20_000, 699)]
            .map(|(count, len, at)| format!("{count} of {len} are visible, and the farthest is number {at}\n"));
        assert_eq!(run("frames"), frames.concat());
    }

    #[test]
    fn the_sampler_agrees_with_the_cpu() {
        let folder = user_crate("examples/sampler", "31");
        let printed = cargo(&["run"]).in_folder(&folder).succeeds();
        assert_eq!(printed.matches("and 29 more").count(), 3, "{printed}");
    }

    #[test]
    fn rust_users_run_fused_kernels() {
        // The particles' crate has the helpers for a GPU.
        let folder = user_crate("examples/particles", "31");
        std::fs::remove_dir_all(folder.path("src/bin")).unwrap();
        folder.write("kernels.scan", read("tests/users/fused.scan"));
        folder.write("tests/fused.rs", read("tests/users/fused.rs"));
        assert!(cargo(&["test", "--test", "fused"]).in_folder(&folder).succeeds().contains("6 passed"));
    }

    #[test]
    #[ignore = "slow, so scripts/test-platforms runs it"]
    fn the_package_installs_and_works_outside_the_checkout() {
        let folder = Folder::new();
        cargo(&["package", "--allow-dirty", "--no-verify"]).in_folder(root()).succeeds();
        let name = concat!("scangen-", env!("CARGO_PKG_VERSION"));
        tool("tar", &["xzf"]).arg(build_folder().join(format!("package/{name}.crate"))).in_folder(&folder).succeeds();
        cargo(&["install", "--debug", "--locked", "--root", ".", "--path", name]).in_folder(&folder).succeeds();
        std::fs::remove_dir_all(folder.path(name)).unwrap();

        let installed = |arguments| tool(folder.path("bin/scangen"), arguments).in_folder(&folder);
        let every_target = ["compile", "-e", HEADLINE, "--target", "wgsl,spirv,hlsl,rust,js", "-o", "out"];
        installed(&every_target[..]).succeeds();
        assert_eq!(folder.list("out").len(), 6);
        assert_eq!(installed(&["run", "-e", HEADLINE]).input("1 5 3\n4 2 6").succeeds(), "1 5 3\n4 5 6\n");
    }
}

pub fn type_check(folder: &Folder) -> Run {
    let web = root().join("tests/web");
    let config = serde_json::json!({
        "extends": web.join("tsconfig.json"),
        "compilerOptions": { "types": [web.join("node_modules/@webgpu/types")], "skipLibCheck": true },
        "include": ["main.js", "test.js"],
    });
    folder.write("tsconfig.json", config.to_string());
    tool(web.join("node_modules/.bin/tsc"), &["-p", "."]).in_folder(folder)
}

pub fn shown_by(folder: &Folder, options: &[&str]) -> String {
    let chromium = std::env::var("CHROMIUM").expect("run scripts/test");
    tool("node", &[&["tests/web/browser.js", &chromium], options].concat())
        .arg(folder.path(""))
        .in_folder(root())
        .succeeds()
}

/// Returns a copy of an example for the browser, with its kernels compiled.
pub fn page(example: &str) -> Folder {
    let folder = Folder::new();
    copy(&root().join(example), folder.as_ref(), &|text| text);
    folder.scangen(&["compile", "kernels.scan", "-o", "kernels.js"]).succeeds();
    folder
}

mod needs_node {
    use super::*;

    #[test]
    fn the_declarations_accept_the_example_and_refuse_a_mistake() {
        let folder = page("examples/web");
        let typed = "/** @typedef {[import('./kernels.js').scangen.Bound, import('./kernels.js').scangen.BufferArgument]} Both */\n";
        folder.write("main.js", folder.text("main.js") + typed);
        type_check(&folder).succeeds();
        folder.write("main.js", folder.text("main.js").replace("input, output, counts.length", "input, counts.length"));
        assert!(type_check(&folder).finish().out.contains("Expected 4 arguments"));
    }

    #[test]
    fn the_declarations_have_every_method_in_both_spellings() {
        let folder = Folder::new();
        folder.scangen(&["compile", "-o", "kernels.js"]).arg(root().join("tests/web/host.scan")).succeeds();
        let calls = "import { RowSums, Shades } from './kernels.js';
            /** @type {(device: GPUDevice, encoder: GPUCommandEncoder, buffer: GPUBuffer) => Promise<void>} */
            export async function calls(device, encoder, buffer) {
              const [sums, shades] = [(await RowSums.create(device, 1)).resized(2), new Shades(device, 1)];
              const [bound, pass] = [sums.bind(buffer, buffer), encoder.beginComputePass()];
              [shades.setRangeStart, shades.set_range_start].forEach((set) => set(1n));
              [sums.encodeIndirect, sums.encode_indirect].forEach((run) => run(encoder, buffer, buffer, buffer, 1));
              [bound.encodeIndirect, bound.encode_indirect].forEach((run) => run(encoder, buffer, 1));
              bound.encodeInPass(pass, 2, 1);
              bound.encodeIndirectInPass(pass, buffer, 1);
            }";
        folder.write("main.js", calls);
        type_check(&folder).succeeds();
        folder.write("main.js", calls.replace("pass, 2, 1", "pass, 2"));
        assert!(type_check(&folder).finish().out.contains("Expected 3 arguments"));
    }

    #[test]
    fn the_declarations_have_declared_buffers_and_setters() {
        let folder = Folder::new();
        folder.scangen(&["compile", "-o", "kernels.js"]).arg(root().join("tests/users/fused.scan")).succeeds();
        let calls = "import { Bins, Gather, LowBits } from './kernels.js';
            /** @type {(device: GPUDevice, buffer: GPUBuffer) => void} */
            export function calls(device, buffer) {
              new Gather(device, Gather.ENCODER_STRIDE).bind(buffer, buffer, buffer, buffer);
              new LowBits(device, 1).setKeyBits(4);
              new Bins(device, 1).setRangeLen(4);
            }";
        folder.write("main.js", calls);
        type_check(&folder).succeeds();
        folder.write("main.js", calls.replace("setKeyBits", "setRangeLen"));
        assert!(type_check(&folder).finish().out.contains("'setRangeLen' does not exist"));
    }

    mod needs_chromium {
        use super::*;

        #[test]
        fn the_web_example_runs() {
            let shown = shown_by(&page("examples/web"), &[]);
            assert!(shown.starts_with("Correct: 1000000 elements in ") && shown.ends_with(" ms\n"), "{shown}");
        }

        #[test]
        fn frames_keep_coming_during_create_and_not_after_the_constructor() {
            let folder = page("examples/web");
            folder.write("main.js", read("tests/web/frames.js"));
            // The two differ, so that the second can't come from the browser's cache.
            let sorts = "created = sort radix over f32 constructed = sort radix over i32";
            folder.write("kernels.js", compile(sorts, Target::Js));
            let frames: Vec<u32> = shown_by(&folder, &[]).split_whitespace().map(|it| it.parse().unwrap()).collect();
            assert!(frames[0] > 0 && frames[1] == 0, "{frames:?}");
        }
    }
}

mod needs_dawn {
    use super::*;

    #[test]
    fn javascript_users_run_fused_kernels() {
        let folder = Folder::new();
        let module = folder.write("kernels.mjs", compile(&read("tests/users/fused.scan"), Target::Js));
        let printed = tool("node", &["tests/web/fused.js"]).arg(module).in_folder(root()).succeeds();
        assert_eq!(printed.matches("passed").count(), 6);
    }

    #[test]
    fn javascript_kernels_start_in_the_background_share_and_fit_into_a_pass() {
        let folder = Folder::new();
        let module = folder.write("kernels.mjs", compile(&read("tests/web/host.scan"), Target::Js));
        let printed = tool("node", &["tests/web/host.js"]).arg(module).in_folder(root()).succeeds();
        assert_eq!(printed.matches("passed").count(), 3);
    }
}
