//! Chooses a variant's templates.

use super::Params;
use super::prefix::rename;
use crate::check::{Algorithm, Collective, Fold, Operation, Order, Strategy, Work};
use crate::plan::{Moves, Plan, Variant};

macro_rules! templates {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!("../../templates/wgsl/", $name, ".wgsl"))),+)
    };
}

pub(super) use templates;

/// Callees come before their callers where naga can't see the call, which is in the hooks.
pub fn kernel(plan: &Plan, variant: &Variant) -> String {
    let (kernel, is_single_pass) = (&plan.kernel, variant.algorithm == Algorithm::Lookback);
    let params = match &kernel.work {
        _ if kernel.has_rows() => templates!("buffer/params_rows"),
        _ if kernel.range().is_some() => templates!("buffer/params_range", "sort/rank_range"),
        Work::Select(_) => templates!("buffer/params_count"),
        _ => templates!("buffer/params"),
    };
    let group = match variant.strategy {
        Strategy::Wave => {
            templates!("group/slots", "group/workgroup", "group/teams", "group/wave", "group/workgroup_wave")
        }
        Strategy::Shared => templates!("group/slots", "group/workgroup", "group/teams", "group/workgroup_shared"),
    };
    let common = [carry(&kernel.arithmetic()), group].concat();
    let own = match &kernel.work {
        Work::Function(collective) => return function(collective, variant) + params + &harness(collective),
        Work::Fold(fold) => self::fold(fold, variant),
        Work::Select(_) => [ELEMENTS, look_back(variant), templates!("kernel/select")].concat(),
        Work::Histogram(_) => templates!("kernel/histogram").into(),
        Work::Sort(sort) => [
            templates!("sort/buffers", "sort/verdict", "sort/digits", "sort/places", "sort/scatter", "sort/repair"),
            match variant.strategy {
                Strategy::Wave => templates!("sort/alike_wave"),
                Strategy::Shared => templates!("sort/alike_shared"),
            },
            if matches!(sort.order, Order::Radix { .. }) {
                templates!("sort/rank_bits")
            } else {
                templates!("sort/starts")
            },
            if is_single_pass {
                templates!("kernel/flags", "sort/onesweep")
            } else {
                templates!("kernel/totals", "sort/multipass")
            },
        ]
        .concat(),
    };
    [&common, params, templates!("tile/count", "kernel/parts"), &own].concat()
}

/// Each is named after its pass's function, with [`ENTRY_PREFIX`] before that.
pub fn entry_points(variant: &Variant, params: Params) -> String {
    let (thread, entry_point) = match variant.strategy {
        Strategy::Wave => (templates!("group/width", "entry/params"), templates!("entry/wave")),
        Strategy::Shared => (templates!("group/thread", "entry/params"), templates!("entry/shared")),
    };
    let mut text = format!("const PUSH_CONSTANTS = {};\n{thread}", params == Params::PushConstants);
    let mut seen = std::collections::HashSet::new();
    for pass in variant.passes.iter().filter(|pass| seen.insert(pass.template)) {
        text += &rename(entry_point, |name| match name {
            "entry_point" => Some(format!("{ENTRY_PREFIX}{}", pass.template)),
            "run_pass" => Some(pass.template.into()),
            _ => None,
        });
    }
    text
}

pub const ENTRY_PREFIX: &str = "entry_";

const ELEMENTS: &str = templates!("tile/hooks", "tile/shape", "tile/element");

fn carry(fold: &Fold) -> &'static str {
    if fold.restarts() { templates!("hooks", "carry/restarting") } else { templates!("hooks", "carry/plain") }
}

fn look_back(variant: &Variant) -> &'static str {
    match variant.strategy {
        Strategy::Wave => templates!("kernel/flags", "kernel/tile_state", "kernel/window_wave", "kernel/lookback"),
        Strategy::Shared => templates!("kernel/flags", "kernel/tile_state", "kernel/window_shared", "kernel/lookback"),
    }
}

fn fold(fold: &Fold, variant: &Variant) -> String {
    let mut layers = vec![ELEMENTS, templates!("buffer/results")];
    if variant.algorithm == Algorithm::HillisSteele {
        return layers.concat() + templates!("kernel/hillis_steele");
    }
    let (load, store) = match variant.shape.moves {
        Moves::Direct => (templates!("tile/load_direct"), templates!("tile/store_all", "tile/store_direct")),
        Moves::InStripes => (templates!("tile/load_striped"), templates!("tile/store_all", "tile/store_striped")),
        Moves::InSquares => (templates!("tile/square"), templates!("tile/store_all")),
    };
    let store = if fold.operation == Operation::Reduce { templates!("tile/store_row_ends") } else { store };
    layers.extend([templates!("tile/restarts", "tile/scan", "tile/finish"), load, store]);
    layers.extend(match variant.algorithm {
        Algorithm::Lookback if fold.deterministic => {
            [templates!("kernel/flags", "kernel/tile_state", "kernel/ordered"), ""]
        }
        Algorithm::Lookback => [look_back(variant), templates!("kernel/single_pass")],
        Algorithm::Blelloch => [templates!("kernel/totals", "kernel/blelloch"), ""],
        _ => [templates!("kernel/totals", "kernel/reduce", "kernel/multipass"), ""],
    });
    layers.concat()
}

pub fn function(collective: &Collective, variant: &Variant) -> String {
    let own = match collective {
        Collective::Workgroup { fold, .. } => [
            match (variant.algorithm, variant.strategy) {
                (Algorithm::HillisSteele, _) => {
                    templates!("function/baseline")
                }
                (_, Strategy::Shared) => {
                    templates!("function/rake", "function/rake_shared")
                }
                (_, Strategy::Wave) => templates!("group/wave", "function/rake", "function/rake_wave"),
            },
            match fold.operation {
                Operation::Reduce => templates!("group/workgroup", "function/workgroup", "function/workgroup_reduce"),
                Operation::Scan { .. } => {
                    templates!("group/workgroup", "function/workgroup", "function/workgroup_scan")
                }
            },
        ],
        Collective::Wave { masked: false, .. } => {
            [templates!("group/wave", "function/wave"), templates!("function/wave_all")]
        }
        Collective::Wave { .. } => [templates!("group/wave", "function/wave"), templates!("function/wave_masked")],
        Collective::Match(_) => [templates!("group/wave"), templates!("function/match")],
    };
    templates!("hooks", "carry/plain", "function/hooks", "function/lanes").to_owned() + &own.concat()
}

fn harness(collective: &Collective) -> String {
    let own = match collective {
        Collective::Workgroup { fold, .. } if fold.operation == Operation::Reduce => {
            templates!("harness/workgroup", "harness/second_reduce")
        }
        Collective::Workgroup { .. } => templates!("harness/workgroup", "harness/second_scan"),
        Collective::Wave { masked: false, .. } => templates!("harness/wave", "harness/wave_all"),
        Collective::Wave { .. } => templates!("harness/wave", "harness/wave_masked"),
        Collective::Match(_) => templates!("harness/wave", "harness/match"),
    };
    templates!("tile/count", "harness/elements").to_owned() + own
}
