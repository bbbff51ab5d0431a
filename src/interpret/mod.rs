//! Executes naga IR on the CPU. It knows nothing but naga.
//!
//! A module is compiled to flat [`Code`] over an array of slots, one for each scalar. So an
//! [`Invocation`] is only slots, a position and the way there, and can stop and go on anywhere.
//! Whatever involves other threads is an effect, at which it stops for its owner to act.

mod arithmetic;
mod code;
mod compiler;
mod effect;
mod invocation;
mod math;
mod number;
mod skew;
#[cfg(test)]
mod tests;
mod validity;

pub use code::Code;
pub use invocation::{Fault, Invocation};
pub use number::{Number, from_bits, to_bits};
pub use validity::{complete_returns, validate};
#[cfg(feature = "cli")]
pub use {
    effect::{Address, Effect, WaveEffect, WaveOperation, combine},
    invocation::Status,
    number::{describe_undefined, is_undefined, undefined},
    skew::Skew,
};
