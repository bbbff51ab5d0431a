//! The right answers, one element after another in plain Rust. It shares no code with the kernels.

use super::{Case, Pattern};
use crate::check::{Element, Kernel, Operation, Operator, Scalar};
use crate::plan::Shape;

/// The first wrong element of `results`, and what it should be.
pub fn compare(kernel: &Kernel, shape: Shape, case: &Case, input: &[u32], results: &[u32]) -> Option<(usize, String)> {
    let element = kernel.element;
    let (words, components) = (element.words() as usize, element.components as usize);
    let mut running = vec![Running::new(kernel.operator, element.scalar); components];
    let mut inputs = input.chunks(words).take(case.len as usize);
    let mut count = 0;
    for (index, found) in results.chunks(words).enumerate() {
        let wanted = match kernel.operation {
            Operation::Scan { exclusive, .. } => index + usize::from(!exclusive),
            Operation::Reduce => case.len as usize,
        };
        for next in inputs.by_ref().take(wanted - count) {
            running.iter_mut().zip(next).for_each(|(running, &word)| running.add(word));
        }
        count = wanted;

        let roundings = if case.pattern == Pattern::Inexact { roundings(kernel.operator, shape, count) } else { 0 };
        let right = running.iter().zip(found).all(|(running, &word)| running.accepts(word, roundings));
        if !right || found[components..].iter().any(|&padding| padding != 0) {
            let expected: Vec<u32> = running.iter().map(Running::word).collect();
            let bound = running.iter().map(|running| running.bound(roundings)).fold(0.0, f64::max);
            let within = if bound > 0.0 { format!(", within {bound:.1e}") } else { String::new() };
            return Some((index, show(element, &expected) + &within));
        }
    }
    None
}

/// How many roundings can affect one term of the result. In a product, all of them do. In a sum, it
/// is those along a thread's run, across a workgroup, and then one for each round of threads.
fn roundings(operator: Operator, shape: Shape, count: usize) -> usize {
    match operator {
        Operator::Sum => count.min(128 + shape.threads as usize + count / shape.round_len() as usize),
        _ => count,
    }
}

pub fn show(element: Element, words: &[u32]) -> String {
    let (components, padding) = words.split_at(element.components as usize);
    let mut text = components.iter().map(|&word| element.scalar.show(word)).collect::<Vec<_>>().join(" ");
    if let Some(word) = padding.iter().find(|&&word| word != 0) {
        text += &format!(" with padding {word:#x}");
    }
    text
}

/// One component's result so far.
#[derive(Clone)]
enum Running {
    Exact { word: u32, is_float: bool, combine: fn(u32, u32) -> u32 },
    Sum { value: f64, magnitude: f64 },
    Product(f64),
}

impl Running {
    fn new(operator: Operator, scalar: Scalar) -> Self {
        let (word, combine): (u32, fn(u32, u32) -> u32) = match (operator, scalar) {
            (Operator::Sum, Scalar::F32) => return Self::Sum { value: 0.0, magnitude: 0.0 },
            (Operator::Product, Scalar::F32) => return Self::Product(1.0),
            (Operator::Sum, _) => (0, u32::wrapping_add),
            (Operator::Product, _) => (1, u32::wrapping_mul),
            (Operator::And, _) => (u32::MAX, |a, b| a & b),
            (Operator::Or, _) => (0, |a, b| a | b),
            (Operator::Xor, _) => (0, |a, b| a ^ b),
            (Operator::Min, Scalar::U32) => (u32::MAX, u32::min),
            (Operator::Max, Scalar::U32) => (0, u32::max),
            (Operator::Min, Scalar::I32) => (i32::MAX as u32, |a, b| (a as i32).min(b as i32) as u32),
            (Operator::Max, Scalar::I32) => (i32::MIN as u32, |a, b| (a as i32).max(b as i32) as u32),
            (Operator::Min, Scalar::F32) => (f32::INFINITY.to_bits(), |a, b| pick(a, b, std::cmp::Ordering::Less)),
            (Operator::Max, Scalar::F32) => {
                (f32::NEG_INFINITY.to_bits(), |a, b| pick(a, b, std::cmp::Ordering::Greater))
            }
        };
        Self::Exact { word, is_float: scalar == Scalar::F32, combine }
    }

    fn add(&mut self, next: u32) {
        let float = f64::from(f32::from_bits(next));
        match self {
            Self::Exact { word, combine, .. } => *word = combine(*word, next),
            Self::Sum { value, magnitude } => (*value, *magnitude) = (*value + float, *magnitude + float.abs()),
            Self::Product(value) => *value *= float,
        }
    }

    fn word(&self) -> u32 {
        match *self {
            Self::Exact { word, .. } => word,
            Self::Sum { value, .. } | Self::Product(value) => (value as f32).to_bits(),
        }
    }

    /// Each rounding may be off by a whole unit in the last place, because devices may truncate.
    fn bound(&self, roundings: usize) -> f64 {
        let scale = match *self {
            Self::Exact { .. } => 0.0,
            Self::Sum { magnitude, .. } => magnitude,
            Self::Product(value) => value.abs(),
        };
        roundings as f64 * f64::from(f32::EPSILON) * scale
    }

    fn accepts(&self, found: u32, roundings: usize) -> bool {
        let float = f32::from_bits(found);
        match *self {
            Self::Exact { word, is_float, .. } => {
                word == found || is_float && float.is_nan() && f32::from_bits(word).is_nan()
            }
            Self::Sum { value, .. } | Self::Product(value) => (f64::from(float) - value).abs() <= self.bound(roundings),
        }
    }
}

/// A NaN if there is one, or else the float that compares as `winning`.
fn pick(a: u32, b: u32, winning: std::cmp::Ordering) -> u32 {
    let (x, y) = (f32::from_bits(a), f32::from_bits(b));
    if x.is_nan() || !y.is_nan() && x.total_cmp(&y) == winning { a } else { b }
}
