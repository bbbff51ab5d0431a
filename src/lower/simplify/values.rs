//! The expressions of a new function. Each is folded if it can be, and made once in a scope.

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};

use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{Block, Expression, Function, Handle, Literal, LocalVariable, Module, Span, Statement, Type, TypeInner};

use super::summary::{KEPT, is_uniform};
use crate::lower::builder::Value;
use crate::lower::portable::operands;

/// This is a block that is being written. What it defines is visible while it is open.
pub struct Scope {
    pub block: Block,
    number: usize,
}

/// This holds an expression's kind, the number that tells apart those of one kind, and its operands.
type Key = (Discriminant<Expression>, u64, Vec<Value>);

pub struct Values<'a> {
    pub module: &'a Module,
    pub function: Function,
    /// The innermost is last.
    open: Vec<Scope>,
    scopes: usize,
    /// Each value has the number of its scope.
    made: HashMap<Key, (Value, usize)>,
    types: Typifier,
}

impl<'a> Values<'a> {
    pub fn new(module: &'a Module, old: &Function) -> Self {
        let (name, arguments, result) = (old.name.clone(), old.arguments.clone(), old.result.clone());
        let function = Function { name, arguments, result, ..Function::default() };
        let open = vec![Scope { block: Block::new(), number: 0 }];
        Self { module, function, open, scopes: 1, made: HashMap::new(), types: Typifier::new() }
    }

    pub fn finish(mut self) -> Function {
        Function { body: self.close().block, ..self.function }
    }

    pub fn open(&mut self) {
        self.open.push(Scope { block: Block::new(), number: self.scopes });
        self.scopes += 1;
    }

    pub fn close(&mut self) -> Scope {
        self.open.pop().expect("a scope is open")
    }

    /// Goes on writing at the end of a closed scope.
    pub fn within(&mut self, scope: &mut Scope, write: impl FnOnce(&mut Self)) {
        self.open.push(Scope { block: std::mem::take(&mut scope.block), number: scope.number });
        write(self);
        *scope = self.close();
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn push(&mut self, statement: Statement) {
        self.open.last_mut().expect("a scope is open").block.push(statement, Span::UNDEFINED);
    }

    pub fn get(&self, value: Value) -> &Expression {
        &self.function.expressions[value]
    }

    pub fn add(&mut self, expression: Expression) -> Value {
        self.fold(&expression).unwrap_or_else(|| self.add_unfolded(expression))
    }

    pub fn add_unfolded(&mut self, mut expression: Expression) -> Value {
        if let Expression::Load { pointer } = expression
            && !is_uniform(self.module, &self.function.expressions, pointer)
        {
            return self.emit(expression);
        }
        let key = key(&mut expression);
        if let Some(value) = self.find(&key).filter(|&value| *self.get(value) == expression) {
            return value;
        }
        let scope = if expression.needs_pre_emit() { 0 } else { self.innermost() };
        let value = self.emit(expression);
        self.made.insert(key, (value, scope));
        value
    }

    /// For a function without effects, an equal call in scope serves instead.
    pub fn call_once(&mut self, function: Handle<Function>, arguments: Vec<Value>) -> Value {
        let expression = Expression::CallResult(function);
        let key = (discriminant(&expression), function.index() as u64, arguments.clone());
        self.find(&key).unwrap_or_else(|| {
            let result = self.append(expression);
            self.push(Statement::Call { function, arguments, result: Some(result) });
            self.made.insert(key, (result, self.innermost()));
            result
        })
    }

    fn find(&self, key: &Key) -> Option<Value> {
        let &(value, scope) = self.made.get(key)?;
        self.open.iter().any(|open| open.number == scope).then_some(value)
    }

    fn innermost(&self) -> usize {
        self.open.last().map_or(0, |scope| scope.number)
    }

    /// This is for the result of a statement, which no `Emit` covers.
    pub fn append(&mut self, expression: Expression) -> Value {
        self.function.expressions.append(expression, Span::UNDEFINED)
    }

    fn emit(&mut self, expression: Expression) -> Value {
        let needs_emit = !expression.needs_pre_emit();
        let value = self.append(expression);
        if needs_emit {
            self.push(Statement::Emit(naga::Range::new_from_bounds(value, value)));
        }
        value
    }

    pub fn declare(&mut self, name: Option<String>, ty: Handle<Type>, init: Option<Value>) -> Handle<LocalVariable> {
        self.function.local_variables.append(LocalVariable { name, ty, init }, Span::UNDEFINED)
    }

    pub fn part(&mut self, base: Value, path: &[u32]) -> Value {
        path.iter().fold(base, |base, &index| self.add(Expression::AccessIndex { base, index }))
    }

    /// The first name that a value is given stays, unless a later one says to keep the value.
    pub fn name(&mut self, value: Value, name: &str) {
        if name == KEPT || !self.function.named_expressions.contains_key(&value) {
            self.function.named_expressions.insert(value, name.to_owned());
        }
    }

    pub fn type_of(&mut self, value: Value) -> TypeInner {
        let Function { expressions, local_variables, arguments, .. } = &self.function;
        let context = ResolveContext::with_locals(self.module, local_variables, arguments);
        self.types.grow(value, expressions, &context).expect("the templates are well typed");
        self.types.get(value, &self.module.types).clone()
    }

    /// Two structs with the same members are still different types.
    pub fn has_type(&mut self, value: Value, ty: Handle<Type>) -> bool {
        let inner = self.type_of(value);
        match inner {
            TypeInner::Struct { .. } => self.types[value].handle() == Some(ty),
            _ => inner == self.module.types[ty].inner,
        }
    }

    /// Returns the type of each part of a composite. A scalar has none.
    pub fn part_types(&self, ty: &TypeInner) -> Vec<TypeInner> {
        let inner = |ty: Handle<Type>| self.module.types[ty].inner.clone();
        match *ty {
            TypeInner::Vector { size, scalar } => vec![TypeInner::Scalar(scalar); size as usize],
            TypeInner::Matrix { columns, rows, scalar } => {
                vec![TypeInner::Vector { size: rows, scalar }; columns as usize]
            }
            TypeInner::Array { base, size: naga::ArraySize::Constant(count), .. } => {
                vec![inner(base); count.get() as usize]
            }
            TypeInner::Struct { ref members, .. } => members.iter().map(|member| inner(member.ty)).collect(),
            _ => Vec::new(),
        }
    }
}

fn key(expression: &mut Expression) -> Key {
    let detail = match *expression {
        Expression::Literal(Literal::U32(bits)) => bits.into(),
        Expression::Literal(Literal::I32(bits)) => 1 << 32 | u64::from(bits as u32),
        Expression::Literal(Literal::F32(value)) => 2 << 32 | u64::from(value.to_bits()),
        Expression::Literal(Literal::Bool(value)) => 3 << 32 | u64::from(value),
        Expression::Constant(handle) => handle.index() as u64,
        Expression::GlobalVariable(handle) => handle.index() as u64,
        Expression::LocalVariable(handle) => handle.index() as u64,
        Expression::ZeroValue(ty) | Expression::Compose { ty, .. } | Expression::Bitcast { ty, .. } => {
            ty.index() as u64
        }
        Expression::FunctionArgument(index) | Expression::AccessIndex { index, .. } => index.into(),
        Expression::Binary { op, .. } => op as u64,
        Expression::Math { fun, .. } => fun as u64,
        _ => 0,
    };
    (discriminant(expression), detail, operands::of_expression(expression).into_iter().map(|value| *value).collect())
}
