//! Executes naga IR on the CPU. It knows nothing but naga.
//!
//! A module is compiled to flat [`Code`] over an array of slots, one for each scalar. So an
//! [`Invocation`] is only slots, a position and return addresses, and can stop and go on anywhere.

mod code;
mod compiler;
mod invocation;
mod math;
mod number;
#[cfg(test)]
mod tests;

pub use code::Code;
pub use invocation::{Fault, Invocation};
#[cfg(feature = "cli")]
pub use number::Number;
pub use number::{from_bits, to_bits};
