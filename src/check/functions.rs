//! The signatures of operators and maps.

use std::sync::Arc;

use super::library::{Function, Library};
use super::types::{MAX_ELEMENT_BYTES, MAX_UNIFORM_BYTES, from_naga};
use super::{Builtin, Choice, Custom, Element, Map, Scalar, Type, value};
use crate::diagnostic::Problem;
use crate::syntax::ast::{self, Word};

pub fn operator(statement: &ast::Operator, library: &Arc<Library>) -> Result<Custom, Problem> {
    let name = &statement.function;
    if Builtin::WORDS.iter().any(|(word, _)| *word == name.value) {
        let message = format!("`{}` is a built-in operator", name.value);
        return Err(Problem::new(message, name.span.clone(), "give your function another name"));
    }
    let function = library.function(name)?;
    let wrong = |why: String| misfit(&function, name, "an operator", why);
    let (parameters, ty) = signature(&function, MAX_ELEMENT_BYTES).map_err(wrong)?;
    if parameters != [ty.clone(), ty.clone()] {
        return Err(wrong(format!("expected `(earlier: {ty}, later: {ty}) -> {ty}`")));
    }
    Ok(Custom { identity: value::evaluate(&statement.identity, &ty, library)?, function, ty })
}

/// `element` is what the kernel combines.
pub fn map(name: &Word, element: &Element, uniform: Option<Type>, library: &Arc<Library>) -> Result<Map, Problem> {
    let function = library.function(name)?;
    let wrong = |why: String| misfit(&function, name, "this map", why);
    let (parameters, result) = signature(&function, MAX_UNIFORM_BYTES).map_err(wrong)?;
    if result != element.ty {
        return Err(wrong(format!("it returns `{result}`, but the kernel is over `{element}`")));
    }
    let others = match &uniform {
        Some(uniform) => parameters.strip_suffix(std::slice::from_ref(uniform)),
        None => Some(&parameters[..]),
    };
    let takes_index = match others {
        Some([_]) => false,
        Some([_, Type::Scalar(Scalar::U32)]) => true,
        _ => {
            let last = uniform.as_ref().map_or(String::new(), |ty| format!(", uniform: {ty}"));
            let problem = wrong(format!("expected `(element{last})` or `(element, index: u32{last})`"));
            return Err(match (uniform, &parameters[..]) {
                (None, [_, .., last]) => problem.help(format!("to pass the last argument, add `uniform {last}`")),
                _ => problem,
            });
        }
    };
    let input = from_naga(&library.module, function.naga().arguments[0].ty, MAX_ELEMENT_BYTES).map_err(wrong)?;
    let (input, uniform) = (Element::new(input, element.packed), uniform.map(|ty| Element::new(ty, false)));
    Ok(Map { function, input, takes_index, uniform })
}

fn signature(function: &Function, max_bytes: u32) -> Result<(Vec<Type>, Type), String> {
    let convert = |ty| {
        from_naga(&function.library.module, ty, max_bytes)
            .map_err(|why| format!("one of its types can't be in a buffer: {why}"))
    };
    let naga::Function { arguments, result, .. } = function.naga();
    let result = convert(result.as_ref().ok_or("it returns nothing")?.ty)?;
    Ok((arguments.iter().map(|argument| convert(argument.ty)).collect::<Result<_, _>>()?, result))
}

fn misfit(function: &Function, name: &Word, role: &str, why: String) -> Problem {
    Problem::new(format!("`{}` can't be {role}", name.value), name.span.clone(), why)
        .also(function.span(), "declared here")
}
