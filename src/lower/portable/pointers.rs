//! Pointers as arguments.

use naga::{AddressSpace, Expression, FunctionArgument, Statement, TypeInner};

use super::rewriter::{Rewriter, Step};
use crate::lower::builder::Value;

/// This says how a callee gets one of its old arguments from its new ones.
#[derive(Debug)]
struct Source {
    argument: u32,
    steps: Vec<Index>,
}

#[derive(Debug)]
enum Index {
    Fixed(u32),
    InArgument(u32),
}

/// `swap(&a[i], &a[j])` isn't valid WGSL, but naga accepts it. Browsers refuse it, and HLSL passes copies, which
/// differ where the pointers overlap. So this calls a version of the function that takes `&a` once, with `i` and `j`.
pub fn pass_overlapping_once(it: &mut Rewriter, statement: &Statement) -> Option<()> {
    let Statement::Call { function, ref arguments, result } = *statement else { return None };
    let pointers: Vec<_> = arguments.iter().copied().filter(|&argument| it.is_pointer(argument)).collect();
    if !(0..pointers.len()).any(|at| pointers[..at].iter().any(|&other| may_overlap(it, other, pointers[at]))) {
        return None;
    }
    let callee = it.original(function)?.clone();
    let (mut values, mut declared, mut sources) = (Vec::new(), Vec::new(), Vec::new());
    for (&value, old) in arguments.iter().zip(&callee.arguments) {
        let (whole, steps) = if it.is_pointer(value) { it.path_to(value) } else { (value, Vec::new()) };
        let earlier =
            values.iter().position(|&given| it.is_pointer(whole) && it.expression(given) == it.expression(whole));
        let mut pass = |value, name| {
            declared.push(declaration(it, value, name));
            values.push(value);
            values.len() as u32 - 1
        };
        let argument = earlier.map_or_else(|| pass(whole, old.name.clone()), |at| at as u32);
        let steps = steps.into_iter().map(|step| match step {
            Step::Fixed(member) => Index::Fixed(member),
            Step::Computed(index) => Index::InArgument(pass(index, Some("index".into()))),
        });
        sources.push(Source { argument, steps: steps.collect() });
    }
    let key = format!("{function:?} {declared:?} {sources:?}");
    let function = it.function(key, |it| {
        it.copy_function(&callee, declared, |it| sources.iter().map(|source| old_argument(it, source)).collect())
    });
    it.call_for(function, values, result);
    Some(())
}

fn may_overlap(it: &Rewriter, first: Value, second: Value) -> bool {
    let ((first, to_first), (second, to_second)) = (it.path_to(first), it.path_to(second));
    let part_ways = |steps| matches!(steps, (Step::Fixed(first), Step::Fixed(second)) if first != second);
    it.expression(first) == it.expression(second) && !to_first.into_iter().zip(to_second).any(part_ways)
}

fn declaration(it: &mut Rewriter, value: Value, name: Option<String>) -> FunctionArgument {
    let base = it.content_handle(value);
    let ty =
        if it.is_pointer(value) { it.intern(TypeInner::Pointer { base, space: AddressSpace::Function }) } else { base };
    FunctionArgument { name, ty, binding: None }
}

fn old_argument(it: &mut Rewriter, source: &Source) -> Value {
    let whole = it.add(Expression::FunctionArgument(source.argument));
    let steps = source.steps.iter().map(|step| match *step {
        Index::Fixed(member) => Step::Fixed(member),
        Index::InArgument(argument) => Step::Computed(it.add(Expression::FunctionArgument(argument))),
    });
    let steps: Vec<_> = steps.collect();
    it.follow(whole, &steps)
}

/// SPIR-V can pass only a pointer to a whole variable, and naga panics at any other. So `f(&s.b)` gets a copy, which is
/// stored back afterwards. Nothing can tell, because no other argument overlaps it.
pub fn pass_whole_variables(it: &mut Rewriter, statement: &Statement) -> Option<()> {
    let Statement::Call { function, ref arguments, result } = *statement else { return None };
    let (mut arguments, mut copied) = (arguments.clone(), Vec::new());
    for argument in &mut arguments {
        if it.is_pointer(*argument) && it.base_of(*argument).is_some() {
            let value = it.load(*argument);
            let copy = it.spill("part", value);
            copied.push((std::mem::replace(argument, copy), copy));
        }
    }
    if copied.is_empty() {
        return None;
    }
    it.push(Statement::Call { function, arguments, result });
    for (part, copy) in copied {
        let value = it.load(copy);
        it.store(part, value);
    }
    Some(())
}
