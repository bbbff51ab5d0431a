//! The signatures of operators, maps and predicates.

use std::sync::Arc;

use super::library::{Function, Library};
use super::types::{MAX_ELEMENT_BYTES, MAX_UNIFORM_BYTES, from_naga};
use super::{Builtin, Callback, Choice, Custom, Element, Scalar, Type, value};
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
pub fn map(name: &Word, element: &Element, uniform: Option<Type>, library: &Arc<Library>) -> Result<Callback, Problem> {
    let function = library.function(name)?;
    let wrong = |why: String| misfit(&function, name, "this map", why);
    let (_, result) = signature(&function, MAX_UNIFORM_BYTES).map_err(wrong)?;
    if result != element.ty {
        return Err(wrong(format!("it returns `{result}`, but the kernel is over `{element}`")));
    }
    applied(&function, element.packed, uniform, wrong)
}

pub fn predicate(
    name: &Word,
    element: &Element,
    uniform: Option<Type>,
    library: &Arc<Library>,
) -> Result<Callback, Problem> {
    let function = library.function(name)?;
    let wrong = |why: String| misfit(&function, name, "this predicate", why);
    let result = function.naga().result.as_ref().map(|result| &library.module.types[result.ty].inner);
    if result != Some(&naga::TypeInner::Scalar(naga::Scalar::BOOL)) {
        return Err(wrong("it must return a `bool`".into()));
    }
    let map = applied(&function, element.packed, uniform, wrong)?;
    if map.input.ty != element.ty {
        return Err(wrong(format!("it takes a `{}`, but the kernel is over `{element}`", map.input)));
    }
    Ok(map)
}

/// Checks a function that is called with each element.
fn applied(
    function: &Function,
    packed: bool,
    uniform: Option<Type>,
    wrong: impl Fn(String) -> Problem,
) -> Result<Callback, Problem> {
    let parameters = parameters(function, MAX_UNIFORM_BYTES).map_err(&wrong)?;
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
    let input =
        from_naga(&function.library.module, function.naga().arguments[0].ty, MAX_ELEMENT_BYTES).map_err(wrong)?;
    let (input, uniform) = (Element::new(input, packed), uniform.map(|ty| Element::new(ty, false)));
    Ok(Callback { function: function.clone(), input, takes_index, uniform })
}

fn signature(function: &Function, max_bytes: u32) -> Result<(Vec<Type>, Type), String> {
    let result = convert(function, function.naga().result.as_ref().ok_or("it returns nothing")?.ty, max_bytes)?;
    Ok((parameters(function, max_bytes)?, result))
}

fn parameters(function: &Function, max_bytes: u32) -> Result<Vec<Type>, String> {
    function.naga().arguments.iter().map(|argument| convert(function, argument.ty, max_bytes)).collect()
}

fn convert(function: &Function, ty: naga::Handle<naga::Type>, max_bytes: u32) -> Result<Type, String> {
    from_naga(&function.library.module, ty, max_bytes)
        .map_err(|why| format!("one of its types can't be in a buffer: {why}"))
}

fn misfit(function: &Function, name: &Word, role: &str, why: String) -> Problem {
    Problem::new(format!("`{}` can't be {role}", name.value), name.span.clone(), why)
        .also(function.span(), "declared here")
}
