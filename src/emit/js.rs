//! The `js` target: the fixed host code, each plan as data, a class for each, and their declarations.

use heck::ToShoutySnakeCase;
use serde_json::json;

use super::host::{self, fill, lines};
use super::{Feature, Unit, wgsl};
use crate::Error;
use crate::plan::{MAX_BUFFER_BYTES, Plan};

pub fn module(plans: &[Plan]) -> Result<String, Error> {
    // The template exports its class only to be a module that can be checked on its own.
    let shared = include_str!("../../templates/host/host.js").replacen("export class", "class", 1);
    let mut text = host::header(plans) + &shared + &format!("\nconst PREPARE_WGSL = {};\n", quote(host::PREPARE_WGSL));
    for plan in plans {
        text += &class(plan)?;
    }
    Ok(text)
}

fn class(plan: &Plan) -> Result<String, Error> {
    let units = host::units(plan)?;
    let shader = |unit| Ok(quote(&wgsl::browser_body(unit)?));
    let shaders = units.iter().map(shader).collect::<Result<Vec<_>, Error>>()?;
    let slots = plan.callers_buffers().map(|(binding, contents)| {
        json!({ "name": binding.role.word(), "writable": binding.writable, "uniform": binding.role.is_uniform(), "size": contents.size() })
    });
    let data = json!({
        "name": plan.kernel.name,
        "rows": plan.kernel.rows,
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
            ("plan", &format!("{data:#}")),
            ("shaders", &shaders.join(", ")),
        ],
    ))
}

fn variant(unit: &Unit) -> serde_json::Value {
    let passes =
        unit.variant.passes.iter().map(|pass| json!({ "entryPoint": pass.entry_point, "groups": pass.groups }));
    json!({
        "features": unit.features().into_iter().map(Feature::name).collect::<Vec<_>>(),
        "threads": unit.variant.shape.threads,
        "workgroupBytes": unit.shader.workgroup_bytes(),
        "scratch": unit.variant.scratch,
        "passes": passes.collect::<Vec<_>>(),
    })
}

pub fn declarations(plans: &[Plan]) -> String {
    let classes = plans.iter().map(|plan| {
        let parameters: Vec<_> = host::arguments(plan).iter().map(|name| format!("{name}: BufferArgument")).collect();
        fill(
            include_str!("../../templates/host/kernel.d.ts.in"),
            &[
                ("type", &host::type_name(plan)),
                ("statement", &plan.kernel.to_string()),
                ("description", &lines(host::description(plan).iter().map(|line| format!("* {line}")))),
                ("strides", &lines(strides(plan).map(|(name, stride)| format!("static readonly {name}: {stride};")))),
                ("width", host::width(plan, ", width: number")),
                ("width_type", host::width(plan, "<[width: number]>")),
                ("parameters", &parameters.join(", ")),
            ],
        )
    });
    host::header(plans) + include_str!("../../templates/host/module.d.ts.in") + &classes.collect::<String>()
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
