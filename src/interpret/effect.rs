//! What an invocation can't do on its own.

// Only the simulator acts on them.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

use naga::{
    AtomicFunction, Barrier, BinaryOperator, CollectiveOperation, GlobalVariable, Handle, Scalar, SubgroupOperation,
};

use super::code::Place;
use super::number::{self, Number};

#[derive(Clone, Debug)]
pub enum Effect {
    Load {
        address: Address,
        to: Place,
    },
    Store {
        address: Address,
        from: Place,
    },
    /// `to` gets the old value, unless it is empty.
    Update {
        address: Address,
        function: AtomicFunction,
        scalar: Scalar,
        operand: Place,
        to: Place,
    },
    Barrier(Barrier),
    Wave(WaveEffect),
}

#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub variable: Handle<GlobalVariable>,
    /// Holds the number of scalars from the variable's start.
    pub offset: Place,
    pub is_atomic: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct WaveEffect {
    pub operation: WaveOperation,
    pub scalar: Scalar,
    pub value: Place,
    /// Holds the lane to read, or the distance to it.
    pub lane: Place,
    pub to: Place,
}

#[derive(Clone, Copy, Debug)]
pub enum WaveOperation {
    Ballot,
    First,
    Shuffle,
    ShuffleUp,
    Collective(SubgroupOperation, CollectiveOperation),
}

/// This is the arithmetic of wave operations and atomics.
pub fn combine(operation: SubgroupOperation, scalar: Scalar, a: Number, b: Number) -> Number {
    let binary = |op| number::narrow(scalar, number::binary(op, scalar, a, b));
    let holds = |op| number::binary(op, scalar, a, b) != 0;
    match operation {
        _ if number::is_undefined(a) => a,
        _ if number::is_undefined(b) => b,
        SubgroupOperation::Add => binary(BinaryOperator::Add),
        SubgroupOperation::Mul => binary(BinaryOperator::Multiply),
        SubgroupOperation::Min if holds(BinaryOperator::Less) => a,
        SubgroupOperation::Max if holds(BinaryOperator::Greater) => a,
        SubgroupOperation::Min | SubgroupOperation::Max => b,
        SubgroupOperation::All | SubgroupOperation::And => a & b,
        SubgroupOperation::Any | SubgroupOperation::Or => a | b,
        SubgroupOperation::Xor => a ^ b,
    }
}
