//! A `return` from a `switch` in a loop, which FXC may lose.

use std::mem::take;

use naga::{Block, Expression, Literal, Scalar, Statement, TypeInner};

use super::operands::{each_statement, of_statement};
use super::rewriter::Rewriter;
use crate::lower::builder::Value;

/// Such a `return` leaves the `switch` with a `break`, and takes effect after it.
pub fn return_afterwards(it: &mut Rewriter, statement: &Statement) -> Option<()> {
    let Statement::Loop { body, continuing, break_if } = statement else { return None };
    let is_faulty = |statement: &Statement| matches!(statement, Statement::Switch { .. }) && returns(statement);
    if !has(statement, is_faulty) {
        return None;
    }
    let flag = it.intern(TypeInner::Scalar(Scalar::BOOL));
    let result = it.old.result.as_ref().map(|result| it.variable("returned", result.ty));
    let pending = Pending { is_set: it.variable("has_returned", flag), result };
    let body = pending.rewrite(it, body.clone(), false);
    it.push(Statement::Loop { body, continuing: continuing.clone(), break_if: *break_if });
    Some(())
}

fn has(statement: &Statement, is_wanted: impl Fn(&Statement) -> bool) -> bool {
    let mut is_found = false;
    each_statement(&mut Block::from_vec(vec![statement.clone()]), &mut |inner| is_found |= is_wanted(inner));
    is_found
}

fn returns(statement: &Statement) -> bool {
    has(statement, |inner| matches!(inner, Statement::Return { .. }))
}

/// These are pointers to the variables that hold a `return` on its way out.
struct Pending {
    is_set: Value,
    result: Option<Value>,
}

impl Pending {
    fn rewrite(&self, it: &mut Rewriter, block: Block, is_in_switch: bool) -> Block {
        let mut new = Block::new();
        for (mut statement, span) in block.span_into_iter() {
            if is_in_switch && let Statement::Return { value } = statement {
                new.extend_block(it.block(|it| self.set(it, value)));
                continue;
            }
            let is_switch = matches!(statement, Statement::Switch { .. });
            let takes_break = is_switch || is_in_switch && matches!(statement, Statement::Loop { .. });
            let needs_exit = takes_break && returns(&statement);
            for inner in of_statement(&mut statement).blocks {
                *inner = self.rewrite(it, take(inner), is_in_switch || is_switch);
            }
            new.push(statement, span);
            if needs_exit {
                let exit = self.exit(it, is_in_switch);
                let check = it.block(|it| {
                    let condition = it.load(self.is_set);
                    it.push(Statement::If { condition, accept: exit, reject: Block::new() });
                });
                new.extend_block(check);
            }
        }
        new
    }

    fn set(&self, it: &mut Rewriter, value: Option<Value>) {
        self.result.into_iter().zip(value).for_each(|(result, value)| it.store(result, value));
        let yes = it.add(Expression::Literal(Literal::Bool(true)));
        it.store(self.is_set, yes);
        it.push(Statement::Break);
    }

    fn exit(&self, it: &mut Rewriter, is_in_switch: bool) -> Block {
        it.block(|it| {
            let value = self.result.filter(|_| !is_in_switch).map(|result| it.load(result));
            it.push(if is_in_switch { Statement::Break } else { Statement::Return { value } });
        })
    }
}
