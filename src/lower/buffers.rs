//! The templates for a kernel's buffers and parameters, and their binding numbers.

use heck::{ToShoutySnakeCase, ToUpperCamelCase};
use naga::{AddressSpace, Module, ResourceBinding};

use super::Params;
use super::prefix::rename_declared;
use super::templates::{Fragment, template};
use crate::plan::{Plan, Role, Variant};

/// Templates read and write these through functions that start with the role's name.
const ROLES: [Role; 12] = [
    Role::INPUT,
    Role::VALUES,
    Role::FLAGS,
    Role::OUTPUT,
    Role::VALUES_OUT,
    Role::COUNT,
    Role::STARTS,
    Role::TOTALS,
    Role::LANES,
    Role::SCRATCH,
    Role::SPARE,
    Role::SPARE_VALUES,
];

pub fn fragments(plan: &Plan, variant: &Variant) -> Vec<Fragment> {
    let members: String = plan.params.iter().map(|param| format!("{}: u32, ", param.name)).collect();
    let params = format!("struct Params {{ {members}}}\n@group(0) @binding(0) var<uniform> params: Params;");
    ROLES.iter().map(|&role| buffer(plan, variant, role)).chain([Fragment::declaring("params", &[], params)]).collect()
}

fn buffer(plan: &Plan, variant: &Variant, role: Role) -> Fragment {
    let is_in_place = plan.kernel.sink.in_place && [Role::INPUT, Role::OUTPUT].contains(&role);
    let bound = if is_in_place { Role::DATA } else { role };
    let stride = match bound {
        Role::SCRATCH => variant.number("CARRY_WORDS").unwrap_or(1) * 4,
        _ => plan.size(variant, bound).map_or(4, |size| size.each),
    };
    // That sink puts halves together in registers, so no two threads write one word.
    let stores_whole_words = stride % 4 == 0 || variant.templates.contains(&"sink/every_result");
    let access = template(match plan.position(bound).map(|position| plan.bindings[position].writable) {
        None => "buffer/absent",
        Some(_) if is_in_place && role == Role::INPUT => "buffer/in_place",
        Some(false) => "buffer/read_only",
        Some(true) if stores_whole_words => "buffer/writable",
        Some(true) => "buffer/writable_halves",
    });
    let (element, sizes) = (
        template("buffer/element"),
        format!("const WORDS = {}u;\nconst HALVES = {}u;\n", stride.div_ceil(4), stride / 2),
    );
    let provides = access.provides.iter().chain(&element.provides).map(String::as_str).chain(["WORDS", "HALVES"]);
    Fragment {
        name: format!("the buffer `{}`", role.word()),
        needs: access.needs.iter().filter(|name| name.starts_with("output_")).cloned().collect(),
        provides: provides.map(|name| prefixed(role.word(), name)).collect(),
        text: rename_declared(&format!("{sizes}{}{}", access.text, element.text), |name| prefixed(role.word(), name)),
    }
}

/// The prefix takes the name's own style: `input_word`, `InputWords` or `INPUT_WORDS`.
fn prefixed(prefix: &str, name: &str) -> String {
    if name == name.to_uppercase() {
        format!("{}_{name}", prefix.to_shouty_snake_case())
    } else if name.starts_with(char::is_uppercase) {
        prefix.to_upper_camel_case() + name
    } else {
        format!("{prefix}_{name}")
    }
}

pub fn assign_bindings(module: &mut Module, plan: &Plan, params: Params) {
    for (_, variable) in module.global_variables.iter_mut().filter(|(_, variable)| variable.binding.is_some()) {
        let name = variable.name.as_deref().map(|name| name.trim_end_matches("_buffer"));
        let is_its = |role: Role| name == Some(if role == Role::DATA { Role::OUTPUT } else { role }.word());
        let Some((number, binding)) = (0..).zip(&plan.bindings).find(|(_, binding)| is_its(binding.role)) else {
            continue;
        };
        variable.name = Some(binding.name.clone());
        variable.binding = Some(ResourceBinding { group: 0, binding: number });
        if binding.role == Role::PARAMS && params == Params::PushConstants {
            variable.space = AddressSpace::Immediate;
            variable.binding = None;
        }
    }
}
