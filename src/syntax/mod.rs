//! Text to statements, with spans. Knows nothing of what types and operators mean.

pub mod ast;
mod parser;
mod token;

use crate::diagnostic::Problem;

/// Returns every statement that could be read, and a problem for each that couldn't.
pub fn parse(source: &str) -> (Vec<ast::Statement<'_>>, Vec<Problem>) {
    match token::lex(source) {
        Ok(tokens) => parser::parse(source, &tokens),
        Err(problem) => (Vec::new(), vec![problem]),
    }
}
