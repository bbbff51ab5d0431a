//! `scangen tune`.

use anyhow::{bail, ensure};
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

const WIDTH_HELP: &str =
    "The elements in a row, or on average in a part or from an expanded element [default: a middling one]";

#[derive(clap::Args)]
#[command(mut_args(without_simulator), mut_arg("widths", |it| it.help(WIDTH_HELP)))]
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
    #[serde(skip)]
    advice: String,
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
        let mut search = Search { gpu, text: &text, kernel, layout, case, tried: Vec::new() };
        search.time_shapes()?;
        let row = search.best_verified()?;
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
    let Row { statement, len, layout, seconds, default_seconds, gain, shapes, advice, .. } = row;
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
    /// The first is the default.
    tried: Vec<Tried>,
}

/// It gave the right result for the case.
struct Tried {
    plan: Plan,
    /// This is the form that host code takes on the device, and so the one that was timed.
    variant: Variant,
    seconds: f64,
}

impl Tried {
    /// Returns a comment on how to get the form that was timed, if shader files hold another.
    fn advice(&self, len: u32) -> String {
        let Self { plan, variant, .. } = self;
        let remedy = match variant {
            _ if variant.label() == plan.portable().label() => return String::new(),
            Variant { vendor: None, is_large: false, .. } if variant.max_capacity < plan.max_capacity() => {
                format!("capacity {len}")
            }
            _ => "--manifest-version 2".into(),
        };
        format!("// That is the form `{}`. For shader files to hold it, use `{remedy}`\n", variant.label())
    }
}

impl Search<'_> {
    fn time_shapes(&mut self) -> anyhow::Result<()> {
        let written = self.kernel.hints;
        let steps = Vec::from_iter([vec![Box::new(move |_| written) as Change]].into_iter().chain(steps()));
        let progress = progress_bar(format!("tuning {}", self.kernel.name), steps.iter().flatten().count() as u64);
        let mut best = Hints { workgroup: None, items: None, ..written };
        let mut least = self.time(best)?.expect("nothing was tried before");
        for step in steps {
            for hints in Vec::from_iter(step.iter().map(|change| change(best))) {
                // These two may be there for what a platform allows, and not for speed.
                let (strategy, algorithm) =
                    (written.strategy.or(hints.strategy), written.algorithm.or(hints.algorithm));
                let hints = Hints { strategy, algorithm, ..hints };
                match self.allows(hints).then(|| self.time(hints)) {
                    Some(Ok(Some(seconds))) if seconds * LEAST_GAIN < least => (best, least) = (hints, seconds),
                    Some(Err(error)) => progress.suspend(|| self.leave_out(hints, format!("{error:#}"))),
                    _ => {}
                }
                progress.inc(1);
            }
        }
        Ok(())
    }

    fn best_verified(&self) -> anyhow::Result<Row> {
        // The default comes before all that aren't clearly faster.
        let rank = |at: usize| self.tried[at].seconds / if at == 0 { LEAST_GAIN } else { 1.0 };
        let mut order = Vec::from_iter(0..self.tried.len());
        order.sort_by(|&one, &other| rank(one).total_cmp(&rank(other)));
        for tried in order.into_iter().map(|at| &self.tried[at]) {
            match verify::first_failure(self.gpu, &tried.plan) {
                Ok(None) => return Ok(self.row(tried)),
                Ok(Some(failure)) => self.leave_out(tried.plan.kernel.hints, format!("it {failure}")),
                Err(error) => self.leave_out(tried.plan.kernel.hints, format!("{error:#}")),
            }
        }
        bail!("no shape of `{}` gives right results on {}", self.kernel.name, self.gpu.info.name)
    }

    fn leave_out(&self, hints: Hints, reason: String) {
        note(&format!("warning: left out `{}`: {reason}", self.with(hints)));
    }

    fn with(&self, hints: Hints) -> Kernel {
        Kernel { hints, ..self.kernel.clone() }
    }

    /// Says whether the statement and the device can have these hints.
    fn allows(&self, hints: Hints) -> bool {
        hints.algorithm.is_none_or(|it| self.kernel.hints.algorithm.is_some() || self.accepts(it))
            && (hints.strategy != Some(Strategy::Wave) || self.gpu.has_waves())
    }

    /// Returns `None` if the device would run the same as for a shape that was tried.
    fn time(&mut self, hints: Hints) -> anyhow::Result<Option<f64>> {
        let plan = Plan::new(self.with(hints), Default::default()).adjustable();
        let variant = self.gpu.units(&plan.clone().for_capacity(self.case.len))?[0].variant.clone();
        let is_same = |other: &Variant| {
            (other.strategy, &other.constants, &other.passes) == (variant.strategy, &variant.constants, &variant.passes)
        };
        if self.tried.iter().any(|tried| is_same(&tried.variant)) {
            return Ok(None);
        }
        let seconds = bench::time(self.gpu, &Turns::default(), &plan, &self.case)?.seconds;
        self.tried.push(Tried { plan, variant, seconds });
        Ok(Some(seconds))
    }

    /// Only the checker knows which clauses an algorithm goes with, so it gets the program with that one put in.
    fn accepts(&self, algorithm: Algorithm) -> bool {
        let mut text = self.text.trim_start_matches('\u{feff}').to_owned();
        text.insert_str(self.kernel.span.end, &format!(" algorithm {} ", algorithm.word()));
        crate::compile::plans_with_warnings(&text, &Options::new().kernel(&self.kernel.name)).is_ok()
    }

    fn row(&self, best: &Tried) -> Row {
        let (hints, seconds, default_seconds) = (best.plan.kernel.hints, best.seconds, self.tried[0].seconds);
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
            advice: best.advice(self.case.len),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_advice_says_how_shader_files_get_the_form_that_was_timed() {
        let plan = Plan::of("scan inclusive sum over vec4f capacity 100000000");
        let remedy = |variant: &Variant| {
            let advice = Tried { plan: plan.clone(), variant: variant.clone(), seconds: 1.0 }.advice(1000);
            format!("{}: {}", variant.label(), advice.split('`').nth(3).unwrap_or("none"))
        };
        let expected = [
            "wave_short: capacity 1000",
            "wave_nvidia: --manifest-version 2",
            "wave: none",
            "shared: --manifest-version 2",
        ];
        assert_eq!(Vec::from_iter(plan.variants.iter().map(remedy)), expected);
    }
}
