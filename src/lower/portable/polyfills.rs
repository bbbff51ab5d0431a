//! Calls of the functions in `templates/portable/`.

use naga::common::wgsl::TypeContext;
use naga::proc::TypeResolution;
use naga::{Expression, Function, Module, Type, TypeInner};

use super::operands;
use super::rewriter::Rewriter;
use crate::check::{PREAMBLE, PREFIX};
use crate::lower::builder::Value;

const SOURCE: &str = concat!(
    include_str!("../../../templates/portable/integers.wgsl"),
    include_str!("../../../templates/portable/wide_bits.wgsl"),
    include_str!("../../../templates/portable/floats.wgsl"),
    include_str!("../../../templates/portable/doubles.wgsl"),
);

/// Calls the version for the type of the first argument.
pub fn call(it: &mut Rewriter, name: &str, arguments: &[Value]) -> Value {
    let ty = it.type_of(arguments[0]).clone();
    let size = ty.components().unwrap_or(1);
    let ty = it.module.to_ctx().type_resolution_to_string(&TypeResolution::Value(ty));
    // With the prefix, it counts as the user's in later rewrites too.
    let full_name = format!("{PREFIX}{name}_{}", ty.replace('<', "_").replace('>', ""));
    let function = it.function(full_name.clone(), |it| {
        let mut function = import(it.module, name, &format!("alias T = {ty}; const N = {size};"));
        function.name = Some(full_name);
        let positions = 0..function.arguments.len() as u32;
        it.copy_function(&function, function.arguments.clone(), |it| {
            positions.map(|position| it.add(Expression::FunctionArgument(position))).collect()
        })
    });
    it.call(function, arguments.to_vec())
}

/// Calls a function of scalars for each component of a vector. A scalar argument goes to every call.
pub fn call_for_each(it: &mut Rewriter, name: &str, arguments: &[Value]) -> Value {
    for_each(it, arguments, |it, parts| call(it, name, parts))
}

pub fn for_each(it: &mut Rewriter, arguments: &[Value], compute: impl Fn(&mut Rewriter, &[Value]) -> Value) -> Value {
    let TypeInner::Vector { size, .. } = *it.type_of(arguments[0]) else { return compute(it, arguments) };
    let components = (0..size as u32).map(|index| {
        let parts = arguments.iter().map(|&argument| match it.type_of(argument) {
            TypeInner::Vector { .. } => it.member(argument, index),
            _ => argument,
        });
        let parts: Vec<_> = parts.collect();
        compute(it, &parts)
    });
    let components: Vec<_> = components.collect();
    let scalar = it.scalar_of(components[0]).expect("such functions return a scalar");
    let ty = it.intern(TypeInner::Vector { size, scalar });
    it.add(Expression::Compose { ty, components })
}

/// Parses one function, and makes it refer to the types of `module`.
fn import(module: &mut Module, name: &str, declarations: &str) -> Function {
    let text = SOURCE.split("\nfn ").find(|text| text.split('(').next() == Some(name)).expect("the templates have it");
    let body = text.split("\n}").next().unwrap_or(text);
    let source = format!("{PREAMBLE}{declarations}\nfn {body}\n}}");
    let mut parsed =
        naga::front::wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
    // These functions use only scalars, vectors and matrices, which refer to no other types.
    let unnamed = parsed.types.iter().map(|(_, ty)| Type { name: None, inner: ty.inner.clone() });
    let types: Vec<_> = unnamed.map(|ty| module.types.insert(ty, naga::Span::UNDEFINED)).collect();
    let (_, mut function, _) = parsed.functions.drain().next().expect("there is one");
    operands::types_in(&mut function).for_each(|ty| *ty = types[ty.index()]);
    function
}
