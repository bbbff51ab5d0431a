//! The parts that `scangen bench` cuts its input into.

use std::fmt;

use anyhow::ensure;

use super::parse_len;
use crate::check::Kernel;
use crate::cli::Usage;
use crate::plan::Plan;
use crate::verify::{Case, Pattern, Shape};

/// Parts have this length without `--width`.
const WIDTH: u32 = 1000;
/// The elements of an expansion have this many outputs on average.
pub const OUTPUTS: u32 = 4;

#[derive(clap::Args)]
#[group(id = "layouts")]
pub struct Options {
    /// The elements in a row, or on average in a part or from an expanded element; may be repeated [default: 1000, or a few]
    #[arg(long = "width", value_name = "N", value_parser = parse_len)]
    widths: Vec<u32>,
    /// For `columns`: the rows in a plane [default: all]
    #[arg(long, value_name = "N", value_parser = parse_len)]
    height: Option<u32>,
    /// For `by offsets`, `by key`, `unique` and `expand`: the lengths of the parts [default: a few, or `even` with --width]
    #[arg(long)]
    shape: Option<Shape>,
}

/// A kernel has those of these that apply to it.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct Layout {
    width: Option<u32>,
    height: Option<u32>,
    shape: Option<Shape>,
}

fn has_shapes(kernel: &Kernel) -> bool {
    kernel.parts.offsets || kernel.run_keys().is_some() || kernel.counter().is_some()
}

fn has_parts(kernel: &Kernel) -> bool {
    kernel.parts.restart() || has_shapes(kernel)
}

impl Options {
    pub fn check(&self, plans: &[Plan]) -> anyhow::Result<()> {
        let any = |has: fn(&Kernel) -> bool| plans.iter().any(|plan| has(&plan.kernel));
        let only_for = |option, kernels| Usage(format!("{option} is only for {kernels}"));
        ensure!(self.widths.is_empty() || any(has_parts), only_for("--width", "a kernel with parts"));
        ensure!(self.height.is_none() || any(|it| it.parts.columns), only_for("--height", "`columns`"));
        ensure!(
            self.shape.is_none() || any(has_shapes),
            only_for("--shape", "`by offsets`, `by key`, `unique` and `expand`")
        );
        Ok(())
    }

    /// Returns the one that the options name, or else a middling one.
    pub fn typical(&self, kernel: &Kernel, len: u32) -> anyhow::Result<Layout> {
        ensure!(self.widths.len() < 2, Usage("a kernel is tuned for one --width".into()));
        let layouts = self.of(kernel, len)?;
        Ok(layouts[layouts.len() / 2])
    }

    pub fn of(&self, kernel: &Kernel, len: u32) -> anyhow::Result<Vec<Layout>> {
        let shape = self.shape.unwrap_or(Shape::Even);
        let power_of_two = |most: u32| 1 << most.ilog2().min(len.trailing_zeros());
        let cuts = match &self.widths[..] {
            _ if !has_parts(kernel) => return Ok(vec![Layout::default()]),
            [] if kernel.parts.columns => {
                [64, len.isqrt(), len.div_ceil(64)].map(|width| (power_of_two(width), shape)).into()
            }
            [] if kernel.counter().is_some() => {
                self.shape.map_or(Shape::ALL.into(), |shape| vec![shape]).into_iter().map(|it| (OUTPUTS, it)).collect()
            }
            [] if has_shapes(kernel) && self.shape.is_none() => {
                vec![(len, shape), (WIDTH, shape), (4, shape), (32, Shape::Skewed), (32, Shape::Gapped)]
            }
            [] => vec![(WIDTH, shape)],
            widths => widths.iter().map(|&width| (width, shape)).collect(),
        };
        let layout = |(width, shape): (u32, Shape)| {
            let is_whole = len.is_multiple_of(width) || !kernel.parts.columns;
            ensure!(is_whole, Usage(format!("{len} elements aren't a whole number of rows of {width}")));
            let height = kernel.parts.columns.then(|| self.height.unwrap_or(len / width));
            Ok(Layout { width: Some(width), height, shape: has_shapes(kernel).then_some(shape) })
        };
        cuts.into_iter().map(layout).collect()
    }
}

impl Layout {
    pub fn case(self, len: u32, pattern: Pattern) -> Case {
        let case = Case::new(len, self.width.unwrap_or(WIDTH), pattern);
        let (height, shape) = (self.height.unwrap_or(case.height), self.shape.unwrap_or(case.shape));
        Case { height, shape, room: len.saturating_mul(case.width), ..case }
    }
}

/// This follows the length.
impl fmt::Display for Layout {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self { width: Some(width), height: Some(height), .. } => write!(out, " in planes of {height} × {width}"),
            Self { width: Some(width), shape: Some(shape), .. } => write!(out, " in {} parts of {width}", shape.word()),
            Self { width: Some(width), .. } => write!(out, " in parts of {width}"),
            _ => Ok(()),
        }
    }
}
