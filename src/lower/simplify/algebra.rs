//! Folds one expression whose operands are folded already. Floats are left to the device.

use naga::{BinaryOperator as Op, Expression, Handle, Literal, MathFunction, Scalar, Type, TypeInner, UnaryOperator};

use super::values::Values;
use crate::lower::builder::Value;
use crate::lower::portable::operands;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Bool(bool),
    U32(u32),
    I32(i32),
}

use Constant::{Bool, I32, U32};

impl Values<'_> {
    pub fn constant(&self, value: Value) -> Option<Constant> {
        let expression = match self.get(value) {
            Expression::Constant(constant) => &self.module.global_expressions[self.module.constants[*constant].init],
            other => other,
        };
        match *expression {
            Expression::Literal(Literal::Bool(value)) => Some(Bool(value)),
            Expression::Literal(Literal::U32(value)) => Some(U32(value)),
            Expression::Literal(Literal::I32(value)) => Some(I32(value)),
            _ => None,
        }
    }

    pub fn literal(&mut self, constant: Constant) -> Value {
        self.add_unfolded(Expression::Literal(match constant {
            Bool(value) => Literal::Bool(value),
            U32(value) => Literal::U32(value),
            I32(value) => Literal::I32(value),
        }))
    }

    pub fn fold(&mut self, expression: &Expression) -> Option<Value> {
        let folded = match *expression {
            Expression::ZeroValue(ty) => return self.zero_scalar(&self.module.types[ty].inner),
            Expression::Compose { ty, ref components } => return self.compose(ty, components),
            Expression::AccessIndex { base, index } => return self.member(base, index),
            Expression::Access { base, index } => match self.constant(index)? {
                U32(index) => Some(self.part(base, &[index])),
                _ => None,
            },
            Expression::Binary { op, left, right } => self.binary(op, left, right),
            Expression::Unary { op, expr } => self.unary(op, expr),
            Expression::Select { condition, accept, reject } => self.select(condition, accept, reject),
            Expression::Math { fun, arg, arg1: Some(other), .. } => self.extreme(fun, arg, other),
            Expression::As { expr, target: Scalar::U32 } => match self.constant(expr) {
                Some(Bool(value)) => Some(self.literal(U32(value.into()))),
                _ => None,
            },
            Expression::Bitcast { expr, ty } => self.bitcast(expr, ty),
            Expression::Math { .. } | Expression::As { .. } => None,
            _ => return None,
        };
        folded.or_else(|| self.hidden_from_compilers(expression))
    }

    /// WGSL refuses a constant expression that overflows or is infinite. So one operand goes through a variable.
    fn hidden_from_compilers(&mut self, expression: &Expression) -> Option<Value> {
        let mut expression = expression.clone();
        let mut operands = operands::of_expression(&mut expression);
        if !operands.iter().all(|operand| self.is_constant(**operand)) {
            return None;
        }
        let ty = Type { name: None, inner: self.type_of(*operands[0]) };
        let variable = self.declare(Some("constant".into()), self.module.types.get(&ty)?, Some(*operands[0]));
        let pointer = self.add(Expression::LocalVariable(variable));
        *operands[0] = self.add(Expression::Load { pointer });
        Some(self.add(expression))
    }

    pub fn is_constant(&self, value: Value) -> bool {
        match self.get(value) {
            Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_) => true,
            Expression::Compose { components, .. } => components.iter().all(|&part| self.is_constant(part)),
            Expression::Splat { value, .. } => self.is_constant(*value),
            _ => false,
        }
    }

    fn is_zero(&self, value: Value) -> bool {
        match *self.get(value) {
            Expression::ZeroValue(_) => true,
            Expression::Literal(Literal::F32(value)) => value.to_bits() == 0,
            _ => matches!(self.constant(value), Some(Bool(false) | U32(0) | I32(0))),
        }
    }

    fn zero_scalar(&mut self, ty: &TypeInner) -> Option<Value> {
        let TypeInner::Scalar(scalar) = *ty else { return None };
        Some(self.add_unfolded(Expression::Literal(Literal::zero(scalar)?)))
    }

    /// Returns the type of a part that has parts of its own.
    pub fn composite_part(&self, whole: Handle<Type>, index: u32) -> Option<Handle<Type>> {
        match self.module.types[whole].inner {
            TypeInner::Array { base, .. } => Some(base),
            TypeInner::Struct { ref members, .. } => Some(members[index as usize].ty),
            TypeInner::Matrix { rows: size, scalar, .. } => {
                self.module.types.get(&Type { name: None, inner: TypeInner::Vector { size, scalar } })
            }
            _ => None,
        }
    }

    fn member(&mut self, base: Value, index: u32) -> Option<Value> {
        match *self.get(base) {
            Expression::Splat { value, .. } => Some(value),
            Expression::ZeroValue(ty) => match self.composite_part(ty, index) {
                Some(part) => Some(self.add(Expression::ZeroValue(part))),
                None => self.zero_scalar(&TypeInner::Scalar(self.module.types[ty].inner.scalar()?)),
            },
            // A vector may be made of shorter ones.
            Expression::Compose { ty, ref components } => match self.module.types[ty].inner {
                TypeInner::Vector { size, .. } if size as usize != components.len() => None,
                _ => components.get(index as usize).copied(),
            },
            _ => None,
        }
    }

    fn compose(&mut self, ty: Handle<Type>, components: &[Value]) -> Option<Value> {
        if components.iter().all(|&part| self.is_zero(part)) {
            return Some(self.add(Expression::ZeroValue(ty)));
        }
        let &Expression::AccessIndex { base, .. } = self.get(components[0]) else { return None };
        let is_its_part = |(index, &part): (u32, &Value)| *self.get(part) == Expression::AccessIndex { base, index };
        let is_whole = (0..).zip(components).all(is_its_part) && self.has_type(base, ty);
        is_whole.then_some(base)
    }

    fn binary(&mut self, op: Op, left: Value, right: Value) -> Option<Value> {
        let (a, b) = (self.constant(left), self.constant(right));
        if let Some(result) = a.zip(b).and_then(|(a, b)| calculate(op, a, b)) {
            return Some(self.literal(result));
        }
        match (op, a, b) {
            (Op::Add | Op::InclusiveOr | Op::ExclusiveOr, Some(U32(0) | I32(0)), _)
            | (Op::InclusiveOr | Op::LogicalOr, Some(Bool(false)), _)
            | (Op::And | Op::LogicalAnd, Some(Bool(true) | U32(u32::MAX)), _)
            | (Op::Multiply, Some(U32(1)), _) => Some(right),
            (
                Op::Add | Op::Subtract | Op::InclusiveOr | Op::ExclusiveOr | Op::ShiftLeft | Op::ShiftRight,
                _,
                Some(U32(0)),
            )
            | (Op::InclusiveOr | Op::LogicalOr, _, Some(Bool(false)))
            | (Op::And | Op::LogicalAnd, _, Some(Bool(true) | U32(u32::MAX)))
            | (Op::Multiply | Op::Divide, _, Some(U32(1))) => Some(left),
            (Op::And | Op::LogicalAnd, Some(Bool(false)), _)
            | (Op::InclusiveOr | Op::LogicalOr, Some(Bool(true)), _) => Some(left),
            (Op::And | Op::LogicalAnd, _, Some(Bool(false)))
            | (Op::InclusiveOr | Op::LogicalOr, _, Some(Bool(true))) => Some(right),
            (Op::Equal, ..) if left == right && self.type_of(left) == TypeInner::Scalar(Scalar::U32) => {
                Some(self.literal(Bool(true)))
            }
            (Op::Less, _, Some(U32(0))) => Some(self.literal(Bool(false))),
            (Op::GreaterEqual, _, Some(U32(0))) => Some(self.literal(Bool(true))),
            (Op::Multiply | Op::And | Op::ShiftLeft | Op::ShiftRight, Some(U32(0)), _) => self.zero_like(right),
            (Op::Multiply | Op::And, _, Some(U32(0))) | (Op::Modulo, _, Some(U32(1))) => self.zero_like(left),
            (Op::ShiftLeft | Op::ShiftRight, _, Some(U32(shift @ 32..)))
                if self.type_of(left).scalar_width() == Some(4) =>
            {
                let right = self.literal(U32(shift % 32));
                Some(self.add(Expression::Binary { op, left, right }))
            }
            _ => None,
        }
    }

    fn zero_like(&mut self, value: Value) -> Option<Value> {
        let ty = self.type_of(value);
        self.zero_scalar(&ty)
    }

    fn unary(&mut self, op: UnaryOperator, value: Value) -> Option<Value> {
        match (op, self.constant(value), self.get(value).clone()) {
            (UnaryOperator::LogicalNot, Some(Bool(value)), _) => Some(self.literal(Bool(!value))),
            (UnaryOperator::BitwiseNot, Some(U32(value)), _) => Some(self.literal(U32(!value))),
            (UnaryOperator::LogicalNot, _, Expression::Unary { op: UnaryOperator::LogicalNot, expr }) => Some(expr),
            (UnaryOperator::LogicalNot, _, Expression::Binary { op, left, right }) => {
                let pairs = [[Op::Less, Op::GreaterEqual], [Op::Greater, Op::LessEqual], [Op::Equal, Op::NotEqual]];
                let op = pairs.iter().find(|pair| pair.contains(&op))?.iter().copied().find(|&other| other != op)?;
                // A NaN is neither less nor greater.
                let is_ordered = self.type_of(left).scalar_kind() != Some(naga::ScalarKind::Float);
                is_ordered.then(|| self.add(Expression::Binary { op, left, right }))
            }
            _ => None,
        }
    }

    fn select(&mut self, condition: Value, accept: Value, reject: Value) -> Option<Value> {
        match [condition, accept, reject].map(|value| self.constant(value)) {
            [Some(Bool(taken)), ..] => Some(if taken { accept } else { reject }),
            [_, a, b] if accept == reject || a.is_some() && a == b => Some(accept),
            [_, _, Some(Bool(false))] => {
                Some(self.add(Expression::Binary { op: Op::And, left: condition, right: accept }))
            }
            [_, Some(Bool(true)), _] => {
                Some(self.add(Expression::Binary { op: Op::InclusiveOr, left: condition, right: reject }))
            }
            [_, Some(Bool(false)), _] | [_, _, Some(Bool(true))] => {
                let opposite = self.add(Expression::Unary { op: UnaryOperator::LogicalNot, expr: condition });
                self.select(opposite, reject, accept)
            }
            _ => None,
        }
    }

    fn extreme(&mut self, function: MathFunction, left: Value, right: Value) -> Option<Value> {
        match (function, self.constant(left), self.constant(right)) {
            (MathFunction::Min, Some(U32(a)), Some(U32(b))) => Some(if a < b { left } else { right }),
            (MathFunction::Max, Some(U32(a)), Some(U32(b))) => Some(if a > b { left } else { right }),
            (MathFunction::Max, Some(U32(0)), _) | (MathFunction::Min, Some(U32(u32::MAX)), _) => Some(right),
            (MathFunction::Max, _, Some(U32(0))) | (MathFunction::Min, _, Some(U32(u32::MAX))) => Some(left),
            _ => None,
        }
    }

    fn bitcast(&mut self, value: Value, ty: Handle<Type>) -> Option<Value> {
        let target = &self.module.types[ty].inner;
        let bits = match (self.constant(value), self.get(value)) {
            (Some(U32(bits)), _) => bits,
            (Some(I32(bits)), _) => bits as u32,
            (_, Expression::Literal(Literal::F32(value))) => value.to_bits(),
            (_, &Expression::Bitcast { expr, .. }) => return (self.type_of(expr) == *target).then_some(expr),
            _ => return None,
        };
        // Writers and compilers disagree on how the other floats are spelled.
        let is_ordinary = bits == 0 || (1e-30..1e30).contains(&f32::from_bits(bits).abs());
        let literal = match *target {
            TypeInner::Scalar(Scalar::U32) => Literal::U32(bits),
            TypeInner::Scalar(Scalar::I32) => Literal::I32(bits as i32),
            TypeInner::Scalar(Scalar::F32) if is_ordinary => Literal::F32(f32::from_bits(bits)),
            _ => return None,
        };
        Some(self.add_unfolded(Expression::Literal(literal)))
    }
}

fn calculate(op: Op, a: Constant, b: Constant) -> Option<Constant> {
    Some(match (a, b) {
        (U32(a), U32(b)) => match op {
            Op::Add => U32(a.wrapping_add(b)),
            Op::Subtract => U32(a.wrapping_sub(b)),
            Op::Multiply => U32(a.wrapping_mul(b)),
            Op::Divide => U32(a.checked_div(b)?),
            Op::Modulo => U32(a.checked_rem(b)?),
            Op::And => U32(a & b),
            Op::InclusiveOr => U32(a | b),
            Op::ExclusiveOr => U32(a ^ b),
            Op::ShiftLeft => U32(a.wrapping_shl(b)),
            Op::ShiftRight => U32(a.wrapping_shr(b)),
            Op::Equal => Bool(a == b),
            Op::NotEqual => Bool(a != b),
            Op::Less => Bool(a < b),
            Op::LessEqual => Bool(a <= b),
            Op::Greater => Bool(a > b),
            Op::GreaterEqual => Bool(a >= b),
            Op::LogicalAnd | Op::LogicalOr => return None,
        },
        (I32(a), U32(b)) if op == Op::ShiftRight => I32(a.wrapping_shr(b)),
        _ => return None,
    })
}
