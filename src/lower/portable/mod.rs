//! Rewrites what naga's writers translate wrongly. These changes reach wgpu's users too, through the WGSL.

mod aliases;
mod matrices;
pub mod operands;
mod pointers;
mod rewriter;

use naga::Module;

use crate::Error;
use rewriter::Rule;

const EVERYWHERE: &[Rule] = &[
    Rule::Statement(pointers::pass_whole_variables),
    Rule::Expression(matrices::construct_by_columns),
    Rule::Statement(matrices::store_to_any_column),
    Rule::Statement(matrices::store_by_columns),
    Rule::Expression(matrices::read_by_columns),
];

pub fn rewrite(module: &mut Module) -> Result<(), Error> {
    aliases::merge(module);
    rewriter::apply(module, EVERYWHERE);
    super::validate(module).map(drop)
}
