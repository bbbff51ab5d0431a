//! Drops what a function's result and effects don't need, and copies the rest in order.

use std::collections::{HashMap, HashSet};

use naga::{BinaryOperator as Op, Block, Expression, Function, Handle, Span, Statement};

use super::summary::{Effects, KEPT, is_wave_operation, place};
use super::variables::Variable;
use crate::lower::builder::Value;
use crate::lower::portable::operands;

/// A value that is used once is written where it is used, unless that would nest operations deeper than this.
const MAX_DEPTH: usize = 8;

/// It also returns the old position of each argument that is left.
pub fn prune(
    mut old: Function,
    keeps_signature: bool,
    callees: &dyn Fn(Handle<Function>) -> Effects,
) -> (Function, Vec<usize>) {
    drop_final_returns(&mut old.body);
    let kept = old.named_expressions.iter().filter(|(_, name)| *name == KEPT).map(|(value, _)| *value);
    let mut needs = Needs { function: &old, callees, values: kept.collect(), reads: HashSet::new() };
    let body = needs.block(&old.body);
    let is_used = |&position: &usize| {
        needs.values.iter().any(|&it| old.expressions[it] == Expression::FunctionArgument(position as u32))
    };
    let positions: Vec<_> = (0..old.arguments.len()).filter(|position| keeps_signature || is_used(position)).collect();

    let arguments = positions.iter().map(|&position| old.arguments[position].clone()).collect();
    let new = Function { name: old.name.clone(), arguments, result: old.result.clone(), ..Function::default() };
    let mut copier = Copier {
        old: &old,
        positions: &positions,
        new,
        values: HashMap::new(),
        variables: HashMap::new(),
        uses: Vec::new(),
        callees,
        settled: 0,
        used_later: HashSet::new(),
    };
    copier.new.body = copier.block(body);
    copier.name_values();
    (copier.new, positions)
}

/// naga ends every path through a function with a `return`.
fn drop_final_returns(block: &mut Block) {
    match block.last_mut() {
        Some(Statement::Return { value: None }) => block.cull(block.len() - 1..),
        Some(Statement::If { accept, reject, .. }) => [accept, reject].into_iter().for_each(drop_final_returns),
        _ => {}
    }
}

/// It goes backwards through a function, so that what follows a statement is known when it is met.
struct Needs<'a> {
    function: &'a Function,
    callees: &'a dyn Fn(Handle<Function>) -> Effects,
    values: HashSet<Value>,
    /// These are the parts of variables that may be read later.
    reads: HashSet<(Variable, Vec<u32>)>,
}

impl Needs<'_> {
    fn block(&mut self, block: &Block) -> Block {
        let mut kept: Vec<_> = block.iter().rev().filter_map(|statement| self.statement(statement)).collect();
        kept.reverse();
        Block::from_vec(kept)
    }

    fn statement(&mut self, old: &Statement) -> Option<Statement> {
        let mut statement = match *old {
            Statement::Emit(ref range) => {
                let value = range.clone().find(|value| self.values.contains(value))?;
                let mut expression = self.function.expressions[value].clone();
                self.values.extend(operands::of_expression(&mut expression).into_iter().map(|operand| *operand));
                if let Expression::Load { pointer } = expression {
                    self.read(pointer);
                }
                return Some(old.clone());
            }
            Statement::If { condition, ref accept, ref reject } => {
                let (reject, accept) = (self.block(reject), self.block(accept));
                (!accept.is_empty() || !reject.is_empty()).then_some(Statement::If { condition, accept, reject })?
            }
            // What an iteration needs, the one before must leave for it.
            Statement::Loop { ref body, .. } => loop {
                let known = (self.values.len(), self.reads.len());
                let body = self.block(body);
                if known == (self.values.len(), self.reads.len()) {
                    break Statement::Loop { body, continuing: Block::new(), break_if: None };
                }
            },
            Statement::Store { pointer, .. } if !self.may_be_read(pointer) => return None,
            ref other => other.clone(),
        };
        let has_effects = match statement {
            Statement::Call { function, .. } => (self.callees)(function) == Effects::Writes,
            ref other => !is_wave_operation(other),
        };
        let is_call = matches!(statement, Statement::Call { .. });
        let parts = operands::of_statement(&mut statement);
        if !has_effects && parts.result.is_none_or(|result| !self.values.contains(result)) {
            return None;
        }
        for &mut operand in parts.operands {
            self.values.insert(operand);
            if is_call {
                self.read(operand);
            }
        }
        Some(statement)
    }

    fn read(&mut self, pointer: Value) {
        let place = place(&self.function.expressions, pointer);
        if let Expression::LocalVariable(variable) = *place.root {
            self.reads.insert((variable, place.path));
        }
    }

    fn may_be_read(&self, pointer: Value) -> bool {
        let place = place(&self.function.expressions, pointer);
        let Expression::LocalVariable(variable) = *place.root else { return true };
        self.reads.iter().any(|(read, path)| *read == variable && path.iter().zip(&place.path).all(|(a, b)| a == b))
    }
}

struct Copier<'a> {
    old: &'a Function,
    positions: &'a [usize],
    new: Function,
    values: HashMap<Value, Value>,
    variables: HashMap<Variable, Variable>,
    /// For each new value, this holds its old one and how often it is used.
    uses: Vec<(Value, usize)>,
    callees: &'a dyn Fn(Handle<Function>) -> Effects,
    /// This many values come before the latest branch or barrier.
    settled: usize,
    /// These are used beyond a branch or a barrier. Written there, they would keep their operands in registers.
    used_later: HashSet<Value>,
}

impl Copier<'_> {
    fn block(&mut self, mut block: Block) -> Block {
        for statement in block.iter_mut() {
            if let Statement::Emit(range) = statement {
                let value = self.copy(range.clone().next().expect("each `Emit` has one value"));
                *range = naga::Range::new_from_bounds(value, value);
            }
            let is_boundary = match *statement {
                Statement::Call { function, .. } => (self.callees)(function) == Effects::Writes,
                Statement::If { .. } | Statement::Loop { .. } | Statement::ControlBarrier(_) => true,
                _ => false,
            };
            let parts = operands::of_statement(statement);
            parts.operands.into_iter().for_each(|operand| *operand = self.operand(*operand));
            if is_boundary {
                self.settled = self.uses.len();
            }
            parts.blocks.into_iter().for_each(|inner| *inner = self.block(std::mem::take(inner)));
            parts.result.into_iter().for_each(|result| *result = self.copy(*result));
        }
        block
    }

    fn operand(&mut self, old: Value) -> Value {
        let new = self.values.get(&old).copied().unwrap_or_else(|| self.copy(old));
        self.uses[new.index()].1 += 1;
        self.used_later.extend((new.index() < self.settled).then_some(new));
        new
    }

    fn copy(&mut self, old: Value) -> Value {
        let mut expression = self.old.expressions[old].clone();
        operands::of_expression(&mut expression).into_iter().for_each(|operand| *operand = self.operand(*operand));
        match &mut expression {
            Expression::FunctionArgument(position) => {
                *position = self.positions.partition_point(|&it| it < *position as usize) as u32
            }
            Expression::LocalVariable(variable) => *variable = self.variable(*variable),
            _ => {}
        }
        self.uses.push((old, 0));
        let new = self.new.expressions.append(expression, Span::UNDEFINED);
        self.values.insert(old, new);
        new
    }

    fn variable(&mut self, old: Variable) -> Variable {
        if let Some(&new) = self.variables.get(&old) {
            return new;
        }
        let mut local = self.old.local_variables[old].clone();
        local.init = local.init.map(|init| self.constant(init));
        *self.variables.entry(old).or_insert(self.new.local_variables.append(local, Span::UNDEFINED))
    }

    /// An initial value is a copy of its own, which no `Emit` covers.
    fn constant(&mut self, old: Value) -> Value {
        let mut expression = self.old.expressions[old].clone();
        operands::of_expression(&mut expression).into_iter().for_each(|operand| *operand = self.constant(*operand));
        self.uses.push((old, 0));
        self.new.expressions.append(expression, Span::UNDEFINED)
    }

    /// A name makes naga write a `let`. It writes one anyway for a load, a result or a value that is used twice.
    fn name_values(&mut self) {
        // naga writes an access out in full at each use, but counts its index as used once.
        for (value, expression) in self.new.expressions.iter().rev() {
            let repeats = self.uses[value.index()].1.saturating_sub(1);
            match *expression {
                Expression::Access { base, index } => {
                    [base, index].iter().for_each(|it| self.uses[it.index()].1 += repeats)
                }
                Expression::AccessIndex { base, .. } => self.uses[base.index()].1 += repeats,
                _ => {}
            }
        }
        let mut depths: Vec<usize> = Vec::new();
        for ((value, expression), &(old, uses)) in self.new.expressions.iter().zip(&self.uses) {
            let (name, mut expression) = (self.old.named_expressions.get(&old).map(String::as_str), expression.clone());
            let operands = operands::of_expression(&mut expression);
            let (is_leaf, depth) =
                (operands.is_empty(), operands.iter().map(|it| depths[it.index()]).max().unwrap_or(0));
            let (is_written_apart, depth) = match expression {
                _ if expression.needs_pre_emit() || uses == 0 && name != Some(KEPT) => (false, 0),
                Expression::Access { .. } | Expression::AccessIndex { .. } => (false, depth),
                Expression::Load { .. } => (uses != 1, 0),
                _ => (is_leaf || uses != 1 || self.used_later.contains(&value) || depth >= MAX_DEPTH, depth + 1),
            };
            depths.push(if is_written_apart { 0 } else { depth });
            let name = name.or((!is_leaf).then_some(fallback_name(&expression)));
            if let Some(name) = name.filter(|_| is_written_apart) {
                self.new.named_expressions.insert(value, name.to_owned());
            }
        }
    }
}

fn fallback_name(expression: &Expression) -> &'static str {
    match expression {
        Expression::Load { .. } => "loaded",
        Expression::Binary { op, .. } if (Op::Equal..=Op::GreaterEqual).contains(op) => "holds",
        _ => "term",
    }
}
