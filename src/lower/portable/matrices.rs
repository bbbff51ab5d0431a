//! Matrices of two rows in structs, which naga's HLSL splits into their columns.
//!
//! Its helpers that store to such a matrix take their target by value, so the store is lost. In arrays, it casts
//! between a matrix and a struct of columns, which Slang refuses, and forgets the cast unless it reads a variable.
//! A column with a constant index is always right, so these rules use only that.

use naga::{ArraySize, Expression, Statement, TypeInner, VectorSize};

use super::rewriter::Rewriter;
use crate::lower::builder::Value;

pub fn store_by_columns(it: &mut Rewriter, statement: &Statement) -> Option<()> {
    let Statement::Store { pointer, value } = *statement else { return None };
    is_split(it, pointer).then(|| store_columns(it, pointer, value))
}

/// Reads a member that is an array of such matrices, or part of it, by columns.
pub fn read_by_columns(it: &mut Rewriter, expression: &Expression) -> Option<Value> {
    let whole = match *expression {
        Expression::Load { pointer } if is_split(it, pointer) && is_in_array(it, pointer) => pointer,
        Expression::AccessIndex { base, index } => match (it.type_of(base), it.expression(base)) {
            (TypeInner::Struct { members, .. }, _) if is_array_of_them(it, members[index as usize].ty) => {
                it.member(base, index)
            }
            // With this, compaction drops the columns that were gathered and aren't read.
            (ty, Expression::Compose { components, .. }) if has_two_rows(it, ty) => {
                return Some(components[index as usize]);
            }
            _ => return None,
        },
        _ => return None,
    };
    Some(gather_columns(it, whole))
}

fn has_two_rows(it: &Rewriter, ty: &TypeInner) -> bool {
    match *ty {
        TypeInner::Matrix { rows, .. } => rows == VectorSize::Bi,
        TypeInner::Array { base, .. } => has_two_rows(it, &it.module.types[base].inner),
        _ => false,
    }
}

fn is_array_of_them(it: &Rewriter, ty: naga::Handle<naga::Type>) -> bool {
    let ty = &it.module.types[ty].inner;
    matches!(ty, TypeInner::Array { .. }) && has_two_rows(it, ty)
}

/// Says whether this points to such a matrix, or an array of them, within a struct.
fn is_split(it: &Rewriter, pointer: Value) -> bool {
    let is_in_struct = |base| matches!(it.content_of(base), TypeInner::Struct { .. }) || is_split(it, base);
    has_two_rows(it, &it.content_of(pointer)) && it.base_of(pointer).is_some_and(is_in_struct)
}

fn is_in_array(it: &Rewriter, pointer: Value) -> bool {
    let is_array = |value| matches!(it.content_of(value), TypeInner::Array { .. });
    is_array(pointer) || it.base_of(pointer).is_some_and(is_array)
}

/// Returns the number of elements or columns, and `None` for a column.
fn part_count(it: &Rewriter, value: Value) -> Option<u32> {
    match it.content_of(value) {
        TypeInner::Matrix { columns, .. } => Some(columns as u32),
        TypeInner::Array { size: ArraySize::Constant(count), .. } => Some(count.get()),
        _ => None,
    }
}

fn store_columns(it: &mut Rewriter, pointer: Value, value: Value) {
    let Some(count) = part_count(it, pointer) else { return it.store(pointer, value) };
    for index in 0..count {
        let (pointer, value) = (it.member(pointer, index), it.member(value, index));
        store_columns(it, pointer, value);
    }
}

fn gather_columns(it: &mut Rewriter, whole: Value) -> Value {
    let Some(count) = part_count(it, whole) else { return if it.is_pointer(whole) { it.load(whole) } else { whole } };
    let parts = (0..count).map(|index| {
        let part = it.member(whole, index);
        gather_columns(it, part)
    });
    let components = parts.collect();
    let ty = it.content_handle(whole);
    it.add(Expression::Compose { ty, components })
}
