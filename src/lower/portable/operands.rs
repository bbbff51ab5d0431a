//! What each expression and statement refers to. The matches are exhaustive, so a new kind in naga won't compile.
//!
//! Images, rays and cooperative matrices need a global variable or an extension, and checking refuses both.

use naga::{AtomicFunction, Block, Expression, Function, GatherMode, Handle, Statement, Type};

use crate::lower::builder::Value;

pub fn of_expression(expression: &mut Expression) -> Vec<&mut Value> {
    use Expression as E;
    match expression {
        E::Compose { components, .. } => components.iter_mut().collect(),
        E::Access { base: first, index: second } | E::Binary { left: first, right: second, .. } => vec![first, second],
        E::AccessIndex { base: only, .. }
        | E::Splat { value: only, .. }
        | E::Swizzle { vector: only, .. }
        | E::Load { pointer: only }
        | E::Unary { expr: only, .. }
        | E::Derivative { expr: only, .. }
        | E::Relational { argument: only, .. }
        | E::As { expr: only, .. }
        | E::Bitcast { expr: only, .. }
        | E::ArrayLength(only) => vec![only],
        E::Select { condition, accept, reject } => vec![condition, accept, reject],
        E::Math { arg, arg1, arg2, arg3, .. } => {
            [Some(arg), arg1.as_mut(), arg2.as_mut(), arg3.as_mut()].into_iter().flatten().collect()
        }
        E::Literal(_)
        | E::Constant(_)
        | E::Override(_)
        | E::ZeroValue(_)
        | E::FunctionArgument(_)
        | E::GlobalVariable(_)
        | E::LocalVariable(_)
        | E::CallResult(_)
        | E::AtomicResult { .. }
        | E::WorkGroupUniformLoadResult { .. }
        | E::SubgroupBallotResult
        | E::SubgroupOperationResult { .. } => vec![],
        E::ImageSample { .. }
        | E::ImageLoad { .. }
        | E::ImageQuery { .. }
        | E::RayQueryVertexPositions { .. }
        | E::RayQueryProceedResult
        | E::RayQueryGetIntersection { .. }
        | E::HitObjectQuery { .. }
        | E::CooperativeLoad { .. }
        | E::CooperativeMultiplyAdd { .. } => unreachable!("checking refuses {expression:?}"),
    }
}

/// Returns the type that an expression names, if it names one.
pub fn type_in(expression: &mut Expression) -> Option<&mut Handle<Type>> {
    match expression {
        Expression::ZeroValue(ty)
        | Expression::Compose { ty, .. }
        | Expression::Bitcast { ty, .. }
        | Expression::AtomicResult { ty, .. }
        | Expression::WorkGroupUniformLoadResult { ty }
        | Expression::SubgroupOperationResult { ty } => Some(ty),
        _ => None,
    }
}

/// Returns every mention of a type in a function.
pub fn types_in(function: &mut Function) -> impl Iterator<Item = &mut Handle<Type>> {
    let arguments = function.arguments.iter_mut().map(|argument| &mut argument.ty);
    arguments
        .chain(function.result.iter_mut().map(|result| &mut result.ty))
        .chain(function.local_variables.iter_mut().map(|(_, variable)| &mut variable.ty))
        .chain(function.expressions.iter_mut().filter_map(|(_, expression)| type_in(expression)))
}

/// These are the parts of one statement. An `Emit` has none.
#[derive(Default)]
pub struct Parts<'a> {
    /// These are values that the statement reads before it runs its blocks.
    pub operands: Vec<&'a mut Value>,
    pub blocks: Vec<&'a mut Block>,
    /// A loop reads this after its blocks, which may define it.
    pub break_if: Option<&'a mut Value>,
    /// This is the expression that the statement defines.
    pub result: Option<&'a mut Value>,
}

pub fn of_statement(statement: &mut Statement) -> Parts<'_> {
    use Statement as S;
    let plain = |operands, result| Parts { operands, result, ..Parts::default() };
    let nested = |operands, blocks| Parts { operands, blocks, ..Parts::default() };
    match statement {
        S::Emit(_) | S::Break | S::Continue | S::Kill | S::ControlBarrier(_) | S::MemoryBarrier(_) => Parts::default(),
        S::Block(inner) => nested(vec![], vec![inner]),
        S::If { condition, accept, reject } => nested(vec![condition], vec![accept, reject]),
        S::Switch { selector, cases } => nested(vec![selector], cases.iter_mut().map(|case| &mut case.body).collect()),
        S::Loop { body, continuing, break_if } => {
            Parts { break_if: break_if.as_mut(), ..nested(vec![], vec![body, continuing]) }
        }
        S::Return { value } => plain(value.iter_mut().collect(), None),
        S::Store { pointer, value } => plain(vec![pointer, value], None),
        S::Atomic { pointer, fun: AtomicFunction::Exchange { compare: Some(compare) }, value, result } => {
            plain(vec![pointer, compare, value], result.as_mut())
        }
        S::Atomic { pointer, value, result, .. } => plain(vec![pointer, value], result.as_mut()),
        S::Call { arguments, result, .. } => plain(arguments.iter_mut().collect(), result.as_mut()),
        S::DebugPrintf { arguments, .. } => plain(arguments.iter_mut().collect(), None),
        S::SubgroupBallot { predicate, result } => plain(predicate.iter_mut().collect(), Some(result)),
        S::SubgroupGather { mode, argument, result } => {
            plain(lane_of(mode).into_iter().chain([argument]).collect(), Some(result))
        }
        S::WorkGroupUniformLoad { pointer: argument, result }
        | S::SubgroupCollectiveOperation { argument, result, .. }
        | S::SubgroupBallotFindBit { argument, result, .. } => plain(vec![argument], Some(result)),
        S::ImageStore { .. }
        | S::ImageAtomic { .. }
        | S::RayQuery { .. }
        | S::RayPipelineFunction(_)
        | S::HitObject { .. }
        | S::CooperativeStore { .. } => unreachable!("checking refuses {statement:?}"),
    }
}

fn lane_of(mode: &mut GatherMode) -> Option<&mut Value> {
    use GatherMode as G;
    match mode {
        G::BroadcastFirst | G::QuadSwap(_) => None,
        G::Broadcast(lane)
        | G::Shuffle(lane)
        | G::ShuffleDown(lane)
        | G::ShuffleUp(lane)
        | G::ShuffleXor(lane)
        | G::QuadBroadcast(lane) => Some(lane),
    }
}

/// Visits every statement at any depth, each before those inside it.
pub fn each_statement(block: &mut Block, visit: &mut impl FnMut(&mut Statement)) {
    for statement in block.iter_mut() {
        visit(statement);
        of_statement(statement).blocks.into_iter().for_each(|inner| each_statement(inner, visit));
    }
}
