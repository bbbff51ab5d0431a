//! Values that the user computes while the shader runs, but that the written shader would compute as constants.
//!
//! naga writes `let one = 1i;` as `1i` at each use. A constant that overflows, or a constant divisor of zero, is an error.

use naga::{BinaryOperator as Op, Expression, MathFunction as F, TypeInner};

use super::operands;
use super::rewriter::Rewriter;
use crate::lower::builder::Value;

/// Passes such an operand through a variable.
pub fn keep_until_run_time(it: &mut Rewriter, expression: &Expression) -> Option<Value> {
    let mut expression = expression.clone();
    // WGSL checks the operands from this position on whenever they are constants.
    let first_checked = match expression {
        Expression::Binary { op: Op::Divide | Op::Modulo | Op::ShiftLeft | Op::ShiftRight, .. }
        | Expression::Math { fun: F::Clamp | F::Ldexp | F::ExtractBits, .. }
        | Expression::Access { .. } => 1,
        Expression::Math { fun: F::InsertBits, .. } => 2,
        Expression::Binary { .. }
        | Expression::Unary { .. }
        | Expression::Math { .. }
        | Expression::As { .. }
        | Expression::Bitcast { .. } => usize::MAX,
        _ => return None,
    };
    let is_indexing = matches!(expression, Expression::Access { .. });
    let mut operands = operands::of_expression(&mut expression);
    let mut hidden: Vec<_> =
        (first_checked..operands.len()).filter(|&at| is_mistaken_for_constant(it, *operands[at])).collect();
    // The parser has folded all that it takes to be constant, and whose result it can write.
    if hidden.is_empty() && !is_indexing && operands.iter().all(|operand| is_constant(it, **operand)) {
        hidden.push(0);
    }
    for &at in &hidden {
        let variable = it.spill("operand", *operands[at]);
        *operands[at] = it.load(variable);
    }
    (!hidden.is_empty()).then(|| it.add(expression))
}

/// naga's SPIR-V is invalid for a constant vector that holds a smaller one, unless that is written out. So this passes
/// such a part through a variable.
pub fn join_at_run_time(it: &mut Rewriter, expression: &Expression) -> Option<Value> {
    let Expression::Compose { ty, components } = expression else { return None };
    let is_vector = |inner: &TypeInner| matches!(inner, TypeInner::Vector { .. });
    if !is_vector(&it.module.types[*ty].inner) || !components.iter().all(|&part| is_constant(it, part)) {
        return None;
    }
    let at = components.iter().position(|&part| is_vector(it.type_of(part)) && !is_built(it, part))?;
    let (variable, mut components) = (it.spill("part", components[at]), components.clone());
    components[at] = it.load(variable);
    Some(it.add(Expression::Compose { ty: *ty, components }))
}

fn is_built(it: &Rewriter, value: Value) -> bool {
    matches!(it.expression(value), Expression::Splat { .. } | Expression::Compose { .. })
}

fn parts(it: &Rewriter, value: Value) -> Vec<Value> {
    operands::of_expression(&mut it.expression(value).clone()).into_iter().map(|part| *part).collect()
}

/// Says whether a parser would take it for one, or naga's validator, which looks through a `let` of a vector.
pub fn is_constant(it: &Rewriter, value: Value) -> bool {
    let is_part_constant = |part| {
        let is_written_here = !it.is_named(part) || it.expression(part).needs_pre_emit();
        let is_seen_through =
            is_built(it, value) && is_built(it, part) && matches!(it.type_of(part), TypeInner::Vector { .. });
        (is_written_here || is_seen_through) && is_constant(it, part)
    };
    match it.expression(value) {
        Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_) => true,
        Expression::Compose { .. }
        | Expression::Splat { .. }
        | Expression::Swizzle { .. }
        | Expression::AccessIndex { .. }
        | Expression::Select { .. }
        | Expression::Relational { .. } => parts(it, value).into_iter().all(is_part_constant),
        _ => false,
    }
}

/// naga's validator also checks the constant components of a vector whose others are computed.
fn is_mistaken_for_constant(it: &Rewriter, value: Value) -> bool {
    if is_constant(it, value) {
        return comes_from_let(it, value);
    }
    let is_built = matches!(it.expression(value), Expression::Compose { .. });
    is_built && parts(it, value).into_iter().any(|part| is_constant(it, part) || is_mistaken_for_constant(it, part))
}

fn comes_from_let(it: &Rewriter, value: Value) -> bool {
    it.is_named(value) || parts(it, value).into_iter().any(|part| comes_from_let(it, part))
}
