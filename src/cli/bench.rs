//! `scangen bench`.

pub mod layouts;

use std::path::PathBuf;

use anyhow::{bail, ensure};
use serde::Serialize;

use super::device::{Device, Work, driver, without_simulator};
use super::turns::{InTurn, Turns};
use super::{Usage, print, progress_bar, table};
use crate::plan::{Plan, Policy, Role, TIMED_CALLS};
use crate::runner::{Gpu, Loaded};
use crate::verify::{Case, Pattern, Verifier};
use layouts::{Layout, OUTPUTS};

/// These are the lengths without `--len`. A software device gets only the first two.
const LENGTHS: [u32; 4] = [1 << 16, 1 << 20, 1 << 24, 1 << 26];

/// Functions get these numbers of threads instead.
const THREADS: [u32; 2] = [1 << 14, 1 << 20];

#[derive(clap::Args)]
#[command(mut_args(without_simulator))]
pub struct Arguments {
    #[command(flatten)]
    work: Work,
    /// A number of elements, such as 1000000 or 2^24; may be repeated [default: a few, from 2^16 to 2^26]
    #[arg(long = "len", value_name = "N", value_parser = parse_len)]
    lens: Vec<u32>,
    #[command(flatten)]
    layouts: layouts::Options,
    /// Give sorts and histograms only 16 different keys
    #[arg(long)]
    few_keys: bool,
    /// Write the results as JSON
    #[arg(long)]
    json: bool,
    /// For `benches/compare.py`: makes every other tile of a look-back take the fallback, and a sort distrust atomics.
    #[arg(long, hide = true)]
    force_fallback: bool,
    /// For `benches/compare.py`: times the form that Unity gets.
    #[arg(long, hide = true)]
    unity: bool,
    /// For `benches/compare.py`: a file to lock while using the GPU.
    #[arg(long, hide = true)]
    turns: Option<PathBuf>,
}

pub fn parse_len(text: &str) -> Result<u32, &'static str> {
    let len = match text.split_once('^') {
        Some((base, power)) => base.parse::<u32>().ok().and_then(|base| base.checked_pow(power.parse().ok()?)),
        None => text.replace('_', "").parse().ok(),
    };
    len.filter(|&len| len > 0).ok_or("expected a whole number from 1 to 2^32 - 1, or a power such as 2^24")
}

#[derive(Serialize)]
struct Row {
    kernel: String,
    statement: String,
    strategy: String,
    len: u32,
    #[serde(flatten)]
    layout: Layout,
    seconds: f64,
    creation_seconds: f64,
    /// For a function, each thread's call counts as one.
    elements_per_second: f64,
    #[serde(flatten)]
    comparison: Comparison,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Comparison {
    Kernel { bytes_per_second: f64, copy_seconds: f64, share_of_copy: f64 },
    Function { baseline_seconds: Option<f64> },
}

pub fn main(arguments: &Arguments) -> anyhow::Result<()> {
    let (forces_fallback, is_for_unity) = (arguments.force_fallback, arguments.unity);
    let forced = |plan: Plan| Plan::new(plan.kernel, Policy { forces_fallback, is_for_unity, ..plan.policy });
    let plans: Vec<_> = arguments.work.plans()?.into_iter().map(forced).collect();
    let any_has_keys = plans.iter().any(has_keys);
    ensure!(any_has_keys || !arguments.few_keys, Usage("--few-keys is only for sorts and histograms".into()));
    arguments.layouts.check(&plans)?;
    let turns = Turns::open(arguments.turns.as_deref())?;
    let gpu = arguments.work.gpu()?;
    let mut work = Vec::new();
    for plan in &plans {
        let defaults = match (plan.kernel.is_function(), gpu.is_software()) {
            (true, is_software) => std::slice::from_ref(&THREADS[usize::from(!is_software)]),
            (false, true) => &LENGTHS[..2],
            (false, false) => &LENGTHS,
        };
        let defaults =
            defaults.iter().copied().filter(|&len| len <= most_timed(&gpu, plan) && arguments.lens.is_empty());
        let capacity = plan.kernel.hints.capacity.filter(|&it| arguments.lens.is_empty() && it < LENGTHS[0]);
        for len in arguments.lens.iter().copied().chain(capacity).chain(defaults) {
            check_len(&gpu, plan, len)?;
            work.extend(arguments.layouts.of(&plan.kernel, len)?.into_iter().map(|layout| (plan, len, layout)));
        }
    }
    let progress = progress_bar("timing".into(), work.len() as u64);
    let measure = |(plan, len, layout)| measure(&gpu, &turns, plan, len, layout, arguments.few_keys);
    let rows = progress.wrap_iter(work.into_iter()).map(measure).collect::<anyhow::Result<Vec<_>>>()?;
    drop(progress);
    if arguments.json {
        let report = serde_json::json!({ "device": gpu.info.name, "driver": driver(&gpu.info), "results": rows });
        return print(format!("{report:#}\n"));
    }
    let heads = ["kernel", "length", "time", "elements/s", "bytes/s", "against", "creation"];
    print(table(&[heads.map(String::from).to_vec()].into_iter().chain(rows.iter().map(cells)).collect::<Vec<_>>()))
}

pub fn check_len(gpu: &Gpu, plan: &Plan, len: u32) -> anyhow::Result<()> {
    Device::Gpu(gpu).admit(plan, len as usize, &format!("the length is {len}"))
}

/// Returns the greatest length that is timed unless the user asks for more. An expansion needs room for its outputs.
pub fn most_timed(gpu: &Gpu, plan: &Plan) -> u32 {
    let expanded = plan.kernel.counter().map(|_| gpu.max_bytes() / plan.kernel.result().stride / OUTPUTS);
    gpu.max_len(plan).min(expanded.unwrap_or(u32::MAX))
}

fn cells(row: &Row) -> Vec<String> {
    let [bytes, against] = match row.comparison {
        Comparison::Kernel { bytes_per_second, share_of_copy, .. } => {
            [format!("{:.2} GB", bytes_per_second / 1e9), format!("{share_of_copy:.2} of a copy")]
        }
        Comparison::Function { baseline_seconds: baseline } => {
            ["-".into(), baseline.map_or("-".into(), |it| format!("{:.2}× Hillis–Steele", it / row.seconds))]
        }
    };
    let (time, rate) = (format!("{:.1} µs", row.seconds * 1e6), format!("{:.3} G", row.elements_per_second / 1e9));
    vec![
        row.kernel.clone(),
        format!("{}{}", row.len, row.layout),
        time,
        rate,
        bytes,
        against,
        format!("{:.0} ms", row.creation_seconds * 1e3),
    ]
}

fn has_keys(plan: &Plan) -> bool {
    Pattern::for_kernel(&plan.kernel, 1).contains(&Pattern::Few)
}

fn measure(gpu: &Gpu, turns: &Turns, plan: &Plan, len: u32, layout: Layout, few_keys: bool) -> anyhow::Result<Row> {
    let pattern = if few_keys && has_keys(plan) { Pattern::Few } else { Pattern::for_timing(&plan.kernel) };
    let case = layout.case(len, pattern);
    let Timed { strategy, seconds, creation_seconds, buffers, kept } = time(gpu, turns, plan, &case)?;
    let (calls, comparison) = if plan.kernel.is_function() {
        let baseline = plan.baseline().map(|baseline| time(gpu, turns, &baseline, &case)).transpose()?;
        (TIMED_CALLS, Comparison::Function { baseline_seconds: baseline.map(|timed| timed.seconds) })
    } else {
        // The least that must move is each buffer once each way, and of a counted output what is written.
        let bytes = |(binding, words): (&crate::plan::Binding, &Vec<u32>)| {
            let trips = match binding.role {
                Role::VALUES if plan.kernel.source.values.as_ref().is_some_and(|values| values.is_index) => 1.0,
                Role::INPUT | Role::DATA | Role::VALUES if binding.is_written() => 2.0,
                Role::OUTPUT | Role::KEYS_OUT | Role::VALUES_OUT | Role::STARTS | Role::LENGTHS
                    if let Some(kept) = kept =>
                {
                    return f64::from(kept) * binding.contents.as_ref().map_or(0.0, |it| it.element.stride.into());
                }
                Role::REST | Role::VALUES_REST => kept.map_or(1.0, |kept| 1.0 - f64::from(kept) / f64::from(len)),
                _ => 1.0,
            };
            words.len() as f64 * 4.0 * trips
        };
        let bytes_per_second = plan.bindings.iter().zip(&buffers).map(bytes).sum::<f64>() / seconds;
        let copy_seconds = turns.take(|| gpu.time_copy(&buffers[0]))?;
        let share_of_copy = bytes_per_second / (8.0 * buffers[0].len() as f64 / copy_seconds);
        (1, Comparison::Kernel { bytes_per_second, copy_seconds, share_of_copy })
    };
    let (kernel, elements_per_second) = (&plan.kernel, f64::from(len) * f64::from(calls) / seconds);
    Ok(Row {
        kernel: kernel.name.clone(),
        statement: kernel.to_string(),
        strategy,
        len,
        layout,
        seconds,
        creation_seconds,
        elements_per_second,
        comparison,
    })
}

pub struct Timed {
    strategy: String,
    pub seconds: f64,
    creation_seconds: f64,
    buffers: Vec<Vec<u32>>,
    /// This is the `count`.
    kept: Option<u32>,
}

/// Checks the result first.
pub fn time(gpu: &Gpu, turns: &Turns, plan: &Plan, case: &Case) -> anyhow::Result<Timed> {
    let plan = &plan.clone().for_capacity(case.len);
    let unit = gpu.units(plan)?.remove(0);
    let mut loaded = Loaded::new(gpu, &unit, case.len)?;
    let (creation_seconds, verifier) = (loaded.creation.as_secs_f64(), Verifier { plan, variant: unit.variant });
    let mut buffers = verifier.buffers(case);
    let kept = {
        let mut results = buffers.clone();
        if let Some(failure) = verifier.run_on(&mut InTurn(turns, &mut loaded), case, &mut results)? {
            bail!("`{}` {failure}", plan.kernel.name);
        }
        plan.position(Role::COUNT).map(|position| results[position][0])
    };
    if plan.kernel.is_function() {
        // Every lane is active, and under one mask.
        plan.position(Role::FLAGS).iter().for_each(|&position| buffers[position].fill(1));
        loaded = Loaded::new(gpu, &gpu.units(&plan.repeating())?[0], case.len)?;
    }
    Ok(Timed {
        strategy: unit.variant.label(),
        seconds: turns.take(|| loaded.time(&case.arguments(plan), &buffers))?,
        creation_seconds,
        buffers,
        kept,
    })
}
