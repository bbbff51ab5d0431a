//! `frexp` and `modf`, whose results are structs.
//!
//! WGSL has no name for those structs, so naga writes a variable of one wrongly. Its HLSL narrows an `f64`, and Slang
//! refuses its `frexp`. So the structs become ordinary ones, and the functions are computed by their definitions.

use naga::common::wgsl::TypeContext;
use naga::proc::Layouter;
use naga::{
    BinaryOperator, Expression, Literal, MathFunction, Module, PredeclaredType, Scalar, StructMember, Type, TypeInner,
};

use super::polyfills;
use super::rewriter::Rewriter;
use crate::check::PREFIX;
use crate::lower::builder::Value;

/// Makes the structs ordinary. The module is invalid until [`compute`] has replaced the calls.
pub fn declare(module: &mut Module) {
    let is_result = |kind: &PredeclaredType| !matches!(kind, PredeclaredType::AtomicCompareExchangeWeakResult(_));
    let predeclared = &mut module.special_types.predeclared_types;
    let results: Vec<_> = predeclared.iter().filter(|(kind, _)| is_result(kind)).map(|(_, &ty)| ty).collect();
    predeclared.retain(|kind, _| !is_result(kind));
    for handle in results {
        let inner = module.types[handle].inner.clone();
        let TypeInner::Struct { members, .. } = &inner else { continue };
        let mut ty = Type { name: Some(name(module, members)), inner };
        // The user may have declared the very same struct.
        while module.types.get(&ty).is_some() {
            ty.name = ty.name.map(|name| name + "_result");
        }
        module.types.replace(handle, ty);
    }
}

fn name(module: &Module, members: &[StructMember]) -> String {
    let part = module.to_ctx().type_to_string(members[0].ty).replace('<', "_").replace('>', "");
    format!("{PREFIX}fract_and_{}_{part}", members[1].name.as_deref().unwrap_or_default())
}

pub fn compute(it: &mut Rewriter, expression: &Expression) -> Option<Value> {
    let Expression::Math { fun: fun @ (MathFunction::Modf | MathFunction::Frexp), arg, .. } = *expression else {
        return None;
    };
    let second = if fun == MathFunction::Modf { "whole" } else { "exp" };
    let (ty, members) = it.module.types.iter().rev().find_map(|(handle, ty)| {
        let TypeInner::Struct { members, .. } = &ty.inner else { return None };
        let is_result = members.len() == 2
            && members[1].name.as_deref() == Some(second)
            && it.module.types[members[0].ty].inner == *it.type_of(arg)
            && ty.name.as_ref()?.starts_with(&name(it.module, members));
        is_result.then_some((handle, members))
    })?;
    let target = it.module.types[members[1].ty].inner.scalar()?;
    let components = if fun == MathFunction::Modf {
        let whole = it.math(MathFunction::Trunc, arg, None);
        vec![it.binary(BinaryOperator::Subtract, arg, whole), whole]
    } else {
        let name = if it.scalar_of(arg) == Some(Scalar::F64) { "double_exponent" } else { "binary_exponent" };
        let exponent = polyfills::call_for_each(it, name, &[arg]);
        let negated = it.add(Expression::Unary { op: naga::UnaryOperator::Negate, expr: exponent });
        vec![it.math(MathFunction::Ldexp, arg, Some(negated)), it.add(Expression::As { expr: exponent, target })]
    };
    Some(it.add(Expression::Compose { ty, components }))
}

/// naga gives the exponent of an `f16` the type `i16`, which WGSL lacks and nothing else here has. It should be an `i32`.
pub fn widen_exponents(module: &mut Module) {
    if module.types.iter().all(|(_, ty)| ty.inner.scalar() != Some(Scalar::I16)) {
        return;
    }
    let mut layouts = Layouter::default();
    for (handle, mut ty) in module.types.iter().map(|(handle, ty)| (handle, ty.clone())).collect::<Vec<_>>() {
        match &mut ty.inner {
            TypeInner::Scalar(scalar @ Scalar::I16) | TypeInner::Vector { scalar: scalar @ Scalar::I16, .. } => {
                // As an alias, it differs from the `i32` that is there already, until aliases are merged.
                (*scalar, ty.name) = (Scalar::I32, Some("exponent".into()));
            }
            _ => continue,
        }
        module.types.replace(handle, ty);
    }
    for (handle, mut ty) in module.types.iter().map(|(handle, ty)| (handle, ty.clone())).collect::<Vec<_>>() {
        layouts.clear();
        layouts.update(module.to_ctx()).expect("the types are small");
        match &mut ty.inner {
            TypeInner::Struct { members, span }
                if module.special_types.predeclared_types.values().any(|&it| it == handle) =>
            {
                members[1].offset = members[1].offset.max(layouts[members[1].ty].to_stride());
                *span = 2 * members[1].offset;
            }
            TypeInner::Array { base, stride, .. } => *stride = layouts[*base].to_stride(),
            _ => continue,
        }
        if module.types.get(&ty).is_none() {
            module.types.replace(handle, ty);
        }
    }
    for (_, expression) in module.functions.iter_mut().flat_map(|(_, function)| function.expressions.iter_mut()) {
        if let Expression::Literal(Literal::I16(value)) = *expression {
            *expression = Expression::Literal(Literal::I32(value.into()));
        }
    }
}
