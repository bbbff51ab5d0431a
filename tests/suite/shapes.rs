//! `capacity`, `items`, the forms of a kernel, and `tune`.

use scangen::{Options, Target};
use serde_json::Value;

use crate::manifest_host::list;
use crate::support::{SIMULATED_WAVES, SUM, compile, read, scangen};

fn variants(statement: &str) -> Vec<Value> {
    let options = Options::new().target(Target::Manifest).manifest_version(2);
    let manifest: Value = serde_json::from_slice(scangen::compile(statement, &options).unwrap()[0].bytes()).unwrap();
    list(&manifest["kernels"][0]["variants"]).to_vec()
}

#[test]
fn the_capacity_and_the_hints_decide_which_forms_there_are() {
    for (statement, expected) in [
        (SUM, "wave_short wave shared"),
        ("scan inclusive sum over vec4f", "wave_short wave_nvidia wave shared"),
        ("scan inclusive sum over vec4f items 20", "wave_short wave shared"),
        ("scan inclusive sum over vec4f capacity 1000", "wave_short shared_short"),
        ("sort radix over u32 capacity 1000", "wave_large_short_nvidia wave shared"),
        ("sort radix over u32", "wave_large_short_nvidia wave_large_nvidia wave_large_lean_nvidia wave shared"),
        ("histogram over u32 range 0..4096", "shared"),
        ("histogram over u32 range 0..65536", "shared_short shared_large_nvidia shared"),
        ("histogram over u32 range 0..65536 capacity 1000", "shared"),
        ("scan inclusive sum over f32 deterministic capacity 1000", "shared"),
    ] {
        let names: Vec<_> = variants(statement).iter().map(|it| it["name"].as_str().unwrap().to_owned()).collect();
        assert_eq!(names.join(" "), expected, "{statement}");
    }
    let short = &variants("reduce sum over u32 capacity 70000")[0];
    assert_eq!((list(&short["passes"]).len(), &short["max_capacity"]), (1, &70000.into()));
    let steps = variants("scan inclusive sum over u32 algorithm hillis_steele capacity 8");
    assert_eq!(list(&steps[0]["passes"]).len(), 5);
}

#[test]
fn a_sort_takes_no_more_keys_than_its_look_back_can_count() {
    for statement in ["sort radix over f16", "sort radix over f16 capacity 2000000000", "sort radix over u32"] {
        assert!(variants(statement).iter().all(|it| it["max_capacity"].as_u64() < Some(1 << 30)), "{statement}");
    }
}

#[test]
fn fewer_items_make_a_smaller_shader() {
    for statement in [
        SUM,
        "reduce max over vec2f",
        "unique over u32",
        "histogram over u32 range 0..9",
        "reduce sum over u32 columns",
    ] {
        let [few, many] = [2, 16].map(|items| compile(&format!("{statement} items {items}"), Target::Wgsl).len());
        assert!(few < many, "{statement}: {few} and {many}");
    }
}

#[test]
fn items_keep_the_portable_form_of_a_wide_element() {
    let program = read("examples/transforms.scan");
    let [default, hinted] = ["", " items 1"].map(|hint| variants(&format!("{program}{hint}")));
    let portable = |forms: &[Value]| forms.iter().find(|it| it["name"] == "wave").unwrap()["passes"].clone();
    assert_eq!(portable(&hinted), portable(&default));
    assert_eq!(list(&portable(&hinted)).len(), 3);
}

#[test]
fn items_that_can_do_nothing_get_a_warning() {
    let warnings = |clauses| scangen::compile_with_warnings(&format!("{SUM} {clauses}"), &Options::new()).unwrap().1;
    assert!(warnings("items 4 algorithm hillis_steele")[0].starts_with("warning: `items` does nothing"));
    assert!(warnings("items 4 algorithm blelloch").is_empty());
}

#[test]
fn more_than_the_capacity_is_refused() {
    let run = |input| scangen(&["run", "--wave=8", "-e", "reduce sum over u32 capacity 3 workgroup 8"]).input(input);
    assert_eq!(run("1 2 3").succeeds(), "6\n");
    run("1 2 3 4").fails(1, "has a `capacity` of 3");
    let manifest = ["compile", "-e", "reduce sum over u32 capacity 3", "--target=manifest", "--manifest-version=1"];
    scangen(&manifest).fails(2, "the `capacity` of `reduce_sum`");
}

#[test]
fn short_forms_verify_on_the_simulator() {
    let statements = [
        "scan exclusive sum over u32 init 3 total",
        "reduce max over vec3f init buffer",
        "scan inclusive sum over vec2u rows reverse items 3",
        "unique over u32 lengths",
        "reduce sum over u32 by key u32",
        "fn odd(x: u32) -> bool { return x % 2 == 1; } select odd over u32 with index rest",
    ];
    for (wave, statement) in SIMULATED_WAVES.into_iter().zip(statements) {
        let program = format!("{statement} workgroup 8 capacity 9000");
        let table = scangen(&["verify", "-e", &program, &format!("--wave={wave}")]).succeeds();
        assert!(table.contains("wave_short"), "{table}");
    }
}

mod needs_lavapipe {
    use super::*;

    #[test]
    fn tune_recommends_a_statement_that_compiles() {
        let program =
            "fn twice(x: u32) -> u32 { return 2 * x; } reduce sum over u32 map twice deterministic capacity 99";
        let report: Value = serde_json::from_str(&scangen(&["tune", "--json", "-e", program]).succeeds()).unwrap();
        let best = &report["results"][0];
        assert!(best["len"] == 99 && best["gain"].as_f64() >= Some(1.0) && best["shapes"].as_u64() > Some(4), "{best}");
        let statement = best["statement"].as_str().unwrap();
        assert!(statement.contains("deterministic map twice capacity 99"), "{statement}");
        compile(&program.replace("reduce sum", &format!("{statement} other = reduce sum")), Target::Manifest);
        scangen(&["tune", "-e", "reduce sum over u32 within wave"]).fails(2, "only kernels have shapes");
        scangen(&["tune", "-e", program, "--len=100"]).fails(1, "has a `capacity` of 99");
    }

    #[test]
    fn tune_keeps_the_strategy_and_the_algorithm_and_says_what_it_timed() {
        let program = "scan inclusive sum over u32 rows algorithm multipass strategy shared capacity 20";
        let advice = scangen(&["tune", "-e", program, "--width=5"]).succeeds();
        for phrase in ["algorithm multipass", "strategy shared", "20 elements in parts of 5"] {
            assert!(advice.contains(phrase), "{advice}");
        }
        scangen(&["tune", "-e", program, "--width=5", "--width=4"]).fails(2, "one --width");
    }
}
