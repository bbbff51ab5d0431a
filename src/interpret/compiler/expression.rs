//! Expressions to instructions.

use naga::{Arena, BinaryOperator, Expression, Handle, MathFunction, RelationalFunction, Scalar, TypeInner};

use super::Compiler;
use crate::interpret::Fault;
use crate::interpret::code::{Instruction, Place};
use crate::interpret::number::literal;

type Value = Handle<Expression>;

impl<'a> Compiler<'a> {
    /// Compiles the expression where it is first met, which is at its `Emit` if it has one.
    pub(super) fn place(&mut self, value: Value) -> Result<Place, Fault> {
        if let Some(place) = self.places[value.index()] {
            return Ok(place);
        }
        let place = match self.function.expressions[value] {
            Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_) => {
                self.constant(&self.function.expressions, value)?
            }
            Expression::FunctionArgument(position) => self.entry.arguments[position as usize],
            Expression::LocalVariable(variable) => self.numbers(&[self.variables[variable.index()].start as u64])?,
            Expression::AccessIndex { base, index } => self.member(base, index as usize)?,
            _ => {
                let to = self.allocate(self.len(self.type_of(value)))?;
                self.compute(value, to)?;
                to
            }
        };
        self.places[value.index()] = Some(place);
        Ok(place)
    }

    /// naga has folded constant expressions down to these forms.
    pub(super) fn constant(&mut self, arena: &Arena<Expression>, value: Value) -> Result<Place, Fault> {
        let parts = match arena[value] {
            Expression::Literal(value) => return self.numbers(&[literal(value)]),
            Expression::ZeroValue(ty) => return self.allocate(self.len_of(ty)),
            Expression::Constant(constant) => {
                return self.constant(&self.module.global_expressions, self.module.constants[constant].init);
            }
            Expression::Compose { ref components, .. } => components.clone(),
            Expression::Splat { size, value } => vec![value; size as usize],
            _ => return Err(self.unsupported()),
        };
        let mut numbers = Vec::new();
        for part in parts {
            let place = self.constant(arena, part)?;
            numbers.extend(self.code.slots.drain(place.start..));
        }
        self.numbers(&numbers)
    }

    fn compute(&mut self, value: Value, to: Place) -> Result<(), Fault> {
        let result = self.type_of(value).scalar();
        let instruction = match self.function.expressions[value] {
            Expression::Compose { ref components, .. } => {
                let parts = components.iter().map(|&part| self.place(part)).collect::<Result<Vec<_>, _>>()?;
                return self.gather(to, parts);
            }
            Expression::Splat { size, value } => {
                let part = self.place(value)?;
                return self.gather(to, vec![part; size as usize]);
            }
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.place(vector)?;
                return self
                    .gather(to, pattern[..size as usize].iter().map(|&component| vector.part(component as usize, 1)));
            }
            Expression::Math { fun: MathFunction::Transpose, arg, .. } => {
                let (matrix, (rows, columns)) = (self.place(arg)?, self.items(self.type_of(arg)));
                return self.gather(to, (0..to.len).map(|at| matrix.part(at % columns * rows + at / columns, 1)));
            }
            Expression::Access { base, index } => {
                let (whole, index) = (self.place(base)?, self.place(index)?.start);
                match self.pointee(base) {
                    Some(pointee) => {
                        let (stride, count) = self.items(&pointee);
                        Instruction::Offset { to: to.start, pointer: whole.start, index, stride, count }
                    }
                    None => {
                        let (stride, count) = self.items(self.type_of(base));
                        let (pointer, item) = (self.numbers(&[whole.start as u64])?.start, self.allocate(1)?.start);
                        self.push(Instruction::Offset { to: item, pointer, index, stride, count });
                        Instruction::Load { to, pointer: item }
                    }
                }
            }
            Expression::Load { pointer } => Instruction::Load { to, pointer: self.place(pointer)?.start },
            Expression::Unary { op, expr } => {
                Instruction::Unary { op, scalar: self.scalar(expr), to, a: self.place(expr)? }
            }
            Expression::Binary { op, left, right } => {
                let (scalar, a, b) = (self.scalar(left), self.place(left)?, self.place(right)?);
                match (op, self.type_of(left), self.type_of(right)) {
                    (
                        BinaryOperator::Multiply,
                        &TypeInner::Matrix { columns: inner, .. },
                        TypeInner::Matrix { .. } | TypeInner::Vector { .. },
                    )
                    | (BinaryOperator::Multiply, &TypeInner::Vector { size: inner, .. }, TypeInner::Matrix { .. }) => {
                        Instruction::MatrixProduct { scalar, inner: inner as usize, to, a, b }
                    }
                    _ => Instruction::Binary { op, scalar, result: self.scalar(value), to, a, b },
                }
            }
            Expression::Select { condition, accept, reject } => Instruction::Select {
                to,
                condition: self.place(condition)?,
                accept: self.place(accept)?,
                reject: self.place(reject)?,
            },
            Expression::Relational { fun: fun @ (RelationalFunction::All | RelationalFunction::Any), argument } => {
                let op = if fun == RelationalFunction::All { BinaryOperator::And } else { BinaryOperator::InclusiveOr };
                let vector = self.place(argument)?;
                for at in 0..vector.len {
                    let (a, b) = (if at == 0 { vector.part(0, 1) } else { to }, vector.part(at, 1));
                    self.push(Instruction::Binary { op, scalar: Scalar::BOOL, result: Scalar::BOOL, to, a, b });
                }
                return Ok(());
            }
            Expression::Math { fun, arg, arg1, arg2, arg3 } => {
                let mut arguments = Box::new([Place::default(); 4]);
                for (place, argument) in arguments.iter_mut().zip([Some(arg), arg1, arg2, arg3].into_iter().flatten()) {
                    *place = self.place(argument)?;
                }
                Instruction::Math { function: fun, scalar: self.scalar(arg), result, to, arguments }
            }
            Expression::As { expr, target } => {
                Instruction::Convert { scalar: self.scalar(expr), result: target, to, a: self.place(expr)? }
            }
            Expression::Bitcast { expr, .. } => {
                Instruction::Bitcast { scalar: self.scalar(expr), result: self.scalar(value), to, a: self.place(expr)? }
            }
            _ => return Err(self.unsupported()),
        };
        self.push(instruction);
        Ok(())
    }

    /// A part of a value needs no copy, because values never change.
    fn member(&mut self, base: Value, index: usize) -> Result<Place, Fault> {
        let (whole, pointee) = (self.place(base)?, self.pointee(base));
        let (offset, len) = match pointee.as_ref().unwrap_or(self.type_of(base)) {
            TypeInner::Struct { members, .. } => {
                (members[..index].iter().map(|member| self.len_of(member.ty)).sum(), self.len_of(members[index].ty))
            }
            other => (self.items(other).0 * index, self.items(other).0),
        };
        if pointee.is_none() {
            return Ok(whole.part(offset, len));
        }
        let (to, b) = (self.allocate(1)?, self.numbers(&[offset as u64])?);
        self.push(Instruction::Binary {
            op: BinaryOperator::Add,
            scalar: Scalar::U64,
            result: Scalar::U64,
            to,
            a: whole,
            b,
        });
        Ok(to)
    }

    fn gather(&mut self, to: Place, parts: impl IntoIterator<Item = Place>) -> Result<(), Fault> {
        let mut offset = 0;
        for from in parts {
            self.push(Instruction::Copy { to: to.part(offset, from.len), from });
            offset += from.len;
        }
        Ok(())
    }

    /// The slots in each item of a vector, matrix or array, and how many items it has.
    fn items(&self, ty: &TypeInner) -> (usize, usize) {
        let stride = match *ty {
            TypeInner::Matrix { rows, .. } => rows as usize,
            TypeInner::Array { base, .. } => self.len_of(base),
            _ => 1,
        };
        (stride, self.len(ty) / stride)
    }

    fn pointee(&self, value: Value) -> Option<TypeInner> {
        Some(self.type_of(value).pointer_base_type()?.inner_with(&self.module.types).clone())
    }

    fn type_of(&self, value: Value) -> &'a TypeInner {
        self.info[value].ty.inner_with(&self.module.types)
    }

    fn scalar(&self, value: Value) -> Scalar {
        self.type_of(value).scalar().expect("naga has validated the operands")
    }
}
