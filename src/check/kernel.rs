//! A checked statement: its source, where its parts restart, its operation and its sink.

use std::sync::Arc;

use super::library::{Function, Library};
use super::{Choice, Element, Fold, FoldKind, Scalar};
use crate::diagnostic::Span;

#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: String,
    /// This is the place of the element's type in the statement.
    pub span: Span,
    pub scope: Scope,
    pub source: Source,
    pub parts: Parts,
    pub operation: Operation,
    pub sink: Sink,
    pub hints: Hints,
    pub library: Arc<Library>,
}

/// A statement makes a kernel over a whole buffer, or a function for some of the threads of the user's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Buffer,
    Workgroup { threads: u32 },
    Wave { masked: bool },
}

/// A source loads and maps each element.
#[derive(Clone, Debug)]
pub struct Source {
    /// The buffer holds these, which are the map's arguments if there is one.
    pub element: Element,
    pub map: Option<Callback>,
    pub values: Option<Values>,
    pub reverse: bool,
}

/// This is one of the user's functions, which is called with each element.
#[derive(Clone, Debug)]
pub struct Callback {
    pub function: Function,
    pub input: Element,
    pub takes_index: bool,
    pub uniform: Option<Element>,
}

/// Values move with the keys or the elements.
#[derive(Clone, Debug)]
pub struct Values {
    pub element: Element,
    /// The kernel makes such values itself, from each element's position.
    pub is_index: bool,
}

/// These say where the operation starts afresh.
#[derive(Clone, Copy, Debug)]
pub struct Parts {
    pub segmented: bool,
    pub rows: bool,
}

#[derive(Clone, Debug)]
pub enum Operation {
    Fold(Fold),
    Select(Callback),
    Sort(Sort),
    Histogram(Range),
    Match,
}

/// A sink finishes and stores the results.
#[derive(Clone, Copy, Debug)]
pub struct Sink {
    pub in_place: bool,
    pub starts: bool,
}

/// These change how a kernel works, but not what it computes.
#[derive(Clone, Copy, Debug)]
pub struct Hints {
    pub workgroup: Option<u32>,
    pub strategy: Option<Strategy>,
    pub algorithm: Option<Algorithm>,
}

#[derive(Clone, Debug)]
pub struct Sort {
    pub key: Scalar,
    pub order: Order,
    pub descending: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Order {
    /// A radix sort may compare only the bits from a first to an end.
    Radix(Option<[u32; 2]>),
    Counting(Range),
}

#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub key: Scalar,
    pub start: i128,
    pub buckets: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    Wave,
    Shared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Algorithm {
    Lookback,
    Multipass,
    Blelloch,
    HillisSteele,
}

impl Choice for Strategy {
    const NOUN: &str = "strategy";
    const WORDS: &[(&str, Self)] = &[("wave", Self::Wave), ("shared", Self::Shared)];
}

impl Choice for Algorithm {
    const NOUN: &str = "algorithm";
    const WORDS: &[(&str, Self)] = &[
        ("lookback", Self::Lookback),
        ("multipass", Self::Multipass),
        ("blelloch", Self::Blelloch),
        ("hillis_steele", Self::HillisSteele),
    ];
}

impl Parts {
    pub fn restart(self) -> bool {
        self.segmented || self.rows
    }
}

impl Sort {
    /// Returns the first and the end of the bits that are compared, in a key or in the number of its bucket.
    pub fn bits(&self) -> [u32; 2] {
        match self.order {
            Order::Radix(bits) => bits.unwrap_or([0, self.key.bytes() * 8]),
            Order::Counting(range) => [0, range.buckets.next_power_of_two().ilog2().max(1)],
        }
    }
}

impl Kernel {
    pub fn is_function(&self) -> bool {
        self.scope != Scope::Buffer
    }

    /// Says whether it is a function with a companion that also gives the total.
    pub fn has_total(&self) -> bool {
        matches!(self.scope, Scope::Workgroup { .. }) && self.fold().is_some_and(|fold| fold.kind != FoldKind::Reduce)
    }

    pub fn fold(&self) -> Option<&Fold> {
        match &self.operation {
            Operation::Fold(fold) => Some(fold),
            _ => None,
        }
    }

    pub fn range(&self) -> Option<Range> {
        match self.operation {
            Operation::Histogram(range) | Operation::Sort(Sort { order: Order::Counting(range), .. }) => Some(range),
            _ => None,
        }
    }

    /// Returns the function that each element of the buffer is passed to.
    pub fn callback(&self) -> Option<&Callback> {
        match &self.operation {
            Operation::Select(predicate) => Some(predicate),
            _ => self.source.map.as_ref(),
        }
    }

    pub fn uniform(&self) -> Option<&Element> {
        self.callback()?.uniform.as_ref()
    }

    /// Returns each of the user's functions that it calls.
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        let operator = self.fold().and_then(|fold| fold.operator.function());
        operator.into_iter().chain(self.callback().map(|callback| &callback.function))
    }
}
