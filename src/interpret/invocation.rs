//! One thread of execution.

use naga::{Function, Handle, Scalar, ScalarKind, Span};

use super::code::{Code, Instruction, Place};
use super::math;
use super::number::{self, Number, float, from_bits, to_bits};

/// A call that takes more steps than this is taken to be endless.
const STEP_LIMIT: usize = 1_000_000;

/// Results beyond this are taken to be stand-ins for infinity.
const HUGE: f64 = 1e30;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    pub message: String,
    pub span: Span,
    pub is_endless: bool,
}

impl Fault {
    pub(super) fn new(message: String, span: Span) -> Self {
        Self { message, span, is_endless: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Finished,
    Paused,
}

pub struct Invocation<'a> {
    code: &'a Code,
    slots: Vec<Number>,
    position: usize,
    returns: Vec<usize>,
    /// The components of a result whose operands are still needed.
    pending: Vec<Number>,
    /// Whether floats round to their own type. If not, they keep the precision of `f64`.
    pub rounds: bool,
    /// The greatest magnitude that float arithmetic has given.
    pub largest: f64,
}

impl<'a> Invocation<'a> {
    pub fn new(code: &'a Code) -> Self {
        Self {
            code,
            slots: code.slots.clone(),
            position: 0,
            returns: Vec::new(),
            pending: Vec::new(),
            rounds: true,
            largest: 0.0,
        }
    }

    /// Runs a function to its end. Arguments and the result are flattened to their scalars.
    pub fn call(&mut self, function: Handle<Function>, arguments: &[&[Number]]) -> Result<&[Number], Fault> {
        self.start(function, arguments);
        match self.resume(STEP_LIMIT)? {
            Status::Finished => Ok(self.result(function)),
            Status::Paused => {
                Err(Fault { is_endless: true, ..self.fault(format!("it is still running after {STEP_LIMIT} steps")) })
            }
        }
    }

    pub fn start(&mut self, function: Handle<Function>, arguments: &[&[Number]]) {
        let entry = &self.code.functions[function.index()];
        for (place, argument) in entry.arguments.iter().zip(arguments) {
            self.slots[place.range()].copy_from_slice(argument);
        }
        self.position = entry.start;
        self.returns.clear();
    }

    pub fn result(&self, function: Handle<Function>) -> &[Number] {
        &self.slots[self.code.functions[function.index()].result.range()]
    }

    /// Goes on for at most this many steps.
    pub fn resume(&mut self, steps: usize) -> Result<Status, Fault> {
        for _ in 0..steps {
            let instruction = &self.code.instructions[self.position];
            self.position = match *instruction {
                Instruction::Jump { target } => target,
                Instruction::JumpIf { condition, is, target } if (self.slots[condition] != 0) == is => target,
                Instruction::JumpIf { .. } => self.position + 1,
                Instruction::Call { target } => {
                    self.returns.push(self.position + 1);
                    target
                }
                Instruction::Return => match self.returns.pop() {
                    Some(position) => position,
                    None => return Ok(Status::Finished),
                },
                _ => {
                    self.compute(instruction)?;
                    self.position + 1
                }
            };
        }
        Ok(Status::Paused)
    }

    #[inline]
    fn compute(&mut self, instruction: &Instruction) -> Result<(), Fault> {
        match *instruction {
            Instruction::Copy { to, from } => self.copy(to.start, from),
            Instruction::Zero { to } => self.slots[to.range()].fill(0),
            Instruction::Load { to, pointer } => {
                self.copy(to.start, Place { start: self.slots[pointer] as usize, ..to })
            }
            Instruction::Store { pointer, from } => self.copy(self.slots[pointer] as usize, from),
            Instruction::Offset { to, pointer, index, stride, count } => {
                let index = self.slots[index];
                if index >= count as u64 {
                    return Err(self.fault(format!("the index {} is out of bounds for {count} items", index as i64)));
                }
                self.slots[to] = self.slots[pointer] + index * stride as u64;
            }
            Instruction::Unary { op, scalar, to, a } => {
                self.fill(to, scalar, |slots, at| number::unary(op, scalar, slots[a.start + at]));
            }
            Instruction::Binary { op, scalar, result, to, a, b } => {
                self.fill(to, result, |slots, at| {
                    number::binary(op, scalar, slots[a.component(at)], slots[b.component(at)])
                });
            }
            Instruction::Convert { scalar, result, to, a } => {
                self.fill(to, result, |slots, at| number::convert(scalar, result, slots[a.start + at]));
            }
            Instruction::MatrixProduct { scalar, inner, to, a, b } => {
                let rows = a.len / inner;
                self.fill(to, scalar, |slots, at| {
                    let term = |k| {
                        float(slots[a.start + k * rows + at % rows]) * float(slots[b.start + at / rows * inner + k])
                    };
                    (0..inner).map(term).sum::<f64>().to_bits()
                });
            }
            Instruction::Select { to, condition, accept, reject } => {
                for at in 0..to.len {
                    let chosen = if self.slots[condition.component(at)] != 0 { accept } else { reject };
                    self.slots[to.start + at] = self.slots[chosen.start + at];
                }
            }
            Instruction::Bitcast { scalar, result, to, a } => {
                let bytes = self.slots[a.range()]
                    .iter()
                    .flat_map(|&a| to_bits(scalar, a).to_le_bytes().into_iter().take(scalar.width.into()));
                let mut bits = [0; 4];
                for (at, byte) in bytes.enumerate() {
                    bits[at / usize::from(result.width)] |= u64::from(byte) << (at % usize::from(result.width) * 8);
                }
                (0..to.len).for_each(|at| self.slots[to.start + at] = from_bits(result, bits[at]));
            }
            Instruction::Math { function, scalar, result, to, ref arguments } => {
                let mut pending = std::mem::take(&mut self.pending);
                pending.clear();
                math::evaluate(function, scalar, arguments.map(|place| &self.slots[place.range()]), &mut pending)
                    .ok_or_else(|| self.fault(format!("WGSL has no function {function:?}")))?;
                self.fill(to, result.unwrap_or(Scalar::U64), |_, at| pending[at]);
                self.pending = pending;
            }
            Instruction::Jump { .. } | Instruction::JumpIf { .. } | Instruction::Call { .. } | Instruction::Return => {}
        }
        Ok(())
    }

    #[inline]
    fn copy(&mut self, to: usize, from: Place) {
        match from.len {
            1 => self.slots[to] = self.slots[from.start],
            _ => self.slots.copy_within(from.range(), to),
        }
    }

    #[inline]
    fn fill(&mut self, to: Place, scalar: Scalar, component: impl Fn(&[Number], usize) -> Number) {
        for at in 0..to.len {
            let wide = component(&self.slots, at);
            let is_float = scalar.kind == ScalarKind::Float;
            if is_float && float(wide).abs() < HUGE {
                self.largest = self.largest.max(float(wide).abs());
            }
            self.slots[to.start + at] = if is_float && !self.rounds { wide } else { number::narrow(scalar, wide) };
        }
    }

    fn fault(&self, message: String) -> Fault {
        Fault::new(message, self.code.spans[self.position])
    }
}
