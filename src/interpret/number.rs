//! Scalars, and WGSL's operators on them.

use half::f16;
use naga::{BinaryOperator as Op, Literal, Scalar, ScalarKind as Kind, UnaryOperator};

/// This is a scalar of any type, widened: a float is the bits of an `f64`, and an integer is extended by its sign.
pub type Number = u64;

/// Marks what a lane gets from one that isn't active. No scalar of 32 bits or fewer widens to this, and
/// as an `f64` it is a signalling NaN. The low 16 bits are the inactive lane.
const UNDEFINED: u64 = 0xfff5_a1d3_9c47;

#[cfg(feature = "cli")]
pub fn undefined(lane: i16) -> Number {
    UNDEFINED << 16 | u64::from(lane.cast_unsigned())
}

#[inline]
pub fn is_undefined(number: Number) -> bool {
    number >> 16 == UNDEFINED
}

pub fn describe_undefined(number: Number) -> String {
    format!("a value from the inactive lane {}", number as i16)
}

pub fn float(number: Number) -> f64 {
    f64::from_bits(number)
}

/// Takes the bits that the scalar has in memory.
pub fn from_bits(scalar: Scalar, bits: u64) -> Number {
    match (scalar.kind, scalar.width) {
        (Kind::Float, 2) => f16::from_bits(bits as u16).to_f64().to_bits(),
        // A conversion would make a signalling NaN quiet.
        (Kind::Float, 4) if f32::from_bits(bits as u32).is_nan() => {
            (bits >> 31) << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29
        }
        (Kind::Float, 4) => f64::from(f32::from_bits(bits as u32)).to_bits(),
        _ => narrow(scalar, bits),
    }
}

pub fn to_bits(scalar: Scalar, number: Number) -> u64 {
    match (scalar.kind, scalar.width) {
        (Kind::Float, 2) => f16::from_f64(float(number)).to_bits().into(),
        (Kind::Float, 4) if float(number).is_nan() && number >> 29 & 0x7f_ffff != 0 => {
            (number >> 63) << 31 | 0xff << 23 | number >> 29 & 0x7f_ffff
        }
        (Kind::Float, 4) => (float(number) as f32).to_bits().into(),
        (_, 4) => number & 0xffff_ffff,
        _ => number,
    }
}

/// Wraps or rounds a result that was computed with 64 bits.
#[inline]
pub fn narrow(scalar: Scalar, wide: Number) -> Number {
    match (scalar.kind, scalar.width) {
        (Kind::Uint, 4) => wide & 0xffff_ffff,
        (Kind::Sint, 4) => wide as i32 as u64,
        (Kind::Float, 4) => f64::from(float(wide) as f32).to_bits(),
        (Kind::Float, 2) => f16::from_f64(float(wide)).to_f64().to_bits(),
        _ => wide,
    }
}

pub fn literal(literal: Literal) -> Number {
    match literal {
        Literal::F64(value) | Literal::AbstractFloat(value) => value.to_bits(),
        Literal::F32(value) => f64::from(value).to_bits(),
        Literal::F16(value) => value.to_f64().to_bits(),
        Literal::U16(value) => value.into(),
        Literal::I16(value) => value as u64,
        Literal::U32(value) => value.into(),
        Literal::I32(value) => value as u64,
        Literal::U64(value) => value,
        Literal::I64(value) | Literal::AbstractInt(value) => value as u64,
        Literal::Bool(value) => value.into(),
    }
}

/// Like [`binary`] and [`convert`], this leaves the result to be narrowed.
pub fn unary(op: UnaryOperator, scalar: Scalar, a: Number) -> Number {
    match op {
        UnaryOperator::Negate if scalar.kind == Kind::Float => (-float(a)).to_bits(),
        UnaryOperator::Negate => a.wrapping_neg(),
        UnaryOperator::LogicalNot => a ^ 1,
        UnaryOperator::BitwiseNot => !a,
    }
}

#[inline(always)]
pub fn binary(op: Op, scalar: Scalar, a: Number, b: Number) -> Number {
    let (is_float, is_signed) = (scalar.kind == Kind::Float, scalar.kind == Kind::Sint);
    let shift = || b % (u64::from(scalar.width) * 8);
    match op {
        Op::Add if is_float => (float(a) + float(b)).to_bits(),
        Op::Subtract if is_float => (float(a) - float(b)).to_bits(),
        Op::Multiply if is_float => (float(a) * float(b)).to_bits(),
        Op::Divide if is_float => (float(a) / float(b)).to_bits(),
        Op::Modulo if is_float => (float(a) % float(b)).to_bits(),
        Op::Add => a.wrapping_add(b),
        Op::Subtract => a.wrapping_sub(b),
        Op::Multiply => a.wrapping_mul(b),
        // WGSL defines division by zero, and its overflow, as division by one.
        Op::Divide if is_signed => (a as i64).checked_div(b as i64).map_or(a, |quotient| quotient as u64),
        Op::Modulo if is_signed => (a as i64).checked_rem(b as i64).unwrap_or(0) as u64,
        Op::Divide => a.checked_div(b).unwrap_or(a),
        Op::Modulo => a.checked_rem(b).unwrap_or(0),
        Op::Equal => compare(scalar, a, b).is_some_and(|order| order.is_eq()).into(),
        Op::NotEqual => compare(scalar, a, b).is_none_or(|order| order.is_ne()).into(),
        Op::Less => compare(scalar, a, b).is_some_and(|order| order.is_lt()).into(),
        Op::LessEqual => compare(scalar, a, b).is_some_and(|order| order.is_le()).into(),
        Op::Greater => compare(scalar, a, b).is_some_and(|order| order.is_gt()).into(),
        Op::GreaterEqual => compare(scalar, a, b).is_some_and(|order| order.is_ge()).into(),
        Op::And | Op::LogicalAnd => a & b,
        Op::InclusiveOr | Op::LogicalOr => a | b,
        Op::ExclusiveOr => a ^ b,
        Op::ShiftLeft => a << shift(),
        Op::ShiftRight if is_signed => (a as i64 >> shift()) as u64,
        Op::ShiftRight => a >> shift(),
    }
}

pub fn compare(scalar: Scalar, a: Number, b: Number) -> Option<std::cmp::Ordering> {
    match scalar.kind {
        Kind::Float => float(a).partial_cmp(&float(b)),
        Kind::Sint => Some((a as i64).cmp(&(b as i64))),
        _ => Some(a.cmp(&b)),
    }
}

pub fn convert(from: Scalar, to: Scalar, a: Number) -> Number {
    match (from.kind, to.kind) {
        (Kind::Float, Kind::Bool) => (float(a) != 0.0).into(),
        (_, Kind::Bool) => (a != 0).into(),
        (Kind::Float, Kind::Float) => a,
        // By way of an `f64`, these would round twice.
        (Kind::Sint, Kind::Float) if to.width == 4 => f64::from(a as i64 as f32).to_bits(),
        (_, Kind::Float) if to.width == 4 => f64::from(a as f32).to_bits(),
        (Kind::Sint, Kind::Float) => (a as i64 as f64).to_bits(),
        (_, Kind::Float) => (a as f64).to_bits(),
        (Kind::Float, kind) => {
            // WGSL clamps to the integers that the float type can hold exactly.
            let limit = 2f64.powi(i32::from(to.width) * 8 - i32::from(kind == Kind::Sint));
            let greatest = from_bits(from, to_bits(from, limit.to_bits()) - 1);
            let value = float(a).min(float(greatest));
            if kind == Kind::Sint { value.max(-limit) as i64 as u64 } else { value as u64 }
        }
        _ => a,
    }
}
