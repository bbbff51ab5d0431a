//! One generated Rust module on both versions of wgpu, with the types whose WGSL differs between them.

use half::f16;
use scangen::Target;

use crate::cases::{DOUBLES, HALVES, assert_outputs};
use crate::routes::{Buffers, Call};
use crate::support::{Folder, compile, kernel_manifest, tile_len};
use crate::user_crates::{cargo, clippy, crate_of_many_kernels, user_crate};

/// Its output is its input, which has become `f16`s for the operator and then words again.
const COPIES: &str = "
    struct Maybe { halves: vec2h, is_some: u32 }
    fn latest(a: Maybe, b: Maybe) -> Maybe {
        if b.is_some == 0 { return a; }
        return b;
    }
    operator latest identity Maybe() unchecked
    copies = scan inclusive latest over Maybe workgroup 32";

fn run(user: &Folder, program: &str, calls: &[Call]) -> Vec<Buffers> {
    let names = (0..calls.len()).map(|index| format!("{index}.bin"));
    let command = cargo(&["run", "--", kernel_manifest(program)["name"].as_str().unwrap()]).in_folder(user);
    let files = names.clone().zip(calls).map(|(name, call)| user.write(&name, &call.inputs["input"]));
    files.fold(command, |command, file| command.arg(file)).succeeds();
    names.map(|name| Buffers::from([("output".into(), user.bytes(&name))])).collect()
}

#[test]
fn generated_rust_passes_clippy_with_wgpu_30() {
    clippy(&crate_of_many_kernels("30")).succeeds();
}

/// The versions share one test, because their programs have the same path in the build folder.
#[test]
fn halves_and_doubles_run_on_wgpu_30_and_31() {
    let module = compile(&[HALVES.program, DOUBLES.program, COPIES].join("\n"), Target::Rust);
    for version in ["30", "31"] {
        println!("wgpu {version}");
        let user = user_crate("tests/platforms/wgpu_user", version);
        user.write("kernels.rs", &module);
        for case in [HALVES, DOUBLES] {
            let (calls, expected) = case.examples(tile_len(case.program));
            assert_outputs(&calls, &run(&user, case.program, &calls), &expected);
        }

        // On wgpu 30 the halves pass through `f32`, which may change a NaN's payload.
        let patterns = (0..=u16::MAX).filter(|&bits| version != "30" || !f16::from_bits(bits).is_nan());
        let elements: Vec<_> =
            patterns.flat_map(|bits| [bits, bits ^ 0x8000, 1, 0]).flat_map(u16::to_le_bytes).collect();
        let calls = [Call::new(elements.len() as u64 / 8).with("input", elements.clone())];
        assert_outputs(&calls, &run(&user, COPIES, &calls), &[Buffers::from([("output".into(), elements)])]);
    }
}
