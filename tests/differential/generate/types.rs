//! The types of generated values.

use std::fmt::{self, Display};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    U32,
    I32,
    F32,
    F16,
    U64,
    I64,
    F64,
}

impl Scalar {
    /// Each with the letter that stands for it in forms.
    pub const ALL: [(char, Self); 8] = [
        ('b', Self::Bool),
        ('u', Self::U32),
        ('i', Self::I32),
        ('f', Self::F32),
        ('h', Self::F16),
        ('U', Self::U64),
        ('I', Self::I64),
        ('d', Self::F64),
    ];

    pub fn is_in(self, letters: &str) -> bool {
        Self::ALL.iter().any(|&(letter, scalar)| scalar == self && letters.contains(letter))
    }

    pub fn is_float(self) -> bool {
        self.is_in("fhd")
    }

    pub fn is_integer(self) -> bool {
        self.is_in("uiUI")
    }
}

impl Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// A width of 1 is a scalar.
    Vector(Scalar, usize),
    /// Columns, and then rows.
    Matrix(Scalar, usize, usize),
    Array(Box<Type>, usize),
    /// The members are `m0`, `m1` and so on.
    Struct(String, Vec<Type>),
}

pub const BOOL: Type = Type::Vector(Scalar::Bool, 1);
pub const U32: Type = Type::Vector(Scalar::U32, 1);
pub const I32: Type = Type::Vector(Scalar::I32, 1);

impl Type {
    pub fn scalar(&self) -> Option<Scalar> {
        match *self {
            Self::Vector(scalar, _) | Self::Matrix(scalar, ..) => Some(scalar),
            _ => None,
        }
    }

    pub fn parts(&self) -> Vec<Self> {
        match self {
            Self::Vector(_, 1) => Vec::new(),
            &Self::Vector(scalar, width) => vec![Self::Vector(scalar, 1); width],
            &Self::Matrix(scalar, columns, rows) => vec![Self::Vector(scalar, rows); columns],
            Self::Array(element, len) => vec![(**element).clone(); *len],
            Self::Struct(_, members) => members.clone(),
        }
    }

    /// What follows a value to give one of its parts.
    pub fn accessor(&self, index: usize) -> String {
        match self {
            Self::Vector(..) => format!(".{}", &"xyzw"[index..=index]),
            Self::Struct(..) => format!(".m{index}"),
            _ => format!("[{index}]"),
        }
    }

    pub fn contains(&self, wanted: &Self) -> bool {
        self == wanted || self.parts().iter().any(|part| part.contains(wanted))
    }

    /// For use in a function's name.
    pub fn word(&self) -> String {
        self.to_string().replace(['<', ','], "_").replace(['>', ' '], "")
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Vector(scalar, 1) => write!(f, "{scalar}"),
            Self::Vector(scalar, width) => write!(f, "vec{width}<{scalar}>"),
            Self::Matrix(scalar, columns, rows) => write!(f, "mat{columns}x{rows}<{scalar}>"),
            Self::Array(element, len) => write!(f, "array<{element}, {len}>"),
            Self::Struct(name, _) => f.write_str(name),
        }
    }
}
