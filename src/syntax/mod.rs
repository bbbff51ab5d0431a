//! Text to statements, with spans. Knows nothing of what types and operators mean.

pub mod ast;
mod nesting;
mod parser;
mod token;

pub use token::{attributes, empty_calls, identifiers};

use crate::diagnostic::Problem;

/// Returns everything that could be read, and a problem for each that couldn't.
pub fn parse(source: &str) -> (ast::Program<'_>, Vec<Problem>) {
    match token::lex(source) {
        Ok(tokens) => parser::parse(source, &tokens),
        Err(problem) => (ast::Program::default(), vec![problem]),
    }
}
