//! What callers need to know of a simplified function.

use naga::{AddressSpace, Arena, Block, Expression, Function, Handle, Module, Statement, TypeInner};

use crate::lower::builder::Value;

/// This is what naga calls the value in `_ = value`, which a template writes in order to keep it.
pub const KEPT: &str = "phony";

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effects {
    /// Equal arguments give equal results.
    #[default]
    None,
    /// A call is needless if its result is.
    Reads,
    Writes,
}

#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub effects: Effects,
    /// Taking values apart and putting them together counts for nothing here.
    pub operations: usize,
    pub components: usize,
    pub can_be_inlined: bool,
}

/// This holds what a pointer starts from, and the indices after that as far as they are constant.
pub struct Place<'a> {
    pub root: &'a Expression,
    pub path: Vec<u32>,
    /// This says whether every index is constant.
    pub is_exact: bool,
}

pub fn place(expressions: &Arena<Expression>, pointer: Value) -> Place<'_> {
    match expressions[pointer] {
        Expression::Access { base, .. } => Place { is_exact: false, ..place(expressions, base) },
        Expression::AccessIndex { base, index } => {
            let mut place = place(expressions, base);
            place.path.extend(place.is_exact.then_some(index));
            place
        }
        ref root => Place { root, path: Vec::new(), is_exact: true },
    }
}

/// Says whether it points to what can't change during a dispatch.
pub fn is_uniform(module: &Module, expressions: &Arena<Expression>, pointer: Value) -> bool {
    matches!(*place(expressions, pointer).root, Expression::GlobalVariable(variable)
        if matches!(module.global_variables[variable].space, AddressSpace::Uniform | AddressSpace::Immediate))
}

fn is_local(function: &Function, pointer: Value) -> bool {
    matches!(place(&function.expressions, pointer).root, Expression::LocalVariable(_))
}

impl Summary {
    pub fn of(function: &Function, module: &Module, callees: &dyn Fn(Handle<Function>) -> Effects) -> Self {
        let mut summary = Self { can_be_inlined: true, ..Self::default() };
        summary.add_block(&function.body, function, callees);
        summary.operations -= usize::from(matches!(function.body.last(), Some(Statement::Return { .. })));
        for (_, expression) in function.expressions.iter() {
            match *expression {
                Expression::Compose { ref components, .. } => summary.components += components.len(),
                Expression::Load { pointer } => {
                    summary.operations += 1;
                    if !is_local(function, pointer) && !is_uniform(module, &function.expressions, pointer) {
                        summary.effects = summary.effects.max(Effects::Reads);
                    }
                }
                Expression::Binary { .. }
                | Expression::Unary { .. }
                | Expression::Select { .. }
                | Expression::Math { .. }
                | Expression::Relational { .. }
                | Expression::As { .. }
                | Expression::Bitcast { .. } => summary.operations += 1,
                _ => {}
            }
        }
        if function.named_expressions.values().any(|name| name == KEPT) {
            summary.effects = Effects::Writes;
        }
        // HLSL has no bitcast of a double, so the functions that do one get other bodies there.
        let types = function.arguments.iter().map(|it| it.ty).chain(function.result.as_ref().map(|it| it.ty));
        let has_double = types.into_iter().any(|ty| module.types[ty].inner == TypeInner::Scalar(naga::Scalar::F64));
        summary.can_be_inlined &= !has_double;
        summary
    }

    fn add_block(&mut self, block: &Block, function: &Function, callees: &dyn Fn(Handle<Function>) -> Effects) {
        for statement in block.iter().filter(|statement| !matches!(statement, Statement::Emit(_))) {
            self.operations += 1;
            let effects = match *statement {
                Statement::If { accept: ref first, reject: ref second, .. }
                | Statement::Loop { body: ref first, continuing: ref second, .. } => {
                    self.can_be_inlined = false;
                    [first, second].into_iter().for_each(|inner| self.add_block(inner, function, callees));
                    Effects::None
                }
                Statement::Store { pointer, .. } if is_local(function, pointer) => Effects::None,
                Statement::Call { function, .. } => callees(function),
                Statement::Return { .. } | Statement::Break | Statement::Continue => Effects::None,
                ref other if is_wave_operation(other) => Effects::Reads,
                _ => Effects::Writes,
            };
            self.effects = self.effects.max(effects);
        }
    }
}

pub fn is_wave_operation(statement: &Statement) -> bool {
    use Statement as S;
    matches!(statement, S::SubgroupBallot { .. } | S::SubgroupGather { .. } | S::SubgroupCollectiveOperation { .. })
}
