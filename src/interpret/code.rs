//! The instructions that a module is compiled to.

use naga::{BinaryOperator, MathFunction, Scalar, Span, UnaryOperator};

use super::number::Number;

/// The consecutive slots of one value. A pointer is one slot, which holds the index of another.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub start: usize,
    pub len: usize,
}

impl Place {
    pub fn range(self) -> std::ops::Range<usize> {
        self.start..self.start + self.len
    }

    pub fn part(self, offset: usize, len: usize) -> Self {
        Self { start: self.start + offset, len }
    }

    /// A scalar stands for every component of a vector.
    pub fn component(self, index: usize) -> usize {
        self.start + if self.len == 1 { 0 } else { index }
    }
}

/// `scalar` is that of the operands, and `result` that of `to`.
#[derive(Clone, Debug)]
pub enum Instruction {
    Copy {
        to: Place,
        from: Place,
    },
    Zero {
        to: Place,
    },
    Unary {
        op: UnaryOperator,
        scalar: Scalar,
        to: Place,
        a: Place,
    },
    Binary {
        op: BinaryOperator,
        scalar: Scalar,
        result: Scalar,
        to: Place,
        a: Place,
        b: Place,
    },
    /// Matrices are in columns. `a` has `inner` columns, and `b` has `inner` rows.
    MatrixProduct {
        scalar: Scalar,
        inner: usize,
        to: Place,
        a: Place,
        b: Place,
    },
    Select {
        to: Place,
        condition: Place,
        accept: Place,
        reject: Place,
    },
    Convert {
        scalar: Scalar,
        result: Scalar,
        to: Place,
        a: Place,
    },
    Bitcast {
        scalar: Scalar,
        result: Scalar,
        to: Place,
        a: Place,
    },
    /// A result that is a struct has no `result`, and needs no narrowing.
    Math {
        function: MathFunction,
        scalar: Scalar,
        result: Option<Scalar>,
        to: Place,
        arguments: Box<[Place; 4]>,
    },
    /// Advances a pointer by `index` items, of which there are `count`.
    Offset {
        to: usize,
        pointer: usize,
        index: usize,
        stride: usize,
        count: usize,
    },
    Load {
        to: Place,
        pointer: usize,
    },
    Store {
        pointer: usize,
        from: Place,
    },
    Jump {
        target: usize,
    },
    JumpIf {
        condition: usize,
        is: bool,
        target: usize,
    },
    Call {
        target: usize,
    },
    Return,
}

/// WGSL has no recursion, so a function's values have fixed places.
#[derive(Clone, Debug)]
pub struct Entry {
    pub start: usize,
    pub arguments: Vec<Place>,
    pub result: Place,
}

#[derive(Debug, Default)]
pub struct Code {
    pub(super) instructions: Vec<Instruction>,
    /// For each instruction, where in the source it comes from.
    pub(super) spans: Vec<Span>,
    /// The slots before anything has run, which hold the constants.
    pub(super) slots: Vec<Number>,
    pub(super) functions: Vec<Entry>,
}
