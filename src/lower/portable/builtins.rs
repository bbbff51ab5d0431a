//! Built-in functions that a language lacks, or that naga writes wrongly.

use naga::{BinaryOperator, Expression, Literal, MathFunction as F, Scalar, ScalarKind, TypeInner, VectorSize};

use super::constants::is_constant;
use super::polyfills::{call, call_for_each};
use super::rewriter::Rewriter;
use crate::lower::builder::Value;

/// Returns the function, the scalar of its first argument, and the arguments.
pub fn as_call(it: &Rewriter, expression: &Expression) -> Option<(F, Scalar, Vec<Value>)> {
    let Expression::Math { fun, arg, arg1, arg2, arg3 } = *expression else { return None };
    Some((fun, it.scalar_of(arg)?, [Some(arg), arg1, arg2, arg3].into_iter().flatten().collect()))
}

pub fn in_every_language(it: &mut Rewriter, expression: &Expression) -> Option<Value> {
    let (function, scalar, arguments) = as_call(it, expression)?;
    Some(match function {
        // naga writes these as operators with no brackets around them.
        F::Pack4xU8 | F::Pack4xU8Clamp | F::Atanh => {
            let value = it.add(expression.clone());
            it.name(value, if function == F::Atanh { "angle" } else { "bytes" });
            value
        }
        // naga's Metal gets the sum's sign wrong, and declares a variable twice for an operand that is used twice.
        F::Dot4I8Packed => call(it, "dot_signed_bytes", &arguments),
        F::Dot4U8Packed => call(it, "dot_bytes", &arguments),
        // naga's HLSL takes the least integer to below -1.
        F::Unpack4x8snorm | F::Unpack2x16snorm => {
            let value = it.add(expression.clone());
            let least = it.literal_like(value, Literal::F32(-1.0));
            it.math(F::Max, value, Some(least))
        }
        F::Clamp if may_be_reversed(it, arguments[1], arguments[2]) => call(it, "ordered_clamp", &arguments),
        // Slang, and naga's GLSL, take an unsigned integer for a signed one.
        F::Abs if scalar.kind == ScalarKind::Uint => it.add(Expression::As { expr: arguments[0], target: scalar }),
        // DXC gets the wrong fraction for a negative value that it can work out itself.
        F::Fract => {
            let whole = it.math(F::Floor, arguments[0], None);
            it.binary(BinaryOperator::Subtract, arguments[0], whole)
        }
        F::SmoothStep => call(it, "smooth_step", &arguments),
        F::Ldexp if scalar == Scalar::F64 => call_for_each(it, "scale_double", &arguments),
        F::Ldexp => call_for_each(it, "scale_by_power_of_two", &arguments),
        _ => return None,
    })
}

/// WGSL leaves reversed bounds to the device only for floats, and browsers refuse them if they are constants.
fn may_be_reversed(it: &Rewriter, low: Value, high: Value) -> bool {
    match (it.expression(low), it.expression(high)) {
        (Expression::Literal(low), Expression::Literal(high)) => low > high,
        _ => it.type_of(low).scalar_kind() != Some(ScalarKind::Float) || is_constant(it, low) && is_constant(it, high),
    }
}

pub fn of_wide_integers(it: &mut Rewriter, expression: &Expression) -> Option<Value> {
    let (function, Scalar::U64 | Scalar::I64, arguments) = as_call(it, expression)? else { return None };
    let name = match function {
        F::CountOneBits => "count_one_bits",
        F::CountLeadingZeros => "count_leading_zeros",
        F::CountTrailingZeros => "count_trailing_zeros",
        F::FirstLeadingBit => "first_leading_bit",
        F::FirstTrailingBit => "first_trailing_bit",
        F::ReverseBits => "reverse_bits",
        F::ExtractBits => "extract_bits",
        F::InsertBits => "insert_bits",
        F::Sign => "wide_sign",
        _ => return None,
    };
    Some(call_for_each(it, name, &arguments))
}

/// naga's SPIR-V would declare capabilities for these that few hosts enable.
pub fn of_bytes(it: &mut Rewriter, expression: &Expression) -> Option<Value> {
    let (function, _, arguments) = as_call(it, expression)?;
    let name = match function {
        F::Pack4xI8 | F::Pack4xU8 => "pack_bytes",
        F::Pack4xI8Clamp => "pack_clamped_signed_bytes",
        F::Pack4xU8Clamp => "pack_clamped_bytes",
        F::Unpack4xI8 => "unpack_signed_bytes",
        F::Unpack4xU8 => "unpack_bytes",
        _ => return None,
    };
    Some(call(it, name, &arguments))
}

/// naga's SPIR-V extends an integer by the sign of the type that it becomes, rather than by its own.
pub fn widening(it: &mut Rewriter, expression: &Expression) -> Option<Value> {
    let Expression::As { expr, target } = *expression else { return None };
    let wide = match (it.scalar_of(expr)?, target) {
        (Scalar::U32, Scalar::I64) => Scalar::U64,
        (Scalar::I32, Scalar::U64) => Scalar::I64,
        _ => return None,
    };
    let expr = it.add(Expression::As { expr, target: wide });
    Some(it.add(Expression::As { expr, target }))
}

/// Mesa's drivers crash at the product of two transposes that aren't square. It is the transpose of the other product.
pub fn product_of_transposes(it: &mut Rewriter, expression: &Expression) -> Option<Value> {
    let Expression::Binary { op: op @ BinaryOperator::Multiply, left, right } = *expression else { return None };
    let untransposed = |value| match *it.expression(value) {
        Expression::Math { fun: F::Transpose, arg, .. } => Some(arg),
        _ => None,
    };
    let (left, right) = (untransposed(left)?, untransposed(right)?);
    let product = it.binary(op, right, left);
    Some(it.math(F::Transpose, product, None))
}

/// naga's Metal packs a struct's `vec3`, and a ternary between that and an ordinary vector is ambiguous.
pub fn select_of_members(it: &mut Rewriter, expression: &Expression) -> Option<Value> {
    let Expression::Select { condition, accept, reject } = *expression else { return None };
    let is_packed = |value| {
        matches!(it.type_of(value), TypeInner::Vector { size: VectorSize::Tri, .. })
            && it.base_of(value).is_some_and(|base| matches!(it.type_of(base), TypeInner::Struct { .. }))
    };
    if !matches!(it.type_of(condition), TypeInner::Scalar(_)) || !is_packed(accept) && !is_packed(reject) {
        return None;
    }
    let condition = it.shaped_like(accept, condition);
    Some(it.add(Expression::Select { condition, accept, reject }))
}

/// In Metal, `&` or `|` of `bool`s is an `int`, and so is a ternary of one. The braces of a struct or an array refuse that.
pub fn bools_in_braces(it: &mut Rewriter, expression: &Expression) -> Option<Value> {
    let Expression::Compose { ty, ref components } = *expression else { return None };
    let has_braces = matches!(it.module.types[ty].inner, TypeInner::Struct { .. } | TypeInner::Array { .. });
    let may_be_promoted = |&value: &Value| {
        let is_operator = matches!(
            it.expression(value),
            Expression::Binary { op: BinaryOperator::And | BinaryOperator::InclusiveOr, .. }
                | Expression::Select { .. }
        );
        has_braces && is_operator && *it.type_of(value) == TypeInner::Scalar(Scalar::BOOL) && !it.is_named(value)
    };
    let promoted: Vec<_> = components.iter().copied().filter(may_be_promoted).collect();
    promoted.iter().for_each(|&value| it.name(value, "flag"));
    (!promoted.is_empty()).then(|| it.add(expression.clone()))
}
