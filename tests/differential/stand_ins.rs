//! The routes to Direct3D and Metal, and the faults of their tools that aren't held against a target.

use std::ops::Range;

use crate::batch::{Batch, Case, SAMPLES, Scalars, results_in};
use crate::manifest_host::list;
use crate::platforms::{Call, Failure, Route};

/// `None` if the batch compiles but can't run.
pub fn run(route: Route, batch: &Batch) -> Option<Vec<u32>> {
    let mut words = batch.expected();
    let skipped = run_cases(route, batch, 0..batch.cases.len(), &mut words)?;
    assert!(skipped <= batch.cases.len() / 4, "the tools broke down on {skipped} cases");
    Some(words)
}

/// Overwrites the words of the cases that give a result, and returns the number that a tool breaks down on.
fn run_cases(route: Route, batch: &Batch, cases: Range<usize>, words: &mut [u32]) -> Option<usize> {
    let mut part = batch.clone();
    part.cases[..cases.start].fill(Case::blank());
    part.cases[cases.end..].fill(Case::blank());
    match run_whole(route, &part) {
        Ok(found) => {
            let found = found?;
            for case in cases.filter(|&case| !is_misread(route, &batch.cases[case])) {
                let own = case * SAMPLES * 4..(case + 1) * SAMPLES * 4;
                words[own.clone()].copy_from_slice(&found[own]);
            }
            Some(0)
        }
        // Less code at a time may pass.
        Err(failure) if is_breakdown(&failure) || is_unreadable(route, batch, &failure) => {
            if cases.len() == 1 {
                eprintln!("{route:?} broke down on case{} of {}", cases.start, batch.name);
                return Some(1);
            }
            let middle = cases.start + cases.len() / 2;
            Some(
                run_cases(route, batch, cases.start..middle, words)?
                    + run_cases(route, batch, middle..cases.end, words)?,
            )
        }
        Err(failure) => panic!("{failure}"),
    }
}

/// Microsoft's optimisers break down on some valid code, and say so. FXC does on one remainder in several branches. DXC
/// narrows a `switch` to a type that its own validator refuses, or crashes.
fn is_breakdown(failure: &str) -> bool {
    let signs = ["\ninternal error: ", "Internal Compiler Error", "has an invalid width", "Unhandled page fault"];
    failure.contains(".dll, for ") && signs.iter().any(|sign| failure.contains(sign))
}

/// vkd3d refuses some instructions for 64 bits, in bytecode that DXC has validated.
fn is_unreadable(route: Route, batch: &Batch, failure: &str) -> bool {
    matches!(route, Route::Dxc | Route::WgpuDxc) && batch.scalars >= Scalars::Wide && failure.contains("tools/vkd3d")
}

/// vkd3d misreads DXC's bytecode where one variable of a loop takes another's old value, and converts a float to a 64-bit
/// integer as if to 32 bits. It also gets some arithmetic on `f64` wrong. Such cases only compile.
fn is_misread(route: Route, case: &Case) -> bool {
    let signs = ["loop {", "for (", "statements", "* 0x1p6", "<f64>", "_f64("];
    matches!(route, Route::Dxc | Route::WgpuDxc) && signs.iter().any(|sign| case.body.contains(sign))
}

fn run_whole(route: Route, batch: &Batch) -> Result<Option<Vec<u32>>, Failure> {
    let (kernel, input) = (route.compile(&batch.program())?, batch.input());
    let calls = [Call::new(input.len() as u64 / 4).with("input", bytemuck::cast_slice(&input))];
    if !list(&kernel.variant()["needs"]["features"]).iter().all(|feature| route.has(feature.as_str().unwrap())) {
        // vkd3d can't run `f16`, so all that can be checked is that DXC compiles it.
        return kernel.shaders(&kernel.job(&calls)).map(|_| None);
    }
    Ok(Some(results_in(&bytemuck::pod_collect_to_vec(&kernel.run(&calls)?[0]["output"]))))
}
