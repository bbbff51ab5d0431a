//! Chooses a variant's templates, and declares the types and constants that they are written against.

use crate::check::{Algorithm, Element, Kernel, Operation, Operator, PREAMBLE, Strategy};
use crate::plan::{MAX_GRID, Plan, Variant, value_form};

macro_rules! templates {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!("../../templates/wgsl/", $name, ".wgsl"))),+)
    };
}

/// The widest wave that any API allows.
const MAX_WAVE: u32 = 128;

/// The user's functions come first, because naga wants callees before their callers.
pub fn source(plan: &Plan, variant: &Variant) -> String {
    let kernel = &plan.kernel;
    let mut value = value_form(kernel).to_string();
    let mut text = String::from(PREAMBLE);
    if let Some(library) = kernel.functions().next().map(|function| &function.library) {
        text += &library.text(kernel.functions().map(|function| function.name.as_str()));
        value = if matches!(kernel.operator, Operator::Custom(_)) { library.prefixed(&value) } else { value };
    }
    text += &format!("alias Value = {value};\n");
    text + &prelude(kernel, variant) + &layers(plan, variant).concat()
}

fn layers(plan: &Plan, variant: &Variant) -> Vec<&'static str> {
    let (kernel, is_striped) = (&plan.kernel, variant.shape.striped);
    let is_reduction = kernel.operation == Operation::Reduce;
    let mut layers = vec![
        templates!("wide", "hooks", "group/workgroup", "tile/shape", "tile/restarts", "tile/scan"),
        if kernel.restarts() { templates!("carry/restarting") } else { templates!("carry/plain") },
        if kernel.rows { templates!("buffer/params_rows") } else { templates!("buffer/params") },
        if is_striped { templates!("tile/load_striped") } else { templates!("tile/load_direct") },
        match variant.strategy {
            Strategy::Wave => templates!("group/wave", "group/workgroup_wave"),
            Strategy::Shared => templates!("group/workgroup_shared"),
        },
        match kernel.operation {
            Operation::Scan { in_place: true, .. } => templates!("buffer/in_place"),
            Operation::Scan { .. } => templates!("buffer/input", "buffer/output"),
            Operation::Reduce if kernel.element.stride.is_multiple_of(4) => {
                templates!("buffer/input", "buffer/results")
            }
            Operation::Reduce => templates!("buffer/input", "buffer/results_halves"),
        },
    ];
    if is_reduction && !kernel.rows {
        layers.push(templates!("kernel/parts", "kernel/reduce"));
        return layers;
    }
    layers.push(match (is_reduction, is_striped) {
        (true, _) => templates!("tile/finish", "tile/store_row_ends"),
        (false, true) => templates!("tile/finish", "tile/store_all", "tile/store_striped"),
        (false, false) => templates!("tile/finish", "tile/store_all", "tile/store_direct"),
    });
    layers.push(match (plan.algorithm, variant.strategy) {
        (Algorithm::Multipass, _) => templates!("kernel/parts", "kernel/multipass"),
        _ if kernel.deterministic => templates!("kernel/tile_state", "kernel/ordered"),
        (_, Strategy::Wave) => templates!("kernel/tile_state", "kernel/window_wave", "kernel/lookback"),
        (_, Strategy::Shared) => templates!("kernel/tile_state", "kernel/window_shared", "kernel/lookback"),
    });
    layers
}

fn prelude(kernel: &Kernel, variant: &Variant) -> String {
    let (shape, input, output) = (variant.shape, kernel.input(), &kernel.element);
    let numbers = [
        ("THREADS", shape.threads),
        ("HOLDERS", shape.holders),
        ("RUN", shape.run),
        ("ROUNDS", shape.rounds),
        ("INPUT_HALVES", input.stride / 2),
        ("INPUT_WORDS", input.words()),
        ("OUTPUT_HALVES", output.stride / 2),
        ("OUTPUT_WORDS", output.words()),
        ("VALUE_WORDS", shape.value_words),
        ("CARRY_WORDS", shape.carry_words),
        ("SLOTS", shape.slots()),
        ("SLOT_SPACING", shape.slot_spacing),
        ("WAVE_STEPS", shape.threads.min(MAX_WAVE).next_power_of_two().ilog2()),
        ("TEAM_SIZE", shape.team_size()),
        ("TEAM_BATCH", shape.team_batch()),
        ("STATE_WORDS", shape.state_words()),
        ("RECORD_WORDS", shape.record_words()),
        ("WINDOW", shape.window),
        ("MAX_POLLS", shape.max_polls),
        ("PART_RUN", shape.part_run()),
        ("MAX_PARTS", shape.max_parts),
        ("MAX_GRID", MAX_GRID),
    ];
    let switches = [
        ("EXCLUSIVE", kernel.is_exclusive()),
        ("REVERSE", kernel.is_reverse()),
        ("SEGMENTED", kernel.is_segmented()),
        ("ROWS", kernel.rows),
        ("RESTARTS", kernel.restarts()),
        ("HAS_INIT", kernel.init.is_some()),
        ("FILLED", kernel.map.is_none() && input.stride.is_multiple_of(4)),
    ];
    let identity = kernel.identity();
    let init = kernel.init.as_ref().map_or(&identity, |(value, _)| value);
    let mut text = String::new();
    text.extend(numbers.map(|(name, value)| format!("const {name} = {value}u;\n")));
    text.extend(switches.map(|(name, value)| format!("const {name} = {value};\n")));
    text.extend(
        [("IDENTITY", &identity), ("INIT", init)]
            .map(|(name, value)| format!("const {name} = array({});\n", words(output, value))),
    );
    if let Some(uniform) = kernel.uniform() {
        // Plain words have the same layout in every language, which users' types don't.
        let members: String = (0..uniform.words()).map(|index| format!("word{index}: u32, ")).collect();
        text += &format!(
            "struct UniformWords {{ {members}}}\n@group(0) @binding(0) var<uniform> uniform_words: UniformWords;\n"
        );
    }
    text
}

fn words(element: &Element, value: &[u64]) -> String {
    let mut bytes = vec![0; element.words() as usize * 4];
    element.write(value.iter().copied(), &mut bytes);
    bytes.as_chunks().0.iter().map(|&word| format!("{:#x}u, ", u32::from_le_bytes(word))).collect()
}
