//! Values that a loop's body passes to its `continuing` block.

use std::collections::BTreeSet;

use naga::{Block, Statement};

use super::operands;
use super::rewriter::{Rewriter, Step};
use crate::lower::builder::Value;

/// naga's HLSL and GLSL put `continuing` above the body, where the body's values aren't declared yet. They compute those
/// again, from variables that may have changed. So this passes each in a variable of its own.
pub fn carry_into_continuing(it: &mut Rewriter, statement: &Statement) -> Option<()> {
    let Statement::Loop { body, continuing, break_if } = statement else { return None };
    let mut needed = used_in(it, continuing.clone());
    needed.extend(break_if);
    let defined_by = |statement: &Statement| -> Vec<Value> {
        let values = match statement {
            Statement::Emit(range) => range.clone().collect(),
            Statement::Call { result, .. } => Vec::from_iter(*result),
            _ => Vec::new(),
        };
        values.into_iter().filter(|value| needed.contains(value)).collect()
    };
    if body.iter().all(|statement| defined_by(statement).is_empty()) {
        return None;
    }
    let mut carried = Vec::new();
    let body = it.block(|it| {
        for statement in body {
            it.copy_statements(vec![statement.clone()]);
            carried.extend(defined_by(statement).into_iter().map(|old| (old, Saved::new(it, old))));
        }
    });
    let continuing = it.block(|it| {
        for (old, saved) in carried {
            let value = saved.restore(it);
            it.substitute(old, value);
        }
        it.copy_statements(continuing.to_vec());
    });
    let break_if = break_if.map(|condition| it.copy_of(condition));
    it.push(Statement::Loop { body, continuing, break_if });
    Some(())
}

fn used_in(it: &Rewriter, mut block: Block) -> BTreeSet<Value> {
    let mut used = BTreeSet::new();
    operands::each_statement(&mut block, &mut |statement| {
        if let Statement::Emit(range) = statement {
            for mut expression in range.clone().map(|value| it.old.expressions[value].clone()) {
                used.extend(operands::of_expression(&mut expression).into_iter().map(|value| *value));
            }
        }
        let parts = operands::of_statement(statement);
        used.extend(parts.operands.into_iter().chain(parts.break_if).map(|value| *value));
    });
    used
}

enum Saved {
    /// This is a pointer to the variable that holds it.
    Value(Value),
    /// No variable can hold a pointer, so variables hold its indices.
    Pointer(Value, Vec<Step>),
}

impl Saved {
    fn new(it: &mut Rewriter, old: Value) -> Self {
        let value = it.copy_of(old);
        if !it.is_pointer(value) {
            return Self::Value(it.spill("carried", value));
        }
        let (whole, steps) = it.path_to(value);
        Self::Pointer(whole, map_indices(steps, |index| it.spill("carried", index)))
    }

    fn restore(self, it: &mut Rewriter) -> Value {
        match self {
            Self::Value(variable) => it.load(variable),
            Self::Pointer(whole, steps) => {
                let steps = map_indices(steps, |variable| it.load(variable));
                it.follow(whole, &steps)
            }
        }
    }
}

fn map_indices(steps: Vec<Step>, mut map: impl FnMut(Value) -> Value) -> Vec<Step> {
    steps
        .into_iter()
        .map(|step| if let Step::Computed(index) = step { Step::Computed(map(index)) } else { step })
        .collect()
}
