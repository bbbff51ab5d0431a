//! Operators that WGSL defines for all operands, and other languages only for some.

use naga::{BinaryOperator as Op, Expression, Literal, MathFunction, Scalar, ScalarKind};

use super::constants::is_constant;
use super::polyfills;
use super::rewriter::Rewriter;
use crate::lower::builder::Value;

/// A shift uses only the low bits of its distance. A constant distance is in range already.
pub fn shift(it: &mut Rewriter, expression: &Expression) -> Option<Value> {
    let Expression::Binary { op: op @ (Op::ShiftLeft | Op::ShiftRight), left, right } = *expression else {
        return None;
    };
    if is_constant(it, right) {
        return None;
    }
    let bits = u32::from(it.scalar_of(left)?.width) * 8;
    let mask = it.literal_like(right, Literal::U32(bits - 1));
    let right = it.binary(Op::And, right, mask);
    Some(it.binary(op, left, right))
}

/// This is for the integers of 32 bits, which are all that GLSL has.
pub fn division(it: &mut Rewriter, expression: &Expression) -> Option<Value> {
    let Expression::Binary { op: op @ (Op::Divide | Op::Modulo), left, right } = *expression else { return None };
    let name = match (it.scalar_of(left)?, it.expression(right)) {
        (_, Expression::Literal(Literal::I32(1..))) => return None,
        (Scalar::U32, _) if !is_constant(it, right) => "unsigned_divisor",
        (Scalar::I32, _) => "signed_divisor",
        _ => return None,
    };
    let arguments = [it.shaped_like(right, left), it.shaped_like(left, right)];
    let divisor = polyfills::call(it, name, &arguments);
    Some(it.binary(op, left, divisor))
}

/// A float that is out of an integer's range gives the nearest that isn't.
pub fn conversion(it: &mut Rewriter, expression: &Expression) -> Option<Value> {
    let Expression::As { expr, target } = *expression else { return None };
    let from = it.scalar_of(expr)?;
    if from.kind != ScalarKind::Float || !matches!(target.kind, ScalarKind::Sint | ScalarKind::Uint) {
        return None;
    }
    let (least, greatest) = naga::proc::min_max_float_representable_by(from, target);
    let (arg1, arg2) = (Some(it.literal_like(expr, least)), Some(it.literal_like(expr, greatest)));
    let expr = it.add(Expression::Math { fun: MathFunction::Clamp, arg: expr, arg1, arg2, arg3: None });
    Some(it.add(Expression::As { expr, target }))
}
