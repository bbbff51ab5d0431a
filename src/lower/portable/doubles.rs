//! Functions of `f64`. HLSL has little but arithmetic for it.

use naga::{
    BinaryOperator, Expression, Function, FunctionArgument, FunctionResult, MathFunction as F, Scalar, Span, Statement,
    TypeInner, VectorSize,
};

use super::builtins::as_call;
use super::polyfills::{call, call_for_each, for_each};
use super::rewriter::Rewriter;
use crate::lower::builder::Value;

/// These are functions between an `f64` and a `vec2<u32>`. They return zero until a patch of the HLSL gives them their
/// bodies.
pub const TO_WORDS: &str = "double_to_words";
pub const FROM_WORDS: &str = "double_from_words";

type Caller = fn(&mut Rewriter, &str, &[Value]) -> Value;

/// Without AVX-512, lavapipe takes an `f64` above 2^24 to be whole already, except in `floor` and `ceil`.
pub fn rounding(it: &mut Rewriter, expression: &Expression) -> Option<Value> {
    if let Expression::Binary { op: BinaryOperator::Modulo, left, right } = *expression
        && it.scalar_of(left) == Some(Scalar::F64)
    {
        let arguments = [it.shaped_like(right, left), it.shaped_like(left, right)];
        return Some(call(it, "double_remainder", &arguments));
    }
    match as_call(it, expression)? {
        (F::Trunc, Scalar::F64, arguments) => Some(call_for_each(it, "double_trunc", &arguments)),
        (F::Round, Scalar::F64, arguments) => Some(call_for_each(it, "double_round", &arguments)),
        _ => None,
    }
}

/// HLSL would compute these with `f32`.
pub fn functions(it: &mut Rewriter, expression: &Expression) -> Option<Value> {
    let (function, Scalar::F64, arguments) = as_call(it, expression)? else { return None };
    let (call, name): (Caller, _) = match (function, it.type_of(arguments[0])) {
        (F::Floor, _) => (call_for_each, "double_floor"),
        (F::Ceil, _) => (call_for_each, "double_ceil"),
        (F::Sign, _) => (call_for_each, "double_sign"),
        (F::Step, _) => (call_for_each, "double_step"),
        (F::Mix, _) => (call_for_each, "double_mix"),
        (F::Sqrt, _) => (call_for_each, "double_sqrt"),
        (F::InverseSqrt, _) => (call_for_each, "double_inverse_sqrt"),
        (F::Dot, _) => (call, "double_dot"),
        (F::Cross, _) => (call, "double_cross"),
        (F::Length, TypeInner::Scalar(_)) => (call, "double_scalar_length"),
        (F::Length, _) => (call, "double_length"),
        (F::Distance, _) => (call, "double_distance"),
        (F::Normalize, _) => (call, "double_normalize"),
        (F::FaceForward, _) => (call, "double_face_forward"),
        (F::Reflect, _) => (call, "double_reflect"),
        (F::Refract, _) => (call, "double_refract"),
        (F::Determinant, TypeInner::Matrix { columns: VectorSize::Bi, .. }) => (call, "double_determinant_2"),
        (F::Determinant, TypeInner::Matrix { columns: VectorSize::Tri, .. }) => (call, "double_determinant_3"),
        (F::Determinant, _) => (call, "double_determinant_4"),
        _ => return None,
    };
    Some(call(it, name, &arguments))
}

/// naga's HLSL can't bitcast an `f64`.
pub fn bitcast(it: &mut Rewriter, expression: &Expression) -> Option<Value> {
    let Expression::Bitcast { expr, ty } = *expression else { return None };
    let (from, to) = (it.scalar_of(expr)?, it.module.types[ty].inner.scalar()?);
    if from == to || from != Scalar::F64 && to != Scalar::F64 {
        return None;
    }
    Some(for_each(it, &[expr], |it, parts| {
        if to == Scalar::F64 {
            let words = call(it, "words_of", parts);
            return call_stub(it, FROM_WORDS, words, TypeInner::Scalar(Scalar::F64));
        }
        let words = call_stub(it, TO_WORDS, parts[0], TypeInner::Vector { size: VectorSize::Bi, scalar: Scalar::U32 });
        let expr = call(it, "joined_words", &[words]);
        it.add(Expression::As { expr, target: to })
    }))
}

fn call_stub(it: &mut Rewriter, name: &str, argument: Value, result: TypeInner) -> Value {
    let function = it.function(name.into(), |it| {
        let ty = it.intern(result);
        let mut stub = Function {
            name: Some(name.into()),
            arguments: vec![FunctionArgument {
                name: Some("value".into()),
                ty: it.content_handle(argument),
                binding: None,
            }],
            result: Some(FunctionResult { ty, binding: None }),
            ..Function::default()
        };
        let value = Some(stub.expressions.append(Expression::ZeroValue(ty), Span::UNDEFINED));
        stub.body.push(Statement::Return { value }, Span::UNDEFINED);
        stub
    });
    it.call(function, vec![argument])
}
