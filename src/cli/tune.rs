//! `scangen tune`.

use anyhow::{Context, ensure};
use indicatif::ProgressBar;
use serde::Serialize;

use super::bench::layouts::{self, Layout};
use super::bench::{self, parse_len};
use super::device::{Work, driver, without_simulator};
use super::turns::Turns;
use super::{Usage, note, print, progress_bar, verify};
use crate::Options;
use crate::check::{Algorithm, Choice, Hints, Kernel, Strategy};
use crate::plan::{Plan, Variant};
use crate::runner::Gpu;
use crate::verify::{Case, Pattern};

/// These are the lengths without `--len` or a `capacity`, on a GPU and on a software device.
const LEN: u32 = 1 << 22;
const SOFTWARE_LEN: u32 = 1 << 16;

/// Every device allows these.
const WORKGROUPS: [u32; 3] = [64, 128, 256];
const ITEMS: [u32; 9] = [1, 2, 4, 8, 12, 16, 24, 32, 64];

/// Timings differ by about this much from run to run, so a shape must gain more.
const LEAST_GAIN: f64 = 1.02;

#[derive(clap::Args)]
#[command(mut_args(without_simulator))]
pub struct Arguments {
    #[command(flatten)]
    work: Work,
    /// The number of elements to tune for, such as 1000000 or 2^24 [default: the `capacity`, or 2^22, or 2^16 on a software driver]
    #[arg(long, value_name = "N", value_parser = parse_len)]
    len: Option<u32>,
    #[command(flatten)]
    layouts: layouts::Options,
    /// Write the results as JSON
    #[arg(long)]
    json: bool,
}

/// A clause is null if the statement is best without it.
#[derive(Serialize)]
struct Row {
    kernel: String,
    statement: String,
    len: u32,
    #[serde(flatten)]
    layout: Layout,
    workgroup: Option<u32>,
    items: Option<u32>,
    strategy: Option<&'static str>,
    algorithm: Option<&'static str>,
    seconds: f64,
    default_seconds: f64,
    gain: f64,
    shapes: usize,
    /// Only a `capacity` would put the form that was timed in shader files.
    #[serde(skip)]
    needs_capacity: bool,
}

pub fn main(arguments: &Arguments) -> anyhow::Result<()> {
    let (text, mut plans) = arguments.work.text_and_plans()?;
    plans.retain(|plan| !plan.kernel.is_function());
    ensure!(!plans.is_empty(), Usage("only kernels have shapes to tune; a function takes those of its caller".into()));
    arguments.layouts.check(&plans)?;
    let (gpu, mut rows) = (&arguments.work.gpu()?, Vec::new());
    for plan in &plans {
        let kernel = &plan.kernel;
        let usual = kernel.hints.capacity.unwrap_or(if gpu.is_software() { SOFTWARE_LEN } else { LEN });
        let len = arguments.len.unwrap_or(usual.min(bench::most_timed(gpu, plan)));
        bench::check_len(gpu, plan, len)?;
        let layout = arguments.layouts.typical(kernel, len)?;
        let case = layout.case(len, Pattern::for_timing(kernel));
        let progress =
            progress_bar(format!("tuning {}", kernel.name), steps().iter().map(Vec::len).sum::<usize>() as u64 + 1);
        let row = Search { gpu, text: &text, kernel, layout, case, tried: Vec::new() }.run(&progress)?;
        drop(progress);
        if kernel.fold().is_some_and(|fold| fold.deterministic) && row.statement != kernel.to_string() {
            note(&format!("warning: in this shape, `{}` may round differently from how it does now", kernel.name));
        }
        if !arguments.json {
            print(shown(&row))?;
        }
        rows.push(row);
    }
    let report = serde_json::json!({ "device": gpu.info.name, "driver": driver(&gpu.info), "results": rows });
    if arguments.json { print(format!("{report:#}\n")) } else { Ok(()) }
}

/// The comment makes it a program too.
fn shown(row: &Row) -> String {
    let Row { statement, len, layout, seconds, default_seconds, gain, shapes, .. } = row;
    let advice = if row.needs_capacity {
        format!("// For shader files to hold this form, add `capacity {len}`\n")
    } else {
        String::new()
    };
    let (best, default) = (seconds * 1e6, default_seconds * 1e6);
    format!(
        "{statement}\n// {best:.1} µs for {len} elements{layout}, {gain:.2}× the default's {default:.1} µs; the best of {shapes} shapes\n{advice}"
    )
}

type Change = Box<dyn Fn(Hints) -> Hints>;

/// Each step tries its changes on the best shape so far.
fn steps() -> [Vec<Change>; 5] {
    fn changes<T: Copy + 'static>(values: &[T], change: fn(Hints, Option<T>) -> Hints) -> Vec<Change> {
        values.iter().map(|&value| Box::new(move |hints| change(hints, Some(value))) as Change).collect()
    }
    let workgroups = || changes(&WORKGROUPS, |hints, workgroup| Hints { workgroup, ..hints });
    [
        changes(&[Strategy::Wave, Strategy::Shared], |hints, strategy| Hints { strategy, ..hints }),
        changes(&[Algorithm::Lookback, Algorithm::Multipass], |hints, algorithm| Hints { algorithm, ..hints }),
        workgroups(),
        changes(&ITEMS, |hints, items| Hints { items, ..hints }),
        workgroups(),
    ]
}

struct Search<'a> {
    gpu: &'a Gpu,
    /// This is the whole program.
    text: &'a str,
    kernel: &'a Kernel,
    layout: Layout,
    case: Case,
    /// Each gave the right result for the case, in these seconds.
    tried: Vec<(Plan, f64)>,
}

impl Search<'_> {
    fn run(mut self, progress: &ProgressBar) -> anyhow::Result<Row> {
        let written = self.kernel.hints;
        let mut best = Hints { workgroup: None, items: None, ..written };
        let default_seconds = self.time(best)?.context("the default shape is always valid")?;
        let mut least = default_seconds;
        for step in [vec![Box::new(move |_| written) as Change]].into_iter().chain(steps()) {
            for hints in Vec::from_iter(step.iter().map(|change| change(best))) {
                // These two may be there for what a platform allows, and not for speed.
                let (strategy, algorithm) =
                    (written.strategy.or(hints.strategy), written.algorithm.or(hints.algorithm));
                let hints = Hints { strategy, algorithm, ..hints };
                match self.time(hints) {
                    Ok(Some(seconds)) if seconds * LEAST_GAIN < least => (best, least) = (hints, seconds),
                    Ok(_) => {}
                    Err(error) => {
                        progress.suspend(|| note(&format!("warning: left out `{}`: {error:#}", self.with(hints))))
                    }
                }
                progress.inc(1);
            }
        }
        // The default comes before all that aren't clearly faster.
        let rank = |at: usize| if at == 0 { default_seconds / LEAST_GAIN } else { self.tried[at].1 };
        let mut order = Vec::from_iter(0..self.tried.len());
        order.sort_by(|&one, &other| rank(one).total_cmp(&rank(other)));
        for (plan, seconds) in order.into_iter().map(|at| &self.tried[at]) {
            let (hints, seconds) = (plan.kernel.hints, *seconds);
            match verify::first_failure(self.gpu, plan)? {
                Some(failure) => note(&format!("warning: left out `{}`, which {failure}", self.with(hints))),
                None => return Ok(self.row(plan, seconds, default_seconds)),
            }
        }
        anyhow::bail!("no shape of `{}` gives right results on {}", self.kernel.name, self.gpu.info.name)
    }

    fn with(&self, hints: Hints) -> Kernel {
        Kernel { hints, ..self.kernel.clone() }
    }

    /// Returns `None` if the statement can't have these hints, or if they change nothing that was tried.
    fn time(&mut self, hints: Hints) -> anyhow::Result<Option<f64>> {
        if hints.algorithm.is_some_and(|it| self.kernel.hints.algorithm.is_none() && !self.accepts(it)) {
            return Ok(None);
        }
        let plan = Plan::new(self.with(hints), Default::default()).adjustable();
        let shape = |plan| self.chosen(plan).map(|it| (it.strategy, it.tile, &it.passes));
        let lacks_waves = hints.strategy == Some(Strategy::Wave) && !self.gpu.has_waves();
        if lacks_waves || self.tried.iter().any(|(other, _)| shape(other) == shape(&plan)) {
            return Ok(None);
        }
        let seconds = bench::time(self.gpu, &Turns::default(), &plan, &self.case)?.seconds;
        self.tried.push((plan, seconds));
        Ok(Some(seconds))
    }

    fn chosen<'p>(&self, plan: &'p Plan) -> Option<&'p Variant> {
        plan.variants.iter().find(|it| it.max_capacity >= self.case.len && self.gpu.is_for(it))
    }

    /// Only the checker knows which clauses an algorithm goes with, so it gets the program with that one put in.
    fn accepts(&self, algorithm: Algorithm) -> bool {
        let mut text = self.text.trim_start_matches('\u{feff}').to_owned();
        text.insert_str(self.kernel.span.end, &format!(" algorithm {} ", algorithm.word()));
        crate::compile::plans_with_warnings(&text, &Options::new().kernel(&self.kernel.name)).is_ok()
    }

    fn row(&self, plan: &Plan, seconds: f64, default_seconds: f64) -> Row {
        let hints = plan.kernel.hints;
        Row {
            kernel: self.kernel.name.clone(),
            statement: self.with(hints).to_string(),
            len: self.case.len,
            layout: self.layout,
            workgroup: hints.workgroup,
            items: hints.items,
            strategy: hints.strategy.map(Choice::word),
            algorithm: hints.algorithm.map(Choice::word),
            seconds,
            default_seconds,
            gain: default_seconds / seconds,
            shapes: self.tried.len(),
            needs_capacity: self
                .chosen(plan)
                .is_some_and(|it| it.vendor.is_none() && it.max_capacity < plan.max_capacity()),
        }
    }
}
