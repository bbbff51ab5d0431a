//! Element types, and their layout in a buffer.

use std::fmt;

use super::{Choice, Scalar};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Scalar(Scalar),
    Vector(u32, Scalar),
    /// It has these columns and rows.
    Matrix(u32, u32, Scalar),
    Array(Box<Type>, u32),
    Struct(String, Vec<(String, Type)>),
}

/// This is one scalar of an element. A value is the bits of each of its leaves, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leaf {
    pub scalar: Scalar,
    pub offset: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Element {
    pub ty: Type,
    pub packed: bool,
    pub leaves: Vec<Leaf>,
    /// This is the distance between elements, in bytes.
    pub stride: u32,
}

impl Type {
    /// Returns its components, columns, items or members.
    pub fn parts(&self) -> Vec<Self> {
        match self {
            Self::Scalar(_) => Vec::new(),
            Self::Vector(size, scalar) => vec![Self::Scalar(*scalar); *size as usize],
            Self::Matrix(columns, rows, scalar) => vec![Self::Vector(*rows, *scalar); *columns as usize],
            Self::Array(item, count) => vec![(**item).clone(); *count as usize],
            Self::Struct(_, members) => members.iter().map(|(_, ty)| ty.clone()).collect(),
        }
    }

    /// Returns the name of every struct in it, itself included.
    pub fn struct_names(&self) -> Vec<String> {
        match self {
            Self::Array(item, _) => item.struct_names(),
            Self::Struct(name, members) => {
                members.iter().flat_map(|(_, ty)| ty.struct_names()).chain([name.clone()]).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Returns the scalar of a scalar or a vector.
    pub fn component(&self) -> Option<Scalar> {
        match *self {
            Self::Scalar(scalar) | Self::Vector(_, scalar) => Some(scalar),
            _ => None,
        }
    }

    /// The layout follows WGSL's rules. When packed, every scalar is aligned only to its own size, as in C.
    pub fn layout(&self, packed: bool) -> Layout {
        if let Self::Scalar(scalar) = self {
            return Layout { size: scalar.bytes(), alignment: scalar.bytes(), offsets: Vec::new() };
        }
        let mut layout = Layout { size: 0, alignment: 1, offsets: Vec::new() };
        for part in self.parts().iter().map(|part| part.layout(packed)) {
            let offset = layout.size.next_multiple_of(part.alignment);
            layout.offsets.push(offset);
            layout.size = offset + part.size;
            layout.alignment = layout.alignment.max(part.alignment);
        }
        match self {
            Self::Vector(..) if !packed => layout.alignment = layout.size.next_power_of_two(),
            _ => layout.size = layout.stride(),
        }
        layout
    }

    fn add_leaves(&self, offset: u32, packed: bool, leaves: &mut Vec<Leaf>) {
        if let Self::Scalar(scalar) = *self {
            leaves.push(Leaf { scalar, offset });
        }
        for (part, start) in self.parts().iter().zip(self.layout(packed).offsets) {
            part.add_leaves(offset + start, packed, leaves);
        }
    }

    /// Writes a value as a constructor, from the bits of its leaves.
    pub fn show(&self, bits: &mut dyn Iterator<Item = u64>) -> String {
        match self {
            Self::Scalar(scalar) => scalar.show(bits.next().unwrap_or_default()),
            _ => {
                let parts: Vec<_> = self.parts().iter().map(|part| part.show(bits)).collect();
                format!("{}({})", self.constructor(), parts.join(", "))
            }
        }
    }

    /// Returns its name without any arguments.
    pub fn constructor(&self) -> String {
        self.to_string().split('<').next().unwrap_or_default().to_owned()
    }
}

pub struct Layout {
    pub size: u32,
    pub alignment: u32,
    /// Each of the type's parts has one.
    pub offsets: Vec<u32>,
}

impl Layout {
    pub fn stride(&self) -> u32 {
        self.size.next_multiple_of(self.alignment)
    }
}

impl Element {
    pub fn new(ty: Type, packed: bool) -> Self {
        let mut leaves = Vec::new();
        ty.add_leaves(0, packed, &mut leaves);
        Self { stride: ty.layout(packed).stride(), ty, packed, leaves }
    }

    pub fn of(scalar: Scalar) -> Self {
        Self::new(Type::Scalar(scalar), false)
    }

    /// Returns the 32-bit words that hold one element.
    pub fn words(&self) -> u32 {
        self.stride.div_ceil(4)
    }

    pub fn scalars(&self) -> impl Iterator<Item = Scalar> + Clone {
        self.leaves.iter().map(|leaf| leaf.scalar)
    }

    /// The value of the element at the start of `bytes`.
    #[cfg(feature = "cli")]
    pub fn read(&self, bytes: &[u8]) -> impl Iterator<Item = u64> {
        self.leaves.iter().map(|leaf| match bytes[leaf.offset as usize..][..leaf.scalar.bytes() as usize] {
            [a, b, c, d] => u32::from_le_bytes([a, b, c, d]).into(),
            ref bytes => bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
        })
    }

    /// Writes a value at the start of `bytes`, and leaves its padding alone.
    pub fn write(&self, value: impl IntoIterator<Item = u64>, bytes: &mut [u8]) {
        for (leaf, bits) in self.leaves.iter().zip(value) {
            let bytes = &mut bytes[leaf.offset as usize..];
            match leaf.scalar.bytes() as usize {
                4 => bytes[..4].copy_from_slice(&(bits as u32).to_le_bytes()),
                size => bytes[..size].copy_from_slice(&bits.to_le_bytes()[..size]),
            }
        }
    }

    pub fn show(&self, value: &[u64]) -> String {
        self.ty.show(&mut value.iter().copied())
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Scalar(scalar) => write!(out, "{}", scalar.word()),
            Self::Vector(size, scalar) => write!(out, "vec{size}<{}>", scalar.word()),
            Self::Matrix(columns, rows, scalar) => write!(out, "mat{columns}x{rows}<{}>", scalar.word()),
            Self::Array(item, count) => write!(out, "array<{item}, {count}>"),
            Self::Struct(name, _) => write!(out, "{name}"),
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.ty.fmt(out)
    }
}
