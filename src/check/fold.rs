//! A checked scan or reduction: what is combined, and how.

use std::fmt;
use std::sync::Arc;

use super::library::Function;
use super::{Algorithm, Choice, Element, Scalar, Type};

#[derive(Clone, Debug)]
pub struct Fold {
    pub operation: Operation,
    pub operator: Operator,
    /// What is combined and written.
    pub element: Element,
    pub map: Option<Map>,
    /// The value, and its text.
    pub init: Option<(Vec<u64>, String)>,
    pub rows: bool,
    pub deterministic: bool,
}

#[derive(Clone, Debug)]
pub enum Operator {
    Builtin(Builtin),
    Custom(Arc<Custom>),
}

/// An operator that the program declares.
#[derive(Debug)]
pub struct Custom {
    pub function: Function,
    pub ty: Type,
    pub identity: Vec<u64>,
}

#[derive(Clone, Debug)]
pub struct Map {
    pub function: Function,
    pub input: Element,
    pub takes_index: bool,
    pub uniform: Option<Element>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Scan { exclusive: bool, in_place: bool, reverse: bool, segmented: bool, algorithm: Option<Algorithm> },
    Reduce,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Sum,
    Product,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl Choice for Builtin {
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

impl Builtin {
    pub fn is_bitwise(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Xor)
    }

    fn identity(self, scalar: Scalar) -> u64 {
        let least_signed = scalar.top_bit();
        match self {
            Self::Product if scalar.is_float() => scalar.of_float(1.0),
            Self::Min if scalar.is_float() => scalar.of_float(f64::INFINITY),
            Self::Max if scalar.is_float() => scalar.of_float(f64::NEG_INFINITY),
            Self::Min if scalar.is_signed() => least_signed - 1,
            Self::Max if scalar.is_signed() => least_signed,
            Self::Min | Self::And => scalar.mask(),
            Self::Product => 1,
            Self::Sum | Self::Max | Self::Or | Self::Xor => 0,
        }
    }
}

impl Operator {
    pub fn name(&self) -> &str {
        match self {
            Self::Builtin(builtin) => builtin.word(),
            Self::Custom(custom) => &custom.function.name,
        }
    }

    /// A built-in operator has none, even if one of the user's has its name.
    pub fn function(&self) -> Option<&Function> {
        match self {
            Self::Builtin(_) => None,
            Self::Custom(custom) => Some(&custom.function),
        }
    }
}

impl Fold {
    /// The exclusive sum of `u32`s, with which the other kinds of kernel count.
    pub fn counting(map: Option<Map>) -> Self {
        Self {
            operation: Operation::Scan {
                exclusive: true,
                in_place: false,
                reverse: false,
                segmented: false,
                algorithm: None,
            },
            operator: Operator::Builtin(Builtin::Sum),
            element: Element::of(Scalar::U32),
            map,
            init: None,
            rows: false,
            deterministic: false,
        }
    }

    pub fn is_exclusive(&self) -> bool {
        matches!(self.operation, Operation::Scan { exclusive: true, .. })
    }

    pub fn is_in_place(&self) -> bool {
        matches!(self.operation, Operation::Scan { in_place: true, .. })
    }

    pub fn is_reverse(&self) -> bool {
        matches!(self.operation, Operation::Scan { reverse: true, .. })
    }

    pub fn is_segmented(&self) -> bool {
        matches!(self.operation, Operation::Scan { segmented: true, .. })
    }

    /// Whether the combination starts afresh anywhere after the first element.
    pub fn restarts(&self) -> bool {
        self.is_segmented() || self.rows
    }

    /// What is read.
    pub fn input(&self) -> &Element {
        self.map.as_ref().map_or(&self.element, |map| &map.input)
    }

    pub fn uniform(&self) -> Option<&Element> {
        self.map.as_ref()?.uniform.as_ref()
    }

    pub fn identity(&self) -> Vec<u64> {
        match &self.operator {
            Operator::Builtin(builtin) => self.element.scalars().map(|scalar| builtin.identity(scalar)).collect(),
            Operator::Custom(custom) => custom.identity.clone(),
        }
    }

    /// The user's functions that it calls.
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.operator.function().into_iter().chain(self.map.as_ref().map(|map| &map.function))
    }
}

impl fmt::Display for Fold {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (verb, algorithm) = match self.operation {
            Operation::Scan { exclusive: true, algorithm, .. } => ("scan exclusive", algorithm),
            Operation::Scan { exclusive: false, algorithm, .. } => ("scan inclusive", algorithm),
            Operation::Reduce => ("reduce", None),
        };
        write!(out, "{verb} {} over {}", self.operator.name(), self.element)?;
        let flags = [
            ("packed", self.element.packed),
            ("in_place", self.is_in_place()),
            ("reverse", self.is_reverse()),
            ("segmented", self.is_segmented()),
            ("rows", self.rows),
            ("deterministic", self.deterministic),
        ];
        let clauses = [
            self.map.as_ref().map(|map| format!("map {}", map.function.name)),
            self.uniform().map(|uniform| format!("uniform {uniform}")),
            self.init.as_ref().map(|(_, text)| format!("init {text}")),
            algorithm.map(|algorithm| format!("algorithm {}", algorithm.word())),
        ];
        let flags = flags.into_iter().filter(|(_, is_set)| *is_set).map(|(word, _)| word.to_owned());
        flags.chain(clauses.into_iter().flatten()).try_for_each(|clause| write!(out, " {clause}"))
    }
}
