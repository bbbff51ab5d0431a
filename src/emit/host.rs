//! What the `rust` and `js` targets have in common.

use heck::ToUpperCamelCase;

use super::Unit;
use super::header::{NOTICE, comment, count};
use crate::Error;
use crate::check::Strategy;
use crate::lower::Params;
use crate::plan::Plan;

pub const PREPARE_WGSL: &str = include_str!("../../templates/host/prepare.wgsl");

pub fn type_name(plan: &Plan) -> String {
    plan.kernel.name.to_upper_camel_case()
}

pub fn units(plan: &Plan) -> Result<Vec<Unit<'_>>, Error> {
    plan.variants.iter().map(|variant| Unit::new(plan, variant, Params::Uniform)).collect()
}

/// What follows the length: nothing, or the width as written.
pub fn width(plan: &Plan, written: &'static str) -> &'static str {
    if plan.kernel.parts.rows { written } else { "" }
}

/// The names of the buffer arguments, in order.
pub fn arguments(plan: &Plan) -> Vec<&'static str> {
    plan.callers_buffers().map(|(binding, _)| binding.role.word()).collect()
}

pub fn header(plans: &[Plan]) -> String {
    let mut lines = Vec::new();
    for plan in plans {
        lines.push(plan.kernel.to_string());
        if plan.kernel.is_function() {
            continue;
        }
        let (arguments, width) = (arguments(plan).join(", "), width(plan, ", width"));
        lines.push(format!("  {}: encode(encoder, {arguments}, len{width})", type_name(plan)));
        lines.extend(description(plan).iter().map(|line| format!("  {line}")));
    }
    lines.extend([String::new(), NOTICE.into()]);
    comment(&lines) + "\n"
}

/// Markdown list items on what the kernel needs.
pub fn description(plan: &Plan) -> Vec<String> {
    let buffers = plan.callers_buffers().map(|(binding, contents)| {
        let (name, element) = (binding.role.word(), &contents.element);
        format!("- `{name}` holds `{} x {element}`, with a stride of {} bytes.", count(contents.count), element.stride)
    });
    let waves = match &plan.variants[..] {
        [.., last] if last.strategy == Strategy::Wave => "needs subgroups",
        [_] => "uses no subgroups",
        _ => "uses subgroups if the device has them",
    };
    let threads = plan
        .variants
        .iter()
        .filter(|variant| !variant.is_large)
        .map(|variant| variant.tile.threads)
        .max()
        .unwrap_or_default();
    buffers.chain([format!("- It {waves}, and needs workgroups of up to {threads} threads.")]).collect()
}

/// Replaces each `{{name}}`. A value's later lines are indented like the line that it starts on.
/// Values are never searched for placeholders themselves.
pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut pieces = template.split("{{");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_once("}}").expect("placeholders are closed");
        let (_, value) = values.iter().find(|(known, _)| *known == name).expect("placeholders have values");
        let line = text.rsplit('\n').next().unwrap_or_default();
        let indent = line[..line.len() - line.trim_start().len()].to_owned();
        for (number, line) in value.trim_end_matches('\n').split('\n').enumerate() {
            if number > 0 {
                text.push('\n');
                text += if line.is_empty() { "" } else { &indent };
            }
            text += line;
        }
        text += rest;
    }
    text
}

pub fn lines(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join("\n")
}
