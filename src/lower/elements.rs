//! Builds the IR that turns whole elements into words and back.

use naga::Handle;

use super::bits::{self, Bits};
use super::builder::{Builder, Value};
use crate::check::Element;

/// Returns the bits of the element whose words are the first argument.
pub fn argument_bits(body: &mut Builder, element: &Element) -> Vec<Bits> {
    let words = body.argument(0);
    bits::split(body, element, |body, index| body.member(words, index))
}

/// Returns the words of the element that is the first argument.
pub fn argument_words(body: &mut Builder, element: &Element) -> Value {
    let value = body.argument(0);
    let bits = disassemble(body, element, body.argument_type(0), value);
    result_words(body, element, bits)
}

pub fn result_words(body: &mut Builder, element: &Element, bits: Vec<Bits>) -> Value {
    let words = bits::join(body, element, bits);
    body.compose(body.result_type(), &mut words.into_iter())
}

pub fn assemble(body: &mut Builder, element: &Element, ty: Handle<naga::Type>, bits: &[Bits]) -> Value {
    let leaves: Vec<_> =
        element.scalars().zip(bits).map(|(scalar, bits)| bits::to_scalar(body, scalar, bits)).collect();
    body.compose(ty, &mut leaves.into_iter())
}

pub fn disassemble(body: &mut Builder, element: &Element, ty: Handle<naga::Type>, value: Value) -> Vec<Bits> {
    element.scalars().zip(body.leaves(value, ty)).map(|(scalar, leaf)| bits::of_scalar(body, scalar, leaf)).collect()
}
