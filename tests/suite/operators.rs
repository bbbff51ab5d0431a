//! Users' types and operators, and the clauses that shape a scan.

use scangen::{Options, Target};

use crate::support::{Folder, read, root, scangen};

const AFFINE: &str = "
    struct Affine { gain: u32, bias: u32 }
    fn compose(a: Affine, b: Affine) -> Affine { return Affine(a.gain * b.gain, a.bias * b.gain + b.bias); }
    operator compose identity Affine(1, 0)
";

#[test]
fn a_zero_vector_within_a_constant_has_all_its_components() {
    let program = "
        alias Pair = vec2u; alias Twin = Pair; alias Flag = bool; alias Flags = vec2<Flag>;
        const ZERO = vec2<u32>( /* none */ );
        fn vec3h() -> u32 { return 9; }
        fn f(x: u32) -> array<u32, 8> {
            return array(vec4(vec2<u32,>(), 1, 2).y, vec4(ZERO, 1, 2).z, vec4(Twin(), 1, 2).w, vec3(5u, vec2()).z,
                dot(vec4(vec2u(), 1, 2), vec4(1u, 10, 100, 1000)), vec4(vec4u().xy, 1, 2).z, u32(vec3(Flags(), true).y), vec3h());
        }
        fn each(x: u32) -> u32 { return f(x)[x % 8]; }
        reduce sum over u32 rows map each workgroup 4";
    let found = scangen(&["run", "--wave=4", "--width=1", "-e", program]).input("0 1 2 3 4 5 6 7").succeeds();
    assert_eq!(Vec::from_iter(found.lines()), ["0", "1", "2", "0", "2100", "1", "0", "9"]);
}

#[test]
fn a_division_by_a_zero_vector_compiles() {
    let program = "fn f(x: u32) -> u32 { return (vec2(x) / vec2u()).x; } reduce sum over u32 map f workgroup 4";
    assert_eq!(scangen(&["run", "--wave=4", "-e", program]).input("3 4").succeeds(), "7\n");
}

#[test]
fn an_error_after_zero_vectors_keeps_its_place() {
    let program =
        "fn f(x: u32) -> u32 { let a = vec2u(); let b = vec3<f32>(); return missing; } reduce sum over u32 map f";
    let column = program.find("missing").unwrap() + 1;
    scangen(&["check", "-e", program]).fails(1, &format!("<program>:1:{column}\n"));
}

#[test]
fn a_constant_on_which_naga_breaks_down_is_an_error_in_its_function() {
    let program = "fn plain(x: u32) -> u32 { return x; }
        fn f(x: u32) -> u32 { return select(vec3(vec2(3u, 4), 1), vec3(7u), true).x; } reduce sum over u32 map f";
    scangen(&["check", "-e", program]).fails(1, "in this function: naga can't compute");
}

#[test]
fn the_laws_tolerate_rounding_invariants_and_unchecked() {
    for program in [
        "fn f(a: f32, b: f32) -> f32 { return (a + 1000.1) + (b - 1000.1); } operator f identity 0 reduce f over f32",
        "fn f(a: f32, b: f32) -> f32 { return sqrt(a * a + b * b); } fn size(x: f32) -> f32 { return abs(x); }
         operator f identity 0 reduce f over f32 map size",
        "fn m(x: u32) -> u32 { var table = array(1u, 2u, 3u); return table[x]; } reduce sum over u32 map m",
        "const off = 0.0; @diagnostic(off, derivative_uniformity) fn f(a: f32, b: f32) -> f32 { return a + b + off; }
         operator f identity 0 reduce f over f32",
        "fn f(a: i32, b: i32) -> i32 { return a - b; } operator f identity 0 unchecked reduce f over i32",
    ] {
        scangen(&["compile", "-e", program]).succeeds();
    }
    let raw = "fn f(a: f32, b: f32) -> f32 { return sqrt(a * a + b * b); } operator f identity 0 reduce f over f32";
    scangen(&["check", "-e", raw]).fails(1, "`unchecked`");
}

#[test]
fn the_laws_see_past_a_narrow_map_and_cover_init() {
    let minus = "fn f(a: f32, b: f32) -> f32 { return a - b; } operator f identity 0 reduce f over f32 map m";
    for (body, cause) in [
        ("sqrt(x - 3)", "isn't associative"),
        ("select(0.0, x, x > 10)", "isn't associative"),
        ("sqrt(-1 - abs(x))", "can't be checked"),
    ] {
        scangen(&["check", "-e", &format!("fn m(x: f32) -> f32 {{ return {body}; }} {minus}")]).fails(1, cause);
    }
    let below = "fn f(a: f32, b: f32) -> f32 { return max(a, b); } fn m(x: f32) -> f32 { return abs(x); }
        operator f identity 0 scan exclusive f over f32 map m init -1";
    scangen(&["check", "-e", below]).fails(1, "is 0, not -1");
}

#[test]
fn a_function_may_have_the_name_of_a_built_in_operator() {
    for (ty, map, expected) in [
        ("vec2<u64>", "vec2(u64(sum(p)))", "3 3\n10 10\n"),
        ("vec2<f16>", "vec2(f16(sum(p)))", "3 3\n10 10\n"),
        ("vec2<u32>", "vec2(sum(p))", "3 3\n10 10\n"),
        ("f64", "f64(sum(p))", "3\n10\n"),
    ] {
        let program = format!(
            "fn sum(p: vec2u) -> u32 {{ return p.x + p.y; }} fn widen(p: vec2u) -> {ty} {{ return {map}; }}
             scan inclusive sum over {ty} map widen"
        );
        assert_eq!(scangen(&["run", "--wave", "32", "-e", &program]).input("1 2\n3 4\n").succeeds(), expected, "{ty}");
    }
}

#[test]
fn every_wgsl_literal_is_a_value() {
    let init = |ty: &str, value: &str| format!("reduce sum over {ty} init {value} workgroup 1");
    for (ty, value, expected) in [
        ("vec4f", "vec4(0x1p-3, -0X1.8P+1f, 0x.8, 0x1f)", "0.125 -3 0.5 31"),
        ("vec4f", "vec4(0x1.f, 0x1.fffffep127, 1.e1f, 7f)", "1.9375 3.4028235e38 10 7"),
        ("vec2<f64>", "vec2(0x1.fffffffffffffp1023lf, 0xAp-1)", "1.7976931348623157e308 5"),
        ("vec2h", "vec2(0x1p-2h, 3h)", "0.25 3"),
        ("vec2i", "vec2(0XFFi, -0x80000000)", "255 -2147483648"),
    ] {
        assert_eq!(scangen(&["run", "--wave=4", "-e", &init(ty, value)]).succeeds().trim_end(), expected, "{value}");
    }
    scangen(&["check", "-e", "histogram over u32 range 0X1..0XFu workgroup 0X10"]).succeeds();
    for (ty, value, cause) in [
        ("f32", "0x1p128", "out of range"),
        ("f32", "0x1p", "expected a number"),
        ("f32", "1h", "its suffix is that of `f16`"),
        ("u32", "0x1.8", "expected a whole number"),
    ] {
        scangen(&["check", "-e", &init(ty, value)]).fails(1, cause);
    }
}

#[test]
fn a_target_that_lacks_a_type_says_so() {
    for (ty, target) in [("u64", Target::WebGpu), ("f64", Target::Js), ("f16", Target::Glsl), ("f64", Target::Msl)] {
        let error = scangen::compile(&format!("reduce sum over {ty}"), &Options::new().target(target)).unwrap_err();
        assert!(error.to_string().contains("target has no"), "{error}");
    }
}

#[test]
fn layouts_agree_with_naga_and_with_c() {
    let declared = "struct S { a: f16, b: vec3<f32>, c: mat2x3<f32>, d: array<vec3<f16>, 2>, e: u64 }";
    let program =
        format!("{declared} fn f(a: S, b: S) -> S {{ return a; }} operator f identity S() unchecked reduce f over S");
    let layout = |clause: &str| {
        let element = crate::support::kernel_manifest(&format!("{program} {clause}"))["bindings"][0]["element"].take();
        let offset = |leaf: usize| element["components"][leaf]["offset"].as_u64().unwrap() as u32;
        ([0, 1, 4, 10, 16].map(offset).to_vec(), element["stride"].as_u64().unwrap() as u32)
    };
    let module = naga::front::wgsl::parse_str(&format!("enable f16; {declared}")).unwrap();
    let Some((_, naga::Type { inner: naga::TypeInner::Struct { members, span }, .. })) =
        module.types.iter().next_back()
    else {
        panic!()
    };
    assert_eq!(layout(""), (members.iter().map(|member| member.offset).collect(), *span));
    assert_eq!(layout("packed"), (vec![0, 4, 16, 40, 56], 64));
}

mod needs_lavapipe {
    use super::*;
    use crate::support::{SUM, WAVES, run_words, tile_len};

    #[test]
    fn clauses_have_their_stated_meaning() {
        let folder = Folder::new();
        folder.write("flags.txt", "0 0 9 0 0 0");
        let (flags, width): (&[&str], &[&str]) = (&["--flags", "flags.txt"], &["--width", "3"]);
        for (statement, more, expected) in [
            ("scan exclusive sum over u32 init 10", &[][..], "10 11 13 16 20 25"),
            ("scan exclusive sum over u32 reverse", &[], "20 18 15 11 6 0"),
            ("scan inclusive sum over u32 segmented", flags, "1 3 3 7 12 18"),
            ("scan inclusive sum over u32 segmented reverse", flags, "3 2 18 15 11 6"),
            ("scan exclusive sum over u32 segmented init 10", flags, "10 11 10 13 17 22"),
            ("scan exclusive sum over u32 rows reverse", width, "5 3 0 11 6 0"),
            ("reduce sum over u32 rows init 10", width, "16 25"),
            (
                "fn at(x: u32, i: u32) -> u32 { return x * i; } scan inclusive sum over u32 map at reverse",
                &[],
                "70 70 68 62 50 30",
            ),
        ] {
            let run = folder.scangen(&[&["run", "-e", &format!("{statement} workgroup 2")], more].concat());
            assert_eq!(run.input("1 2 3 4 5 6").succeeds().trim_end().replace('\n', " "), expected, "{statement}");
        }
    }

    #[test]
    fn operands_keep_their_order_within_and_across_tiles() {
        for (clause, biases) in [("", [1, 4, 21]), ("reverse", [9, 4, 1])] {
            let statement = format!("{AFFINE} scan inclusive compose over Affine workgroup 32 {clause}");
            for gap in [1, tile_len(&statement) + 3] {
                let mut input = [1, 0].repeat(3 * gap);
                (0..3).for_each(|at| input[2 * at * gap..][..2].copy_from_slice(&[[2, 3, 5][at], 1]));
                let output = run_words(&statement, 8, &input);
                assert_eq!([0, 1, 2].map(|at| output[2 * at * gap + 1]), biases, "{clause}");
            }
        }
    }

    /// With these seeds, some products of matrices lose far more digits in a kernel's grouping than one by one.
    #[test]
    fn verify_allows_for_the_rounding_of_any_grouping_but_not_for_a_broken_law() {
        for seed in ["3", "4"] {
            let run = scangen(&["verify", "--device", "llvmpipe", "--seed", seed]);
            run.arg(root().join("examples/transforms.scan")).wave(8).succeeds();
        }
        let leaky = "fn f(a: f32, b: f32) -> f32 { return 0.9 * a + b; } operator f identity 0 unchecked
            scan inclusive f over f32 workgroup 2";
        let finished = scangen(&["verify", "--device", "llvmpipe", "-e", leaky]).finish();
        assert!(finished.out.contains("FAILED"), "{}", finished.err);
    }

    #[test]
    fn infinity_minus_infinity_is_guarded() {
        let run = scangen(&["run", "-e", &read("examples/log_sum_exp.scan")]);
        assert_eq!(run.input("-inf -inf 0").succeeds(), "-inf\n-inf\n0\n");
    }

    #[test]
    fn deterministic_sums_have_the_same_bits_at_every_width_and_strategy() {
        let mut random = fastrand::Rng::with_seed(1);
        let input: Vec<u32> = (0..1_000_000).map(|_| random.f32().to_bits()).collect();
        for statement in [SUM.replace("u32", "f32"), "reduce sum over f32".into()] {
            let runs = WAVES.into_iter().zip(["", "strategy wave", "strategy shared"]);
            let outputs: Vec<_> =
                runs.map(|(wave, it)| run_words(&format!("{statement} deterministic {it}"), wave, &input)).collect();
            assert!((f32::from_bits(*outputs[0].last().unwrap()) - 500_000.0).abs() < 2000.0);
            assert!(outputs.iter().all(|output| *output == outputs[0]));
        }
    }

    #[test]
    fn every_kind_of_type_and_clause_verifies() {
        assert_eq!(
            scangen(&["verify", "--device", "llvmpipe"])
                .arg(root().join("tests/suite/kinds.scan"))
                .wave(4)
                .succeeds()
                .matches(" ok\n")
                .count(),
            10
        );
    }

    #[test]
    fn every_scalar_width_verifies() {
        assert_eq!(
            scangen(&["verify", "--device", "llvmpipe"])
                .arg(root().join("tests/suite/widths.scan"))
                .wave(16)
                .succeeds()
                .matches(" ok\n")
                .count(),
            9
        );
    }
}
