//! Element types and their layout in a buffer.

use std::fmt;

use super::Choice;
use crate::diagnostic::{Problem, nearest};
use crate::syntax::ast::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    U32,
    I32,
    F32,
}

impl Choice for Scalar {
    const NOUN: &str = "scalar type";
    const WORDS: &[(&str, Self)] = &[("u32", Self::U32), ("i32", Self::I32), ("f32", Self::F32)];
}

impl Scalar {
    /// Floats get the fewest digits that read back exactly.
    #[cfg(feature = "cli")]
    pub fn show(self, word: u32) -> String {
        match self {
            Self::U32 => word.to_string(),
            Self::I32 => word.cast_signed().to_string(),
            Self::F32 => format!("{:?}", f32::from_bits(word)).trim_end_matches(".0").to_owned(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    pub scalar: Scalar,
    /// 1 for a scalar.
    pub components: u32,
    pub packed: bool,
}

impl Element {
    /// The distance between elements, in 32-bit words.
    pub fn words(self) -> u32 {
        if self.packed { self.components } else { self.components.next_power_of_two() }
    }

    /// The distance between elements, in bytes.
    pub fn stride(self) -> u32 {
        self.words() * 4
    }
}

impl fmt::Display for Element {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.components {
            1 => write!(out, "{}", self.scalar.word()),
            size => write!(out, "vec{size}<{}>", self.scalar.word()),
        }
    }
}

const VECTORS: [&str; 3] = ["vec2", "vec3", "vec4"];

/// The types that are written as one word.
fn short_names() -> Vec<(String, Scalar, u32)> {
    let mut names = Vec::new();
    for &(word, scalar) in Scalar::WORDS {
        names.push((word.to_owned(), scalar, 1));
        names.extend((2..=4).map(|size| (format!("vec{size}{}", &word[..1]), scalar, size)));
    }
    names
}

pub fn resolve(written: &Type, packed: bool) -> Result<Element, Problem> {
    let (name, span) = (written.name, written.span.clone());
    if let Some(position) = VECTORS.iter().position(|vector| *vector == name) {
        let [component] = written.arguments.as_slice() else {
            return Err(Problem::new(
                format!("`{name}` needs one component type"),
                span,
                format!("such as `{name}<f32>`"),
            ));
        };
        let element = resolve(component, packed)?;
        if element.components != 1 {
            let label = "expected `u32`, `i32` or `f32`";
            return Err(Problem::new("a vector's components must be scalars", component.span.clone(), label));
        }
        return Ok(Element { components: position as u32 + 2, ..element });
    }
    match short_names().into_iter().find(|(known, ..)| known == name) {
        Some((_, scalar, components)) if written.arguments.is_empty() => Ok(Element { scalar, components, packed }),
        Some(_) => Err(Problem::new(format!("`{name}` takes no arguments"), span, format!("write just `{name}`"))),
        None => Err(unknown(written)),
    }
}

fn unknown(written: &Type) -> Problem {
    let (name, span) = (written.name, written.span.clone());
    if let Some(element) = foreign(name) {
        return Problem::new(format!("unknown type `{name}`"), span, format!("in WGSL, this is `{element}`"));
    }
    let expected = "expected `u32`, `i32`, `f32` or a vector of one of them";
    if naga::keywords::wgsl::BUILTIN_IDENTIFIERS.contains(&name) {
        return Problem::new(format!("`{name}` can't be an element"), span, expected);
    }
    let short_names = short_names();
    let known = VECTORS.into_iter().chain(short_names.iter().map(|(name, ..)| name.as_str()));
    let label = nearest(name, known).map_or(expected.to_owned(), |known| format!("did you mean `{known}`?"));
    Problem::new(format!("unknown type `{name}`"), span, label)
}

/// The meaning of a type's name in HLSL, Metal or GLSL.
fn foreign(name: &str) -> Option<Element> {
    let stem = name.trim_end_matches(['2', '3', '4']);
    let scalar = match stem {
        "float" => Scalar::F32,
        "uint" | "uvec" => Scalar::U32,
        "int" | "ivec" => Scalar::I32,
        _ => return None,
    };
    let components = match name[stem.len()..].parse() {
        Ok(size @ 2..=4) => size,
        _ => 1,
    };
    Some(Element { scalar, components, packed: false })
}
