//! The `rust` target: the fixed host code, each plan as a constant, and typed wrappers.

use heck::{ToShoutySnakeCase, ToSnakeCase};

use super::host::{self, fill, lines};
use super::rust_types::{self, identifier};
use super::{Feature, Unit, wgsl};
use crate::Error;
use crate::check::Choice;
use crate::plan::{Binding, Contents, Count, MAX_BUFFER_BYTES, Plan, Size};

pub fn write(plans: &[Plan]) -> Result<String, Error> {
    let shared = [("host", include_str!("../../templates/host/host.rs")), ("prepare", host::PREPARE_WGSL)];
    let mut text = host::header(plans);
    if plans.iter().all(|plan| host::type_name(plan) != "Error") {
        text += "#[allow(unused_imports)]\npub use self::scangen::Error;\n\n";
    }
    text += &fill(include_str!("../../templates/host/module.rs.in"), &shared);
    for plan in plans {
        text += &kernel(plan)?;
    }
    Ok(text)
}

fn kernel(plan: &Plan) -> Result<String, Error> {
    let units = host::units(plan)?;
    let shader = |unit| Ok(format!("const {}: &str = r#\"\n{}\"#;", shader_name(unit), wgsl::body(unit)?));
    let shaders = units.iter().map(shader).collect::<Result<Vec<_>, Error>>()?;
    let arguments = host::arguments(plan);
    let each = |write: fn(&Binding, &Contents) -> String| {
        plan.callers_buffers().map(move |(binding, contents)| write(binding, contents))
    };
    Ok(fill(
        include_str!("../../templates/host/kernel.rs.in"),
        &[
            ("name", &plan.kernel.name),
            ("module", &identifier(&plan.kernel.name.to_snake_case())),
            ("type", &host::type_name(plan)),
            ("statement", &plan.kernel.to_string()),
            ("description", &lines(host::description(plan).iter().map(|line| format!("/// {line}")))),
            ("elements", &lines(each(rust_types::element))),
            ("strides", &lines(each(stride))),
            ("parameters", &lines(arguments.iter().map(|name| format!("{name}: impl Into<Slice>,")))),
            ("width_parameter", host::width(plan, ", width: u32")),
            ("width_argument", host::width(plan, ", width")),
            ("width", if plan.kernel.rows { "width" } else { "host::ONE_ROW" }),
            ("arguments", &arguments.join(", ")),
            ("slices", &(arguments.join(".into(), ") + ".into()")),
            ("max_buffer_bytes", &MAX_BUFFER_BYTES.to_string()),
            ("slots", &lines(each(slot))),
            ("variants", &lines(units.iter().map(variant))),
            ("shaders", &shaders.join("\n\n")),
        ],
    ))
}

fn stride(binding: &Binding, contents: &Contents) -> String {
    let role = binding.role.word();
    let (constant, stride) = (role.to_shouty_snake_case(), contents.element.stride);
    format!("/// The bytes from one element of `{role}` to the next.\npub const {constant}_STRIDE: u64 = {stride};")
}

fn slot(binding: &Binding, contents: &Contents) -> String {
    let (name, writable, uniform) = (binding.role.word(), binding.writable, binding.role.is_uniform());
    format!(
        "host::Slot {{ name: {name:?}, writable: {writable}, uniform: {uniform}, size: {} }},",
        size(contents.size())
    )
}

fn shader_name(unit: &Unit) -> String {
    format!("{}_WGSL", unit.variant.strategy.word().to_shouty_snake_case())
}

fn variant(unit: &Unit) -> String {
    let passes = unit.variant.passes.iter().map(|pass| format!("({:?}, {}),", pass.entry_point, count(pass.groups)));
    let features = unit.features().into_iter().map(Feature::in_wgpu);
    let text = fill(
        include_str!("../../templates/host/variant.rs.in"),
        &[
            (
                "features",
                &features.fold("empty()".to_owned(), |set, name| format!("{set}.union(wgpu::Features::{name})")),
            ),
            ("threads", &unit.variant.shape.threads.to_string()),
            ("workgroup_bytes", &unit.shader.workgroup_bytes().to_string()),
            ("shader", &shader_name(unit)),
            ("browser_prelude", &format!("{:?}", wgsl::browser_prelude(unit))),
            ("scratch", &size(unit.variant.scratch)),
            ("passes", &lines(passes)),
        ],
    );
    text.trim_end().to_owned()
}

fn count(Count { per, min, max }: Count) -> String {
    let max = if max == u32::MAX { "u32::MAX".into() } else { max.to_string() };
    format!("Count({per}, {min}, {max})")
}

fn size(size: Size) -> String {
    format!("Size({}, {}, {})", size.base, size.each, count(size.count))
}
