//! Valid WGSL that naga parses, and whose IR it would then refuse.

use naga::valid::{
    Capabilities, ExpressionError, FunctionError, ModuleInfo, ValidationError, ValidationFlags, Validator,
};
use naga::{
    BinaryOperator as Op, Block, Expression, Function, Handle, Module, Span, Statement, UnaryOperator, WithSpan,
};

/// naga ends a function with an empty `return` wherever the last statement isn't one, as after a `loop` that only
/// `return` leaves. This gives a value to those that can't be reached, and to an end that naga overlooks.
pub fn complete_returns(module: &mut Module) {
    for (_, function) in module.functions.iter_mut() {
        let Some(ty) = function.result.as_ref().map(|result| result.ty) else { continue };
        let mut zero = || Some(function.expressions.append(Expression::ZeroValue(ty), Span::UNDEFINED));
        if complete(&mut function.body, true, &mut zero).goes_on {
            function.body.push(Statement::Return { value: zero() }, Span::UNDEFINED);
        }
    }
}

/// These are the ways in which control may leave some statements, other than by returning.
#[derive(Clone, Copy, Default)]
struct Exits {
    goes_on: bool,
    breaks: bool,
    continues: bool,
}

impl Exits {
    fn onward(goes_on: bool) -> Self {
        Self { goes_on, ..Self::default() }
    }

    fn or(self, other: Self) -> Self {
        Self {
            goes_on: self.goes_on || other.goes_on,
            breaks: self.breaks || other.breaks,
            continues: self.continues || other.continues,
        }
    }
}

fn complete(block: &mut Block, is_reached: bool, zero: &mut impl FnMut() -> Option<Handle<Expression>>) -> Exits {
    let mut exits = Exits::onward(is_reached);
    for statement in block.iter_mut() {
        let is_reached = exits.goes_on;
        let own = match statement {
            Statement::Block(inner) => complete(inner, is_reached, zero),
            Statement::If { accept, reject, .. } => {
                complete(accept, is_reached, zero).or(complete(reject, is_reached, zero))
            }
            Statement::Switch { cases, .. } => cases.iter_mut().fold(Exits::default(), |earlier, case| {
                let own = complete(&mut case.body, is_reached, zero);
                earlier.or(Exits { goes_on: own.breaks || own.goes_on && !case.fall_through, breaks: false, ..own })
            }),
            Statement::Loop { body, break_if, .. } => {
                let body = complete(body, is_reached, zero);
                Exits::onward(body.breaks || (body.goes_on || body.continues) && break_if.is_some())
            }
            Statement::Return { value } if value.is_none() && !is_reached => {
                *value = zero();
                Exits::default()
            }
            Statement::Return { .. } => Exits::default(),
            Statement::Continue => Exits { continues: is_reached, ..Exits::default() },
            Statement::Break => Exits { breaks: is_reached, ..Exits::default() },
            _ => Exits::onward(is_reached),
        };
        exits = Exits { goes_on: false, ..exits }.or(own);
    }
    exits
}

/// As naga's validator, except that only a constant is refused as a divisor of zero, or as too long a shift. A `let` isn't
/// one, nor is a vector of which any component is computed. A table has no binding.
pub fn validate(module: &Module) -> Result<ModuleInfo, Box<WithSpan<ValidationError>>> {
    let plainly = |module| {
        Validator::new(ValidationFlags::all() - ValidationFlags::BINDINGS, Capabilities::all()).validate(module)
    };
    let error = match plainly(module) {
        Ok(info) => return Ok(info),
        Err(error) => error,
    };
    let ValidationError::Function { source: FunctionError::Expression { source, .. }, .. } = error.as_inner() else {
        return Err(error);
    };
    if !matches!(source, ExpressionError::DivideByZero | ExpressionError::ShiftAmountTooLarge { .. }) {
        return Err(error);
    }
    // Other operators with the same type of result give the same information.
    let mut harmless = module.clone();
    for ((_, function), (_, changed)) in module.functions.iter().zip(harmless.functions.iter_mut()) {
        for (_, expression) in changed.expressions.iter_mut() {
            match *expression {
                Expression::Binary { op: Op::Divide | Op::Modulo, left, right } if is_computed(function, right) => {
                    *expression = Expression::Binary { op: Op::Multiply, left, right };
                }
                Expression::Binary { op: Op::ShiftLeft | Op::ShiftRight, left, right }
                    if is_computed(function, right) =>
                {
                    *expression = Expression::Unary { op: UnaryOperator::BitwiseNot, expr: left };
                }
                _ => {}
            }
        }
    }
    plainly(&harmless)
}

fn is_computed(function: &Function, value: Handle<Expression>) -> bool {
    function.named_expressions.contains_key(&value)
        || match &function.expressions[value] {
            Expression::Splat { value, .. } => is_computed(function, *value),
            Expression::Compose { components, .. } => components.iter().any(|&part| is_computed(function, part)),
            Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_) => false,
            _ => true,
        }
}
