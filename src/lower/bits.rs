//! Builds the IR that turns scalars into 32-bit words and back.

use naga::{BinaryOperator as Op, Expression, Handle, Literal, TypeInner, UnaryOperator, VectorSize};

use super::builder::{Builder, Value};
use crate::check::{Choice, Element, Scalar, Type};

/// These are a scalar's bits, low word first. An `f16` is the low half of a word, whose high half is arbitrary.
pub type Bits = Vec<Value>;

/// Returns the bits of each leaf of the element in these words, which `word` fetches.
pub fn split(body: &mut Builder, element: &Element, word: impl Fn(&mut Builder, u32) -> Value) -> Vec<Bits> {
    let leaf_bits = |leaf: &crate::check::Leaf| {
        let words: Bits = (0..leaf.scalar.bytes().div_ceil(4)).map(|at| word(body, leaf.offset / 4 + at)).collect();
        if leaf.offset.is_multiple_of(4) { words } else { vec![with_word(body, words[0], Op::ShiftRight, 16)] }
    };
    element.leaves.iter().map(leaf_bits).collect()
}

/// This is the reverse of [`split`]. Padding is zero, and is written too: memory is slow to store part of a sector.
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
            // Unlike a splat, this shows its type in the WGSL, by which the Rust host finds it for wgpu 30.
            let ty = body.intern(pair(Scalar::F16));
            let halves = body.add(Expression::Compose { ty, components: vec![value; 2] });
            vec![body.bitcast(halves, TypeInner::Scalar(naga::Scalar::U32))]
        }
        Scalar::U64 | Scalar::I64 | Scalar::F64 => {
            let words = body.call_helper(&format!("split_{}", scalar.word()), value);
            vec![body.member(words, 0), body.member(words, 1)]
        }
    }
}

/// The element must be a scalar or a vector, which is all that built-in operators take.
pub fn numeric_type(body: &mut Builder, ty: &Type) -> Handle<naga::Type> {
    let scalar = ty.component().expect("the type is a scalar or a vector").naga();
    let sizes = [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad];
    let size = sizes.into_iter().find(|&size| size as usize == ty.parts().len());
    body.intern(size.map_or(TypeInner::Scalar(scalar), |size| TypeInner::Vector { size, scalar }))
}

fn pair(scalar: Scalar) -> TypeInner {
    TypeInner::Vector { size: VectorSize::Bi, scalar: scalar.naga() }
}

fn with_word(body: &mut Builder, left: Value, op: Op, word: u32) -> Value {
    let right = body.word(word);
    body.binary(op, left, right)
}

/// This is a float's place in IEEE total order, rotated so that the NaNs of both signs lie at the end that
/// wins. That leaves the identity at the other end, and unsigned `min` or `max` does the rest.
/// Native float `min` and `max` promise nothing for NaNs, zeros or subnormals.
#[derive(Clone, Copy)]
pub struct Rank {
    pub float: Scalar,
    pub least_wins: bool,
}

impl Rank {
    pub fn of_float(self, body: &mut Builder, bits: &Bits) -> Bits {
        let at_top = self.shift_half(body, bits, Op::ShiftLeft);
        let ordered = flip(body, &at_top, Top::SetIfNegative);
        self.rotate(body, &ordered, self.least_wins)
    }

    pub fn to_float(self, body: &mut Builder, rank: &Bits) -> Bits {
        let ordered = self.rotate(body, rank, !self.least_wins);
        let at_top = flip(body, &ordered, Top::ClearIfNegative);
        self.shift_half(body, &at_top, Op::ShiftRight)
    }

    /// An `f16`'s rank is in the high half of its word.
    fn shift_half(self, body: &mut Builder, bits: &Bits, shift: Op) -> Bits {
        if self.float == Scalar::F16 { vec![with_word(body, bits[0], shift, 16)] } else { bits.clone() }
    }

    /// Moves by the number of NaNs of one sign, which is what lies beyond an infinity.
    fn rotate(self, body: &mut Builder, bits: &Bits, up: bool) -> Bits {
        let nans = u64::MAX / 2 - (self.float.of_float(f64::INFINITY) << (64 - self.float.bytes() * 8));
        let (unsigned, nans) = match self.float {
            Scalar::F64 => (Scalar::U64, Literal::U64(nans)),
            _ => (Scalar::U32, Literal::U32((nans >> 32) as u32)),
        };
        let (value, nans) = (to_scalar(body, unsigned, bits), body.literal(nans));
        let rotated = body.binary(if up { Op::Add } else { Op::Subtract }, value, nans);
        of_scalar(body, unsigned, rotated)
    }
}

#[derive(PartialEq)]
enum Top {
    SetIfNegative,
    ClearIfNegative,
}

/// Flips the top bit, and for a negative float all others too.
/// It goes word by word, because lavapipe with waves of 16 crashed on the same in 64 bits.
fn flip(body: &mut Builder, bits: &Bits, top: Top) -> Bits {
    let signed = body.bitcast(bits[bits.len() - 1], TypeInner::Scalar(naga::Scalar::I32));
    let copies = with_word(body, signed, Op::ShiftRight, 31);
    let mut mask = body.bitcast(copies, TypeInner::Scalar(naga::Scalar::U32));
    if top == Top::ClearIfNegative {
        mask = body.add(Expression::Unary { op: UnaryOperator::BitwiseNot, expr: mask });
    }
    let mut masks = vec![mask; bits.len() - 1];
    masks.push(with_word(body, mask, Op::InclusiveOr, 1 << 31));
    bits.iter().zip(masks).map(|(&word, mask)| body.binary(Op::ExclusiveOr, word, mask)).collect()
}
