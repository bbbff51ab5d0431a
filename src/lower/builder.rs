//! Writes the body of a naga function, and keeps its `Emit` statements right.

use naga::{
    BinaryOperator, Block, Expression, Function, Handle, Literal, Span, Statement, Type, TypeInner, UniqueArena,
};

pub type Value = Handle<Expression>;

pub struct Builder<'a> {
    types: &'a mut UniqueArena<Type>,
    function: &'a mut Function,
}

impl<'a> Builder<'a> {
    /// Empties the function's body, and keeps its signature.
    pub fn new(types: &'a mut UniqueArena<Type>, function: &'a mut Function) -> Self {
        function.expressions.clear();
        function.named_expressions.clear();
        function.body = Block::new();
        Self { types, function }
    }

    pub fn add(&mut self, expression: Expression) -> Value {
        let needs_emit = !expression.needs_pre_emit();
        let value = self.function.expressions.append(expression, Span::UNDEFINED);
        if needs_emit {
            self.push(Statement::Emit(naga::Range::new_from_bounds(value, value)));
        }
        value
    }

    pub fn push(&mut self, statement: Statement) {
        self.function.body.push(statement, Span::UNDEFINED);
    }

    pub fn argument(&mut self, position: u32) -> Value {
        self.add(Expression::FunctionArgument(position))
    }

    pub fn word(&mut self, word: u32) -> Value {
        self.add(Expression::Literal(Literal::U32(word)))
    }

    pub fn member(&mut self, base: Value, index: u32) -> Value {
        self.add(Expression::AccessIndex { base, index })
    }

    pub fn binary(&mut self, op: BinaryOperator, left: Value, right: Value) -> Value {
        self.add(Expression::Binary { op, left, right })
    }

    pub fn select(&mut self, reject: Value, accept: Value, condition: Value) -> Value {
        self.add(Expression::Select { condition, accept, reject })
    }

    pub fn bitcast(&mut self, expr: Value, to: naga::Scalar) -> Value {
        let ty = self.types.insert(Type { name: None, inner: TypeInner::Scalar(to) }, Span::UNDEFINED);
        self.add(Expression::Bitcast { expr, ty })
    }

    /// Builds a value of the function's result type, which may be a lone scalar.
    pub fn compose_result(&mut self, components: Vec<Value>) -> Value {
        let ty = self.function.result.as_ref().expect("hooks return a value").ty;
        match self.types[ty].inner {
            TypeInner::Scalar(_) => components[0],
            _ => self.add(Expression::Compose { ty, components }),
        }
    }
}
