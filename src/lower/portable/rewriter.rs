//! Copies each function of a module, and lets a table of rules replace its expressions and statements on the way.
//!
//! A rule sees something whose operands are already copied, and either declines or builds what takes its place.
//! What a rule builds passes through the rules after it in the table, so rules compose and none can recur.

use std::collections::HashMap;
use std::mem::{replace, take};

use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{Block, Expression, Function, Handle, LocalVariable, Module, Span, Statement, Type, TypeInner};

use super::operands;
use crate::lower::builder::Value;

#[derive(Clone, Copy)]
pub enum Rule {
    /// Returns the value that stands for the expression.
    Expression(fn(&mut Rewriter, &Expression) -> Option<Value>),
    /// Returns `Some` once it has pushed what stands for the statement.
    Statement(fn(&mut Rewriter, &Statement) -> Option<()>),
}

pub fn apply(module: &mut Module, rules: &[Rule]) {
    // A callee must come before its callers, so the functions that rules add get their place as the arena is refilled.
    let mut handles = HashMap::new();
    for (handle, mut function, span) in module.functions.take().drain() {
        redirect_calls(&mut function, |callee| handles[&callee]);
        let function = rewritten(module, function, rules);
        handles.insert(handle, module.functions.append(function, span));
    }
    for position in 0..module.entry_points.len() {
        let mut function = take(&mut module.entry_points[position].function);
        redirect_calls(&mut function, |callee| handles[&callee]);
        module.entry_points[position].function = rewritten(module, function, rules);
    }
}

pub fn redirect_calls(function: &mut Function, mut redirect: impl FnMut(Handle<Function>) -> Handle<Function>) {
    operands::each_statement(&mut function.body, &mut |statement| {
        if let Statement::Call { function: callee, result, .. } = statement {
            *callee = redirect(*callee);
            if let Some(result) = *result {
                function.expressions[result] = Expression::CallResult(*callee);
            }
        }
    });
}

/// A function to which no rule applies stays exactly as it is.
fn rewritten(module: &mut Module, old: Function, rules: &[Rule]) -> Function {
    let new = Function {
        name: old.name.clone(),
        arguments: old.arguments.clone(),
        result: old.result.clone(),
        local_variables: old.local_variables.clone(),
        diagnostic_filter_leaf: old.diagnostic_filter_leaf,
        ..Function::default()
    };
    let copies = vec![None; old.expressions.len()];
    let mut rewriter = Rewriter { module, old: &old, new, copies, types: Typifier::new(), rules, has_changed: false };
    for (handle, variable) in old.local_variables.iter() {
        rewriter.new.local_variables[handle].init = variable.init.map(|init| rewriter.copy_constant(init));
    }
    rewriter.copy_statements(old.body.clone());
    if rewriter.has_changed { rewriter.new } else { old }
}

pub struct Rewriter<'a> {
    pub module: &'a mut Module,
    old: &'a Function,
    /// Its body is the block that is being written.
    new: Function,
    /// What stands for each of the old expressions.
    copies: Vec<Option<Value>>,
    types: Typifier,
    /// The rules that apply to what is built now.
    rules: &'a [Rule],
    has_changed: bool,
}

/// Copying.
impl Rewriter<'_> {
    fn copy_statements(&mut self, block: Block) {
        for (mut statement, _) in block.span_into_iter() {
            if let Statement::Emit(range) = statement {
                range.for_each(|old| self.copy_expression(old));
                continue;
            }
            let parts = operands::of_statement(&mut statement);
            parts.operands.into_iter().for_each(|operand| *operand = self.copy_of(*operand));
            for inner in parts.blocks {
                *inner = self.block(|it| it.copy_statements(take(inner)));
            }
            for value in parts.break_if.into_iter().chain(parts.result) {
                *value = self.copy_of(*value);
            }
            self.push(statement);
        }
    }

    /// Expressions that no `Emit` covers are copied on first use.
    fn copy_of(&mut self, old: Value) -> Value {
        self.copies[old.index()].unwrap_or_else(|| {
            let new = self.append(self.old.expressions[old].clone());
            self.stand_for(old, new);
            new
        })
    }

    fn copy_expression(&mut self, old: Value) {
        let mut expression = self.old.expressions[old].clone();
        operands::of_expression(&mut expression).into_iter().for_each(|operand| *operand = self.copy_of(*operand));
        let new = self.add(expression);
        self.stand_for(old, new);
    }

    /// A variable's first value must stay a constant, so no rule sees it.
    fn copy_constant(&mut self, old: Value) -> Value {
        let mut expression = self.old.expressions[old].clone();
        operands::of_expression(&mut expression).into_iter().for_each(|it| *it = self.copy_constant(*it));
        self.append(expression)
    }

    fn stand_for(&mut self, old: Value, new: Value) {
        self.copies[old.index()] = Some(new);
        if let Some(name) = self.old.named_expressions.get(&old) {
            self.new.named_expressions.entry(new).or_insert_with(|| name.clone());
        }
    }

    fn append(&mut self, expression: Expression) -> Value {
        let value = self.new.expressions.append(expression, Span::UNDEFINED);
        let context = ResolveContext::with_locals(self.module, &self.new.local_variables, &self.new.arguments);
        self.types.grow(value, &self.new.expressions, &context).expect("rules build expressions that have a type");
        value
    }

    fn first_rule<T>(&mut self, mut attempt: impl FnMut(&mut Self, Rule) -> Option<T>) -> Option<T> {
        let rules = self.rules;
        let found = rules.iter().enumerate().find_map(|(position, &rule)| {
            self.rules = &rules[position + 1..];
            attempt(self, rule)
        });
        self.rules = rules;
        self.has_changed |= found.is_some();
        found
    }
}

/// What rules ask.
impl Rewriter<'_> {
    pub fn expression(&self, value: Value) -> &Expression {
        &self.new.expressions[value]
    }

    pub fn type_of(&self, value: Value) -> &TypeInner {
        self.types.get(value, &self.module.types)
    }

    pub fn is_pointer(&self, value: Value) -> bool {
        self.type_of(value).pointer_space().is_some()
    }

    /// The type of a value, or of what it points to.
    pub fn content_of(&self, value: Value) -> TypeInner {
        let ty = self.type_of(value);
        ty.pointer_base_type().map_or_else(|| ty.clone(), |base| base.inner_with(&self.module.types).clone())
    }

    /// As [`Self::content_of`].
    pub fn content_handle(&mut self, value: Value) -> Handle<Type> {
        let resolution = self.type_of(value).pointer_base_type().unwrap_or_else(|| self.types[value].clone());
        resolution.handle().unwrap_or_else(|| self.intern(self.content_of(value)))
    }

    /// What an element or a member is part of.
    pub fn base_of(&self, value: Value) -> Option<Value> {
        match *self.expression(value) {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => Some(base),
            _ => None,
        }
    }
}

/// What rules build with.
impl Rewriter<'_> {
    pub fn add(&mut self, expression: Expression) -> Value {
        let replaced = self.first_rule(|it, rule| match rule {
            Rule::Expression(rule) => rule(it, &expression),
            _ => None,
        });
        replaced.unwrap_or_else(|| {
            let needs_emit = !expression.needs_pre_emit();
            let value = self.append(expression);
            if needs_emit {
                self.new.body.push(Statement::Emit(naga::Range::new_from_bounds(value, value)), Span::UNDEFINED);
            }
            value
        })
    }

    pub fn push(&mut self, statement: Statement) {
        let replaced = self.first_rule(|it, rule| match rule {
            Rule::Statement(rule) => rule(it, &statement),
            _ => None,
        });
        if replaced.is_none() {
            self.new.body.push(statement, Span::UNDEFINED);
        }
    }

    /// Collects what `build` pushes.
    pub fn block(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        let outer = take(&mut self.new.body);
        build(self);
        replace(&mut self.new.body, outer)
    }

    pub fn intern(&mut self, inner: TypeInner) -> Handle<Type> {
        self.module.types.insert(Type { name: None, inner }, Span::UNDEFINED)
    }

    pub fn member(&mut self, base: Value, index: u32) -> Value {
        self.add(Expression::AccessIndex { base, index })
    }

    pub fn load(&mut self, pointer: Value) -> Value {
        self.add(Expression::Load { pointer })
    }

    pub fn store(&mut self, pointer: Value, value: Value) {
        self.push(Statement::Store { pointer, value });
    }

    /// Returns a pointer to a new variable.
    pub fn variable(&mut self, name: &str, ty: Handle<Type>) -> Value {
        let variable = LocalVariable { name: Some(name.into()), ty, init: None };
        let variable = self.new.local_variables.append(variable, Span::UNDEFINED);
        self.add(Expression::LocalVariable(variable))
    }

    /// Returns a pointer to a new variable that holds the value.
    pub fn spill(&mut self, name: &str, value: Value) -> Value {
        let ty = self.content_handle(value);
        let pointer = self.variable(name, ty);
        self.store(pointer, value);
        pointer
    }
}
