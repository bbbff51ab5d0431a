//! The bodies of the functions that templates leave to the compiler, built as IR.

use naga::{
    BinaryOperator as Op, CollectiveOperation, Expression, GlobalVariable, Handle, MathFunction, Module, Statement,
    SubgroupOperation,
};

use super::bits::{self, Bits, Rank};
use super::builder::{Builder, Helpers, Value};
use super::prelude::{is_held_as_words, native_operator};
use crate::check::{Builtin, Element, Fold, Kernel, Operator, PREFIX};
use crate::plan::value_form;

/// `prefix` is that of the statement's copy of the templates.
pub fn install(module: &mut Module, kernel: &Kernel, prefix: &str) {
    let fold = &*kernel.arithmetic();
    let helpers: Helpers =
        module.functions.iter().filter_map(|(handle, it)| Some((it.name.clone()?, handle))).collect();
    let callee = |name: &str| {
        let handle = *helpers.get(&format!("{PREFIX}{name}"))?;
        let function = &module.functions[handle];
        let arguments = function.arguments.iter().map(|argument| argument.ty).collect();
        let result = function.result.as_ref()?.ty;
        let is_predicate = module.types[result].inner.scalar() == Some(naga::Scalar::BOOL);
        Some(Callee { handle, arguments, result, is_predicate })
    };
    let hooks = Hooks {
        fold,
        input: kernel.input(),
        native: native_operator(kernel),
        value: value_form(fold),
        is_held_as_words: is_held_as_words(fold),
        operator: fold.operator.function().and_then(|function| callee(&function.name)),
        map: fold.map.as_ref().and_then(|map| callee(&map.function.name)),
        uniform: module.global_variables.fetch_if(|variable| variable.name.as_deref() == Some("uniform_buffer")),
    };
    for (_, function) in module.functions.iter_mut() {
        let scans = matches!(hooks.native, Some(Builtin::Sum | Builtin::Product));
        let build = match function.name.as_deref().and_then(|name| name.strip_prefix(prefix)) {
            Some("operate") => Hooks::operate,
            Some("pick") => Hooks::pick,
            Some("read_input") => Hooks::read_input,
            Some("decode") => Hooks::decode,
            Some("encode") => Hooks::encode,
            Some("value_to_words") => Hooks::value_to_words,
            Some("value_from_words") => Hooks::value_from_words,
            Some("enter") if kernel.fold().is_some() => Hooks::enter,
            Some("leave") if kernel.fold().is_some() => Hooks::leave,
            Some("bits_of") => Hooks::bits_of,
            Some("pack") => Hooks::pack,
            Some("unpack") => Hooks::unpack,
            Some("native_inclusive") if scans => Hooks::native_inclusive,
            Some("native_exclusive") if scans => Hooks::native_exclusive,
            Some("native_reduce") if hooks.native.is_some() => Hooks::native_reduce,
            _ => continue,
        };
        let mut body = Builder::new(&mut module.types, function, &helpers);
        let value = Some(build(&hooks, &mut body));
        body.push(Statement::Return { value });
    }
}

/// One of the user's functions, in the kernel's module.
struct Callee {
    handle: Handle<naga::Function>,
    arguments: Vec<Handle<naga::Type>>,
    result: Handle<naga::Type>,
    is_predicate: bool,
}

struct Hooks<'a> {
    fold: &'a Fold,
    input: Element,
    native: Option<Builtin>,
    value: Element,
    is_held_as_words: bool,
    operator: Option<Callee>,
    map: Option<Callee>,
    uniform: Option<Handle<GlobalVariable>>,
}

impl Hooks<'_> {
    fn operate(&self, body: &mut Builder) -> Value {
        if !self.is_held_as_words {
            let operands = [0, 1].map(|position| body.argument(position));
            return self.apply_operator(body, operands);
        }
        let ty = self.operator.as_ref().map_or_else(|| bits::numeric_type(body, &self.value.ty), |it| it.result);
        let operands = [0, 1].map(|position| {
            let bits = self.value_bits(body, position);
            assemble(body, &self.value, ty, &bits)
        });
        let result = self.apply_operator(body, operands);
        let bits = disassemble(body, &self.value, ty, result);
        self.value_of_bits(body, bits)
    }

    fn apply_operator(&self, body: &mut Builder, [earlier, later]: [Value; 2]) -> Value {
        let math = |fun| Expression::Math { fun, arg: earlier, arg1: Some(later), arg2: None, arg3: None };
        let binary = |op| Expression::Binary { op, left: earlier, right: later };
        let Operator::Builtin(builtin) = self.fold.operator else {
            return body
                .call(self.operator.as_ref().expect("the operator is in the module").handle, vec![earlier, later]);
        };
        body.add(match builtin {
            Builtin::Sum => binary(Op::Add),
            Builtin::Product => binary(Op::Multiply),
            Builtin::Min => math(MathFunction::Min),
            Builtin::Max => math(MathFunction::Max),
            Builtin::And => binary(Op::And),
            Builtin::Or => binary(Op::InclusiveOr),
            Builtin::Xor => binary(Op::ExclusiveOr),
        })
    }

    fn pick(&self, body: &mut Builder) -> Value {
        let (if_false, if_true, condition) = (body.argument(0), body.argument(1), body.argument(2));
        body.pick(body.result_type(), if_false, if_true, condition)
    }

    fn read_input(&self, body: &mut Builder) -> Value {
        let (Some(map), Some(callee)) = (&self.fold.map, &self.map) else { return self.decode(body) };
        let input = argument_bits(body, &map.input);
        let mut arguments = vec![assemble(body, &map.input, callee.arguments[0], &input)];
        if map.takes_index {
            arguments.push(body.argument(1));
        }
        if let (Some(element), Some(variable)) = (&map.uniform, self.uniform) {
            let words = body.add(Expression::GlobalVariable(variable));
            let bits = bits::split(body, element, |body, index| {
                let pointer = body.member(words, index);
                body.add(Expression::Load { pointer })
            });
            arguments.push(assemble(body, element, callee.arguments[arguments.len()], &bits));
        }
        let mapped = body.call(callee.handle, arguments);
        if callee.is_predicate {
            let (no, yes) = (body.word(0), body.word(1));
            return body.select(no, yes, mapped);
        }
        self.convert(body, mapped, callee.result)
    }

    fn enter(&self, body: &mut Builder) -> Value {
        let element = body.argument(0);
        self.convert(body, element, body.argument_type(0))
    }

    /// From the statement's type to the form in which it is held.
    fn convert(&self, body: &mut Builder, element: Value, ty: Handle<naga::Type>) -> Value {
        if self.is_held_as_it_is() {
            return element;
        }
        let bits = disassemble(body, &self.fold.element, ty, element);
        self.value_of_element(body, bits)
    }

    fn leave(&self, body: &mut Builder) -> Value {
        if self.is_held_as_it_is() {
            return body.argument(0);
        }
        let bits = self.element_bits(body);
        assemble(body, &self.fold.element, body.result_type(), &bits)
    }

    fn bits_of(&self, body: &mut Builder) -> Value {
        argument_words(body, &Element::new(self.input.ty.clone(), true))
    }

    fn pack(&self, body: &mut Builder) -> Value {
        argument_words(body, &self.input)
    }

    fn unpack(&self, body: &mut Builder) -> Value {
        let bits = argument_bits(body, &self.input);
        assemble(body, &self.input, body.result_type(), &bits)
    }

    fn native_inclusive(&self, body: &mut Builder) -> Value {
        self.collective(body, CollectiveOperation::InclusiveScan)
    }

    fn native_exclusive(&self, body: &mut Builder) -> Value {
        self.collective(body, CollectiveOperation::ExclusiveScan)
    }

    fn native_reduce(&self, body: &mut Builder) -> Value {
        self.collective(body, CollectiveOperation::Reduce)
    }

    fn collective(&self, body: &mut Builder, kind: CollectiveOperation) -> Value {
        let operation = match self.native.expect("the operator is native") {
            Builtin::Sum => SubgroupOperation::Add,
            Builtin::Product => SubgroupOperation::Mul,
            Builtin::Min => SubgroupOperation::Min,
            Builtin::Max => SubgroupOperation::Max,
            Builtin::And => SubgroupOperation::And,
            Builtin::Or => SubgroupOperation::Or,
            Builtin::Xor => SubgroupOperation::Xor,
        };
        let value = body.argument(0);
        body.collective(operation, kind, value)
    }

    fn decode(&self, body: &mut Builder) -> Value {
        let bits = argument_bits(body, &self.fold.element);
        self.value_of_element(body, bits)
    }

    fn encode(&self, body: &mut Builder) -> Value {
        let bits = self.element_bits(body);
        result_words(body, &self.fold.element, bits)
    }

    /// The bits that the value in the first argument has as an element.
    fn element_bits(&self, body: &mut Builder) -> Vec<Bits> {
        let bits = self.value_bits(body, 0);
        let Some(rank) = self.rank() else { return bits };
        bits.iter().map(|bits| rank.to_float(body, bits)).collect()
    }

    fn value_of_element(&self, body: &mut Builder, mut bits: Vec<Bits>) -> Value {
        if let Some(rank) = self.rank() {
            bits = bits.iter().map(|bits| rank.of_float(body, bits)).collect();
        }
        self.value_of_bits(body, bits)
    }

    fn value_to_words(&self, body: &mut Builder) -> Value {
        let bits = self.value_bits(body, 0);
        result_words(body, &self.value, bits)
    }

    fn value_from_words(&self, body: &mut Builder) -> Value {
        let bits = argument_bits(body, &self.value);
        self.value_of_bits(body, bits)
    }

    /// The bits of the value that is this argument.
    fn value_bits(&self, body: &mut Builder, position: u32) -> Vec<Bits> {
        let value = body.argument(position);
        if self.is_held_as_words {
            bits::split(body, &self.value, |body, index| body.member(value, index))
        } else {
            disassemble(body, &self.value, body.argument_type(position as usize), value)
        }
    }

    fn value_of_bits(&self, body: &mut Builder, bits: Vec<Bits>) -> Value {
        if self.is_held_as_words {
            result_words(body, &self.value, bits)
        } else {
            assemble(body, &self.value, body.result_type(), &bits)
        }
    }

    fn is_held_as_it_is(&self) -> bool {
        self.value.ty == self.fold.element.ty && !self.is_held_as_words
    }

    fn rank(&self) -> Option<Rank> {
        let float = self.fold.element.ty.component().filter(|scalar| scalar.is_float())?;
        match self.fold.operator {
            Operator::Builtin(winner @ (Builtin::Min | Builtin::Max)) => {
                Some(Rank { float, least_wins: winner == Builtin::Min })
            }
            _ => None,
        }
    }
}

/// The bits of the element whose words are the first argument.
fn argument_bits(body: &mut Builder, element: &Element) -> Vec<Bits> {
    let words = body.argument(0);
    bits::split(body, element, |body, index| body.member(words, index))
}

/// The words of the element that is the first argument.
fn argument_words(body: &mut Builder, element: &Element) -> Value {
    let value = body.argument(0);
    let bits = disassemble(body, element, body.argument_type(0), value);
    result_words(body, element, bits)
}

fn result_words(body: &mut Builder, element: &Element, bits: Vec<Bits>) -> Value {
    let words = bits::join(body, element, bits);
    body.compose(body.result_type(), &mut words.into_iter())
}

fn assemble(body: &mut Builder, element: &Element, ty: Handle<naga::Type>, bits: &[Bits]) -> Value {
    let leaves: Vec<_> =
        element.scalars().zip(bits).map(|(scalar, bits)| bits::to_scalar(body, scalar, bits)).collect();
    body.compose(ty, &mut leaves.into_iter())
}

fn disassemble(body: &mut Builder, element: &Element, ty: Handle<naga::Type>, value: Value) -> Vec<Bits> {
    element.scalars().zip(body.leaves(value, ty)).map(|(scalar, leaf)| bits::of_scalar(body, scalar, leaf)).collect()
}
