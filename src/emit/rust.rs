//! The `rust` target: the fixed host code, each plan as a constant, and typed wrappers.

use heck::{ToShoutySnakeCase, ToSnakeCase};

use super::functions::FunctionFile;
use super::host::{self, fill, lines};
use super::rust_types::{self, identifier};
use super::{Feature, Target, Unit, features, wgsl};
use crate::Error;
use crate::check::{Choice, Range};
use crate::plan::{Binding, Contents, Count, MAX_BUFFER_BYTES, Pass, Per, Role, Size};

/// The parts of one module. The runner compiles in the same.
const HOST: [&str; 6] = [
    include_str!("../../templates/host/rust/plan.rs"),
    include_str!("../../templates/host/rust/error.rs"),
    include_str!("../../templates/host/rust/slice.rs"),
    include_str!("../../templates/host/rust/kernel.rs"),
    include_str!("../../templates/host/rust/bound.rs"),
    include_str!("../../templates/host/rust/objects.rs"),
];

/// `kernels` has the units of each.
pub fn write(kernels: &[Vec<Unit>], functions: Option<&FunctionFile>) -> Result<String, Error> {
    let mut text = functions.map(constants).transpose()?.unwrap_or_default();
    if kernels.is_empty() {
        return Ok(text.trim_end().to_owned() + "\n");
    }
    if kernels.iter().all(|units| host::type_name(units[0].plan) != "Error") {
        text += "#[allow(unused_imports)]\npub use self::scangen::Error;\n\n";
    }
    let buffers = kernels.iter().flat_map(|units| units[0].plan.callers_buffers());
    let structs = rust_types::structs(&buffers.map(|(_, contents)| &contents.element).collect::<Vec<_>>());
    let shared = [("host", &HOST.join("\n")[..]), ("prepare", host::PREPARE_WGSL), ("structs", &structs)];
    text += &fill(include_str!("../../templates/host/module.rs.in"), &shared);
    for units in kernels {
        text += &kernel(units)?;
    }
    Ok(text)
}

/// One for each language that has the functions' types.
fn constants(functions: &FunctionFile) -> Result<String, Error> {
    let constant = |target: Target| {
        let (name, text) = (target.name(), functions.write(target)?);
        Ok(format!(
            "/// The program's functions, as the `{name}` target writes them.\n#[allow(dead_code)]\n\
             pub const FUNCTIONS_{}: &str = r###\"{text}\"###;\n\n",
            name.to_uppercase()
        ))
    };
    Target::INCLUDABLE.into_iter().filter(|&target| features::suit(&functions.features, target)).map(constant).collect()
}

fn kernel(units: &[Unit]) -> Result<String, Error> {
    let plan = units[0].plan;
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
            ("width", if plan.kernel.parts.rows { "width" } else { "host::ONE_ROW" }),
            ("rows", &plan.kernel.parts.rows.to_string()),
            ("range_setter", &plan.kernel.range().map(range_setter).unwrap_or_default()),
            ("arguments", &arguments.join(", ")),
            ("slices", &(arguments.join(".into(), ") + ".into()")),
            ("max_buffer_bytes", &MAX_BUFFER_BYTES.to_string()),
            ("slots", &lines(each(slot))),
            ("variants", &lines(units.iter().map(variant))),
            ("shaders", &shaders.join("\n\n")),
        ],
    ))
}

fn range_setter(range: Range) -> String {
    let values = [("key", range.key.word()), ("start", &range.start.to_string())];
    format!("\n\n{}", fill(include_str!("../../templates/host/range.rs.in"), &values))
}

fn stride(binding: &Binding, contents: &Contents) -> String {
    let role = binding.role.word();
    let (constant, stride) = (role.to_shouty_snake_case(), contents.element.stride);
    format!("/// The bytes from one element of `{role}` to the next.\npub const {constant}_STRIDE: u64 = {stride};")
}

fn slot(binding: &Binding, contents: &Contents) -> String {
    let (name, writable, uniform) = (binding.role.word(), binding.writable, binding.is_uniform);
    format!(
        "host::Slot {{ name: {name:?}, writable: {writable}, swaps_with: {:?}, uniform: {uniform}, is_count: {}, size: {} }},",
        binding.swaps_with,
        binding.role == Role::COUNT,
        size(contents.size())
    )
}

fn shader_name(unit: &Unit) -> String {
    format!("{}_WGSL", unit.variant.label().to_shouty_snake_case())
}

fn variant(unit: &Unit) -> String {
    let passes = unit.variant.passes.iter().map(|Pass { entry_point, groups, step, min_len, swaps, .. }| {
        format!(
            "host::Pass {{ entry_point: {entry_point:?}, groups: {}, step: {step}, min_len: {min_len}, swaps: {swaps} }},",
            count(*groups)
        )
    });
    let features = unit.features().into_iter().map(Feature::in_wgpu);
    let text = fill(
        include_str!("../../templates/host/variant.rs.in"),
        &[
            (
                "features",
                &features.fold("empty()".to_owned(), |set, name| format!("{set}.union(wgpu::Features::{name})")),
            ),
            ("threads", &unit.variant.tile.threads.to_string()),
            ("workgroup_bytes", &unit.shader.workgroup_bytes().to_string()),
            ("shader", &shader_name(unit)),
            ("browser_prelude", &format!("{:?}", wgsl::browser_prelude(unit))),
            ("scratch", &unit.variant.scratch.iter().copied().map(size).collect::<Vec<_>>().join(", ")),
            ("passes", &lines(passes)),
        ],
    );
    text.trim_end().to_owned()
}

fn count(Count { per, min, max }: Count) -> String {
    let max = if max == u32::MAX { "u32::MAX".into() } else { max.to_string() };
    let per = if let Per::Number(number) = per { number } else { 0 };
    format!("host::Count({per}, {min}, {max})")
}

fn size(size: Size) -> String {
    format!("host::Size({}, {}, {})", size.base, size.each, count(size.count))
}
