//! What is known of the low bits of a module's integers, from which an access's alignment follows.

use std::collections::HashMap;

use ::spirv::Op;

/// A value is a multiple of its factor, which is a power of two. An unknown value has the factor 1.
#[derive(Default)]
pub struct Factors {
    zero_bits: HashMap<u32, u32>,
    constants: HashMap<u32, u32>,
}

impl Factors {
    /// Instructions must come in the module's order, in which a value is defined before it is used.
    pub fn learn(&mut self, op: Op, operands: &[u32]) {
        let (id, bits) = match (op, operands) {
            (Op::Constant, &[_, id, value]) => {
                self.constants.insert(id, value);
                (id, value.trailing_zeros())
            }
            (Op::IAdd | Op::ISub | Op::BitwiseOr, &[_, id, a, b]) => (id, self.zero_bits(a).min(self.zero_bits(b))),
            (Op::BitwiseAnd, &[_, id, a, b]) => (id, self.zero_bits(a).max(self.zero_bits(b))),
            (Op::IMul, &[_, id, a, b]) => (id, self.zero_bits(a) + self.zero_bits(b)),
            (Op::ShiftLeftLogical, &[_, id, a, by]) => (id, self.zero_bits(a) + self.constant(by).unwrap_or(0) % 32),
            _ => return,
        };
        self.zero_bits.insert(id, bits.min(31));
    }

    pub fn of(&self, id: u32) -> u32 {
        1 << self.zero_bits(id)
    }

    pub fn constant(&self, id: u32) -> Option<u32> {
        self.constants.get(&id).copied()
    }

    fn zero_bits(&self, id: u32) -> u32 {
        self.zero_bits.get(&id).copied().unwrap_or(0)
    }
}
