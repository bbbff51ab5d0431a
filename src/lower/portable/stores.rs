//! Stores at a computed index, where FXC has no instruction for one.

use naga::{BinaryOperator, Expression, Literal, Scalar, Statement, TypeInner};

use super::rewriter::{Rewriter, Step};
use crate::lower::builder::Value;

/// `v[i] = x` becomes a `select` of the whole vector.
pub fn select_component(it: &mut Rewriter, statement: &Statement) -> Option<()> {
    let Statement::Store { pointer, value } = *statement else { return None };
    let vector = it.base_of(pointer)?;
    let TypeInner::Vector { size, .. } = it.content_of(vector) else { return None };
    let index = match *it.expression(pointer) {
        Expression::Access { index, .. } => it.add(Expression::As { expr: index, target: Scalar::U32 }),
        Expression::AccessIndex { index, .. } if computed_column(it, vector).is_some() => word(it, index),
        _ => return None,
    };
    let components = (0..size as u32).map(|position| word(it, position)).collect();
    let ty = it.intern(TypeInner::Vector { size, scalar: Scalar::U32 });
    let (positions, index) =
        (it.add(Expression::Compose { ty, components }), it.add(Expression::Splat { size, value: index }));
    let (condition, accept) =
        (it.binary(BinaryOperator::Equal, positions, index), it.add(Expression::Splat { size, value }));
    store_if(it, vector, accept, condition);
    Some(())
}

/// `m[i] = column` becomes a `select` for each column.
pub fn select_column(it: &mut Rewriter, statement: &Statement) -> Option<()> {
    let Statement::Store { pointer, value } = *statement else { return None };
    let (matrix, columns, index) = computed_column(it, pointer)?;
    let index = it.add(Expression::As { expr: index, target: Scalar::U32 });
    for position in 0..columns {
        let (column, position) = (it.member(matrix, position), word(it, position));
        let condition = it.binary(BinaryOperator::Equal, index, position);
        store_if(it, column, value, condition);
    }
    Some(())
}

/// `s.list[i] = x` changes a copy of the array, and stores that.
pub fn copy_array_member(it: &mut Rewriter, statement: &Statement) -> Option<()> {
    let Statement::Store { pointer, value } = *statement else { return None };
    let (_, steps) = it.path_to(pointer);
    let mut bases: Vec<_> = std::iter::successors(it.base_of(pointer), |&part| it.base_of(part)).collect();
    bases.reverse();
    let first_struct = bases.iter().position(|&base| matches!(it.content_of(base), TypeInner::Struct { .. }))?;
    let at = (first_struct..steps.len()).find(|&at| matches!(steps[at], Step::Computed(_)))?;
    let before = it.load(bases[at]);
    let copy = it.spill("elements", before);
    let inner = Statement::Store { pointer: it.follow(copy, &steps[at..]), value };
    copy_array_member(it, &inner).unwrap_or_else(|| it.push(inner));
    let after = it.load(copy);
    it.store(bases[at], after);
    Some(())
}

/// Returns the matrix, its number of columns, and the index.
fn computed_column(it: &Rewriter, pointer: Value) -> Option<(Value, u32, Value)> {
    let Expression::Access { base, index } = *it.expression(pointer) else { return None };
    let TypeInner::Matrix { columns, .. } = it.content_of(base) else { return None };
    Some((base, columns as u32, index))
}

fn store_if(it: &mut Rewriter, pointer: Value, accept: Value, condition: Value) {
    let reject = it.load(pointer);
    let value = it.add(Expression::Select { condition, accept, reject });
    it.store(pointer, value);
}

fn word(it: &mut Rewriter, word: u32) -> Value {
    it.add(Expression::Literal(Literal::U32(word)))
}
