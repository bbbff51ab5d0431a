//! Plants a fault of each kind, and holds kernels to the reference at every width.

use super::schedule::{Schedule, Starved};
use super::{Simulator, WIDTHS};
use crate::emit::{Unit, describe, units};
use crate::plan::{Plan, Role};
use crate::verify::planting::{AFFINE, Edit, edited};
use crate::verify::{Case, Executor, Failure, Pattern, Verifier};

const SUM: &str = "scan inclusive sum over u32 workgroup 30";

const IN_TURN: Schedule =
    Schedule { resident: 1, unfairness: 0, starved: None, staleness: 0.0, least_reported_wave: 0 };
/// By its third turn, a workgroup has a tile and has yet to publish all of its total.
const STARVING: Schedule = Schedule { starved: Some(Starved { order: 1, turns: 3 }), ..IN_TURN };
const TOGETHER: Schedule = Schedule { resident: 100, ..IN_TURN };

/// Runs the edited kernel on six tiles, several times.
fn attempt(statement: &str, wave: u32, schedule: Schedule, edit: Edit) -> Option<Failure> {
    let plan = Plan::of(statement);
    attempt_unit(&edited(&plan, edit), wave, schedule)
}

/// Does the same with the variant that hosts prefer.
fn attempt_first(statement: &str, wave: u32, schedule: Schedule, edit: Edit) -> Option<Failure> {
    let mut plan = Plan::of(statement);
    (plan.variants[0].is_large, plan.variants[0].vendor) = (false, None);
    attempt_unit(&edited(&plan, edit), wave, schedule)
}

fn attempt_unit(unit: &Unit, wave: u32, schedule: Schedule) -> Option<Failure> {
    let len = 6 * unit.variant.tile.len() - 1;
    let mut simulator = Simulator { schedule: Some(schedule), ..Simulator::new(unit, len, wave, 1).unwrap() };
    let verifier = Verifier { plan: unit.plan, variant: unit.variant };
    (0..8).find_map(|seed| {
        let case = Case { seed, ..Case::new(len, 1, Pattern::Random) };
        verifier.run(&mut simulator, &case).unwrap()
    })
}

#[track_caller]
fn assert_reports(statement: &str, wave: u32, schedule: Schedule, edit: Edit, phrases: &[&str]) {
    let report = attempt(statement, wave, schedule, edit).expect("the fault went unnoticed").to_string();
    assert!(phrases.iter().all(|phrase| report.contains(phrase)), "{report}");
}

#[test]
fn reports_a_race_that_lockstep_would_hide() {
    let edit = Edit::Text("workgroupBarrier();", "");
    assert_reports(&format!("{SUM} strategy shared"), 32, IN_TURN, edit, &["of workgroup", "`staging`"]);
    // A write that comes too soon after another thread's read, whichever of the two runs first.
    let edit = Edit::Body("claimed_tile(", ") -> u32 { claimed.bank = claimed.bank; return claimed.tile; }");
    assert_reports(SUM, 32, IN_TURN, edit, &["of `claimed` in a data race with a write by thread"]);
    let edit = Edit::Body(
        "clear_other_bank(",
        "a: Thread, b: Claim) { let bank = claimed.bank; if a.index == 3u { claimed.bank = bank; } }",
    );
    assert_reports(SUM, 4, IN_TURN, edit, &["of `claimed` in a data race with a", "thread 3 of workgroup"]);
}

/// Results of `f16` are stored with atomics, so two writes of one unspecified result aren't taken for a race.
#[test]
fn offsets_that_fall_or_pass_the_end_reach_nothing_outside_the_buffers() {
    for (wave, statement) in WIDTHS.into_iter().zip([
        "reduce max over f16 by offsets init buffer workgroup 8",
        "scan exclusive max over f16 by offsets init buffer total workgroup 32",
        "scan inclusive max over f16 by offsets reverse total in_place workgroup 3",
    ]) {
        let plan = Plan::of(statement);
        let unit = &units(&plan).unwrap()[0];
        let (len, mut random) = (2 * unit.variant.tile.len() + 5, fastrand::Rng::with_seed(1));
        let mut simulator = Simulator::new(unit, len, wave, 1).unwrap();
        for width in [1, 3, 50, len].repeat(3) {
            let case = Case::new(len, width, Pattern::Random);
            let mut buffers = Verifier { plan: &plan, variant: unit.variant }.buffers(&case);
            let (offsets, rarity) = (&mut buffers[plan.position(Role::OFFSETS).unwrap()], random.u8(1..20));
            for offset in offsets {
                let wrong = [0, random.u32(..len), len + 1, len + random.u32(..99), u32::MAX, random.u32(..)];
                *offset = random.choice(wrong).filter(|_| random.u8(..rarity) == 0).unwrap_or(*offset);
            }
            simulator.execute(&case.arguments(&plan), &mut buffers).expect(statement);
        }
    }
}

#[test]
fn reports_a_race_between_workgroups() {
    let edit = Edit::Body("store_total(", "a: u32, b: u32) { original(a / 2u, b); }");
    let race = "of `reduce_sum_scratch` in a data race with a write by thread 0 of workgroup";
    assert_reports("reduce sum over u32 workgroup 8", 8, IN_TURN, edit, &["`reduce_sum_totals`", race]);
}

#[test]
fn reports_a_read_of_memory_that_nothing_wrote() {
    let edit = Edit::Body("write_slot(", "a: u32, b: u32) { if a != 1u { original(a, b); } }");
    assert_reports(
        SUM,
        8,
        IN_TURN,
        edit,
        &["(in `scan_waves`) reads scalar 1 of `exchange`, which nothing has written"],
    );
}

#[test]
fn reports_accesses_out_of_bounds() {
    let edit = Edit::Body("input_word(", "a: u32) -> u32 { return original(a + 1u); }");
    assert_reports(SUM, 8, IN_TURN, edit, &["thread", "of `scan_sum_input`, which is out of bounds"]);
    let edit = Edit::Body("write_slot(", "a: u32, b: u32) { original(a + 8u, b); }");
    assert_reports(SUM, 8, IN_TURN, edit, &["thread", "into `exchange` is out of bounds for 8 items"]);
}

#[test]
fn reports_a_barrier_that_only_some_threads_reach() {
    let edit = Edit::Body("clear_other_bank(", "a: Thread, b: Claim) { if a.index != 7u { workgroupBarrier(); } }");
    assert_reports(SUM, 8, IN_TURN, edit, &["(in `clear_other_bank`) is at a barrier, but thread 7 has finished"]);
    // Each thread passes this barrier once, but not in the same iteration.
    let body =
        "a: Thread, b: Claim) { for (var i = 0u; i < 2u; i++) { if i == a.index % 2u { workgroupBarrier(); } } }";
    assert_reports(SUM, 8, IN_TURN, Edit::Body("clear_other_bank(", body), &["thread 1 is at another"]);
}

#[test]
fn reports_a_used_value_from_an_inactive_lane() {
    // The last wave has six lanes.
    let body = "a: Thread, b: u32, c: u32) -> u32 { return original(a, max(b, min(b, subgroupShuffle(b, 7u))), c); }";
    assert_reports(SUM, 8, IN_TURN, Edit::Body("wave_scan(", body), &["thread 29", "inactive lane 7", "`exchange`"]);
    let body = "a: Thread, b: Claim) { if a.index > 0u { if subgroupShuffle(a.index, 0u) == 9u { original(a, b); } } }";
    let edit = Edit::Body("clear_other_bank(", body);
    assert_reports(SUM, 8, IN_TURN, edit, &["a condition is a value from the inactive lane 0"]);
}

#[test]
fn reports_a_kernel_that_waits_for_a_starved_workgroup() {
    let spin = "a: Thread, b: u32) -> u32 { while poll(b, claimed.bank).flag == 0u {} return original(a, b); }";
    let (statement, edit) = ("scan inclusive sum over u32 workgroup 2", Edit::Body("recount(", spin));
    assert!(attempt(statement, 4, IN_TURN, edit).is_none());
    assert_reports(statement, 4, STARVING, edit, &["makes no progress", "`scan_sum_scratch`", "is starved"]);
}

#[test]
fn starving_a_workgroup_makes_the_fallback_run() {
    let broken = Edit::Body("recount(", "a: Thread, b: u32) -> u32 { return 0u; }");
    for statement in [SUM, &format!("{SUM} strategy shared")] {
        assert!(attempt(statement, 8, IN_TURN, broken).is_none());
        assert_reports(statement, 8, STARVING, broken, &["is wrong"]);
        assert!(attempt(statement, 8, STARVING, Edit::None).is_none());
    }
}

/// Workgroups start in any order. With two threads, each polls several tiles.
#[test]
fn short_forms_compute_the_totals_of_late_workgroups() {
    let broken = Edit::Body("recount(", "a: Thread, b: u32) -> u32 { return 0u; }");
    for verb in ["scan inclusive", "reduce"] {
        let statement = format!("{verb} sum over u32 workgroup 2 capacity 1000");
        assert!(Plan::of(&statement).portable().is_short);
        assert_reports(&statement, 4, IN_TURN, broken, &["is wrong"]);
        assert!(attempt(&statement, 4, IN_TURN, Edit::None).is_none());
    }
    for schedule in [IN_TURN, STARVING, TOGETHER] {
        assert!(attempt(&format!("{AFFINE} workgroup 2 capacity 1000"), 4, schedule, Edit::None).is_none());
    }
}

/// With so few counters, each wraps around many times, and so do several of a word at once.
#[test]
fn packed_counters_make_up_for_wrapping_around() {
    for (buckets, words, counters) in [(22, 3, 8), (30, 3, 8), (6, 1, 6)] {
        let mut plan =
            Plan::tuned(&format!("histogram over u32 range 0..{buckets} workgroup 32"), |it| it.max_shares = 1);
        plan.variants[0].switch(&[("PACKS", true)]);
        plan.variants[0].set(&[("LOCAL_BUCKETS", 1), ("PACKED_WORDS", words), ("COUNTERS_PER_WORD", counters)]);
        assert!(attempt_unit(&edited(&plan, Edit::None), 4, TOGETHER).is_none(), "{buckets}");
        // This takes the next counter never to wrap too.
        let edit = Edit::Text("select(4294967295u, FULL_COUNTER,", "select(4294967295u, 4294967295u,");
        assert!(attempt_unit(&edited(&plan, edit), 4, TOGETHER).is_some(), "{buckets}");
    }
}

const SORT: &str = "sort radix over u32 bits 0..4 with index workgroup 8";

#[test]
fn starving_a_workgroup_makes_the_fallback_of_a_sort_run() {
    let broken = Edit::Body("recount(", "a: Thread, b: u32) { original(a, 0u); }");
    for attempt in [attempt, attempt_first] {
        assert!(attempt(SORT, 4, IN_TURN, broken).is_none());
        assert!(attempt(SORT, 4, STARVING, broken).is_some());
        assert!(attempt(SORT, 4, STARVING, Edit::None).is_none());
    }
}

#[test]
fn a_sort_that_trusts_the_order_of_atomics_is_unstable() {
    let trusting = Edit::Body("take_verdict(", "a: Thread) -> u32 { return original(a) * 0u; }");
    for statement in [SORT, "sort radix over f32 workgroup 8"] {
        for clause in ["", "items 9"] {
            let failure = attempt_first(&format!("{statement} {clause}"), 8, IN_TURN, trusting);
            assert!(failure.expect(statement).to_string().contains("is wrong"), "{statement} {clause}");
        }
    }
}

/// One thread is served in order, so it must never need the other ranking.
#[test]
fn a_sort_whose_atomics_are_in_order_ranks_once() {
    let forbidden = Edit::Body("split_entries(", "a: Thread) { spare_set_word(99999999u, 0u); }");
    for statement in [
        "f32 descending",
        "f32 items 9",
        "u32 with u32",
        "i32 with vec2u",
        "u64 bits 30..35 with index",
        "u32 bits 0..3 with f16 strategy shared",
    ] {
        assert!(attempt_first(&format!("sort radix over {statement} workgroup 1"), 4, IN_TURN, forbidden).is_none());
    }
}

#[test]
fn a_sort_that_has_found_atomics_out_of_order_tries_them_no_more() {
    for (clause, is_later) in [("", "b.start > 0u"), ("strategy shared", "sort_step() > 0u")] {
        let body = format!(
            "a: Thread, b: Piece, c: Counted, is_trusted: bool) -> bool {{
                if is_trusted && {is_later} {{ spare_set_word(99999999u, 0u); }}
                return original(a, b, c, is_trusted);
            }}"
        );
        let statement = format!("sort radix over u32 bits 0..8 with index workgroup 8 {clause}");
        assert!(attempt_first(&statement, 8, IN_TURN, Edit::Body("finish_piece(", &body)).is_none(), "{statement}");
    }
}

#[test]
fn what_fits_a_workgroup_is_sorted_in_one_dispatch() {
    for (statement, len, width) in
        [("u32 with u32", 2000, 1), ("f64 with vec4f", 1700, 1), ("f32 rows with index", 1 << 20, 2000)]
    {
        let plan = Plan::of(&format!("sort radix over {statement}")).adjustable();
        for variant in describe(&units(&plan).unwrap()).variants {
            let arguments = Case::new(len, width, Pattern::Random).arguments(&plan);
            let values = Vec::from_iter(plan.params.iter().map(|param| arguments.get(param.name)));
            assert_eq!(variant.passes.iter().filter_map(|pass| pass.grid(&values)).count(), 1, "{statement}");
        }
    }
}

/// Their results may be anything, so threads may race. Here, workgroups have one thread and run in turn.
#[test]
fn offsets_that_fall_or_pass_the_length_keep_a_sort_in_bounds() {
    let plan = Plan::of("sort radix over u32 bits 0..3 by offsets with vec3u workgroup 1");
    let (unit, case) = (&units(&plan).unwrap()[0], Case::new(200, 20, Pattern::Random));
    for seed in 0..40 {
        let (mut buffers, random) =
            (Verifier { plan: &plan, variant: unit.variant }.buffers(&case), &mut fastrand::Rng::with_seed(seed));
        buffers[2].fill_with(|| if random.u8(..8) == 0 { random.u32(..) } else { random.u32(..220) });
        let simulator = Simulator::new(unit, case.len, 4, seed).unwrap();
        let fault =
            Simulator { schedule: Some(IN_TURN), ..simulator }.execute(&case.arguments(&plan), &mut buffers).err();
        assert!(fault.as_ref().is_none_or(|it| format!("{it:?}").contains("data race")), "{fault:?}");
    }
}

#[test]
fn reports_a_function_that_lacks_its_last_barrier() {
    let edit = Edit::Body(
        "scan_slice(",
        "a: u32, b: u32, c: u32) -> Scanned { let it = original(a, b, c); _ = read_slot(0u); return it; }",
    );
    assert_reports("scan inclusive sum over u32 within workgroup 9", 4, IN_TURN, edit, &["of `slots` in a data race"]);
}

/// The flag is written last and read first, which is enough only if atomics are seen in order.
#[test]
fn atomics_on_different_words_are_seen_out_of_order() {
    let body = "a: Thread, b: Claim) {
        original(a, b);
        if a.index == 0u && b.tile == 0u {
            atomicStore(&scan_sum_scratch[8], atomicLoad(&scan_sum_scratch[8]) + 1u);
            atomicStore(&scan_sum_scratch[9], atomicLoad(&scan_sum_scratch[9]) + 1u);
        } else if atomicLoad(&scan_sum_scratch[9]) > atomicLoad(&scan_sum_scratch[8]) {
            scan_sum_output[99999999] = 0u;
        }
    }";
    let edit = Edit::Body("clear_other_bank(", body);
    assert!(attempt(SUM, 8, TOGETHER, edit).is_none());
    assert_reports(SUM, 8, Schedule { staleness: 0.9, ..IN_TURN }, edit, &["word 99999999"]);
}

#[test]
fn a_fixed_wave_width_fails_only_on_wider_waves() {
    let edit = Edit::Body("wave_scan(", "a: Thread, b: u32, c: u32) -> u32 { return original(a, b, min(c, 32u)); }");
    let statement = "reduce sum over u32 workgroup 128";
    assert_eq!(WIDTHS.map(|wave| attempt(statement, wave, IN_TURN, edit).is_some()), WIDTHS.map(|wave| wave > 32));
}

#[test]
fn a_kernel_that_believes_the_reported_width_fails_where_that_is_wrong() {
    let trusting = Edit::Body("wave_width(", "a: u32) -> u32 { return 32u; }");
    let misreporting = Schedule { least_reported_wave: 32, ..IN_TURN };
    for statement in ["scan exclusive sum over u32 workgroup 128", "reduce sum over u32 workgroup 40"] {
        assert!(attempt(statement, 32, misreporting, trusting).is_none());
        assert!(attempt(statement, 8, misreporting, trusting).is_some());
        assert!([8, 16].iter().all(|&wave| attempt(statement, wave, misreporting, Edit::None).is_none()));
    }
    let asserting =
        "a: Thread, b: Claim) { original(a, b); if a.reported_width != a.width { scan_sum_output[99999999] = 0u; } }";
    assert_reports(SUM, 8, misreporting, Edit::Body("clear_other_bank(", asserting), &["word 99999999"]);
}

fn output(executor: &mut dyn Executor, unit: &Unit, case: &Case) -> Vec<Vec<u32>> {
    let mut buffers = Verifier { plan: unit.plan, variant: unit.variant }.buffers(case);
    executor.execute(&case.arguments(unit.plan), &mut buffers).unwrap();
    buffers
}

#[test]
fn deterministic_gives_the_same_bits_at_every_width_and_schedule() {
    let outputs = |clauses: &str| {
        let plan = Plan::of(&format!("{clauses} workgroup 20"));
        let unit = &units(&plan).unwrap()[0];
        let case = Case::new(40_000, 9000, Pattern::Inexact);
        let runs = WIDTHS.into_iter().flat_map(|wave| (0..2).map(move |seed| (wave, seed)));
        let runs =
            runs.map(|(wave, seed)| output(&mut Simulator::new(unit, case.len, wave, seed).unwrap(), unit, &case));
        runs.collect::<std::collections::HashSet<_>>().len()
    };
    for verb in ["scan inclusive sum over f32", "reduce sum over f32", "reduce sum over vec2f rows"] {
        assert_eq!(outputs(&format!("{verb} deterministic")), 1, "{verb}");
    }
    assert!(outputs("scan inclusive sum over f32") > WIDTHS.len());
}

/// The workgroups are small, so that a look-back passes several windows of tiles that have only their totals.
#[test]
fn long_look_backs_are_right_at_every_width() {
    for (wave, clauses) in
        WIDTHS.into_iter().zip(["9", "17 reverse", "33", "3 deterministic", "4 strategy shared", "6"])
    {
        let statement = format!("{AFFINE} workgroup {clauses}");
        let plan = Plan::tuned(&statement, |policy| policy.max_rounds = 1);
        let unit = &units(&plan).unwrap()[0];
        let len = 90 * unit.variant.tile.len() + 1;
        let mut simulator = Simulator::new(unit, len, wave, 1).unwrap();
        for seed in 0..3 {
            simulator.schedule = (seed == 0).then_some(TOGETHER);
            let case = Case { seed, ..Case::new(len, 1, Pattern::Tame) };
            let failure = Verifier { plan: &plan, variant: unit.variant }.run(&mut simulator, &case).unwrap();
            assert!(failure.is_none(), "{statement} {}", failure.unwrap());
        }
    }
}

#[test]
fn blocks_that_are_staged_in_slices_are_right_at_every_width() {
    let functions = "fn widen(x: f16) -> vec3u { return vec3(u32(x > 0), 7, u32(x < 1)); }
        fn narrow(x: vec3u) -> f16 { return f16(x.x % 9); }";
    let statements = [
        "scan inclusive min over vec3<i64> packed reverse workgroup 160",
        "scan exclusive min over vec3u map widen packed segmented workgroup 160 items 16",
        "scan inclusive max over vec3u packed finish narrow workgroup 200 items 32",
        "scan inclusive max over vec4<i64> in_place workgroup 256",
        "scan inclusive sum over u32 by key u32 workgroup 256",
        "reduce min over vec3u packed rows workgroup 24 items 16",
    ];
    for (wave, statement) in WIDTHS.into_iter().zip(statements) {
        let plan = Plan::of(&format!("{functions} {statement} strategy wave"));
        let units = units(&plan).unwrap();
        let unit = units.last().unwrap();
        let (slice, tile) = (unit.variant.number("INPUT_SLICE").unwrap(), unit.variant.tile);
        let stride = plan.kernel.source.element.stride.max(plan.kernel.result().stride);
        assert!(slice <= 16 && tile.items_per_thread * stride / 4 > 16, "{statement}: {tile:?}");
        for len in [tile.len() / 3, 2 * tile.len() - 1] {
            let mut simulator = Simulator::new(unit, len, wave, 1).unwrap();
            let case = Case { guarded: true, ..Case::new(len, 11, Pattern::Tame) };
            let failure = Verifier { plan: &plan, variant: unit.variant }.run(&mut simulator, &case).unwrap();
            assert!(failure.is_none(), "{statement} {}", failure.unwrap());
        }
    }
}

mod needs_lavapipe {
    use super::*;
    use crate::runner::{Gpu, Loaded};

    #[test]
    fn agrees_with_lavapipe_bit_for_bit() {
        let gpu = Gpu::open("").unwrap();
        for (wave, statement) in WIDTHS.into_iter().zip([
            "scan exclusive sum over u32",
            "scan inclusive min over vec3<i32> packed segmented reverse workgroup 27",
            "reduce product over vec2<i64> rows workgroup 70",
            "scan inclusive xor over vec3<u32> in_place strategy shared workgroup 48",
            "reduce max over i32 init 5",
            &format!("{AFFINE} workgroup 200"),
        ]) {
            let plan = Plan::of(statement);
            let unit = &gpu.units(&plan).unwrap()[0];
            let len = 3 * unit.variant.tile.len() + 5;
            let case = Case { guarded: true, ..Case::new(len, 101, Pattern::Random) };
            let on_lavapipe = output(&mut Loaded::new(&gpu, unit, 2 * len).unwrap(), unit, &case);
            let simulated = output(&mut Simulator::new(unit, 2 * len, wave, 1).unwrap(), unit, &case);
            assert!(simulated == on_lavapipe, "{statement}");
        }
    }
}
