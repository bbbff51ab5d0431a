//! The `js` target: the fixed host code, each plan as data, a class for each, and their declarations.

use heck::ToShoutySnakeCase;
use serde_json::json;

use super::functions::FunctionFile;
use super::host::{self, fill, lines};
use super::{Feature, Target, Unit, wgsl};
use crate::Error;
use crate::check::Range;
use crate::plan::{MAX_BUFFER_BYTES, Plan, Role};

const RANGE_SETTER: &str = "

/** Moves the range so that it starts here, for the runs that are recorded from now on. */
set_range_start(start: number | bigint): void;";

const FUNCTIONS: &str = "/** The program's functions, to put into your own WGSL. */
export declare const FUNCTIONS_WGSL: string;

";

/// `kernels` has the units of each.
pub fn module(kernels: &[Vec<Unit>], functions: Option<&FunctionFile>) -> Result<String, Error> {
    let mut text = String::new();
    if let Some(functions) = functions {
        text += &format!("export const FUNCTIONS_WGSL = {};\n\n", quote(&functions.write(Target::WebGpu)?));
    }
    if !kernels.is_empty() {
        // The template exports its class only to be a module that can be checked on its own.
        text += &include_str!("../../templates/host/host.js").replacen("export class", "class", 1);
        text += &format!("\nconst PREPARE_WGSL = {};\n", quote(host::PREPARE_WGSL));
    }
    for units in kernels {
        text += &class(units)?;
    }
    Ok(text)
}

fn range_setter(Range { key, start, .. }: Range) -> String {
    let least = key.integer(if key.is_signed() { key.top_bit() } else { 0 });
    let [start, least, greatest] = [start, least, least + i128::from(key.mask())].map(|number| number.to_string());
    let values = [("start", &start[..]), ("least", &least), ("greatest", &greatest)];
    format!("\n\n{}", fill(include_str!("../../templates/host/range.js.in"), &values))
}

fn class(units: &[Unit]) -> Result<String, Error> {
    let plan = units[0].plan;
    let shader = |unit| Ok(quote(&wgsl::browser_body(unit)?));
    let shaders = units.iter().map(shader).collect::<Result<Vec<_>, Error>>()?;
    let slots = plan.callers_buffers().map(|(binding, contents)| {
        json!({
            "name": binding.role.word(),
            "writable": binding.writable,
            "swapsWith": binding.swaps_with,
            "uniform": binding.is_uniform,
            "isCount": binding.role == Role::COUNT,
            "size": contents.size(),
        })
    });
    let data = json!({
        "name": plan.kernel.name,
        "rows": plan.kernel.parts.rows,
        "maxBufferBytes": MAX_BUFFER_BYTES,
        "slots": slots.collect::<Vec<_>>(),
        "variants": units.iter().map(variant).collect::<Vec<_>>(),
    });
    Ok(fill(
        include_str!("../../templates/host/kernel.js.in"),
        &[
            ("name", &plan.kernel.name),
            ("type", &host::type_name(plan)),
            ("strides", &lines(strides(plan).map(|(name, stride)| format!("static {name} = {stride};")))),
            ("arguments", &host::arguments(plan).join(", ")),
            ("width", host::width(plan, ", width")),
            ("range_setter", &plan.kernel.range().map(range_setter).unwrap_or_default()),
            ("plan", &format!("{data:#}")),
            ("shaders", &shaders.join(", ")),
        ],
    ))
}

fn variant(unit: &Unit) -> serde_json::Value {
    let passes =
        unit.variant.passes.iter().map(|pass| json!({ "entryPoint": pass.entry_point, "groups": pass.groups, "step": pass.step, "minLen": pass.min_len, "swaps": pass.swaps }));
    json!({
        "features": unit.features().into_iter().map(Feature::name).collect::<Vec<_>>(),
        "threads": unit.variant.tile.threads,
        "workgroupBytes": unit.shader.workgroup_bytes(),
        "scratch": unit.variant.scratch,
        "passes": passes.collect::<Vec<_>>(),
    })
}

pub fn declarations(plans: &[&Plan], has_functions: bool) -> String {
    let classes = plans.iter().map(|plan| {
        let parameters: Vec<_> =
            host::arguments(plan).iter().map(|name| format!("{name}: scangen.BufferArgument")).collect();
        fill(
            include_str!("../../templates/host/kernel.d.ts.in"),
            &[
                ("type", &host::type_name(plan)),
                ("statement", &plan.kernel.to_string()),
                ("description", &lines(host::description(plan).iter().map(|line| format!("* {line}")))),
                ("strides", &lines(strides(plan).map(|(name, stride)| format!("static readonly {name}: {stride};")))),
                ("width", host::width(plan, ", width: number")),
                ("range_setter", plan.kernel.range().map_or("", |_| RANGE_SETTER)),
                ("width_type", host::width(plan, "<[width: number]>")),
                ("parameters", &parameters.join(", ")),
            ],
        )
    });
    let shared = if plans.is_empty() { "" } else { include_str!("../../templates/host/module.d.ts.in") };
    [if has_functions { FUNCTIONS } else { "" }, shared, &classes.collect::<String>()].concat()
}

fn strides(plan: &Plan) -> impl Iterator<Item = (String, u32)> {
    plan.callers_buffers().map(|(binding, contents)| {
        (format!("{}_STRIDE", binding.role.word().to_shouty_snake_case()), contents.element.stride)
    })
}

/// A template literal, which keeps the shader readable.
fn quote(text: &str) -> String {
    format!("`\n{}`", text.replace('\\', r"\\").replace('`', r"\`").replace('$', r"\$"))
}
