//! Large numbers, and those near a function's own constants, where clamps and stand-ins for infinity show.

use std::collections::HashSet;

use fastrand::Rng;
use naga::{Expression, Literal};

use crate::check::library::Function;
use crate::check::{Element, Scalar};

/// A table's entries would otherwise crowd out the rest.
const MAX_CONSTANTS: usize = 48;

/// Floats from here on are taken for deliberate stand-ins for infinity, which data never reaches.
const HUGE: f64 = 1e30;

/// These are powers of two. An integer type takes only those that leave room for sums, since wrapping breaks most laws.
const EXPONENTS: [u32; 7] = [8, 12, 15, 20, 24, 40, 56];

/// This is a number that isn't yet of any scalar type.
#[derive(Clone, Copy, PartialEq)]
pub enum Constant {
    Integer(i128),
    Float(f64),
}

impl From<i128> for Constant {
    fn from(value: i128) -> Self {
        Self::Integer(value)
    }
}

impl Constant {
    fn of_literal(literal: Literal) -> Option<Self> {
        Some(match literal {
            Literal::F64(value) | Literal::AbstractFloat(value) => Self::Float(value),
            Literal::F32(value) => Self::Float(value.into()),
            Literal::F16(value) => Self::Float(value.to_f64()),
            Literal::U32(value) => Self::Integer(value.into()),
            Literal::I32(value) => Self::Integer(value.into()),
            Literal::U64(value) => Self::Integer(value.into()),
            Literal::I64(value) | Literal::AbstractInt(value) => Self::Integer(value.into()),
            Literal::U16(_) | Literal::I16(_) | Literal::Bool(_) => return None,
        })
    }

    /// Returns `None` if the type has no ordinary value near it.
    pub fn as_bits(self, scalar: Scalar) -> Option<u64> {
        match self {
            Self::Float(value) if scalar.is_float() => {
                Some(scalar.of_float(value)).filter(|&bits| scalar.float(bits).abs() < HUGE)
            }
            Self::Float(value) => scalar.of_integer(value as i128),
            Self::Integer(value) if scalar.is_float() => Self::Float(value as f64).as_bits(scalar),
            Self::Integer(value) => scalar.of_integer(value),
        }
    }

    /// Returns the number itself, one on either side of it, and its opposite.
    fn neighbours(self) -> [Self; 4] {
        match self {
            Self::Integer(value) => [value, value - 1, value + 1, -value].map(Self::Integer),
            Self::Float(value) if value.abs() >= HUGE => [self; 4],
            Self::Float(value) => [value, value * 0.875, value * 1.125, -value].map(Self::Float),
        }
    }
}

pub struct Large {
    constants: Vec<Constant>,
}

impl Large {
    /// Takes the constants of these functions and of all that they call.
    pub fn of_functions<'a>(functions: impl IntoIterator<Item = &'a Function>) -> Self {
        let mut constants = Vec::new();
        for function in functions {
            let module = &function.library.module;
            let (mut callees, mut globals) = (HashSet::new(), HashSet::new());
            let expressions = |handle: naga::Handle<naga::Function>| {
                module.functions[handle].expressions.iter().map(|(_, it)| (it, false)).rev()
            };
            let mut waiting: Vec<_> = expressions(function.handle).collect();
            while let Some((expression, is_global)) = waiting.pop().filter(|_| constants.len() < MAX_CONSTANTS) {
                let parts = match *expression {
                    Expression::Literal(literal) => {
                        let constant = Constant::of_literal(literal).filter(|it| !constants.contains(it));
                        constants.extend(constant);
                        continue;
                    }
                    Expression::CallResult(callee) if callees.insert(callee) => {
                        waiting.extend(expressions(callee));
                        continue;
                    }
                    Expression::Constant(constant) => std::slice::from_ref(&module.constants[constant].init),
                    Expression::Compose { ref components, .. } if is_global => components,
                    Expression::Splat { ref value, .. } if is_global => std::slice::from_ref(value),
                    _ => continue,
                };
                let unseen = parts.iter().filter(|&&part| globals.insert(part));
                waiting.extend(unseen.map(|&part| (&module.global_expressions[part], true)));
            }
        }
        Self { constants }
    }

    /// Takes the leaves of a value as the constants.
    pub fn of_value(element: &Element, bits: &[u64]) -> Self {
        let constant = |(scalar, &bits): (Scalar, _)| match scalar.is_float() {
            true => Constant::Float(scalar.float(bits)),
            false => Constant::Integer(scalar.integer(bits)),
        };
        let mut constants: Vec<_> = element.scalars().zip(bits).map(constant).collect();
        constants.dedup();
        Self { constants }
    }

    pub fn constants(&self) -> &[Constant] {
        &self.constants
    }

    /// Returns `None` if the number that it drew doesn't fit the type.
    pub fn choose(&self, scalar: Scalar, random: &mut Rng) -> Option<u64> {
        let power = Constant::Integer(1 << random.choice(EXPONENTS)?);
        let centre = random.choice(&self.constants).filter(|_| random.bool()).map_or(power, |&constant| constant);
        random.choice(centre.neighbours())?.as_bits(scalar)
    }
}
