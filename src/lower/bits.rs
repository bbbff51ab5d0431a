//! Builds the IR that turns scalars into 32-bit words and back.

use naga::{BinaryOperator as Op, Expression, Literal, TypeInner, VectorSize};

use super::builder::{Builder, Value};
use crate::check::{Choice, Element, Scalar};

/// A scalar's bits, low word first. An `f16` is the low half of a word, whose high half is arbitrary.
pub type Bits = Vec<Value>;

/// The bits of each leaf of the element in these words, which `word` fetches.
pub fn split(body: &mut Builder, element: &Element, word: impl Fn(&mut Builder, u32) -> Value) -> Vec<Bits> {
    let leaf_bits = |leaf: &crate::check::Leaf| {
        let words: Bits = (0..leaf.scalar.bytes().div_ceil(4)).map(|at| word(body, leaf.offset / 4 + at)).collect();
        if leaf.offset.is_multiple_of(4) { words } else { vec![with_word(body, words[0], Op::ShiftRight, 16)] }
    };
    element.leaves.iter().map(leaf_bits).collect()
}

/// The reverse of [`split`]. Padding is zero, and is written too: memory is slow to store part of a sector.
pub fn join(body: &mut Builder, element: &Element, leaves: Vec<Bits>) -> Vec<Value> {
    let mut words = vec![None; element.words() as usize];
    for (leaf, bits) in element.leaves.iter().zip(leaves) {
        for (slot, mut word) in words[leaf.offset as usize / 4..].iter_mut().zip(bits) {
            word = match (leaf.scalar, leaf.offset % 4) {
                (Scalar::F16, 0) => with_word(body, word, Op::And, 0xffff),
                (Scalar::F16, _) => with_word(body, word, Op::ShiftLeft, 16),
                _ => word,
            };
            *slot = Some(slot.map_or(word, |low| body.binary(Op::InclusiveOr, low, word)));
        }
    }
    words.into_iter().map(|word| word.unwrap_or_else(|| body.word(0))).collect()
}

pub fn to_scalar(body: &mut Builder, scalar: Scalar, bits: &Bits) -> Value {
    match scalar {
        Scalar::U32 => bits[0],
        Scalar::I32 | Scalar::F32 => body.bitcast(bits[0], TypeInner::Scalar(scalar.naga())),
        Scalar::F16 => {
            let halves = body.bitcast(bits[0], pair(Scalar::F16));
            body.member(halves, 0)
        }
        Scalar::U64 | Scalar::I64 | Scalar::F64 => {
            let ty = body.intern(pair(Scalar::U32));
            let words = body.add(Expression::Compose { ty, components: bits.clone() });
            body.call_helper(&format!("join_{}", scalar.word()), words)
        }
    }
}

pub fn of_scalar(body: &mut Builder, scalar: Scalar, value: Value) -> Bits {
    match scalar {
        Scalar::U32 => vec![value],
        Scalar::I32 | Scalar::F32 => vec![body.bitcast(value, TypeInner::Scalar(naga::Scalar::U32))],
        Scalar::F16 => {
            let halves = body.add(Expression::Splat { size: VectorSize::Bi, value });
            vec![body.bitcast(halves, TypeInner::Scalar(naga::Scalar::U32))]
        }
        Scalar::U64 | Scalar::I64 | Scalar::F64 => {
            let words = body.call_helper(&format!("split_{}", scalar.word()), value);
            vec![body.member(words, 0), body.member(words, 1)]
        }
    }
}

fn pair(scalar: Scalar) -> TypeInner {
    TypeInner::Vector { size: VectorSize::Bi, scalar: scalar.naga() }
}

fn with_word(body: &mut Builder, left: Value, op: Op, word: u32) -> Value {
    let right = body.word(word);
    body.binary(op, left, right)
}

/// A float's place in IEEE total order, rotated so that the NaNs of both signs lie at the end that
/// wins. That leaves the identity at the other end, and unsigned `min` or `max` does the rest.
/// Native float `min` and `max` promise nothing for NaNs, zeros or subnormals.
#[derive(Clone, Copy)]
pub struct Rank {
    pub float: Scalar,
    pub least_wins: bool,
}

impl Rank {
    pub fn of_bits(self, body: &mut Builder, bits: &Bits) -> Value {
        let unsigned = match self.float {
            Scalar::F16 => with_word(body, bits[0], Op::ShiftLeft, 16),
            Scalar::F64 => to_scalar(body, Scalar::U64, bits),
            _ => bits[0],
        };
        let ordered = self.flip(body, unsigned, Op::GreaterEqual);
        self.rotate(body, ordered, self.least_wins)
    }

    pub fn to_bits(self, body: &mut Builder, rank: Value) -> Bits {
        let ordered = self.rotate(body, rank, !self.least_wins);
        let unsigned = self.flip(body, ordered, Op::Less);
        match self.float {
            Scalar::F16 => vec![with_word(body, unsigned, Op::ShiftRight, 16)],
            Scalar::F64 => of_scalar(body, Scalar::U64, unsigned),
            _ => vec![unsigned],
        }
    }

    /// Moves by the number of NaNs of one sign, which is what lies beyond an infinity.
    fn rotate(self, body: &mut Builder, value: Value, up: bool) -> Value {
        let infinity = self.float.of_float(f64::INFINITY) << (64 - self.float.bytes() * 8);
        let nans = self.top_bits(body, u64::MAX / 2 - infinity);
        body.binary(if up { Op::Add } else { Op::Subtract }, value, nans)
    }

    /// Flips the top bit, and all others too if the value compares with the top bit as `negative`.
    fn flip(self, body: &mut Builder, value: Value, negative: Op) -> Value {
        let (sign, all) = (self.top_bits(body, 1 << 63), self.top_bits(body, u64::MAX));
        let is_negative = body.binary(negative, value, sign);
        let mask = body.select(sign, all, is_negative);
        body.binary(Op::ExclusiveOr, value, mask)
    }

    fn top_bits(self, body: &mut Builder, bits: u64) -> Value {
        body.literal(if self.float == Scalar::F64 { Literal::U64(bits) } else { Literal::U32((bits >> 32) as u32) })
    }
}
