//! The `rust` target: the fixed host code, each plan as a constant, and typed wrappers.

use heck::{ToShoutySnakeCase, ToSnakeCase, ToUpperCamelCase};

use super::host::{self, fill, lines};
use super::{Unit, wgsl};
use crate::Error;
use crate::check::Choice;
use crate::plan::{Binding, Contents, Count, MAX_BUFFER_BYTES, Plan, Size};

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum extern false final \
    fn for gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true \
    try type typeof unsafe unsized use virtual where while yield";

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
    let module = plan.kernel.name.to_snake_case();
    let raw = if KEYWORDS.split(' ').any(|keyword| keyword == module) { "r#" } else { "" };
    let arguments = host::arguments(plan);
    let each = |write: fn(&Binding, Contents) -> String| {
        plan.callers_buffers().map(move |(binding, contents)| write(binding, contents))
    };
    Ok(fill(
        include_str!("../../templates/host/kernel.rs.in"),
        &[
            ("name", &plan.kernel.name),
            ("module", &format!("{raw}{module}")),
            ("type", &host::type_name(plan)),
            ("statement", &plan.kernel.to_string()),
            ("description", &lines(host::description(plan).iter().map(|line| format!("/// {line}")))),
            ("elements", &lines(each(element))),
            ("strides", &lines(each(stride))),
            ("parameters", &lines(arguments.iter().map(|name| format!("{name}: impl Into<Slice>,")))),
            ("arguments", &arguments.join(", ")),
            ("slices", &(arguments.join(".into(), ") + ".into()")),
            ("max_buffer_bytes", &MAX_BUFFER_BYTES.to_string()),
            ("slots", &lines(each(slot))),
            ("variants", &lines(units.iter().map(variant))),
            ("shaders", &shaders.join("\n\n")),
        ],
    ))
}

fn element(binding: &Binding, Contents { element, .. }: Contents) -> String {
    let role = binding.role.word();
    let (name, constant, scalar) = (role.to_upper_camel_case(), role.to_shouty_snake_case(), element.scalar.word());
    let layout = if element.words() == 1 { scalar.into() } else { format!("[{scalar}; {}]", element.words()) };
    let padding = if element.words() > element.components { ", whose last item is padding" } else { "" };
    format!(
        "/// An element of `{role}`: a `{element}`{padding}.\n\
         pub type {name} = {layout};\n\
         const _: () = assert!(size_of::<{name}>() as u64 == Kernel::{constant}_STRIDE);\n"
    )
}

fn stride(binding: &Binding, contents: Contents) -> String {
    let role = binding.role.word();
    let (constant, stride) = (role.to_shouty_snake_case(), contents.element.stride());
    format!("/// The bytes from one element of `{role}` to the next.\npub const {constant}_STRIDE: u64 = {stride};")
}

fn slot(binding: &Binding, contents: Contents) -> String {
    let (name, writable) = (binding.role.word(), binding.writable);
    format!("host::Slot {{ name: {name:?}, writable: {writable}, size: {} }},", size(contents.size()))
}

fn shader_name(unit: &Unit) -> String {
    format!("{}_WGSL", unit.variant.strategy.word().to_shouty_snake_case())
}

fn variant(unit: &Unit) -> String {
    let passes = unit.variant.passes.iter().map(|pass| format!("({:?}, {}),", pass.entry_point, count(pass.groups)));
    let text = fill(
        include_str!("../../templates/host/variant.rs.in"),
        &[
            ("features", if unit.uses_waves() { "SUBGROUP" } else { "empty()" }),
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
