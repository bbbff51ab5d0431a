//! The types that statements name: what is wrong with a name, and what naga makes of a right one.

use std::sync::LazyLock;

use naga::keywords::wgsl::BUILTIN_IDENTIFIERS;
use naga::{ArraySize, Handle, Module, TypeInner};

use super::{Choice, Scalar, Type};
use crate::diagnostic::{Problem, nearest};
use crate::syntax::ast;

/// These limit a type's size in WGSL's layout.
pub const MAX_ELEMENT_BYTES: u32 = 256;
pub const MAX_UNIFORM_BYTES: u32 = 1024;

/// Says whether it is a name such as `vec3`, which needs arguments except in a constructor.
pub fn is_generic(name: &str) -> bool {
    matches!(
        name.as_bytes(),
        b"array" | [b'v', b'e', b'c', b'2'..=b'4'] | [b'm', b'a', b't', b'2'..=b'4', b'x', b'2'..=b'4']
    )
}

/// Says whether the compiler spells types with this name. A program that gave it another meaning would change them.
pub fn is_fundamental(name: &str) -> bool {
    is_generic(name) || Scalar::WORDS.iter().any(|(word, _)| *word == name)
}

static BUILTIN_NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let shaped = BUILTIN_IDENTIFIERS.iter().filter(|name| is_generic(name)).flat_map(|name| {
        let suffixes = if name.starts_with("vec") {
            "fhiu"
        } else if name.starts_with("mat") {
            "fh"
        } else {
            ""
        };
        std::iter::once(name.to_string()).chain(suffixes.chars().map(move |suffix| format!("{name}{suffix}")))
    });
    Scalar::WORDS.iter().map(|(word, _)| word.to_string()).chain(shaped).collect()
});

/// Finds the mistakes that we can explain better than naga.
pub fn check_names(written: &ast::Type, declared: &[&str]) -> Result<(), Problem> {
    let (name, span) = (written.name, written.span.clone());
    if declared.contains(&name)
        || name.starts_with(|c: char| c.is_ascii_digit())
        || BUILTIN_NAMES.iter().map(String::as_str).any(|known| known == name)
    {
        return match (is_generic(name), &written.arguments[..]) {
            (true, []) => {
                let arguments = if name == "array" { "f32, 4" } else { "f32" };
                Err(Problem::new(
                    format!("`{name}` needs a component type"),
                    span,
                    format!("such as `{name}<{arguments}>`"),
                ))
            }
            (false, [_, ..]) => {
                Err(Problem::new(format!("`{name}` takes no arguments"), span, format!("write just `{name}`")))
            }
            (_, arguments) => arguments.iter().try_for_each(|argument| check_names(argument, declared)),
        };
    }
    if BUILTIN_IDENTIFIERS.contains(&name) {
        return Err(Problem::new(format!("`{name}` can't be an element"), span, WHAT_FITS));
    }
    let label = match (
        foreign(name),
        nearest(name, BUILTIN_NAMES.iter().map(String::as_str).chain(declared.iter().copied())),
    ) {
        (Some(wgsl), _) => format!("in WGSL, this is `{wgsl}`"),
        (None, _) if ["u8", "i8", "u16", "i16"].contains(&name) => "the narrowest integers are `u32` and `i32`".into(),
        (None, Some(known)) => format!("did you mean `{known}`?"),
        (None, None) => WHAT_FITS.into(),
    };
    Err(Problem::new(format!("unknown type `{name}`"), span, label))
}

pub const WHAT_FITS: &str =
    "expected a number such as `u32` or `f32`, or a vector, matrix, fixed array or struct of numbers";

/// Returns the meaning of a type's name in HLSL, Metal or GLSL.
fn foreign(name: &str) -> Option<Type> {
    const STEMS: [(&str, Scalar); 12] = [
        ("float16_t", Scalar::F16),
        ("uint64_t", Scalar::U64),
        ("int64_t", Scalar::I64),
        ("float", Scalar::F32),
        ("half", Scalar::F16),
        ("double", Scalar::F64),
        ("uint", Scalar::U32),
        ("int", Scalar::I32),
        ("uvec", Scalar::U32),
        ("ivec", Scalar::I32),
        ("dvec", Scalar::F64),
        ("mat", Scalar::F32),
    ];
    let (stem, scalar) = STEMS.into_iter().find(|(stem, _)| name.starts_with(stem))?;
    let size = |digit: u8| u32::from(digit - b'0');
    match name.as_bytes()[stem.len()..] {
        [] if stem != "mat" => Some(Type::Scalar(scalar)),
        [n @ b'2'..=b'4'] if stem == "mat" => Some(Type::Matrix(size(n), size(n), scalar)),
        [n @ b'2'..=b'4'] => Some(Type::Vector(size(n), scalar)),
        // HLSL names the rows first.
        [rows @ b'2'..=b'4', b'x', columns @ b'2'..=b'4'] if scalar.is_float() => {
            Some(Type::Matrix(size(columns), size(rows), scalar))
        }
        _ => None,
    }
}

/// Says what is wrong with a type that can't be in a buffer.
pub fn from_naga(module: &Module, ty: Handle<naga::Type>, max_bytes: u32) -> Result<Type, String> {
    let naga::Type { name, inner } = &module.types[ty];
    let size = inner.try_size(module.to_ctx()).unwrap_or(u32::MAX);
    if size > max_bytes {
        return Err(format!("it takes {size} bytes, and the limit is {max_bytes}"));
    }
    let scalar = |scalar| Scalar::from_naga(scalar).ok_or("it holds a `bool`, which has no layout; use a `u32`");
    Ok(match *inner {
        TypeInner::Scalar(of) => Type::Scalar(scalar(of)?),
        TypeInner::Vector { size, scalar: of } => Type::Vector(size as u32, scalar(of)?),
        TypeInner::Matrix { columns, rows, scalar: of } => Type::Matrix(columns as u32, rows as u32, scalar(of)?),
        TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
            Type::Array(Box::new(from_naga(module, base, max_bytes)?), count.get())
        }
        TypeInner::Struct { ref members, .. } => {
            let member = |it: &naga::StructMember| {
                Ok((it.name.clone().unwrap_or_default(), from_naga(module, it.ty, max_bytes)?))
            };
            Type::Struct(name.clone().unwrap_or_default(), members.iter().map(member).collect::<Result<_, String>>()?)
        }
        _ => return Err(WHAT_FITS.into()),
    })
}
