//! Writes the body of a naga function, and keeps its `Emit` statements right.

use naga::{
    BinaryOperator, Block, CollectiveOperation, Expression, Function, Handle, Literal, Span, Statement,
    SubgroupOperation, Type, TypeInner, UniqueArena,
};

pub type Value = Handle<Expression>;

/// These are the module's functions, by name.
pub type Helpers = std::collections::HashMap<String, Handle<Function>>;

pub struct Builder<'a> {
    types: &'a mut UniqueArena<Type>,
    function: &'a mut Function,
    helpers: &'a Helpers,
}

impl<'a> Builder<'a> {
    /// Empties the function's body, and keeps its signature.
    pub fn new(types: &'a mut UniqueArena<Type>, function: &'a mut Function, helpers: &'a Helpers) -> Self {
        function.expressions.clear();
        function.named_expressions.clear();
        function.body = Block::new();
        Self { types, function, helpers }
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

    pub fn literal(&mut self, literal: Literal) -> Value {
        self.add(Expression::Literal(literal))
    }

    pub fn bitcast(&mut self, expr: Value, to: TypeInner) -> Value {
        let ty = self.intern(to);
        self.add(Expression::Bitcast { expr, ty })
    }

    pub fn call(&mut self, function: Handle<Function>, arguments: Vec<Value>) -> Value {
        let result = self.function.expressions.append(Expression::CallResult(function), Span::UNDEFINED);
        self.push(Statement::Call { function, arguments, result: Some(result) });
        result
    }

    pub fn collective(&mut self, op: SubgroupOperation, collective_op: CollectiveOperation, argument: Value) -> Value {
        let result = Expression::SubgroupOperationResult { ty: self.result_type() };
        let result = self.function.expressions.append(result, Span::UNDEFINED);
        self.push(Statement::SubgroupCollectiveOperation { op, collective_op, argument, result });
        result
    }

    pub fn call_helper(&mut self, name: &str, argument: Value) -> Value {
        self.call(self.helpers[name], vec![argument])
    }

    pub fn intern(&mut self, inner: TypeInner) -> Handle<Type> {
        self.types.insert(Type { name: None, inner }, Span::UNDEFINED)
    }

    pub fn argument_type(&self, position: usize) -> Handle<Type> {
        self.function.arguments[position].ty
    }

    pub fn result_type(&self) -> Handle<Type> {
        self.function.result.as_ref().expect("hooks return a value").ty
    }

    /// Returns the scalars of a value, in order.
    pub fn leaves(&mut self, value: Value, ty: Handle<Type>) -> Vec<Value> {
        let parts = self.parts(ty);
        let mut leaves = if parts.is_empty() { vec![value] } else { Vec::new() };
        for (index, part) in (0..).zip(parts) {
            let member = self.member(value, index);
            leaves.extend(self.leaves(member, part));
        }
        leaves
    }

    /// This is the reverse of [`Self::leaves`].
    pub fn compose(&mut self, ty: Handle<Type>, leaves: &mut dyn Iterator<Item = Value>) -> Value {
        let components: Vec<_> = self.parts(ty).into_iter().map(|part| self.compose(part, leaves)).collect();
        if components.is_empty() {
            return leaves.next().expect("there is a value for each leaf");
        }
        self.add(Expression::Compose { ty, components })
    }

    /// Does what `select` does, for any type.
    pub fn pick(&mut self, ty: Handle<Type>, reject: Value, accept: Value, condition: Value) -> Value {
        if self.types[ty].inner.vector_size_and_scalar().is_some() {
            return self.select(reject, accept, condition);
        }
        let mut components = Vec::new();
        for (index, part) in (0..).zip(self.parts(ty)) {
            let (reject, accept) = (self.member(reject, index), self.member(accept, index));
            components.push(self.pick(part, reject, accept, condition));
        }
        self.add(Expression::Compose { ty, components })
    }

    fn parts(&mut self, ty: Handle<Type>) -> Vec<Handle<Type>> {
        match self.types[ty].inner.clone() {
            TypeInner::Vector { size, scalar } => vec![self.intern(TypeInner::Scalar(scalar)); size as usize],
            TypeInner::Matrix { columns, rows, scalar } => {
                vec![self.intern(TypeInner::Vector { size: rows, scalar }); columns as usize]
            }
            TypeInner::Array { base, size: naga::ArraySize::Constant(count), .. } => vec![base; count.get() as usize],
            TypeInner::Struct { members, .. } => members.iter().map(|member| member.ty).collect(),
            _ => Vec::new(),
        }
    }
}
