//! Programs that compile, but that the law check doubts.

use scangen::Options;

use crate::support::{Folder, read, root, scangen, snapshot};

fn warnings(program: &str) -> Vec<String> {
    scangen::compile_with_warnings(program, &Options::new().file_name("kernels.scan")).unwrap().1
}

fn with_operator(ty: &str, result: &str, identity: &str) -> String {
    format!(
        "fn f(a: {ty}, b: {ty}) -> {ty} {{ return {result}; }}\noperator f identity {identity}\nreduce f over {ty} workgroup 1"
    )
}

fn saturating() -> String {
    with_operator("i32", "clamp(a + b, -32768, 32767)", "0")
}

#[test]
fn messages() {
    let shown = [saturating(), with_operator("f32", "min(a, b)", "65504")].map(|program| warnings(&program).concat());
    assert!(shown[0].contains("with a = 32767, b = 1 and c = -1"), "{}", shown[0]);
    snapshot("warnings", &shown.join("\n\n"));
}

#[test]
fn large_values_and_those_near_constants_are_tried() {
    let helper =
        "const LIMITS = vec2(-70001, 123456789); fn bound(x: i32) -> i32 { return clamp(x, LIMITS.x, LIMITS.y); }";
    let widened = " map widen fn widen(x: f32) -> vec2f { return vec2(x); }";
    for (program, cause) in [
        (with_operator("i32", "bound(a + b)", "0") + "\n" + helper, "isn't associative"),
        (with_operator("f16", "clamp(a + b, -900, 900)", "0"), "isn't associative"),
        (with_operator("f64", "clamp(a + b, -1e19, 1e19)", "0"), "isn't associative"),
        (with_operator("u32", "a * b % 1000000007", "1"), "isn't associative"),
        (with_operator("u32", "min(a, b)", "0x7fffffff"), "isn't an identity"),
        (with_operator("i64", "max(a, b)", "-2147483648"), "isn't an identity"),
        (with_operator("vec2f", "max(a, b)", "vec2(-inf, -1e25)") + widened, "isn't an identity"),
    ] {
        assert!(matches!(&warnings(&program)[..], [only] if only.contains(cause)), "{program}");
    }
}

#[test]
fn lawful_operators_get_none() {
    let examples = std::fs::read_dir(root().join("examples")).unwrap().map(|entry| entry.unwrap().file_name());
    let examples = examples.map(|name| format!("examples/{}", name.display())).filter(|name| name.ends_with(".scan"));
    let narrowed = " map low fn low(x: u32) -> u32 { return x & 0xff; }";
    for program in examples.map(|name| read(&name)).chain([
        with_operator("f32", "min(a, b)", "3e38"),
        with_operator("f16", "min(a, b)", "65504"),
        with_operator("f32", "(a + 1000.1) + (b - 1000.1)", "0"),
        with_operator("mat2x2<f64>", "a * b", "mat2x2(1, 0, 0, 1)"),
        with_operator("vec2h", "vec2(a.x * b.x, a.y * b.x + b.y)", "vec2(1, 0)"),
        with_operator("vec2i", "vec2(a.x + b.x, max(a.y + b.x, b.y))", "vec2(0, -1000000000)")
            + " map run fn run(x: i32) -> vec2i { return vec2(x % 1000); }",
        with_operator("u32", "select(a + b, 0xffffffff, a + b < a)", "0"),
        with_operator("u32", "min(a, b)", "255") + narrowed,
        saturating().replace("identity 0", "identity 0 unchecked"),
    ]) {
        assert_eq!(warnings(&program).concat(), "", "{program}");
    }
}

#[test]
fn every_command_shows_them_and_succeeds() {
    for command in [&["check"][..], &["compile"], &["run", "--wave=4"], &["verify", "--wave=4"]] {
        let program = with_operator("u32", "min(a, b)", "1000");
        let finished = scangen(&[command, &["-e", &program]].concat()).input("1 2").finish();
        assert_eq!((finished.status, finished.err.matches("warning: this isn't").count()), (0, 1), "{}", finished.err);
        assert!(!finished.out.contains("warning"));
    }
    let errors = scangen(&["check", "-e", &(saturating() + " rows rows")]).fails(1, "given twice");
    assert!(!errors.contains("warning"));
}

/// `Builder` prints to standard output, so this test runs itself again to read that.
#[test]
fn a_build_script_passes_them_to_cargo() {
    if let Some(folder) = std::env::var_os("SCANGEN_TEST_BUILD") {
        return scangen::Builder::new("k.scan").out_dir(folder).build().unwrap();
    }
    let (folder, name) = (Folder::new(), "warnings::a_build_script_passes_them_to_cargo");
    folder.write("k.scan", saturating());
    let again = crate::support::tool(std::env::current_exe().unwrap(), &["--exact", name, "--nocapture"]);
    let printed = again.env("SCANGEN_TEST_BUILD", "out").in_folder(&folder).succeeds();
    let lines: Vec<_> = printed.lines().filter_map(|line| line.strip_prefix("cargo:warning=")).collect();
    assert_eq!(format!("warning: {}", lines.join("\n")), warnings(&saturating())[0].replace("kernels.scan", "k.scan"));
    assert_eq!(folder.list("out"), ["k.rs"]);
}

#[test]
fn a_slow_operator_runs_out_of_steps_and_leaves_some_for_the_next() {
    let program =
        "fn slow(a: u32, b: u32) -> u32 { var x = a; for (var i = 0; i < 50000; i++) { x ^= b; } return x + b; }
        operator slow identity 0 first = reduce slow over u32 workgroup 1
        second = ";
    let least = "reduce least over u32 workgroup 1
        fn least(a: u32, b: u32) -> u32 { return min(a, b); } operator least identity 1000";
    let [slow, next] = &warnings(&format!("{program}{least}"))[..] else { panic!("expected two warnings") };
    assert!(slow.contains("the law check of `slow` ran out of steps"), "{slow}");
    assert!(next.contains("isn't an identity of `least`"), "{next}");
}
