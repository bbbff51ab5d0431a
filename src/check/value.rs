//! The values after `identity` and `init`.

use super::library::Library;
use super::literal::number;
use super::types::{MAX_ELEMENT_BYTES, is_generic};
use super::{Element, Scalar, Type};
use crate::diagnostic::Problem;
use crate::syntax::ast::{self, Spanned, Value};

/// Adds the types in a value's constructors that naga must resolve.
pub fn add_types<'a>(value: &'a Value<'a>, types: &mut Vec<&'a ast::Type<'a>>) {
    if let Value::Constructor(ty, arguments) = value {
        types.extend(Some(ty).filter(|ty| !is_bare(ty)));
        arguments.iter().for_each(|argument| add_types(&argument.value, types));
    }
}

fn is_bare(ty: &ast::Type) -> bool {
    is_generic(ty.name) && ty.arguments.is_empty()
}

/// Returns the bits of each leaf.
pub fn evaluate(value: &Spanned<Value>, ty: &Type, library: &Library) -> Result<Vec<u64>, Problem> {
    let problem = |label: String| Problem::new(format!("`{}` isn't a `{ty}`", value.value), value.span.clone(), label);
    let leaves = Element::new(ty.clone(), true).leaves.len();
    let (written, arguments) = match (&value.value, ty.component()) {
        (Value::Constructor(written, arguments), _) => (written, arguments),
        (&Value::Number { negative, text }, Some(scalar)) => {
            return Ok(vec![number(negative, text, scalar).map_err(problem)?; leaves]);
        }
        (Value::Name(_), _) => {
            return Err(problem("expected a number, `inf` or a constructor; a `const` won't do".into()));
        }
        (Value::Number { .. }, None) => return Err(problem(format!("expected `{}(…)`", ty.constructor()))),
    };
    let fits = match is_bare(written) {
        true => written.name == ty.constructor(),
        false => library.resolve(written, MAX_ELEMENT_BYTES)?.is_none_or(|named| named == *ty),
    };
    if !fits {
        return Err(problem(format!("expected `{}(…)`", ty.constructor())));
    }
    let parts = match (ty, &arguments[..]) {
        (_, []) => return Ok(vec![0; leaves]),
        (Type::Scalar(_) | Type::Vector(..), [only]) => return evaluate(only, ty, library),
        (&Type::Matrix(_, _, scalar), _) if arguments.len() == leaves => vec![Type::Scalar(scalar); leaves],
        (&Type::Vector(_, scalar), _) => {
            arguments.iter().map(|argument| vector_part(&argument.value, scalar)).collect()
        }
        _ => ty.parts(),
    };
    let bits = arguments.iter().zip(&parts).map(|(argument, part)| evaluate(argument, part, library));
    let bits = bits.collect::<Result<Vec<_>, _>>()?.concat();
    if parts.len() != arguments.len() || bits.len() != leaves {
        return Err(problem(format!("expected {} values", ty.parts().len().max(1))));
    }
    Ok(bits)
}

/// A vector may be made of shorter ones.
fn vector_part(argument: &Value, scalar: Scalar) -> Type {
    match argument {
        Value::Constructor(ty, _) if ty.name.starts_with("vec2") => Type::Vector(2, scalar),
        Value::Constructor(ty, _) if ty.name.starts_with("vec3") => Type::Vector(3, scalar),
        _ => Type::Scalar(scalar),
    }
}
