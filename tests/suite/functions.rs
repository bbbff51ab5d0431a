//! Functions `within workgroup` and `within wave`, and the scans that take many passes.

use crate::support::{Folder, SIMULATED_WAVES, scangen, verify};

fn run(statement: &str, wave: u32, input: &str, flags: Option<&str>) -> Vec<u64> {
    let (folder, wave) = (Folder::new(), wave.to_string());
    let run = folder.scangen(&["run", "-e", statement, "--wave", &wave]).input(input);
    let run = flags.iter().fold(run, |run, flags| run.arg("--flags").arg(folder.write("flags.txt", flags)));
    run.succeeds().lines().map(|line| line.parse().unwrap()).collect()
}

#[test]
fn workgroups_of_any_size_have_the_right_total_at_every_width() {
    for (threads, wave) in
        [3, 27, 96, 192, 1, 1000].into_iter().zip(SIMULATED_WAVES).chain(SIMULATED_WAVES.map(|it| (27, it)))
    {
        for strategy in ["wave", "shared"] {
            let statement = format!("reduce sum over u32 within workgroup {threads} strategy {strategy}");
            assert_eq!(run(&statement, wave, &"1 ".repeat(threads), None), vec![threads as u64; threads]);
        }
    }
    assert_eq!(run("reduce max over u32 within workgroup 3", 4, "0 0 9", None), [9; 3]);
}

#[test]
fn masked_scans() {
    let (bits, blocks) = ("1 2 4 8 0x10 0x20 0x40 0x80", "1 1 1 1 2 2 2 2");
    for (operator, input, flags, expected) in [
        ("sum", bits, blocks, [0, 1, 3, 7, 0, 0x10, 0x30, 0x70]),
        ("or", bits, blocks, [0, 1, 3, 7, 0, 0x10, 0x30, 0x70]),
        ("product", bits, blocks, [1, 1, 2, 8, 1, 0x10, 0x200, 0x8000]),
        ("and", "1 1 1 1 15 15 15 15", blocks, [0xffff_ffff, 1, 1, 1, 0xffff_ffff, 15, 15, 15]),
        ("xor", "1 2 4 8 15 15 15 15", blocks, [0, 1, 3, 7, 0, 15, 0, 15]),
        // Interleaved masks, overlapping bits, and an inactive lane.
        ("sum", "3 3 3 3 5 5 5 5", "1 2 0 2 1 2 1 1", [0, 0, 0, 3, 3, 6, 8, 13]),
        ("or", "3 3 3 3 5 5 5 5", "1 2 0 2 1 2 1 1", [0, 0, 0, 3, 3, 3, 7, 7]),
    ] {
        let statement = format!("scan exclusive {operator} over u32 within wave masked");
        assert_eq!(run(&statement, 8, input, Some(flags)), expected, "{operator}");
    }
}

#[test]
fn match_compares_bits() {
    let masks = scangen(&["run", "-e", "match over f32 within wave", "--wave", "4"]).input("0 -0 0 1 1").succeeds();
    assert_eq!(masks, "5 0 0 0\n2 0 0 0\n5 0 0 0\n8 0 0 0\n1 0 0 0\n");
}

#[test]
fn a_sample_verifies_on_the_simulator() {
    let kernels = ["ragged", "group_sum", "total", "sliced", "peers", "multi_maps"];
    for (wave, kernel) in SIMULATED_WAVES.map(|wave| wave.to_string()).iter().zip(kernels) {
        verify("functions", &["--kernel", kernel, "--wave", wave]);
    }
    verify("functions", &["--kernel", "group_sum", "--wave", "128"]);
    verify("algorithms", &["--wave", "16"]);
}

mod needs_lavapipe {
    use super::*;

    #[test]
    fn every_kind_verifies() {
        for program in ["functions", "algorithms"] {
            verify(program, &["--device", "llvmpipe"]);
        }
    }

    /// It checks both results before it times them.
    #[test]
    fn bench_times_a_workgroup_function_against_hillis_steele() {
        let statement = "scan exclusive sum over u32 within workgroup 27";
        let report = scangen(&["bench", "-e", statement, "--len", "999", "--json"]).succeeds();
        let report: serde_json::Value = serde_json::from_str(&report).unwrap();
        assert!(report["results"][0]["baseline_seconds"].as_f64().unwrap() > 0.0);
    }
}
