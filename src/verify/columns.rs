//! Inputs for the built-in operators, which show a lost, repeated or misplaced element.

use fastrand::Rng;

use super::{Case, Pattern};
use crate::check::{Builtin, Scalar};

/// A column draws the values of one component.
pub struct Column {
    operator: Builtin,
    scalar: Scalar,
    pattern: Pattern,
    len: u32,
    random: Rng,
    /// This says where the deciding elements of a sparse pattern are, in order.
    events: Vec<u32>,
    /// This says how far along the list of extremes this column gets.
    reach: f64,
    /// This is the running sum, or the logarithm of the running product.
    level: f64,
}

impl Column {
    pub fn new(operator: Builtin, scalar: Scalar, case: &Case, mut random: Rng) -> Self {
        let last = case.len.saturating_sub(1);
        let mut events: Vec<u32> = (0..28).map(|_| random.u32(0..=last)).collect();
        events.extend([0, last].into_iter().filter(|_| random.bool()));
        events.sort_unstable();
        events.dedup();
        let Case { pattern, len, .. } = *case;
        Self { operator, scalar, pattern, len, reach: random.f64() * 1.25, random, events, level: 0.0 }
    }

    pub fn next(&mut self, index: u32) -> u64 {
        const INTEGER_EXTREMES: [u64; 5] = [u64::MAX, 1 << 63, (1 << 63) - 1, 1 << 62, 3 << 62];
        let event = || self.events.binary_search(&index).ok().map(|event| event as u32);
        let bit = |event: u32| self.top_bits(1 << (63 - event * self.scalar.bytes() / 4));
        match (self.operator, self.pattern) {
            (Builtin::Min | Builtin::Max, Pattern::Extreme) => self.extreme(index),
            (Builtin::Min | Builtin::Max, Pattern::Sparse) => {
                // All in the losing half, so that padding with zero would win.
                let strength = event().map_or_else(|| self.random.u64(..1 << 56), |event| u64::from(event + 2) << 56);
                self.of_strength(strength)
            }
            (Builtin::Min | Builtin::Max, Pattern::Ramp) => {
                let step = u64::MAX / u64::from(self.len + 1);
                let strength = u64::from(index) * step + self.random.u64(..=step + step / 2);
                self.of_strength(strength)
            }
            (Builtin::Min | Builtin::Max, _) => {
                let strength = self.random.u64(..);
                self.of_strength(strength)
            }
            (Builtin::Or, Pattern::Sparse) => event().map_or(0, bit),
            (Builtin::And, Pattern::Sparse) => event().map_or(0, bit) ^ self.scalar.mask(),
            _ if self.scalar.is_float() => {
                let step = self.float_step();
                self.scalar.of_float(step)
            }
            (operator, pattern) => {
                let bits = match pattern {
                    Pattern::Extreme => INTEGER_EXTREMES[self.random.usize(..INTEGER_EXTREMES.len())],
                    _ => self.random.u64(..),
                };
                // Even factors would soon leave nothing but zeros.
                self.top_bits(bits) | u64::from(operator == Builtin::Product)
            }
        }
    }

    fn top_bits(&self, bits: u64) -> u64 {
        bits >> (64 - self.scalar.bytes() * 8)
    }

    /// Returns the step to a new random level, so that no run of elements strays far.
    fn float_step(&mut self) -> f64 {
        let sign = if self.random.bool() { 1.0 } else { -1.0 };
        let (whole, exponent) = ((0.5 / self.scalar.epsilon()) as i64, if self.scalar == Scalar::F16 { 6 } else { 30 });
        let level = match (self.operator, self.pattern) {
            (Builtin::Sum, Pattern::Inexact) => return self.random.f64() * 2.0 - 0.5,
            (Builtin::Sum, _) => self.random.i64(-whole..whole) as f64,
            (_, Pattern::Inexact) => self.random.f64() * 8.0 - 4.0,
            _ => f64::from(self.random.i32(-exponent..=exponent)),
        };
        let step = level - std::mem::replace(&mut self.level, level);
        if self.operator == Builtin::Sum { step } else { sign * step.exp2() }
    }

    /// Returns a value that wins against those of lower strength.
    fn of_strength(&self, strength: u64) -> u64 {
        let ascending = if self.operator == Builtin::Max { strength } else { !strength };
        let signed = ascending ^ (1 << 63);
        match self.scalar {
            scalar if scalar.is_float() => scalar.of_float(signed.cast_signed() as f64 / (1u64 << 50) as f64),
            scalar if scalar.is_signed() => self.top_bits(signed),
            _ => self.top_bits(ascending),
        }
    }

    /// Stronger values appear as the index grows, so that each meets those next to it.
    fn extreme(&mut self, index: u32) -> u64 {
        let (sign, one) = (self.top_bits(1 << 63), u64::MAX / self.scalar.mask());
        let (infinity, nan) = (self.scalar.of_float(f64::INFINITY), self.scalar.of_float(f64::NAN));
        let floats = [
            infinity | sign,
            infinity.wrapping_sub(1) | sign,
            1 | sign,
            sign,
            0,
            1,
            infinity.wrapping_sub(1),
            infinity,
            nan | sign,
            nan,
        ];
        let strengths = [0, one, (1 << 63) - 1, 1 << 63, u64::MAX - one, u64::MAX];
        let count = if self.scalar.is_float() { floats.len() } else { strengths.len() };
        let reached = (self.reach * f64::from(index + 1) / f64::from(self.len) * count as f64) as usize;
        let position = reached.min(count - 1).saturating_sub(self.random.usize(..3));
        match (self.scalar.is_float(), self.operator) {
            (true, Builtin::Max) => floats[position],
            (true, _) => floats[position] ^ sign,
            (false, _) => self.of_strength(strengths[position]),
        }
    }
}
