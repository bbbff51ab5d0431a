//! Merges types that differ only in an alias's name.
//!
//! naga keeps each alias as a type of its own, and its writers then treat equal arrays as different
//! in SPIR-V and Metal, or define the same helper twice in HLSL.

use naga::{Handle, Module, Type, TypeInner};

use super::operands::{type_in, types_in};

pub fn merge(module: &mut Module) {
    let mut merged: Vec<Handle<Type>> = Vec::new();
    for (_, ty) in std::mem::take(&mut module.types).iter() {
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
        uses.extend(types_in(function));
    }
    uses.into_iter().for_each(|ty| *ty = merged[ty.index()]);
}

#[cfg(test)]
mod tests {
    #[test]
    fn naga_still_keeps_aliases_apart() {
        let mut module =
            naga::front::wgsl::parse_str("alias A = array<u32, 2>; fn f(a: A, b: array<u32, 2>) {}").unwrap();
        let are_one =
            |module: &naga::Module| module.functions.iter().all(|(_, f)| f.arguments[0].ty == f.arguments[1].ty);
        assert!(!are_one(&module));
        super::merge(&mut module);
        assert!(are_one(&module));
    }
}
