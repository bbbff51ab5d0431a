//! Chooses a variant's templates, and declares the types and constants that they are written against.

use super::hooks;
use crate::check::{Algorithm, Operation, Strategy};
use crate::plan::{MAX_GRID, Plan, Variant};

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../../templates/wgsl/", $name, ".wgsl"))
    };
}

/// The widest wave that any API allows.
const MAX_WAVE: u32 = 128;

pub fn source(plan: &Plan, variant: &Variant) -> String {
    let mut layers = vec![template!("hooks"), template!("workgroup"), template!("tile")];
    layers.push(if plan.kernel.is_in_place() { template!("buffers_in_place") } else { template!("buffers_separate") });
    layers.push(if variant.shape.striped { template!("transfer_striped") } else { template!("transfer_direct") });
    match variant.strategy {
        Strategy::Wave => layers.extend([template!("wave"), template!("workgroup_wave")]),
        Strategy::Shared => layers.push(template!("workgroup_shared")),
    }
    match plan.algorithm {
        Algorithm::Multipass => layers.push(template!("multipass")),
        Algorithm::Lookback => {
            let window = match variant.strategy {
                Strategy::Wave => template!("window_wave"),
                Strategy::Shared => template!("window_shared"),
            };
            layers.extend([template!("tile_state"), window, template!("lookback")]);
        }
    }
    prelude(plan, variant) + &layers.concat()
}

fn prelude(plan: &Plan, variant: &Variant) -> String {
    let shape = variant.shape;
    let numbers = [
        ("THREADS", shape.threads),
        ("HOLDERS", shape.holders),
        ("RUN", shape.run),
        ("ROUNDS", shape.rounds),
        ("ELEMENT_WORDS", shape.element_words),
        ("CARRY_WORDS", shape.carry_words),
        ("SLOTS", shape.slots()),
        ("SLOT_SPACING", shape.slot_spacing),
        ("WAVE_STEPS", shape.threads.min(MAX_WAVE).next_power_of_two().ilog2()),
        ("TEAM_SIZE", shape.team_size()),
        ("STATE_WORDS", shape.state_words()),
        ("RECORD_WORDS", shape.record_words()),
        ("WINDOW", shape.threads.min(32)),
        ("MAX_POLLS", shape.max_polls),
        ("MAX_PARTS", shape.max_parts),
        ("MAX_GRID", MAX_GRID),
    ];
    let mut text = format!("alias Carry = {};\n", hooks::carry(&plan.kernel));
    text += &format!("const EXCLUSIVE = {};\n", plan.kernel.is_exclusive());
    text += &format!("const REDUCE = {};\n", plan.kernel.operation == Operation::Reduce);
    text.extend(numbers.map(|(name, value)| format!("const {name} = {value}u;\n")));
    text
}
