//! What a program's WGSL may not do. Kernels call it in any thread, any number of times.

use naga::{Block, Module, Statement};

use super::types;
use crate::diagnostic::Problem;
use crate::syntax::ast::Declaration;

pub const WHY: &str = "it must compute its result from its arguments alone";

pub fn check_declaration(source: &str, declaration: &Declaration) -> Result<(), Problem> {
    let keyword = &declaration.keyword;
    let refuse = |message: &str, help| Err(Problem::new(message, keyword.span.clone(), "refused here").help(help));
    let text = &source[declaration.span.clone()];
    match keyword.value {
        "var" => {
            return refuse(
                "a program can't have variables or bindings of its own",
                "use a `const`, or pass a `uniform` to a `map`",
            );
        }
        "override" => return refuse("a program can't have overrides", "use a `const`"),
        "enable"
            if text
                .split(|c: char| !c.is_alphanumeric())
                .any(|word| !["", "enable", "f16", "wgpu_f64"].contains(&word)) =>
        {
            return refuse(
                "this extension can't be enabled",
                "remove the directive; scangen adds those that a kernel needs",
            );
        }
        _ => {}
    }
    let name = declaration.name.as_ref().filter(|_| !matches!(keyword.value, "enable" | "const_assert"));
    if let Some(name) = name.filter(|name| types::is_fundamental(name.value)) {
        return Err(Problem::new(
            format!("`{}` is a built-in type", name.value),
            name.span.clone(),
            "choose another name",
        ));
    }
    for span in crate::syntax::attributes(text) {
        let name = &text[span.clone()];
        let span = declaration.span.start + span.start..declaration.span.start + span.end;
        match name {
            "must_use" | "diagnostic" => {}
            "size" | "align" => {
                let problem =
                    Problem::new(format!("`@{name}` isn't supported"), span, "not every target can express this");
                return Err(problem.help("add padding fields instead"));
            }
            _ => {
                return Err(Problem::new(
                    format!("`@{name}` isn't supported"),
                    span,
                    "a program has only plain functions and structs",
                ));
            }
        }
    }
    Ok(())
}

/// Returns the first statement that involves other threads, and what it uses.
pub fn find_effect(module: &Module) -> Option<(naga::Span, &'static str)> {
    module.functions.iter().find_map(|(_, function)| in_block(&function.body))
}

fn in_block(block: &Block) -> Option<(naga::Span, &'static str)> {
    block.span_iter().find_map(|(statement, &span)| match statement {
        Statement::Block(inner) => in_block(inner),
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => in_block(first).or_else(|| in_block(second)),
        Statement::Switch { cases, .. } => cases.iter().find_map(|case| in_block(&case.body)),
        Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) => Some((span, "barriers")),
        Statement::SubgroupBallot { .. }
        | Statement::SubgroupGather { .. }
        | Statement::SubgroupCollectiveOperation { .. } => Some((span, "wave operations")),
        _ => None,
    })
}
