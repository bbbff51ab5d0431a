//! Arguments, files and exit statuses.

use crate::support::{Folder, HEADLINE, Run, SUM, scangen};

const SMALL: &str = "scan inclusive sum over u32 workgroup 5";
const TWO: &str = "a = scan inclusive sum over u32\nb = reduce max over f32\n";

#[test]
fn a_program_comes_from_a_file_standard_input_or_an_argument() {
    let folder = Folder::new();
    folder.write("k.scan", SUM);
    let utf16: Vec<u8> = format!("\u{feff}{SUM}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let text = scangen(&["compile", "-e", SUM]).succeeds();
    assert!(text.starts_with("// scan_sum = scan inclusive sum over u32\n"));
    assert!(folder.scangen(&["compile", "k.scan"]).succeeds() == text);
    assert!(scangen(&["compile", "-"]).input(SUM).succeeds() == text);
    assert!(scangen(&["compile", "-"]).input(utf16).succeeds() == text);
    assert_eq!(folder.scangen(&["check", "k.scan"]).succeeds(), "");
}

#[test]
fn the_extension_picks_the_target() {
    let folder = Folder::new();
    for (file, target) in [
        ("x.wgsl", "wgsl"),
        ("x.webgpu.wgsl", "webgpu"),
        ("x.spv", "spirv"),
        ("x.HLSL", "hlsl"),
        ("x.comp", "glsl"),
        ("x.metal", "msl"),
        ("x.rs", "rust"),
        ("x.js", "js"),
        ("x.json", "manifest"),
    ] {
        folder.scangen(&["compile", "-e", SUM, "-o", file]).succeeds();
        assert!(folder.bytes(file) == scangen(&["compile", "-e", SUM, "--target", target]).finish().bytes, "{file}");
    }
    assert!(folder.text("x.d.ts").contains("as ScanSum"));
    folder.scangen(&["compile", "-e", SUM, "--target", "hlsl", "-o", "x.wgsl"]).succeeds();
    assert!(folder.text("x.wgsl") == folder.text("x.HLSL"));
}

#[test]
fn several_outputs_go_into_a_folder() {
    let folder = Folder::new();
    folder.write("two.scan", TWO);
    folder.scangen(&["compile", "two.scan", "--target", "wgsl", "--target", "webgpu,js", "-o", "new/out"]).succeeds();
    assert_eq!(folder.list("new/out"), ["a.webgpu.wgsl", "a.wgsl", "b.webgpu.wgsl", "b.wgsl", "two.d.ts", "two.js"]);
    folder.scangen(&["compile", "two.scan", "--kernel", "b", "-o", "one/"]).succeeds();
    assert_eq!(folder.list("one"), ["b.wgsl"]);
}

#[test]
fn a_failed_compile_leaves_files_as_they_were() {
    let folder = Folder::new();
    folder.write("a.wgsl", "old");
    folder.scangen(&["compile", "-e", "reduce xor over f32", "-o", "a.wgsl"]).fails(1, "needs integers");
    // The second output can't be written.
    folder.write("b.wgsl/blocker", "");
    folder.scangen(&["compile", "-e", TWO, "-o", "."]).fails(1, "b.wgsl");
    folder.scangen(&["compile", "a.wgsl", "-o", "./a.wgsl"]).fails(2, "the program itself");
    assert_eq!(folder.text("a.wgsl"), "old");
    assert_eq!(folder.list(""), ["a.wgsl", "b.wgsl"]);
}

#[test]
fn no_output_replaces_the_program() {
    let (folder, program) = (Folder::new(), format!("a = {SMALL}\nk = {SMALL}"));
    for (name, options) in [
        ("dir/k.wgsl", "-o dir/"),
        ("dir/k.wgsl", "--kernel k -o dir"),
        ("dir/k.wgsl", "--kernel k -o new/../dir/k.wgsl"),
        ("dir/k.d.ts", "-o dir/k.js"),
        ("dir/k.json", "--target wgsl,manifest -o ./dir"),
    ] {
        let path = folder.write(name, &program);
        options.split(' ').fold(folder.scangen(&["compile", name]), Run::arg).fails(2, "the program itself");
        let builder = scangen::Builder::new(&path).out_dir(folder.path("dir"));
        let targets = [scangen::Target::Wgsl, scangen::Target::Manifest];
        assert!(name.ends_with(".ts") || targets.into_iter().fold(builder, scangen::Builder::target).build().is_err());
        assert_eq!((folder.list("dir").len(), folder.text(name)), (1, program.clone()), "{options}");
        std::fs::remove_file(path).unwrap();
    }
}

#[test]
fn bad_usage_exits_with_2_and_says_what_to_do() {
    let cases: &[(&[&str], &str)] = &[
        (&["compile"], "required"),
        (&["compile", HEADLINE], "use -e 'scan inclusive max"),
        (&["compile", "scan", "inclusive", "sum", "over", "u32"], "use -e 'scan inclusive sum over u32'"),
        (&["compile", "-e", SUM, "--target", "hsl"], "hlsl"),
        (&["compile", "-e", SUM, "-o", "x.hls"], "add --target"),
        (&["compile", "-e", TWO], "give a folder"),
        (&["compile", "-e", TWO, "-o", "x.wgsl"], "--kernel"),
        (&["compile", "-e", TWO, "--kernel", "c"], "no kernel `c`"),
        (&["compile", "-e", SUM, "--target", "webgpu", "--push-constants"], "browsers lack"),
        (&["compile", "-e", SUM, "--target", "rust", "--push-constants"], "host code passes"),
        (&["run", "-e", TWO], "--kernel"),
        (&["run", "-"], "--input"),
        (&["bench", "-e", SUM, "--len", "2^40"], "whole number"),
        (&["bench", "-e", SUM, "--few-keys"], "only for sorts"),
        (&["bench", "-e", SUM, "--device", "sim"], "choose an adapter"),
        (&["run", "-e", SUM, "--wave", "24"], "64 or 128"),
        (&["run", "-e", SUM, "--wave", "32", "--device", "nvidia"], "only for `--device sim`"),
    ];
    let folder = Folder::new();
    for (arguments, advice) in cases {
        folder.scangen(arguments).fails(2, advice);
    }
    folder.scangen(&["check", "missing.scan"]).fails(1, "missing.scan");
    assert!(folder.list("").is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn without_an_adapter_the_simulator_stands_in() {
    let without = |arguments| scangen(arguments).env("VK_DRIVER_FILES", "/dev/null");
    let run = without(&["run", "-e", SUM]).input("1 2").finish();
    assert!(run.out == "1\n3\n" && run.err.contains("only on the simulator"), "{}", run.err);
    let verify = without(&["verify", "-e", SMALL]).finish();
    assert!(verify.out.matches(" ok\n").count() == 7 && verify.err.contains("only on the simulator"), "{}", verify.err);
    let devices = without(&["devices"]).finish();
    assert!(devices.out.contains("\nsim ") && devices.err.contains("mesa-vulkan-drivers"));
    without(&["bench", "-e", SUM]).fails(1, "mesa-vulkan-drivers");
    without(&["run", "-e", SUM, "--device", "nvidia"]).fails(1, "no GPU adapter");
    assert!(without(&["compile", "-e", SUM]).succeeds().contains("fn scan_sum("));
}

mod needs_lavapipe {
    use super::*;

    #[test]
    fn gpu_commands_name_their_device() {
        assert!(scangen(&["devices"]).succeeds().contains("llvmpipe"));
        let run = scangen(&["run", "-e", TWO, "--kernel", "a", "--device", "LLVM"]).input("1 2").finish();
        assert!(run.out == "1\n3\n" && run.err.contains("device: llvmpipe"), "{}", run.err);
        scangen(&["run", "-e", SUM, "--device", "abacus"]).fails(1, "there are: llvmpipe");
    }

    #[test]
    fn verify_covers_the_adapter_and_then_every_simulated_width() {
        let report: serde_json::Value =
            serde_json::from_str(&scangen(&["verify", "-e", SMALL, "--json"]).wave(8).succeeds()).unwrap();
        let rows = report["results"].as_array().unwrap().iter();
        let rows: Vec<_> =
            rows.map(|row| format!("{} {}", &row["device"].as_str().unwrap()[..3], row["wave"])).collect();
        assert_eq!(rows.join(", "), "llv 8, llv null, sim 4, sim 8, sim 16, sim 32, sim 64, sim 128, sim null");
    }

    #[test]
    fn bench_reports_figures_that_agree() {
        let folder = Folder::new();
        let turns = folder.write("turns", "").display().to_string();
        let report = scangen(&["bench", "-e", SUM, "--len", "2^12", "--json", "--turns", &turns]).succeeds();
        let report: serde_json::Value = serde_json::from_str(&report).unwrap();
        let figure = |name: &str| report["results"][0][name].as_f64().unwrap();
        let close = |a: f64, b: f64| (a / b - 1.0).abs() < 1e-9;
        assert!(close(figure("elements_per_second") * figure("seconds"), 4096.0));
        assert!(close(figure("bytes_per_second"), figure("elements_per_second") * 8.0));
        assert!(close(figure("share_of_copy"), figure("copy_seconds") / figure("seconds")));
        scangen(&["bench", "-e", SUM, "--len", "2^30"]).fails(1, "can take at most 33554432 on llvmpipe");
    }
}
