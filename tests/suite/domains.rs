//! Maps and predicates that have a result, or the same one on every device, for only some inputs.

use crate::support::scangen;

const COLLATZ: &str = "fn f(x: u32) -> u32 {
    var n = x;
    var steps = 0u;
    while n != 1u { n = select(n / 2u, 3u * n + 1u, n % 2u == 1u); steps++; }
    return steps;
}";
const MOST: &str = "fn most(a: u32, b: u32) -> u32 { return max(a, b); } operator most identity 0";
const TABLE: &str = "const T = array<u32, 4>(5, 6, 7, 8);";

#[test]
fn the_law_check_leaves_out_inputs_for_which_a_map_never_ends() {
    let program = format!("{COLLATZ} {MOST} scan inclusive most over u32 map f workgroup 2");
    let finished = scangen(&["run", "--wave=4", "-e", &program]).input("1 6 27 2 97").finish();
    assert!(finished.out == "0\n8\n111\n111\n118\n" && !finished.err.contains("warning"), "{}", finished.err);
    let minus = program.replace("max(a, b)", "a - b");
    scangen(&["check", "-e", &minus]).fails(1, "isn't associative");
    let never = "fn f(x: u32) -> u32 { var n = x; while n != 1u { n *= 2u; } return n; } fn g(x: u32) -> u32 { return f(2 * x); }";
    scangen(&["check", "-e", &format!("{never} reduce sum over u32 map g")])
        .fails(1, "still running after 1000000 steps");
}

#[test]
fn verify_uses_inputs_that_the_function_accepts() {
    for program in [
        format!("{TABLE} fn f(x: u32) -> u32 {{ return T[x]; }} reduce sum over u32 map f"),
        format!("{TABLE} fn f(x: u32) -> u32 {{ return T[x - 48]; }} scan inclusive sum over u32 map f in_place"),
        format!("{TABLE} fn f(x: i32, by: u32) -> bool {{ return T[x] > T[by]; }} select f over i32 uniform u32"),
        format!("{COLLATZ} {MOST} scan exclusive most over u32 map f"),
    ] {
        let report =
            scangen(&["verify", "--wave=4", "-e", &format!("{program} workgroup 1 strategy shared")]).succeeds();
        assert!(report.ends_with(" ok\n"), "{program}");
    }
}

mod needs_lavapipe {
    use super::*;

    #[test]
    fn verify_allows_for_floats_that_become_integers() {
        let verify = |result: &str, operator: &str| {
            let program = format!(
                "{MOST} fn f(x: f32) -> u32 {{ return {result}; }}
                 scan inclusive {operator} over u32 map f workgroup 8 strategy shared"
            );
            scangen(&["verify", "--device=llvmpipe", "-e", &program])
        };
        let fine = "u32(abs(sin(x)) * 1000000.0)";
        verify(fine, "sum").succeeds();
        verify("u32(abs(sin(x)) * 500.0)", "xor").succeeds();
        verify(fine, "xor").fails(1, "can't be verified on this device");
    }
}
