//! The bodies of the functions in `hooks.wgsl`, built as IR.

use naga::{BinaryOperator as Op, Expression, Literal, MathFunction, Module, Statement};

use super::builder::{Builder, Value};
use crate::check::{Element, Kernel, Operator, Scalar};

const SIGN: u32 = 1 << 31;

/// How many bit patterns of one sign are NaNs.
const NANS: u32 = (1 << 23) - 1;

/// The type in which the kernel combines values.
pub fn carry(kernel: &Kernel) -> Element {
    let scalar = match (kernel.element.scalar, kernel.operator) {
        (Scalar::F32, Operator::Sum | Operator::Product) => Scalar::F32,
        (Scalar::I32, Operator::Min | Operator::Max) => Scalar::I32,
        // Only unsigned arithmetic wraps in every language. Floats are compared as ranks.
        _ => Scalar::U32,
    };
    Element { scalar, ..kernel.element }
}

pub fn install(module: &mut Module, kernel: &Kernel) {
    let hooks = Hooks { kernel, carry: carry(kernel) };
    for (_, function) in module.functions.iter_mut() {
        let build = match function.name.as_deref() {
            Some("identity") => Hooks::identity,
            Some("combine") => Hooks::combine,
            Some("choose") => Hooks::choose,
            Some("decode") => Hooks::decode,
            Some("encode") => Hooks::encode,
            Some("to_words") => Hooks::pack,
            Some("from_words") => Hooks::unpack,
            _ => continue,
        };
        let mut body = Builder::new(&mut module.types, function);
        let value = Some(build(&hooks, &mut body));
        body.push(Statement::Return { value });
    }
}

struct Hooks<'a> {
    kernel: &'a Kernel,
    carry: Element,
}

impl Hooks<'_> {
    fn identity(&self, body: &mut Builder) -> Value {
        let literal = match (self.carry.scalar, self.kernel.operator) {
            (Scalar::F32, Operator::Sum) => Literal::F32(0.0),
            (Scalar::F32, _) => Literal::F32(1.0),
            (Scalar::I32, Operator::Min) => Literal::I32(i32::MAX),
            (Scalar::I32, _) => Literal::I32(i32::MIN),
            (Scalar::U32, Operator::Product) => Literal::U32(1),
            (Scalar::U32, Operator::Min | Operator::And) => Literal::U32(u32::MAX),
            (Scalar::U32, _) => Literal::U32(0),
        };
        let component = body.add(Expression::Literal(literal));
        body.compose_result(vec![component; self.carry.components as usize])
    }

    fn combine(&self, body: &mut Builder) -> Value {
        let (earlier, later) = (body.argument(0), body.argument(1));
        let math = |fun| Expression::Math { fun, arg: earlier, arg1: Some(later), arg2: None, arg3: None };
        let binary = |op| Expression::Binary { op, left: earlier, right: later };
        body.add(match self.kernel.operator {
            Operator::Sum => binary(Op::Add),
            Operator::Product => binary(Op::Multiply),
            Operator::Min => math(MathFunction::Min),
            Operator::Max => math(MathFunction::Max),
            Operator::And => binary(Op::And),
            Operator::Or => binary(Op::InclusiveOr),
            Operator::Xor => binary(Op::ExclusiveOr),
        })
    }

    fn choose(&self, body: &mut Builder) -> Value {
        let (if_false, if_true, condition) = (body.argument(0), body.argument(1), body.argument(2));
        body.select(if_false, if_true, condition)
    }

    fn decode(&self, body: &mut Builder) -> Value {
        let mut words = self.argument_words(body);
        if let Some(rotation) = self.rank_rotation() {
            words = words.into_iter().map(|bits| float_to_rank(body, bits, rotation)).collect();
        }
        self.carry_of(body, words)
    }

    fn encode(&self, body: &mut Builder) -> Value {
        let mut words = self.words_of_argument(body);
        if let Some(rotation) = self.rank_rotation() {
            words = words.into_iter().map(|rank| rank_to_float(body, rank, rotation)).collect();
        }
        // Padding is written too, because memory is slow to store part of a cache sector.
        words.resize_with(self.kernel.element.words() as usize, || body.word(0));
        body.compose_result(words)
    }

    fn pack(&self, body: &mut Builder) -> Value {
        let words = self.words_of_argument(body);
        body.compose_result(words)
    }

    fn unpack(&self, body: &mut Builder) -> Value {
        let words = self.argument_words(body);
        self.carry_of(body, words)
    }

    /// The first words of an array argument, one for each component.
    fn argument_words(&self, body: &mut Builder) -> Vec<Value> {
        let array = body.argument(0);
        (0..self.carry.components).map(|index| body.member(array, index)).collect()
    }

    /// The bits of each component of a `Carry` argument.
    fn words_of_argument(&self, body: &mut Builder) -> Vec<Value> {
        let value = body.argument(0);
        let word = |index| {
            let component = if self.carry.components == 1 { value } else { body.member(value, index) };
            if self.carry.scalar == Scalar::U32 { component } else { body.bitcast(component, naga::Scalar::U32) }
        };
        (0..self.carry.components).map(word).collect()
    }

    fn carry_of(&self, body: &mut Builder, words: Vec<Value>) -> Value {
        let component = |word| match self.carry.scalar {
            Scalar::U32 => word,
            Scalar::I32 => body.bitcast(word, naga::Scalar::I32),
            Scalar::F32 => body.bitcast(word, naga::Scalar::F32),
        };
        let components = words.into_iter().map(component).collect();
        body.compose_result(components)
    }

    /// A float's rank is its place in IEEE total order, rotated so that the NaNs of both signs lie at
    /// the end that wins. That leaves the identity at the other end, and integer `min` or `max` does
    /// the rest. Native float `min` and `max` promise nothing for NaNs, zeros or subnormals.
    fn rank_rotation(&self) -> Option<u32> {
        match (self.kernel.element.scalar, self.kernel.operator) {
            (Scalar::F32, Operator::Min) => Some(NANS),
            (Scalar::F32, Operator::Max) => Some(NANS.wrapping_neg()),
            _ => None,
        }
    }
}

fn float_to_rank(body: &mut Builder, bits: Value, rotation: u32) -> Value {
    let ordered = flip(body, bits, Op::GreaterEqual);
    let rotation = body.word(rotation);
    body.binary(Op::Add, ordered, rotation)
}

fn rank_to_float(body: &mut Builder, rank: Value, rotation: u32) -> Value {
    let rotation = body.word(rotation);
    let ordered = body.binary(Op::Subtract, rank, rotation);
    flip(body, ordered, Op::Less)
}

/// Flips the top bit, and all others too if the word compares with the top bit as `negative`.
fn flip(body: &mut Builder, word: Value, negative: Op) -> Value {
    let (sign, all) = (body.word(SIGN), body.word(u32::MAX));
    let is_negative = body.binary(negative, word, sign);
    let mask = body.select(sign, all, is_negative);
    body.binary(Op::ExclusiveOr, word, mask)
}
