//! Copies each function of a module, and lets a table of rules replace its expressions and statements on the way.
//!
//! A rule sees something whose operands are already copied, and either declines or builds what takes its place.
//! What a rule builds passes through the rules after it in the table, so rules compose and none can recur.

mod building;

use std::collections::HashMap;
use std::mem::take;

use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{Expression, Function, FunctionArgument, Handle, Module, Span, Statement};

pub use building::Step;

use super::operands;
use crate::lower::builder::Value;

#[derive(Clone, Copy)]
pub enum Rule {
    /// Returns the value that stands for the expression.
    Expression(fn(&mut Rewriter, &Expression) -> Option<Value>),
    /// Returns `Some` once it has pushed what stands for the statement.
    Statement(fn(&mut Rewriter, &Statement) -> Option<()>),
    /// The same, but it sees the statement before anything in it is copied, and does the copying itself.
    Original(fn(&mut Rewriter, &Statement) -> Option<()>),
}

/// This holds what outlasts the rewriting of one function.
struct Pass<'a> {
    /// These are for users' functions, and for those that rules add.
    rules: &'a [Rule],
    added: HashMap<String, Handle<Function>>,
    /// These are users' functions as they were, by their new handles.
    originals: HashMap<Handle<Function>, Function>,
}

pub fn apply(module: &mut Module, for_users: &[Rule], for_templates: &[Rule]) {
    let pass = &mut Pass { rules: for_users, added: HashMap::new(), originals: HashMap::new() };
    // A callee must come before its callers, so the functions that rules add get their place as the arena is refilled.
    let mut handles = HashMap::new();
    for (handle, mut function, span) in module.functions.take().drain() {
        redirect_calls(&mut function, |callee| handles[&callee]);
        let original = super::is_users(&function).then(|| function.clone());
        let function = rewritten(module, pass, function, if original.is_some() { for_users } else { for_templates });
        let new = module.functions.append(function, span);
        handles.insert(handle, new);
        pass.originals.extend(original.map(|original| (new, original)));
    }
    for position in 0..module.entry_points.len() {
        let mut function = take(&mut module.entry_points[position].function);
        redirect_calls(&mut function, |callee| handles[&callee]);
        module.entry_points[position].function = rewritten(module, pass, function, for_templates);
    }
}

fn redirect_calls(function: &mut Function, mut redirect: impl FnMut(Handle<Function>) -> Handle<Function>) {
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
fn rewritten<'p>(module: &mut Module, pass: &mut Pass<'p>, old: Function, rules: &'p [Rule]) -> Function {
    if rules.is_empty() {
        return old;
    }
    let mut rewriter = Rewriter::new(module, pass, &old, old.arguments.clone(), rules);
    rewriter.copy_statements(old.body.to_vec());
    if rewriter.has_changed { rewriter.new } else { old }
}

pub struct Rewriter<'a, 'p> {
    pub module: &'a mut Module,
    pass: &'a mut Pass<'p>,
    pub old: &'a Function,
    /// Its body is the block that is being written.
    new: Function,
    /// This holds what stands for each of the old expressions.
    copies: Vec<Option<Value>>,
    types: Typifier,
    /// These are the rules that apply to what is built now.
    rules: &'p [Rule],
    has_changed: bool,
}

impl<'a, 'p> Rewriter<'a, 'p> {
    fn new(
        module: &'a mut Module,
        pass: &'a mut Pass<'p>,
        old: &'a Function,
        arguments: Vec<FunctionArgument>,
        rules: &'p [Rule],
    ) -> Self {
        let new = Function {
            name: old.name.clone(),
            arguments,
            result: old.result.clone(),
            local_variables: old.local_variables.clone(),
            diagnostic_filter_leaf: old.diagnostic_filter_leaf,
            ..Function::default()
        };
        let copies = vec![None; old.expressions.len()];
        let mut it = Self { module, pass, old, new, copies, types: Typifier::new(), rules, has_changed: false };
        for (handle, variable) in old.local_variables.iter() {
            it.new.local_variables[handle].init = variable.init.map(|init| it.copy_constant(init));
        }
        it
    }

    /// Adds a function to the module, unless one was added with this key.
    pub fn function(&mut self, key: String, make: impl FnOnce(&mut Self) -> Function) -> Handle<Function> {
        self.pass.added.get(&key).copied().unwrap_or_else(|| {
            let function = make(self);
            let handle = self.module.functions.append(function, Span::UNDEFINED);
            self.pass.added.insert(key, handle);
            handle
        })
    }

    /// Copies another function through all the rules. The copy takes `arguments`, from which `prologue` makes
    /// the values of the old ones.
    pub fn copy_function(
        &mut self,
        old: &Function,
        arguments: Vec<FunctionArgument>,
        prologue: impl FnOnce(&mut Rewriter) -> Vec<Value>,
    ) -> Function {
        let rules = self.pass.rules;
        let mut inner = Rewriter::new(self.module, self.pass, old, arguments, rules);
        let values = prologue(&mut inner);
        for (handle, expression) in old.expressions.iter() {
            if let Expression::FunctionArgument(position) = *expression {
                inner.substitute(handle, values[position as usize]);
            }
        }
        inner.copy_statements(old.body.to_vec());
        inner.new
    }

    pub fn original(&self, function: Handle<Function>) -> Option<&Function> {
        self.pass.originals.get(&function)
    }

    pub fn copy_statements(&mut self, block: Vec<Statement>) {
        for mut statement in block {
            let rules = self.rules;
            if rules.iter().any(|rule| matches!(rule, Rule::Original(rule) if rule(self, &statement).is_some())) {
                self.has_changed = true;
                continue;
            }
            if let Statement::Emit(range) = statement {
                range.for_each(|old| self.copy_expression(old));
                continue;
            }
            let parts = operands::of_statement(&mut statement);
            parts.operands.into_iter().for_each(|operand| *operand = self.copy_of(*operand));
            for inner in parts.blocks {
                *inner = self.block(|it| it.copy_statements(take(inner).span_into_iter().map(|(it, _)| it).collect()));
            }
            for value in parts.break_if.into_iter().chain(parts.result) {
                *value = self.copy_of(*value);
            }
            self.push(statement);
        }
    }

    /// Expressions that no `Emit` covers are copied on first use.
    pub fn copy_of(&mut self, old: Value) -> Value {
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
        self.substitute(old, new);
        if let Some(name) = self.old.named_expressions.get(&old) {
            self.name(new, name);
        }
    }

    /// From here on, `new` stands for `old`.
    pub fn substitute(&mut self, old: Value, new: Value) {
        self.copies[old.index()] = Some(new);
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
