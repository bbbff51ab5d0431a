//! A checked statement.

use std::fmt;

use super::{Choice, Element};

#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: String,
    pub operation: Operation,
    pub operator: Operator,
    pub element: Element,
    pub workgroup: Option<u32>,
    pub strategy: Option<Strategy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Scan { exclusive: bool, in_place: bool, algorithm: Option<Algorithm> },
    Reduce,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Sum,
    Product,
    Min,
    Max,
    And,
    Or,
    Xor,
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
}

impl Choice for Operator {
    const NOUN: &str = "operator";
    const WORDS: &[(&str, Self)] = &[
        ("sum", Self::Sum),
        ("product", Self::Product),
        ("min", Self::Min),
        ("max", Self::Max),
        ("and", Self::And),
        ("or", Self::Or),
        ("xor", Self::Xor),
    ];
}

impl Choice for Strategy {
    const NOUN: &str = "strategy";
    const WORDS: &[(&str, Self)] = &[("wave", Self::Wave), ("shared", Self::Shared)];
}

impl Choice for Algorithm {
    const NOUN: &str = "algorithm";
    const WORDS: &[(&str, Self)] = &[("lookback", Self::Lookback), ("multipass", Self::Multipass)];
}

impl Operator {
    pub fn is_bitwise(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Xor)
    }
}

impl Kernel {
    pub fn is_exclusive(&self) -> bool {
        matches!(self.operation, Operation::Scan { exclusive: true, .. })
    }

    pub fn is_in_place(&self) -> bool {
        matches!(self.operation, Operation::Scan { in_place: true, .. })
    }
}

/// The statement in its canonical form, on one line.
impl fmt::Display for Kernel {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.operation {
            Operation::Scan { exclusive: true, .. } => "scan exclusive",
            Operation::Scan { exclusive: false, .. } => "scan inclusive",
            Operation::Reduce => "reduce",
        };
        write!(out, "{} = {verb} {} over {}", self.name, self.operator.word(), self.element)?;
        if self.element.packed {
            write!(out, " packed")?;
        }
        if self.is_in_place() {
            write!(out, " in_place")?;
        }
        if let Some(threads) = self.workgroup {
            write!(out, " workgroup {threads}")?;
        }
        if let Some(strategy) = self.strategy {
            write!(out, " strategy {}", strategy.word())?;
        }
        if let Operation::Scan { algorithm: Some(algorithm), .. } = self.operation {
            write!(out, " algorithm {}", algorithm.word())?;
        }
        Ok(())
    }
}
