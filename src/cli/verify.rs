//! `scangen verify`.

use anyhow::ensure;
use serde::Serialize;

use super::device::Device;
use super::program::shell_quote;
use super::{Program, print, progress_bar, table};
use crate::check::{Choice, Strategy};
use crate::emit::Unit;
use crate::runner::{Gpu, Loaded};
use crate::verify::{Case, Failure, GUARD_LEN, Verifier};

/// The longest inputs, in words. They keep a kernel's verification to a few seconds.
const LONGEST_ON_SOFTWARE: u32 = 1 << 21;
const LONGEST_ON_HARDWARE: u32 = 1 << 25;

/// How much shorter they are when the reference must interpret the user's functions.
const INTERPRETER_COST: u32 = 4;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    program: Program,
    /// Verify only this kernel
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Chooses the data, and some of the lengths
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Write the results as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    device: Device,
}

#[derive(Serialize)]
struct Row {
    kernel: String,
    statement: String,
    device: String,
    strategy: &'static str,
    wave: Option<u32>,
    cases: usize,
    longest: u32,
    passed: bool,
    failure: Option<Failure>,
    repeat: String,
}

pub fn main(arguments: &Arguments) -> anyhow::Result<()> {
    let plans = arguments.program.plans(arguments.kernel.as_deref())?;
    let gpu = arguments.device.open()?;
    let mut rows = Vec::new();
    for plan in &plans {
        for unit in gpu.units(plan)? {
            rows.push(verify(&gpu, &unit, arguments)?);
        }
    }
    let failed = rows.iter().filter(|row| !row.passed).count();
    if arguments.json {
        let report = serde_json::json!({ "seed": arguments.seed, "passed": failed == 0, "results": rows });
        print(format!("{report:#}\n"))?;
    } else {
        print(text(&rows))?;
    }
    ensure!(failed == 0, "{failed} of {} verifications failed", rows.len());
    Ok(())
}

fn verify(gpu: &Gpu, unit: &Unit, arguments: &Arguments) -> anyhow::Result<Row> {
    let Unit { plan, variant, .. } = *unit;
    let words = if gpu.is_software() { LONGEST_ON_SOFTWARE } else { LONGEST_ON_HARDWARE };
    let words = if plan.kernel.functions().next().is_some() { words / INTERPRETER_COST } else { words };
    // Rows of one element make a reduction's output as long as its input.
    let widest = plan.kernel.input().words().max(plan.kernel.element.words());
    let capacity = (words / widest).max(4 * variant.shape.tile_len()).min(gpu.max_len(plan));
    let verifier = Verifier { plan, variant };
    let cases = verifier.cases(capacity - GUARD_LEN, arguments.seed);
    let cost = |case: &Case| u64::from(case.len + variant.shape.tile_len());
    let label = format!("{} ({})", plan.kernel.name, variant.strategy.word());
    let progress = progress_bar(label, cases.iter().map(cost).sum());

    let mut loaded = Loaded::new(gpu, unit, capacity)?;
    let wave = (variant.strategy == Strategy::Wave).then(|| gpu.wave_width(variant.shape.threads)).transpose()?;
    let failure = verifier.verify(&mut loaded, &cases, |case| progress.inc(cost(case)))?;
    let program = format!("{} --kernel {}", arguments.program.as_argument(), plan.kernel.name);
    Ok(Row {
        kernel: plan.kernel.name.clone(),
        statement: plan.kernel.to_string(),
        device: gpu.info.name.clone(),
        strategy: variant.strategy.word(),
        wave,
        cases: cases.len(),
        longest: cases.iter().map(|case| case.len).max().unwrap_or(0),
        passed: failure.is_none(),
        failure,
        repeat: format!("scangen verify {program} --seed {} --device {}", arguments.seed, shell_quote(&gpu.info.name)),
    })
}

fn text(rows: &[Row]) -> String {
    let mut cells = vec![["kernel", "strategy", "wave", "cases", "longest", "result"].map(String::from).to_vec()];
    let mut details = String::new();
    for row in rows {
        let wave = row.wave.map_or("-".into(), |width| width.to_string());
        let result = if row.passed { "ok" } else { "FAILED" }.into();
        cells.push(vec![
            row.kernel.clone(),
            row.strategy.into(),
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
