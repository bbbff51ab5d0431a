//! Makes WGSL mean the same in every target, by rewriting what naga's writers translate wrongly.
//!
//! What [`rewrite`] changes reaches wgpu's users too, who run those writers over our WGSL.

mod aliases;
mod builtins;
mod constants;
mod doubles;
mod guards;
mod loops;
mod matrices;
pub mod operands;
mod pointers;
mod polyfills;
mod results;
pub(super) mod rewriter;
mod stores;
mod switches;
#[cfg(test)]
mod tests;

use naga::compact::{KeepUnused, compact};
use naga::{Function, Module};

use super::Shader;
use crate::Error;
use crate::check::PREFIX;
pub use aliases::merge as merge_aliases;
pub use doubles::{FROM_WORDS, TO_WORDS};
use rewriter::Rule;

const FOR_USERS: &[Rule] = &[
    Rule::Original(loops::carry_into_continuing),
    Rule::Expression(constants::keep_until_run_time),
    Rule::Expression(constants::join_at_run_time),
    Rule::Expression(results::compute),
    Rule::Expression(builtins::in_every_language),
    Rule::Expression(doubles::rounding),
    Rule::Expression(builtins::of_wide_integers),
    Rule::Expression(builtins::widening),
    Rule::Expression(builtins::product_of_transposes),
    Rule::Statement(switches::return_afterwards),
    Rule::Statement(pointers::pass_overlapping_once),
    Rule::Statement(pointers::pass_whole_variables),
    Rule::Statement(stores::select_component),
    Rule::Statement(stores::select_column),
    Rule::Statement(stores::copy_array_member),
    Rule::Statement(matrices::store_by_columns),
    Rule::Expression(matrices::read_by_columns),
    Rule::Expression(builtins::select_of_members),
    Rule::Expression(builtins::bools_in_braces),
];

/// The templates avoid the other faults themselves, but their values have the user's types, and `&&` is simplified to `&`.
const FOR_TEMPLATES: &[Rule] = &[
    Rule::Expression(builtins::select_of_members),
    Rule::Expression(builtins::bools_in_braces),
    Rule::Statement(matrices::store_by_columns),
    Rule::Expression(matrices::read_by_columns),
];

/// These are the languages for which we, but not wgpu, need more.
#[derive(Clone, Copy)]
pub enum Language {
    Glsl,
    Hlsl,
    Spirv,
}

pub fn rewrite(module: &mut Module) -> Result<(), Error> {
    crate::interpret::complete_returns(module);
    results::widen_exponents(module);
    aliases::merge(module);
    results::declare(module);
    rewriter::apply(module, FOR_USERS, FOR_TEMPLATES);
    super::validate(module).map(drop)
}

/// Rewrites the user's functions further, for one language alone.
pub fn for_language(shader: &Shader, language: Language) -> Result<Shader, Error> {
    let rules: &[Rule] = match language {
        Language::Glsl => {
            &[Rule::Expression(guards::shift), Rule::Expression(guards::division), Rule::Expression(guards::conversion)]
        }
        Language::Spirv => &[Rule::Expression(guards::shift), Rule::Expression(builtins::of_bytes)],
        // Slang doesn't mask a shift's distance, as Microsoft's compilers do. wgpu has `f64` only on Vulkan.
        Language::Hlsl => {
            &[Rule::Expression(guards::shift), Rule::Expression(doubles::functions), Rule::Expression(doubles::bitcast)]
        }
    };
    if !shader.module.functions.iter().any(|(_, function)| is_users(function)) {
        return Ok(shader.clone());
    }
    let mut module = shader.module.clone();
    rewriter::apply(&mut module, rules, &[]);
    // Temporaries get their names by number, which a later compaction must leave as it is.
    compact(&mut module, KeepUnused::Yes);
    Shader::new(module)
}

pub(super) fn is_users(function: &Function) -> bool {
    function.name.as_deref().is_some_and(|name| name.starts_with(PREFIX))
}
