//! Type aliases in HLSL.

use naga::{Expression, Handle, Type, TypeInner};

use crate::Error;
use crate::lower::Shader;

/// naga keeps each alias as a type of its own, but names HLSL's helper functions by structure, so
/// it defines some of them twice. This merges the types that differ only in an alias's name.
pub fn without_aliases(shader: &Shader) -> Result<Shader, Error> {
    let mut module = shader.module.clone();
    let mut merged: Vec<Handle<Type>> = Vec::new();
    module.types.clear();
    for (_, ty) in shader.module.types.iter() {
        let Type { mut name, mut inner } = ty.clone();
        match &mut inner {
            TypeInner::Struct { members, .. } => {
                members.iter_mut().for_each(|member| member.ty = merged[member.ty.index()])
            }
            TypeInner::Array { base, .. } | TypeInner::Pointer { base, .. } => {
                (*base, name) = (merged[base.index()], None)
            }
            _ => name = None,
        }
        merged.push(module.types.insert(Type { name, inner }, naga::Span::UNDEFINED));
    }

    let mut uses: Vec<&mut Handle<Type>> = Vec::new();
    uses.extend(module.constants.iter_mut().map(|(_, constant)| &mut constant.ty));
    uses.extend(module.global_variables.iter_mut().map(|(_, variable)| &mut variable.ty));
    uses.extend(module.special_types.predeclared_types.values_mut());
    uses.extend(module.global_expressions.iter_mut().filter_map(|(_, expression)| type_in(expression)));
    let entry_points = module.entry_points.iter_mut().map(|entry_point| &mut entry_point.function);
    for function in module.functions.iter_mut().map(|(_, function)| function).chain(entry_points) {
        uses.extend(function.arguments.iter_mut().map(|argument| &mut argument.ty));
        uses.extend(function.result.iter_mut().map(|result| &mut result.ty));
        uses.extend(function.local_variables.iter_mut().map(|(_, variable)| &mut variable.ty));
        uses.extend(function.expressions.iter_mut().filter_map(|(_, expression)| type_in(expression)));
    }
    uses.into_iter().for_each(|ty| *ty = merged[ty.index()]);
    Shader::new(module)
}

fn type_in(expression: &mut Expression) -> Option<&mut Handle<Type>> {
    match expression {
        Expression::ZeroValue(ty)
        | Expression::Compose { ty, .. }
        | Expression::Bitcast { ty, .. }
        | Expression::AtomicResult { ty, .. }
        | Expression::WorkGroupUniformLoadResult { ty }
        | Expression::SubgroupOperationResult { ty } => Some(ty),
        _ => None,
    }
}
