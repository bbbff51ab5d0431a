//! What running a shader can't show. `tests/differential` checks the results.

use naga::{BinaryOperator, Expression};

use super::{Language, for_language, is_users};
use crate::lower::{Params, Shader, lower};
use crate::plan::Plan;

fn shader(body: &str) -> Shader {
    let plan = Plan::of(&format!("fn f(x: u32) -> u32 {{ {body} }} scan inclusive sum over u32 map f"));
    lower(&plan, &plan.variants[0], Params::Uniform).unwrap()
}

fn expressions(shader: &Shader, of_users: bool) -> Vec<Expression> {
    let functions = shader.module.functions.iter().filter(|(_, function)| is_users(function) == of_users);
    functions.flat_map(|(_, function)| function.expressions.iter().map(|(_, it)| it.clone())).collect()
}

/// Most devices mask the distance anyway.
#[test]
fn only_a_computed_shift_is_masked_and_only_where_the_language_needs_it() {
    let masks = |shader: &Shader| {
        expressions(shader, true)
            .iter()
            .filter(|it| matches!(it, Expression::Binary { op: BinaryOperator::And, .. }))
            .count()
    };
    let shader = shader("return (1u << x) + (x >> 3);");
    assert_eq!(masks(&shader), 0);
    for language in [Language::Glsl, Language::Hlsl, Language::Spirv] {
        assert_eq!(masks(&for_language(&shader, language).unwrap()), 1);
    }
}

#[test]
fn guards_leave_the_templates_alone() {
    let shader = shader("return 7 / x;");
    let guarded = for_language(&shader, Language::Glsl).unwrap();
    assert!(expressions(&guarded, true).len() > expressions(&shader, true).len());
    assert_eq!(expressions(&guarded, false).len(), expressions(&shader, false).len());
}

#[test]
fn code_without_a_fault_gets_no_variables_or_calls() {
    let shader = shader("var s = 0u; for (var i = 0u; i < x; i++) { s += clamp(x / i, 1, 9) << i; } return s;");
    let users: Vec<_> = shader.module.functions.iter().filter(|(_, function)| is_users(function)).collect();
    assert_eq!((users.len(), users[0].1.local_variables.len()), (1, 2));
}
