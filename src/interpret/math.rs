//! WGSL's numeric built-in functions. Results are left to be narrowed.

use half::f16;
use naga::{MathFunction as F, Scalar, ScalarKind as Kind};

use super::number::{Number, compare, float};

/// `scalar` is that of the first argument. Missing arguments are empty. `None` if WGSL has no such function.
pub fn evaluate(function: F, scalar: Scalar, arguments: [&[Number]; 4], out: &mut Vec<Number>) -> Option<()> {
    let [a, b, c, _] = arguments;
    match function {
        F::Dot if scalar.kind != Kind::Float => {
            out.push(a.iter().zip(b).fold(0, |sum: u64, (a, b)| sum.wrapping_add(a.wrapping_mul(*b))));
        }
        F::Dot
        | F::Cross
        | F::Distance
        | F::Length
        | F::Normalize
        | F::FaceForward
        | F::Reflect
        | F::Refract
        | F::Determinant => {
            let [a, b, c] = [a, b, c].map(|numbers| numbers.iter().map(|&number| float(number)).collect::<Vec<_>>());
            out.extend(geometry(function, &a, &b, &c).into_iter().map(f64::to_bits));
        }
        F::Modf => {
            out.extend(a.iter().map(|&a| float(a).fract().to_bits()));
            out.extend(a.iter().map(|&a| float(a).trunc().to_bits()));
        }
        F::Frexp => {
            // The exponents are integers, which the caller doesn't narrow for this function.
            let exponent = |a: Number| if float(a).is_normal() { ((a >> 52) & 0x7ff) as i32 - 1022 } else { 0 };
            out.extend(a.iter().map(|&a| (float(a) / 2f64.powi(exponent(a))).to_bits()));
            out.extend(a.iter().map(|&a| exponent(a) as u64));
        }
        _ if packing(function, a, b, out).is_some() => {}
        _ => {
            for index in 0..a.len() {
                // A scalar argument stands for every component.
                let parts = arguments.map(|numbers| numbers.get(index).or(numbers.first()).copied().unwrap_or(0));
                out.push(component(function, scalar, parts)?);
            }
        }
    }
    Some(())
}

fn component(function: F, scalar: Scalar, [a, b, c, d]: [Number; 4]) -> Option<Number> {
    if scalar.kind == Kind::Float {
        let second = if function == F::Ldexp { b as i64 as f64 } else { float(b) };
        return real(function, float(a), second, float(c)).map(f64::to_bits);
    }
    let is_less = |a, b| compare(scalar, a, b).is_some_and(|order| order.is_lt());
    let (min, max) = (|a, b| if is_less(b, a) { b } else { a }, |a, b| if is_less(a, b) { b } else { a });
    let bits = u64::from(scalar.width) * 8;
    let unsigned = a & mask(bits);
    let first_set = |position: u64| if position < 64 { position } else { u64::MAX };
    Some(match function {
        F::Abs => {
            if is_less(a, 0) {
                a.wrapping_neg()
            } else {
                a
            }
        }
        F::Min => min(a, b),
        F::Max => max(a, b),
        F::Clamp => min(max(a, b), c),
        F::Sign => (a as i64).signum() as u64,
        F::CountTrailingZeros => u64::from(a.trailing_zeros()).min(bits),
        F::CountLeadingZeros => u64::from(unsigned.leading_zeros()) - (64 - bits),
        F::CountOneBits => unsigned.count_ones().into(),
        F::ReverseBits => a.reverse_bits() >> (64 - bits),
        F::FirstTrailingBit => first_set(a.trailing_zeros().into()),
        F::FirstLeadingBit => (if is_less(a, 0) { !a } else { a }).checked_ilog2().map_or(u64::MAX, u64::from),
        F::ExtractBits => {
            let (offset, count) = (b.min(bits), c.min(bits - b.min(bits)));
            let field = unsigned.unbounded_shr(offset as u32) & mask(count);
            let is_negative = scalar.kind == Kind::Sint && count > 0 && field >> (count - 1) == 1;
            if is_negative { field | !mask(count) } else { field }
        }
        F::InsertBits => {
            let field = mask(d.min(bits - c.min(bits))).unbounded_shl(c.min(bits) as u32);
            a & !field | b.unbounded_shl(c.min(bits) as u32) & field
        }
        _ => return None,
    })
}

fn mask(bits: u64) -> u64 {
    u64::MAX.unbounded_shr(64 - bits as u32)
}

fn real(function: F, a: f64, b: f64, c: f64) -> Option<f64> {
    Some(match function {
        F::Abs => a.abs(),
        F::Min => a.min(b),
        F::Max => a.max(b),
        F::Clamp => a.max(b).min(c),
        F::Saturate => a.clamp(0.0, 1.0),
        F::Cos => a.cos(),
        F::Cosh => a.cosh(),
        F::Sin => a.sin(),
        F::Sinh => a.sinh(),
        F::Tan => a.tan(),
        F::Tanh => a.tanh(),
        F::Acos => a.acos(),
        F::Asin => a.asin(),
        F::Atan => a.atan(),
        F::Atan2 => a.atan2(b),
        F::Asinh => a.asinh(),
        F::Acosh => a.acosh(),
        F::Atanh => a.atanh(),
        F::Radians => a.to_radians(),
        F::Degrees => a.to_degrees(),
        F::Ceil => a.ceil(),
        F::Floor => a.floor(),
        F::Round => a.round_ties_even(),
        F::Fract => a - a.floor(),
        F::Trunc => a.trunc(),
        F::Ldexp => a * b.exp2(),
        F::Exp => a.exp(),
        F::Exp2 => a.exp2(),
        F::Log => a.ln(),
        F::Log2 => a.log2(),
        // Devices compute this from a logarithm, so a negative base has no result.
        F::Pow => {
            if a < 0.0 {
                f64::NAN
            } else {
                a.powf(b)
            }
        }
        F::Sign => {
            if a == 0.0 {
                0.0
            } else {
                a.signum()
            }
        }
        F::Fma => a.mul_add(b, c),
        F::Mix => a * (1.0 - c) + b * c,
        F::Step => f64::from(u8::from(a <= b)),
        F::SmoothStep => {
            let t = ((c - a) / (b - a)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        F::Sqrt => a.sqrt(),
        F::InverseSqrt => a.sqrt().recip(),
        F::QuantizeToF16 => f16::from_f64(a).to_f64(),
        _ => return None,
    })
}

fn geometry(function: F, a: &[f64], b: &[f64], c: &[f64]) -> Vec<f64> {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let scaled = |factor: f64| a.iter().map(|a| a * factor).collect();
    let blend = |of_a: f64, of_b: f64| a.iter().zip(b).map(|(a, b)| a * of_a + b * of_b).collect::<Vec<_>>();
    match function {
        F::Dot => vec![dot(a, b)],
        F::Cross => [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]).to_vec(),
        F::Distance => geometry(F::Length, &blend(1.0, -1.0), &[], &[]),
        F::Length => vec![dot(a, a).sqrt()],
        F::Normalize => scaled(dot(a, a).sqrt().recip()),
        F::FaceForward => scaled(if dot(b, c) < 0.0 { 1.0 } else { -1.0 }),
        F::Reflect => blend(1.0, -2.0 * dot(a, b)),
        F::Refract => match 1.0 - c[0] * c[0] * (1.0 - dot(a, b).powi(2)) {
            k if k < 0.0 => scaled(0.0),
            k => blend(c[0], -(c[0] * dot(a, b) + k.sqrt())),
        },
        _ => vec![determinant(a)],
    }
}

fn determinant(matrix: &[f64]) -> f64 {
    let size = matrix.len().isqrt();
    let cofactor = |row: usize| {
        let minor: Vec<f64> = (size..matrix.len()).filter(|at| at % size != row).map(|at| matrix[at]).collect();
        matrix[row] * determinant(&minor) * if row.is_multiple_of(2) { 1.0 } else { -1.0 }
    };
    if size == 0 { 1.0 } else { (0..size).map(cofactor).sum() }
}

/// Computes the functions that put several small numbers in one word, or take them out.
fn packing(function: F, a: &[Number], b: &[Number], out: &mut Vec<Number>) -> Option<()> {
    let pack = |field: &dyn Fn(Number) -> u64| {
        let bits = 32 / a.len() as u64;
        a.iter().rev().fold(0, |word, &number| word << bits | field(number) & mask(bits))
    };
    let normalized = |low: f64, scale: f64| pack(&|a| (0.5 + scale * float(a).clamp(low, 1.0)).floor() as i64 as u64);
    let fields = |word: Number, bits: u32, signed: bool| {
        (0..32 / bits).map(move |index| {
            let top = word << (64 - bits * (index + 1));
            if signed { top as i64 >> (64 - bits) } else { (top >> (64 - bits)) as i64 }
        })
    };
    let scaled = |bits, signed, scale: f64| {
        fields(a[0], bits, signed).map(move |field| (field as f64 / scale).max(-1.0).to_bits())
    };
    let dot = |signed| fields(a[0], 8, signed).zip(fields(b[0], 8, signed)).map(|(a, b)| a * b).sum::<i64>() as u64;
    match function {
        F::Pack4x8snorm => out.push(normalized(-1.0, 127.0)),
        F::Pack4x8unorm => out.push(normalized(0.0, 255.0)),
        F::Pack2x16snorm => out.push(normalized(-1.0, 32767.0)),
        F::Pack2x16unorm => out.push(normalized(0.0, 65535.0)),
        F::Pack2x16float => out.push(pack(&|a| f16::from_f64(float(a)).to_bits().into())),
        F::Pack4xI8 | F::Pack4xU8 => out.push(pack(&|a| a)),
        F::Pack4xI8Clamp => out.push(pack(&|a| (a as i64).clamp(-128, 127) as u64)),
        F::Pack4xU8Clamp => out.push(pack(&|a| a.min(255))),
        F::Unpack4x8snorm => out.extend(scaled(8, true, 127.0)),
        F::Unpack4x8unorm => out.extend(scaled(8, false, 255.0)),
        F::Unpack2x16snorm => out.extend(scaled(16, true, 32767.0)),
        F::Unpack2x16unorm => out.extend(scaled(16, false, 65535.0)),
        F::Unpack2x16float => {
            out.extend(fields(a[0], 16, false).map(|bits| f16::from_bits(bits as u16).to_f64().to_bits()))
        }
        F::Unpack4xI8 | F::Unpack4xU8 => {
            out.extend(fields(a[0], 8, function == F::Unpack4xI8).map(|field| field as u64))
        }
        F::Dot4I8Packed | F::Dot4U8Packed => out.push(dot(function == F::Dot4I8Packed)),
        _ => return None,
    }
    Some(())
}
