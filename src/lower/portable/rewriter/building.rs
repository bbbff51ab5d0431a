//! What rules ask about values, and what they build with.

use std::mem::{replace, take};

use naga::{
    BinaryOperator, Block, Expression, Function, Handle, Literal, LocalVariable, MathFunction, Scalar, Span, Statement,
    Type, TypeInner,
};

use super::{Rewriter, Rule};
use crate::lower::builder::Value;

/// A step leads from a value, or a pointer, to one of its parts.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Fixed(u32),
    Computed(Value),
}

impl Rewriter<'_, '_> {
    pub fn expression(&self, value: Value) -> &Expression {
        &self.new.expressions[value]
    }

    pub fn type_of(&self, value: Value) -> &TypeInner {
        self.types.get(value, &self.module.types)
    }

    pub fn is_pointer(&self, value: Value) -> bool {
        self.type_of(value).pointer_space().is_some()
    }

    /// Returns the type of a value, or of what it points to.
    pub fn content_of(&self, value: Value) -> TypeInner {
        let ty = self.type_of(value);
        ty.pointer_base_type().map_or_else(|| ty.clone(), |base| base.inner_with(&self.module.types).clone())
    }

    /// Returns the handle of [`Self::content_of`].
    pub fn content_handle(&mut self, value: Value) -> Handle<Type> {
        let resolution = self.type_of(value).pointer_base_type().unwrap_or_else(|| self.types[value].clone());
        resolution.handle().unwrap_or_else(|| self.intern(self.content_of(value)))
    }

    pub fn scalar_of(&self, value: Value) -> Option<Scalar> {
        self.type_of(value).scalar()
    }

    pub fn is_named(&self, value: Value) -> bool {
        self.new.named_expressions.contains_key(&value)
    }

    /// Returns the whole that a part is reached from, and the way from there.
    pub fn path_to(&self, part: Value) -> (Value, Vec<Step>) {
        let (base, step) = match *self.expression(part) {
            Expression::Access { base, index } => (base, Step::Computed(index)),
            Expression::AccessIndex { base, index } => (base, Step::Fixed(index)),
            _ => return (part, Vec::new()),
        };
        let (whole, mut steps) = self.path_to(base);
        steps.push(step);
        (whole, steps)
    }

    /// Returns what an element or a member is part of.
    pub fn base_of(&self, value: Value) -> Option<Value> {
        match *self.expression(value) {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => Some(base),
            _ => None,
        }
    }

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

    pub fn follow(&mut self, whole: Value, steps: &[Step]) -> Value {
        steps.iter().fold(whole, |base, step| match *step {
            Step::Computed(index) => self.add(Expression::Access { base, index }),
            Step::Fixed(index) => self.member(base, index),
        })
    }

    /// Writers give a value that has a name a `let` of its own.
    pub fn name(&mut self, value: Value, name: &str) {
        self.new.named_expressions.insert(value, name.into());
    }

    pub fn binary(&mut self, op: BinaryOperator, left: Value, right: Value) -> Value {
        self.add(Expression::Binary { op, left, right })
    }

    pub fn math(&mut self, fun: MathFunction, arg: Value, arg1: Option<Value>) -> Value {
        self.add(Expression::Math { fun, arg, arg1, arg2: None, arg3: None })
    }

    /// Makes a scalar into a vector, if `model` is one.
    pub fn shaped_like(&mut self, model: Value, value: Value) -> Value {
        match (self.type_of(model), self.type_of(value)) {
            (&TypeInner::Vector { size, .. }, TypeInner::Scalar(_)) => self.add(Expression::Splat { size, value }),
            _ => value,
        }
    }

    pub fn literal_like(&mut self, model: Value, literal: Literal) -> Value {
        let value = self.add(Expression::Literal(literal));
        self.shaped_like(model, value)
    }

    pub fn call(&mut self, function: Handle<Function>, arguments: Vec<Value>) -> Value {
        let result = self.append(Expression::CallResult(function));
        self.push(Statement::Call { function, arguments, result: Some(result) });
        result
    }

    /// Calls another function in place of the one that was to give `result`.
    pub fn call_for(&mut self, function: Handle<Function>, arguments: Vec<Value>, result: Option<Value>) {
        if let Some(result) = result {
            self.new.expressions[result] = Expression::CallResult(function);
        }
        self.push(Statement::Call { function, arguments, result });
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
