//! Sorts, histograms and selections, on the inputs that other implementations got wrong.

use crate::support::{Folder, Run, SIMULATED_WAVES, scangen, simulate_words, verify};

const SORT: &str = "sort radix over u32 with index";
const ODD: &str = "fn odd(x: u32) -> bool { return x % 2 == 1; } select odd over u32";

fn run(statement: &str, input: &str) -> Run {
    scangen(&["run", "-e", statement, "--wave", "64"]).input(input)
}

fn on_one_line(run: Run) -> String {
    run.succeeds().lines().collect::<Vec<_>>().join(", ")
}

#[test]
fn known_answers() {
    for (statement, input, expected) in [
        (&format!("{SORT} bits 0..8")[..], "3 1 2", "1 1, 2 2, 3 0"),
        (&format!("{SORT} bits 0..16"), "3 1 2", "1 1, 2 2, 3 0"),
        (&format!("{SORT} bits 0..24"), "3 1 2", "1 1, 2 2, 3 0"),
        ("sort radix over u32 bits 0..3", "8 1", "8, 1"),
        ("sort radix over i32", "1 -1 0", "-1, 0, 1"),
        ("sort radix over f32 with index", "0 -0 0", "-0 1, 0 0, 0 2"),
        ("sort radix over f64 descending", "1 -NaN NaN -inf -0 0", "NaN, 1, 0, -0, -inf, -NaN"),
        (SORT, "5 5 1", "1 2, 5 0, 5 1"),
        (&format!("{SORT} descending"), "5 5 1", "5 0, 5 1, 1 2"),
        ("sort radix over u32", "", ""),
        ("sort counting over u32 range 0..27 workgroup 27", "26 0 13 0", "0, 0, 13, 26"),
        ("histogram over i32 range -1..2", "1 -7 1 0 9", "1, 1, 3"),
        ("histogram over u64 range 4294967295..4294967297", "4294967296 8589934591 0", "1, 2"),
        ("histogram over u32 range 0..2", "", "0, 0"),
        (ODD, "1 2 3 4 7", "1, 3, 7"),
        (&format!("{ODD} with index"), "1 2 3 4 7", "1 0, 3 2, 7 4"),
        (ODD, "2 4", ""),
    ] {
        assert_eq!(on_one_line(run(statement, input)), expected, "{statement}");
    }
}

#[test]
fn a_sort_assumes_no_wave_width() {
    let lines = |keys: Vec<u32>| keys.iter().map(|key| format!("{key}\n")).collect::<String>();
    for wave in SIMULATED_WAVES.map(|wave| wave.to_string()) {
        let run = scangen(&["run", "-e", "sort radix over u32 bits 0..16", "--wave", &wave]);
        assert_eq!(run.input(lines((0..128).rev().collect())).succeeds(), lines((0..128).collect()));
    }
}

#[test]
fn keys_outside_the_range_go_with_its_nearest_end_and_get_a_warning() {
    let statement = "sort counting over u32 range 10..37 workgroup 27";
    let finished = run(statement, "37 9 20").finish();
    assert_eq!(finished.out, "9\n20\n37\n");
    assert!(finished.err.contains("warning: keys outside 10..37") && finished.err.contains("the first is 37"));
    assert!(!run(statement, "36 10").finish().err.contains("warning"));
}

#[test]
fn values_and_starts_have_files_of_their_own() {
    let folder = Folder::new();
    folder.write("values.txt", "1 1\n2 2\n3 3\n");
    let statement = "sort counting over i32 range -1..2 with vec2f starts workgroup 8";
    let run = |options: &str| {
        let run = folder.scangen(&["run", "-e", statement, "--wave", "4"]).input("1 -1 1");
        options.split(' ').fold(run, Run::arg)
    };
    assert_eq!(on_one_line(run("--values values.txt --starts-out starts.txt")), "-1 2 2, 1 1 1, 1 3 3");
    assert_eq!(folder.text("starts.txt"), "0\n1\n1\n3\n");
    run("--values values.txt --starts-out starts.txt -o keys.bin --values-out out.txt").succeeds();
    assert_eq!((folder.bytes("keys.bin").len(), folder.text("out.txt")), (12, "2 2\n1 1\n3 3\n".into()));
    run("--starts-out s.txt").fails(2, "needs --values");
    run("--values values.txt").fails(2, "needs --starts-out");
    run("--values values.txt --starts-out s.txt -o keys.npy").fails(2, "needs --values-out");
    run("--values values.txt --starts-out s.txt --values-out ./s.txt").fails(2, "two outputs");
    run("--values values.txt --starts-out -").fails(2, "only --input and -o");
}

#[test]
fn padding_moves_with_its_element() {
    let elements = [[2, 0, 0, 77], [1, 0, 0, 88], [3, 0, 0, 99u32]];
    let select = "fn odd(v: vec3u) -> bool { return v.x % 2 == 1; } select odd over vec3u workgroup 2";
    assert_eq!(simulate_words(select, 4, &elements.concat()), elements[1..].concat());

    let (folder, sort) = (Folder::new(), "sort radix over u32 bits 0..2 with vec3u workgroup 2");
    folder.write("in.bin", bytemuck::cast_slice(&elements));
    folder
        .scangen(&["run", "--wave=4", "-e", sort, "--values=in.bin", "--values-out=out.bin"])
        .input("2 1 3")
        .succeeds();
    assert_eq!(folder.bytes("out.bin"), bytemuck::cast_slice::<_, u8>(&[1, 0, 2].map(|at| elements[at])));
}

#[test]
fn a_sample_verifies_on_the_simulator() {
    for (wave, kernel) in
        SIMULATED_WAVES.into_iter().zip(["visible", "heights", "cells", "halves", "depths", "letters"])
    {
        verify("moves", &["--kernel", kernel, &format!("--wave={wave}")]);
    }
}

mod needs_lavapipe {
    #[test]
    fn a_sample_verifies() {
        for kernel in ["keys", "long_keys", "fields", "shades", "odd"] {
            super::verify("moves", &["--kernel", kernel, "--device=llvmpipe"]);
        }
    }
}
