//! Runs a map or a predicate on the interpreter.

use naga::{ScalarKind, TypeInner};

use crate::check::{Callback, Element};
use crate::interpret::{Fault, Invocation, Number, Skew, from_bits};

/// This many pairs of opposite errors are tried on a function's floats.
const SKEWS: u64 = 3;

pub fn numbers<'a>(element: &'a Element, bits: &'a [u64]) -> impl Iterator<Item = Number> + 'a {
    element.scalars().zip(bits).map(|(scalar, &bits)| from_bits(scalar.naga(), bits))
}

pub struct Mapper<'a> {
    map: &'a Callback,
    pub invocation: Invocation<'a>,
    input: Vec<Number>,
    uniform: Vec<Number>,
    /// This holds the kind of each scalar of the result.
    kinds: Vec<ScalarKind>,
}

impl<'a> Mapper<'a> {
    pub fn new(map: &'a Callback, uniform: &[u8]) -> Self {
        let read = |element: &Element| numbers(element, &element.read(uniform).collect::<Vec<_>>()).collect();
        let (function, library) = (map.function.naga(), &map.function.library);
        Self {
            map,
            invocation: Invocation::new(&library.code),
            input: Vec::new(),
            uniform: map.uniform.as_ref().map_or(Vec::new(), read),
            kinds: function.result.iter().flat_map(|result| kinds(&library.module, result.ty)).collect(),
        }
    }

    pub fn apply(&mut self, input: &[u64], index: u32) -> Result<&[Number], Fault> {
        self.run(input, index, false)
    }

    /// Does what [`Self::apply`] does, but may cut short a call that seems endless.
    pub fn attempt(&mut self, input: &[u64], index: u32) -> Result<&[Number], Fault> {
        self.run(input, index, true)
    }

    /// Returns, for each leaf of the result that isn't a float, how far a device's float errors can move it.
    pub fn leeway(&mut self, input: &[u64], index: u32) -> Result<Vec<u64>, Fault> {
        let (usual, rounds) = (self.apply(input, index)?.to_vec(), self.invocation.rounds);
        let mut gaps = vec![0; usual.len()];
        for skew in (0..SKEWS).flat_map(|seed| [1.0, -1.0].map(|sign| Skew { seed, sign })) {
            (self.invocation.skew, self.invocation.rounds) = (Some(skew), false);
            let skewed = self.apply(input, index).map(<[_]>::to_vec);
            (self.invocation.skew, self.invocation.rounds) = (None, rounds);
            for (at, skewed) in skewed?.into_iter().enumerate() {
                gaps[at] = gaps[at].max(match self.kinds[at] {
                    ScalarKind::Float => 0,
                    ScalarKind::Sint => skewed.cast_signed().abs_diff(usual[at].cast_signed()),
                    _ => skewed.abs_diff(usual[at]),
                });
            }
        }
        Ok(gaps)
    }

    fn run(&mut self, input: &[u64], index: u32, is_optional: bool) -> Result<&[Number], Fault> {
        self.input.clear();
        self.input.extend(numbers(&self.map.input, input));
        let call = if is_optional { Invocation::attempt } else { Invocation::call };
        let (invocation, function) = (&mut self.invocation, self.map.function.handle);
        match self.map.takes_index {
            true => call(invocation, function, &[&self.input, &[index.into()], &self.uniform]),
            false => call(invocation, function, &[&self.input, &self.uniform]),
        }
    }
}

fn kinds(module: &naga::Module, ty: naga::Handle<naga::Type>) -> Vec<ScalarKind> {
    match module.types[ty].inner {
        TypeInner::Scalar(scalar) => vec![scalar.kind],
        TypeInner::Vector { size, scalar } => vec![scalar.kind; size as usize],
        TypeInner::Matrix { columns, rows, scalar } => vec![scalar.kind; columns as usize * rows as usize],
        TypeInner::Array { base, size: naga::ArraySize::Constant(len), .. } => {
            kinds(module, base).repeat(len.get() as usize)
        }
        TypeInner::Struct { ref members, .. } => members.iter().flat_map(|member| kinds(module, member.ty)).collect(),
        _ => unreachable!("the checker refuses any other result"),
    }
}
