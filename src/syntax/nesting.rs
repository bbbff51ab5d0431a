//! Limits on nesting, found from the tokens alone. Our parser and naga recurse once for each level,
//! and so do the compilers that read our output: naga stops at 200 levels.

use super::token::Token;
use crate::diagnostic::{Problem, Span};

const MAX_BRACKETS: usize = 64;
const MAX_EXPRESSION: usize = 128;

/// This counts what is inside one bracket.
#[derive(Default)]
struct Level {
    bracket: char,
    /// The current statement has this many blocks in the output but not in the source.
    hidden: usize,
    /// These are in the current expression. Precedence is ignored, so each counts as a level.
    operators: usize,
    /// These are the depths of the current operand, of the current expression's deepest, and of earlier expressions.
    operand: usize,
    deepest_operand: usize,
    earlier: usize,
}

impl Level {
    fn depth(&self) -> usize {
        self.earlier.max(self.operators + self.deepest_operand)
    }

    fn add_operators(&mut self, count: usize) {
        (self.operators, self.operand) = (self.operators + count, 0);
    }

    /// The operand gets a member, an index or arguments, which are `inner` deep.
    fn extend_operand(&mut self, inner: usize) {
        self.operand = self.operand.max(inner) + 1;
        self.deepest_operand = self.deepest_operand.max(self.operand);
    }

    fn end_expression(&mut self) {
        *self = Self { bracket: self.bracket, hidden: self.hidden, earlier: self.depth(), ..Self::default() };
    }
}

#[derive(Default)]
pub struct Nesting {
    current: Level,
    outer: Vec<Level>,
}

impl Nesting {
    /// `touches` is whether there is no space after `previous`.
    pub fn add(&mut self, previous: Option<Token>, touches: bool, token: Token, span: &Span) -> Result<(), Problem> {
        if previous == Some(Token::Symbol('}')) && token != Token::Word("else") {
            self.current.hidden = 0;
        }
        match (previous, token) {
            (Some(Token::Word("else")), Token::Word("if")) | (_, Token::Word("for" | "while")) => {
                self.current.hidden += 1
            }
            // No expression has two words in a row, and our statements need no `;`.
            (Some(Token::Word(_)), Token::Word(_)) => self.current.end_expression(),
            (Some(Token::Word(_)), Token::Symbol('<')) => self.open('<'),
            (Some(Token::Symbol('<')), Token::Symbol('<' | '=')) if touches => self.end_comparisons(),
            (Some(first), Token::Symbol('&' | '|')) if touches && first == token => {}
            (_, Token::Symbol(symbol)) => self.symbol(symbol),
            _ => {}
        }
        let hidden: usize = self.outer.iter().chain([&self.current]).map(|level| level.hidden).sum();
        if self.outer.len() + hidden > MAX_BRACKETS {
            let label = format!("the limit is {MAX_BRACKETS} levels");
            let problem = Problem::new("brackets are nested too deeply", span.clone(), label);
            return Err(if hidden > 0 {
                problem.note("each `else if`, `for` and `while` adds a level")
            } else {
                problem
            });
        } else if self.current.depth() > MAX_EXPRESSION {
            let label = format!("the limit is {MAX_EXPRESSION} operations, one upon another");
            return Err(Problem::new("this expression is too long", span.clone(), label).help("split it with `let`"));
        }
        Ok(())
    }

    fn symbol(&mut self, symbol: char) {
        if matches!(symbol, ')' | ']' | '{' | '}' | ';' | '&' | '|') {
            self.end_comparisons();
        }
        match (self.current.bracket, symbol) {
            (_, '(' | '[' | '{') => self.open(symbol),
            ('(', ')') | ('[', ']') | ('<', '>') => {
                let inner = self.close();
                self.current.extend_operand(inner);
            }
            ('{', '}') => {
                self.close();
                self.current.end_expression();
            }
            (_, ',' | ';') => self.current.end_expression(),
            (_, '.') => self.current.extend_operand(0),
            (_, '+' | '-' | '*' | '/' | '%' | '&' | '|' | '^' | '~' | '!' | '<' | '>') => self.current.add_operators(1),
            _ => {}
        }
    }

    /// A `<` may be a comparison. It counts as open until something comes that no type can contain.
    fn end_comparisons(&mut self) {
        while self.current.bracket == '<' {
            let inner = self.close();
            self.current.add_operators(1 + inner);
        }
    }

    fn open(&mut self, bracket: char) {
        self.outer.push(std::mem::replace(&mut self.current, Level { bracket, ..Level::default() }));
    }

    /// Returns the depth of what was inside.
    fn close(&mut self) -> usize {
        std::mem::replace(&mut self.current, self.outer.pop().unwrap_or_default()).depth()
    }
}
