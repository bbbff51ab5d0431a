//! The bodies of the functions in `hooks.wgsl`, built as IR.

use naga::{BinaryOperator as Op, Expression, GlobalVariable, Handle, MathFunction, Module, Statement};

use super::bits::{self, Bits, Rank};
use super::builder::{Builder, Helpers, Value};
use crate::check::{Builtin, Element, Kernel, Operator, PREFIX};
use crate::plan::value_form;

pub fn install(module: &mut Module, kernel: &Kernel) {
    let helpers: Helpers =
        module.functions.iter().filter_map(|(handle, it)| Some((it.name.clone()?, handle))).collect();
    let callee = |name: &str| {
        let handle = *helpers.get(&format!("{PREFIX}{name}"))?;
        let function = &module.functions[handle];
        let arguments = function.arguments.iter().map(|argument| argument.ty).collect();
        Some(Callee { handle, arguments, result: function.result.as_ref()?.ty })
    };
    let hooks = Hooks {
        kernel,
        value: value_form(kernel),
        operator: callee(kernel.operator.name()),
        map: kernel.map.as_ref().and_then(|map| callee(&map.function.name)),
        uniform: module.global_variables.fetch_if(|variable| variable.name.as_deref() == Some("uniform_words")),
    };
    for (_, function) in module.functions.iter_mut() {
        let build = match function.name.as_deref() {
            Some("operate") => Hooks::operate,
            Some("pick") => Hooks::pick,
            Some("read_input") => Hooks::read_input,
            Some("decode") => Hooks::decode,
            Some("encode") => Hooks::encode,
            Some("value_to_words") => Hooks::value_to_words,
            Some("value_from_words") => Hooks::value_from_words,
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
}

struct Hooks<'a> {
    kernel: &'a Kernel,
    value: Element,
    operator: Option<Callee>,
    map: Option<Callee>,
    uniform: Option<Handle<GlobalVariable>>,
}

impl Hooks<'_> {
    fn operate(&self, body: &mut Builder) -> Value {
        let (earlier, later) = (body.argument(0), body.argument(1));
        let math = |fun| Expression::Math { fun, arg: earlier, arg1: Some(later), arg2: None, arg3: None };
        let binary = |op| Expression::Binary { op, left: earlier, right: later };
        let Operator::Builtin(builtin) = self.kernel.operator else {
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
        let (Some(map), Some(callee)) = (&self.kernel.map, &self.map) else { return self.decode(body) };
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
        if self.value.ty == self.kernel.element.ty {
            return mapped;
        }
        let bits = disassemble(body, &self.kernel.element, callee.result, mapped);
        self.value_of_element(body, &bits)
    }

    fn decode(&self, body: &mut Builder) -> Value {
        let bits = argument_bits(body, &self.kernel.element);
        self.value_of_element(body, &bits)
    }

    fn encode(&self, body: &mut Builder) -> Value {
        let (value, ty) = (body.argument(0), body.argument_type(0));
        let bits = match self.rank() {
            Some(rank) => body.leaves(value, ty).into_iter().map(|leaf| rank.to_bits(body, leaf)).collect(),
            None => disassemble(body, &self.value, ty, value),
        };
        result_words(body, &self.kernel.element, bits)
    }

    fn value_to_words(&self, body: &mut Builder) -> Value {
        let value = body.argument(0);
        let bits = disassemble(body, &self.value, body.argument_type(0), value);
        result_words(body, &self.value, bits)
    }

    fn value_from_words(&self, body: &mut Builder) -> Value {
        let bits = argument_bits(body, &self.value);
        assemble(body, &self.value, body.result_type(), &bits)
    }

    fn value_of_element(&self, body: &mut Builder, bits: &[Bits]) -> Value {
        let Some(rank) = self.rank() else { return assemble(body, &self.value, body.result_type(), bits) };
        let ranks: Vec<_> = bits.iter().map(|bits| rank.of_bits(body, bits)).collect();
        body.compose(body.result_type(), &mut ranks.into_iter())
    }

    fn rank(&self) -> Option<Rank> {
        let float = self.kernel.element.ty.component().filter(|scalar| scalar.is_float())?;
        match self.kernel.operator {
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
