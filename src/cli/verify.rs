//! `scangen verify`.

use anyhow::ensure;
use rayon::prelude::*;
use serde::Serialize;

use super::device::{Device, Work, announce_simulator};
use super::program::shell_quote;
use super::{print, progress_bar, table};
use crate::check::{Algorithm, Operation};
use crate::emit::Unit;
use crate::plan::Plan;
use crate::runner::Gpu;
use crate::simulate::WIDTHS;
use crate::verify::{Case, Failure, GUARD_LEN, Verifier};

/// These are the longest inputs, in words. They keep a kernel's verification to a few seconds.
const LONGEST_SIMULATED: u32 = 1 << 19;
const LONGEST_ON_SOFTWARE: u32 = 1 << 21;
const LONGEST_ON_HARDWARE: u32 = 1 << 25;

/// They are this much shorter with many passes, or when the reference must interpret the user's functions.
const COSTLY_SHARE: u32 = 4;

/// A function sees only its own workgroup, so more of them only give it other data.
const FUNCTION_SHARE: u32 = 256;

/// More tiles than this show the simulator nothing new.
const MOST_SIMULATED_TILES: u32 = 72;

/// A variant for one vendor meets only its waves.
const NVIDIA_WAVE: u32 = 32;

/// This is room for the guard after the widest elements.
const GUARD_BYTES: u32 = GUARD_LEN * 256;

#[derive(clap::Args)]
#[command(mut_arg("device", |device| device.help("Only here: part of an adapter's name, or `sim` [default: the first adapter, and `sim`]")))]
pub struct Arguments {
    #[command(flatten)]
    work: Work,
    /// Chooses the data, some of the lengths, and the simulator's schedules
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Write the results as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row {
    kernel: String,
    statement: String,
    device: String,
    strategy: String,
    wave: Option<u32>,
    cases: usize,
    longest: u32,
    passed: bool,
    failure: Option<Failure>,
    repeat: String,
}

pub fn main(arguments: &Arguments) -> anyhow::Result<()> {
    let Arguments { work, seed, json } = arguments;
    let plans = work.plans()?;
    let gpu = work.gpu_if_any()?;
    let waves = match &work.wave {
        Some(wave) => std::slice::from_ref(wave),
        None if gpu.is_some() && work.device.is_some() => &[],
        None => &WIDTHS,
    };
    if !waves.is_empty() {
        announce_simulator(waves);
    }
    let mut rows = Vec::new();
    for plan in &plans {
        if let Some(gpu) = &gpu {
            let units = gpu.units(plan)?;
            rows.extend(verify(&units.iter().map(|unit| (Device::Gpu(gpu), unit)).collect::<Vec<_>>(), arguments)?);
        }
        let hastened = plan.hastened();
        let units = crate::emit::units(&hastened)?;
        // Without wave operations, the width only changes which threads run close together.
        let jobs = units.iter().flat_map(|unit| {
            let waves = match unit.variant.vendor {
                Some(_) if waves.len() > 1 => &[NVIDIA_WAVE],
                _ if unit.uses_waves() => waves,
                _ => &waves[..waves.len().min(1)],
            };
            let waves = waves.iter();
            waves.map(move |&wave| (Device::Simulator { wave }, unit))
        });
        rows.extend(verify(&jobs.collect::<Vec<_>>(), arguments)?);
    }
    let failed = rows.iter().filter(|row| !row.passed).count();
    if *json {
        print(format!("{:#}\n", serde_json::json!({ "seed": seed, "passed": failed == 0, "results": rows })))?;
    } else {
        print(text(&rows))?;
    }
    ensure!(failed == 0, "{failed} of {} verifications failed", rows.len());
    Ok(())
}

/// Verifies every variant that host code could choose on this device.
pub fn first_failure(gpu: &Gpu, plan: &Plan) -> anyhow::Result<Option<Failure>> {
    let (device, units) = (Device::Gpu(gpu), gpu.units(plan)?);
    let cases: Vec<_> = units.iter().map(|unit| cases(device, unit, 1)).collect();
    let progress = progress_bar(format!("verifying {}", plan.kernel.name), cases.iter().flatten().count() as u64);
    let mut results = units.iter().zip(&cases).map(|(unit, cases)| run(device, unit, cases, 1, |_| progress.inc(1)));
    results.find_map(Result::transpose).transpose()
}

fn run(
    device: Device,
    unit: &Unit,
    cases: &[Case],
    seed: u64,
    done: impl Fn(&Case),
) -> anyhow::Result<Option<Failure>> {
    let Unit { plan, variant, .. } = unit;
    let most = |case: &Case| if plan.kernel.parts.offsets { case.len.max(case.parts) } else { case.len };
    let capacity = (cases.iter().map(most).max().unwrap_or(0) + GUARD_LEN).min(variant.max_capacity);
    Verifier { plan, variant }.verify(&mut *device.load(unit, capacity, seed)?, cases, done)
}

fn verify(jobs: &[(Device, &Unit)], arguments: &Arguments) -> anyhow::Result<Vec<Row>> {
    let Some((device, unit)) = jobs.first() else { return Ok(Vec::new()) };
    let cases: Vec<_> = jobs.iter().map(|&(device, unit)| cases(device, unit, arguments.seed)).collect();
    let tile = unit.variant.tile.len();
    let cost = |case: &Case| u64::from(case.len + tile);
    let label = format!("{} on {}", unit.plan.kernel.name, device.name());
    let progress = progress_bar(label, cases.iter().flatten().map(cost).sum());
    let jobs = jobs.par_iter().zip(&cases).with_max_len(1);
    jobs.map(|(&(device, unit), cases)| row(device, unit, cases, arguments, |case| progress.inc(cost(case)))).collect()
}

fn cases(device: Device, unit: &Unit, seed: u64) -> Vec<Case> {
    let Unit { plan, variant, .. } = *unit;
    let words = match device {
        Device::Gpu(gpu) if gpu.is_software() => LONGEST_ON_SOFTWARE,
        Device::Gpu(_) => LONGEST_ON_HARDWARE,
        Device::Simulator { .. } => LONGEST_SIMULATED,
    };
    let makes_many_passes = matches!(plan.kernel.operation, Operation::Sort(_))
        || plan.kernel.hints.algorithm == Some(Algorithm::HillisSteele);
    let is_costly = plan.kernel.functions().next().is_some() || makes_many_passes;
    let words = if plan.kernel.is_function() {
        words / FUNCTION_SHARE
    } else if is_costly {
        words / COSTLY_SHARE
    } else {
        words
    };
    let widest = plan.callers_buffers().filter(|(binding, _)| !binding.is_uniform).map(|(_, it)| it.element.words());
    let widest = widest.max().unwrap_or(1);
    // A sort comes to its last route only past many windows.
    let long_start = variant.passes.iter().map(|pass| pass.min_len).find(|&len| len > 0).unwrap_or(0);
    let longest = (words / widest)
        .max(long_start + variant.tile.len())
        .max(4 * variant.tile.len())
        .min(plan.max_len(device.max_bytes() - GUARD_BYTES))
        .min(variant.max_capacity);
    let verifier = Verifier { plan, variant };
    match device {
        Device::Gpu(_) => verifier.cases(longest, seed),
        // Each width gets other data.
        Device::Simulator { wave } => {
            let longest = longest.min(MOST_SIMULATED_TILES * variant.tile.len());
            verifier.one_case_per_length(
                longest,
                if makes_many_passes { COSTLY_SHARE as usize } else { 1 },
                seed ^ u64::from(wave) << 32,
            )
        }
    }
}

fn row(
    device: Device,
    unit: &Unit,
    cases: &[Case],
    arguments: &Arguments,
    done: impl Fn(&Case),
) -> anyhow::Result<Row> {
    let (Unit { plan, variant, .. }, seed) = (unit, arguments.seed);
    let longest = cases.iter().map(|case| case.len).max().unwrap_or(0);
    let (wave, option) = match device {
        Device::Gpu(gpu) if unit.uses_waves() => (Some(gpu.wave_width(variant.tile.threads)?), String::new()),
        Device::Gpu(_) => (None, String::new()),
        Device::Simulator { wave } => (unit.uses_waves().then_some(wave), format!(" --wave {wave}")),
    };
    let failure = run(device, unit, cases, seed, done)?;
    let program = format!("{} --kernel {}", arguments.work.program.as_argument(), plan.kernel.name);
    Ok(Row {
        kernel: plan.kernel.name.clone(),
        statement: plan.kernel.to_string(),
        device: device.name().into(),
        strategy: variant.label(),
        wave,
        cases: cases.len(),
        longest,
        passed: failure.is_none(),
        failure,
        repeat: format!("scangen verify {program} --seed {seed} --device {}{option}", shell_quote(device.name())),
    })
}

fn text(rows: &[Row]) -> String {
    let heads = ["kernel", "device", "strategy", "wave", "cases", "longest", "result"];
    let mut cells = vec![heads.map(String::from).to_vec()];
    let mut details = String::new();
    for row in rows {
        let wave = row.wave.map_or("-".into(), |width| width.to_string());
        let result = if row.passed { "ok" } else { "FAILED" }.into();
        cells.push(vec![
            row.kernel.clone(),
            row.device.clone(),
            row.strategy.clone(),
            wave,
            row.cases.to_string(),
            row.longest.to_string(),
            result,
        ]);
        if let Some(failure) = &row.failure {
            details += &format!("\n{} ({}) {failure}\n  repeat:   {}\n", row.kernel, row.strategy, row.repeat);
        }
    }
    table(&cells) + &details
}
