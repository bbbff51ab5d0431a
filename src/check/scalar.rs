//! The scalar types, and their values as the bits that a buffer holds.

use super::Choice;
use crate::interpret::{from_bits, to_bits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    U32,
    I32,
    F32,
    F16,
    U64,
    I64,
    F64,
}

impl Choice for Scalar {
    const NOUN: &str = "scalar type";
    const WORDS: &[(&str, Self)] = &[
        ("u32", Self::U32),
        ("i32", Self::I32),
        ("f32", Self::F32),
        ("f16", Self::F16),
        ("u64", Self::U64),
        ("i64", Self::I64),
        ("f64", Self::F64),
    ];
}

impl Scalar {
    pub fn naga(self) -> naga::Scalar {
        match self {
            Self::U32 => naga::Scalar::U32,
            Self::I32 => naga::Scalar::I32,
            Self::F32 => naga::Scalar::F32,
            Self::F16 => naga::Scalar::F16,
            Self::U64 => naga::Scalar::U64,
            Self::I64 => naga::Scalar::I64,
            Self::F64 => naga::Scalar::F64,
        }
    }

    pub fn from_naga(scalar: naga::Scalar) -> Option<Self> {
        Self::WORDS.iter().map(|(_, known)| *known).find(|known| known.naga() == scalar)
    }

    pub fn bytes(self) -> u32 {
        self.naga().width.into()
    }

    pub fn is_float(self) -> bool {
        self.naga().kind == naga::ScalarKind::Float
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::I32 | Self::I64)
    }

    /// Returns all of the scalar's bits.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bytes() * 8)
    }

    /// Returns its highest bit.
    pub fn top_bit(self) -> u64 {
        1 << (self.bytes() * 8 - 1)
    }

    /// Returns the gap between 1 and the next float. Integers have none.
    pub fn epsilon(self) -> f64 {
        if self.is_float() { self.float(self.of_float(1.0) + 1) - 1.0 } else { 0.0 }
    }

    pub fn float(self, bits: u64) -> f64 {
        f64::from_bits(from_bits(self.naga(), bits))
    }

    pub fn of_float(self, value: f64) -> u64 {
        to_bits(self.naga(), value.to_bits())
    }

    pub fn integer(self, bits: u64) -> i128 {
        if self.is_signed() { (from_bits(self.naga(), bits) as i64).into() } else { bits.into() }
    }

    pub fn least_integer(self) -> i128 {
        self.integer(if self.is_signed() { self.top_bit() } else { 0 })
    }

    /// Returns `None` if it is out of range.
    pub fn of_integer(self, value: i128) -> Option<u64> {
        Some(value as u64 & self.mask()).filter(|&bits| self.integer(bits) == value)
    }

    /// Reads a decimal float, rounding it once. It may come out infinite.
    pub fn parse_float(self, text: &str) -> Option<u64> {
        match self {
            Self::F32 => text.parse().ok().map(|value: f32| value.to_bits().into()),
            _ => text.parse().ok().map(|value| self.of_float(value)),
        }
    }

    /// Floats get the fewest digits that read back exactly.
    pub fn show(self, bits: u64) -> String {
        let text = match self {
            // The sign decides where a NaN sorts.
            _ if self.is_float() && self.float(bits).is_nan() && bits >= self.top_bit() => "-NaN".into(),
            Self::F32 => format!("{:?}", f32::from_bits(bits as u32)),
            Self::F64 => format!("{:?}", self.float(bits)),
            Self::F16 => {
                let rounded = (0..5).filter_map(|digits| format!("{:.digits$e}", self.float(bits)).parse().ok());
                let mut exact = rounded.filter(|&value| self.of_float(value) == bits);
                format!("{:?}", exact.next().unwrap_or(f64::NAN))
            }
            _ => return self.integer(bits).to_string(),
        };
        text.trim_end_matches(".0").to_owned()
    }
}
