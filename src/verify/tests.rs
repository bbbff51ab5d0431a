//! Shows that verification catches planted faults, and uses it on paths that only tuning can force.

mod needs_lavapipe {
    use crate::emit::{Unit, wgsl};
    use crate::lower::Params;
    use crate::plan::{Plan, Shape};
    use crate::runner::{Gpu, Loaded};
    use crate::verify::{Executor, Failure, GUARD_LEN, Pattern, Verifier};

    const SUM: &str = "scan inclusive sum over u32 workgroup 8";

    const AFFINE: &str = "fn compose(a: vec2u, b: vec2u) -> vec2u { return vec2(a.x * b.x, a.y * b.x + b.y); }
        operator compose identity vec2(1, 0) scan inclusive compose over vec2u";

    /// Verifies up to a number of tiles, after changing the shape and then the shader's text.
    fn verify(statement: &str, tiles: u32, tune: impl Fn(&mut Shape), edit: Option<(&str, &str)>) -> Option<Failure> {
        let gpu = Gpu::open("").unwrap();
        let plan = Plan::tuned(statement, tune);
        let variant = &plan.variants[0];
        let unit = Unit::new(&plan, variant, Params::Uniform).unwrap();
        let mut text = wgsl::body(&unit).unwrap();
        if let Some((right, wrong)) = edit {
            assert!(text.contains(right), "the shader has no `{right}`");
            text = text.replace(right, wrong);
        }
        let longest = tiles * variant.shape.tile_len();
        let mut loaded = Loaded::from_wgsl(&gpu, &unit, &text, longest + GUARD_LEN).unwrap();
        let verifier = Verifier { plan: &plan, variant };
        verifier.verify(&mut loaded, &verifier.cases(longest, 1), |_| {}).unwrap()
    }

    fn planted(statement: &str, right: &str, wrong: &str) -> Failure {
        verify(statement, 40, |_| {}, Some((right, wrong))).expect("the fault went unnoticed")
    }

    fn tile_len(statement: &str) -> u32 {
        Plan::of(statement).variants[0].shape.tile_len()
    }

    #[test]
    fn catches_a_carry_lost_between_tiles_at_the_shortest_length() {
        let failure =
            planted(SUM, "fn tile_prefix(", "fn tile_prefix(a: Thread, b: Claim) -> u32 { return 0u; } fn unused(");
        assert_eq!((failure.len, failure.index), (tile_len(SUM) + 1, tile_len(SUM)));
    }

    #[test]
    fn catches_a_lost_carry_under_idempotent_operators() {
        for statement in ["scan inclusive max over u32 workgroup 8", "scan inclusive or over u32 workgroup 8"] {
            let failure = planted(
                statement,
                "fn tile_prefix(",
                "fn tile_prefix(a: Thread, b: Claim) -> u32 { return 0u; } fn unused(",
            );
            assert!(failure.len > tile_len(statement));
        }
    }

    #[test]
    fn catches_flags_that_steal_bits() {
        assert!(planted(SUM, ">> 30u", ">> 31u").len > tile_len(SUM));
    }

    #[test]
    fn catches_stale_scratch() {
        // Adding to scratch is right only while it is still zero.
        let statement = "reduce sum over u32 workgroup 8";
        let failure = planted(
            statement,
            "fn store_part(",
            "fn store_part(a: u32, b: u32) { reduce_sum_scratch[a] += b; } fn unused(",
        );
        assert!(failure.len > 0);
    }

    #[test]
    fn catches_a_write_past_the_end() {
        let failure = planted(
            SUM,
            "fn store_word(",
            "fn store_word(a: u32, b: u32) { unused(a + 1u, b); unused(a, b); } fn unused(",
        );
        assert_eq!((failure.len, failure.index), (1, 1));
        assert!(failure.expected.contains("past the end"));
    }

    #[test]
    fn catches_a_missing_write() {
        let failure =
            planted(SUM, "fn store_word(", "fn store_word(a: u32, b: u32) { if a != 5u { unused(a, b); } } fn unused(");
        assert_eq!((failure.len, failure.index, failure.found.as_str()), (6, 5, "no write"));
    }

    #[test]
    fn catches_zero_as_padding() {
        let failure = planted("reduce max over i32 workgroup 8", "2147483648u", "0u");
        assert_eq!((failure.len, failure.found.as_str()), (0, "0"));
    }

    #[test]
    fn catches_a_dropped_nan() {
        let wrong = "fn operate(a: u32, b: u32) -> u32 { return select(max(a, b), a, b > 0xff000001u); } fn unused(";
        assert_eq!(planted("scan inclusive max over f32 workgroup 8", "fn operate(", wrong).expected, "NaN");
    }

    #[test]
    fn catches_lost_precision() {
        // Whole numbers pass through unharmed, so only the error bound can notice.
        let wrong = "fn operate(a: f32, b: f32) -> f32 { return a + select(round(b * 64.0) / 64.0, b, abs(b) > 1e3); } fn unused(";
        assert_eq!(planted("reduce sum over f32 workgroup 8", "fn operate(", wrong).pattern, Pattern::Inexact);
    }

    #[test]
    fn catches_swapped_operands_between_tiles() {
        let floats = AFFINE.replace("vec2u", "vec2f");
        for (statement, ty) in [(AFFINE, "u32"), (&floats, "f32")] {
            let wrong = format!(
                "fn combine(a: vec2<{ty}>, b: vec2<{ty}>) -> vec2<{ty}> {{ return operate(b, a); }} fn unused("
            );
            assert!(planted(&format!("{statement} workgroup 8"), "fn combine(", &wrong).len > 1);
        }
    }

    #[test]
    fn catches_a_missed_restart() {
        let wrong = "fn row_restarts(a: Thread, b: u32) -> u32 { return unused(a, b) & ~4u; } fn unused(";
        assert_eq!(planted(&format!("{SUM} rows"), "fn row_restarts(", wrong).index % 32, 2);
    }

    /// With no polls, every workgroup computes the whole chain itself, instead of reading prefixes.
    #[test]
    fn deterministic_bits_survive_the_fallback_and_any_window() {
        let gpu = Gpu::open("").unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let input: Vec<u32> = (0..20_000).map(|_| random.f32().to_bits()).collect();
        let outputs = [(64, 8), (0, 8), (64, 1), (1, 3)].map(|(max_polls, window)| {
            let tune = |shape: &mut Shape| *shape = Shape { max_polls, window, ..*shape };
            let plan = Plan::tuned("scan inclusive sum over f32 deterministic workgroup 8", tune);
            let mut buffers = [input.clone(), vec![0; input.len()]];
            Loaded::new(&gpu, &gpu.units(&plan).unwrap()[0], 20_000).unwrap().execute(20_000, 1, &mut buffers).unwrap();
            buffers[1].clone()
        });
        assert!((f32::from_bits(outputs[0][19_999]) - 10_000.0).abs() < 200.0);
        assert!(outputs.iter().all(|output| *output == outputs[0]));
    }

    #[test]
    fn the_fallback_alone_gives_right_results() {
        for statement in [
            "scan exclusive sum over u32",
            "scan inclusive max over vec3<f32> workgroup 33 strategy shared",
            "scan inclusive product over vec2<i32> workgroup 5",
            "scan inclusive sum over f16 workgroup 5 reverse rows",
            &format!("{AFFINE} workgroup 5 segmented reverse"),
            &format!("{AFFINE} workgroup 5 deterministic"),
        ] {
            let failure = verify(statement, 6, |shape| shape.max_polls = 0, None);
            assert!(failure.is_none(), "{statement} {}", failure.unwrap());
        }
        let broken = ("fn recount(", "fn recount(a: Thread, b: u32) -> u32 { return 0u; } fn unused(");
        assert!(verify(SUM, 6, |shape| shape.max_polls = 0, Some(broken)).is_some(), "the fallback didn't run");
    }

    #[test]
    fn parts_of_many_tiles_give_right_results() {
        for statement in ["scan inclusive sum over u32 in_place workgroup 64", "reduce xor over vec2<u32> workgroup 64"]
        {
            let failure = verify(statement, 40, |shape| shape.max_parts = 7, None);
            assert!(failure.is_none(), "{statement} {}", failure.unwrap());
        }
    }
}
