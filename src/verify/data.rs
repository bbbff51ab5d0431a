//! Inputs that show a lost, repeated or misplaced element.

use fastrand::Rng;

use super::Case;
use crate::check::{Kernel, Operator, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Pattern {
    /// For float sums and products, chosen so that every run of elements has an exact result.
    Random,
    /// A few elements decide the result, so that each must be carried a long way.
    Sparse,
    /// Nearly every element is a new minimum or maximum.
    Ramp,
    /// The type's extremes. For floats: zeros, subnormals, infinities and NaNs.
    Extreme,
    /// Floats whose sums and products round.
    Inexact,
}

/// Past this length, the error bound of a product would let almost anything through.
const MAX_INEXACT_PRODUCT: u32 = 1 << 16;

impl Pattern {
    pub fn for_kernel(kernel: &Kernel, len: u32) -> Vec<Self> {
        match (kernel.operator, kernel.element.scalar) {
            (Operator::Min | Operator::Max, _) => vec![Self::Sparse, Self::Ramp, Self::Random, Self::Extreme],
            (Operator::And | Operator::Or, _) => vec![Self::Sparse, Self::Random],
            (Operator::Product, Scalar::F32) if len > MAX_INEXACT_PRODUCT => vec![Self::Random],
            (_, Scalar::F32) => vec![Self::Random, Self::Inexact],
            _ => vec![Self::Random, Self::Extreme],
        }
    }
}

/// The input's words. Padding holds noise, which the kernel must ignore.
pub fn generate(kernel: &Kernel, case: &Case) -> Vec<u32> {
    let mut random = Rng::with_seed(case.seed);
    let stride = kernel.element.words() as usize;
    let mut words = vec![0; case.len as usize * stride];
    for component in 0..stride {
        let mut column = Column::new(kernel, case, random.fork());
        let is_padding = component >= kernel.element.components as usize;
        for (index, word) in (0..).zip(words.iter_mut().skip(component).step_by(stride)) {
            *word = if is_padding { random.u32(..) } else { column.next(index) };
        }
    }
    words
}

/// The values of one component.
struct Column {
    operator: Operator,
    scalar: Scalar,
    pattern: Pattern,
    len: u32,
    random: Rng,
    /// Where the deciding elements of a sparse pattern are, in order.
    events: Vec<u32>,
    /// How far along the list of extremes this column gets.
    reach: f64,
    /// The running sum, or the logarithm of the running product.
    level: f64,
}

impl Column {
    fn new(kernel: &Kernel, case: &Case, mut random: Rng) -> Self {
        let last = case.len.saturating_sub(1);
        let mut events: Vec<u32> = (0..28).map(|_| random.u32(0..=last)).collect();
        events.extend([0, last].into_iter().filter(|_| random.bool()));
        events.sort_unstable();
        events.dedup();
        let Case { pattern, len, .. } = *case;
        let (operator, scalar) = (kernel.operator, kernel.element.scalar);
        Self { operator, scalar, pattern, len, reach: random.f64() * 1.25, random, events, level: 0.0 }
    }

    fn next(&mut self, index: u32) -> u32 {
        const INTEGER_EXTREMES: [u32; 6] = [1, u32::MAX, 1 << 31, (1 << 31) - 1, 1 << 30, 3 << 30];
        let event = || self.events.binary_search(&index).ok().map(|event| event as u32);
        match (self.operator, self.pattern) {
            (Operator::Min | Operator::Max, Pattern::Extreme) => self.extreme(index),
            (Operator::Min | Operator::Max, Pattern::Sparse) => {
                // All in the losing half, so that padding with zero would win.
                let strength = event().map_or_else(|| self.random.u32(..1 << 24), |event| (event + 2) << 24);
                self.of_strength(strength)
            }
            (Operator::Min | Operator::Max, Pattern::Ramp) => {
                let step = u32::MAX / (self.len + 1);
                let strength = index * step + self.random.u32(..=step + step / 2);
                self.of_strength(strength)
            }
            (Operator::Min | Operator::Max, _) => {
                let strength = self.random.u32(..);
                self.of_strength(strength)
            }
            (Operator::Or, Pattern::Sparse) => event().map_or(0, |event| 4 << event),
            (Operator::And, Pattern::Sparse) => !event().map_or(0, |event| 4 << event),
            _ if self.scalar == Scalar::F32 => self.float_step().to_bits(),
            (operator, pattern) => {
                let word = match pattern {
                    Pattern::Extreme => INTEGER_EXTREMES[self.random.usize(..INTEGER_EXTREMES.len())],
                    _ => self.random.u32(..),
                };
                // Even factors would soon leave nothing but zeros.
                word | u32::from(operator == Operator::Product)
            }
        }
    }

    /// The step to a new random level, so that no run of elements strays far.
    fn float_step(&mut self) -> f32 {
        let sign = if self.random.bool() { 1.0 } else { -1.0 };
        let level = match (self.operator, self.pattern) {
            (Operator::Sum, Pattern::Inexact) => return self.random.f32() * 2.0 - 0.5,
            (Operator::Sum, _) => f64::from(self.random.i32(-(1 << 22)..1 << 22)),
            (_, Pattern::Inexact) => self.random.f64() * 8.0 - 4.0,
            _ => f64::from(self.random.i32(-30..=30)),
        };
        let step = level - std::mem::replace(&mut self.level, level);
        (if self.operator == Operator::Sum { step } else { sign * step.exp2() }) as f32
    }

    /// A value that wins against those of lower strength.
    fn of_strength(&self, strength: u32) -> u32 {
        let ascending = if self.operator == Operator::Max { strength } else { !strength };
        let signed = ascending ^ (1 << 31);
        match self.scalar {
            Scalar::U32 => ascending,
            Scalar::I32 => signed,
            Scalar::F32 => (signed.cast_signed() as f32 / 1024.0).to_bits(),
        }
    }

    /// Stronger values appear as the index grows, so that each meets those next to it.
    fn extreme(&mut self, index: u32) -> u32 {
        const STRENGTHS: [u32; 6] = [0, 1, (1 << 31) - 1, 1 << 31, u32::MAX - 1, u32::MAX];
        const TINY: f32 = f32::from_bits(1);
        const FLOATS: [f32; 10] =
            [-f32::INFINITY, f32::MIN, -TINY, -0.0, 0.0, TINY, f32::MAX, f32::INFINITY, -f32::NAN, f32::NAN];
        let count = if self.scalar == Scalar::F32 { FLOATS.len() } else { STRENGTHS.len() };
        let reached = (self.reach * f64::from(index + 1) / f64::from(self.len) * count as f64) as usize;
        let position = reached.min(count - 1).saturating_sub(self.random.usize(..3));
        match (self.scalar, self.operator) {
            (Scalar::F32, Operator::Max) => FLOATS[position].to_bits(),
            (Scalar::F32, _) => (-FLOATS[position]).to_bits(),
            _ => self.of_strength(STRENGTHS[position]),
        }
    }
}
