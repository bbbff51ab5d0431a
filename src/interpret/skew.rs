//! Imitates a device whose float arithmetic is as far off as WGSL allows.

use naga::{BinaryOperator, MathFunction as F, Scalar, ScalarKind};

use super::Invocation;
use super::code::Instruction;
use super::number::{float, narrow};

/// This is the greatest error of a result that rounds, in units of the last place.
const ROUNDINGS: f64 = 8.0;

/// It chooses each instruction's error. Two that differ only in `sign` err in opposite directions throughout.
#[derive(Clone, Copy)]
pub struct Skew {
    pub seed: u64,
    pub sign: f64,
}

impl Invocation<'_> {
    /// Adds an error to the result that the instruction at `position` has just given, unless that is exact.
    pub(super) fn add_error(&mut self, instruction: &Instruction, position: usize, Skew { seed, sign }: Skew) {
        let (to, scalar) = match *instruction {
            Instruction::Binary { to, result, .. }
            | Instruction::Convert { to, result, .. }
            | Instruction::Math { to, result: Some(result), .. }
            | Instruction::MatrixProduct { to, scalar: result, .. }
                if result.kind == ScalarKind::Float =>
            {
                (to, result)
            }
            _ => return,
        };
        let epsilon = match scalar.width {
            2 => half::f16::EPSILON.to_f64(),
            4 => f32::EPSILON.into(),
            _ => f64::EPSILON,
        };
        // Nothing shows whether an `f64` has rounded, but one with few digits hardly has.
        let coarse = if scalar.width == 8 { Scalar::F32 } else { scalar };
        let mut random = fastrand::Rng::with_seed(seed << 32 | position as u64);
        for slot in &mut self.slots[to.range()] {
            let value = float(*slot);
            let error = match *instruction {
                Instruction::Math { function, .. } if has_absolute_error(function) => {
                    2.0 * epsilon.sqrt() * value.abs().max(1.0)
                }
                Instruction::Math { function, .. } if has_relative_error(function) => epsilon.sqrt() * value.abs(),
                Instruction::Binary { op: BinaryOperator::Divide, .. } => ROUNDINGS * epsilon * value.abs(),
                _ if narrow(coarse, *slot) != *slot => ROUNDINGS * epsilon * value.abs(),
                _ => continue,
            };
            // Errors of one size would cancel in a difference or a quotient.
            let share = (0.5 + random.f64() / 2.0) * if random.bool() { sign } else { -sign };
            *slot = (value + share * error).to_bits();
        }
    }
}

fn has_absolute_error(function: F) -> bool {
    let circular = [F::Sin, F::Cos, F::Tan, F::Asin, F::Acos, F::Atan, F::Atan2];
    let logarithmic = [F::Sinh, F::Cosh, F::Tanh, F::Asinh, F::Acosh, F::Atanh, F::Log, F::Log2];
    circular.contains(&function) || logarithmic.contains(&function)
}

fn has_relative_error(function: F) -> bool {
    [F::Exp, F::Exp2, F::Pow, F::Sqrt, F::InverseSqrt, F::Length, F::Distance, F::Normalize].contains(&function)
}
