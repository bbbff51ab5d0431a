//! The lexer.

use chumsky::span::SimpleSpan;
use logos::{FilterResult, Lexer, Logos};

use crate::diagnostic::Problem;

/// The parser recurses once for each level of brackets.
const MAX_NESTING: usize = 32;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[\s\u{200e}\u{200f}]+")]
#[logos(skip(r"//[^\n\r\x0b\x0c\u{85}\u{2028}\u{2029}]*", allow_greedy = true))]
pub enum Token<'a> {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Word(&'a str),
    /// A word and the `=` after it. The lexer joins them so that the parser needs no look-ahead.
    Name(&'a str),
    #[regex(r"[0-9][0-9a-zA-Z_]*(\.[0-9][0-9a-zA-Z_]*)?")]
    Number(&'a str),
    #[regex(r".", |lexer| lexer.slice().chars().next(), priority = 0)]
    Symbol(char),
    #[token("/*", block_comment)]
    UnclosedComment,
}

/// Block comments nest, as in WGSL.
fn block_comment<'a>(lexer: &mut Lexer<'a, Token<'a>>) -> FilterResult<(), ()> {
    let rest = lexer.remainder().as_bytes();
    let (mut depth, mut at) = (1, 0);
    while depth > 0 {
        (depth, at) = match rest.get(at..at + 2) {
            Some(b"/*") => (depth + 1, at + 2),
            Some(b"*/") => (depth - 1, at + 2),
            Some(_) => (depth, at + 1),
            None => return FilterResult::Emit(()),
        };
    }
    lexer.bump(at);
    FilterResult::Skip
}

pub fn lex(source: &str) -> Result<Vec<(Token<'_>, SimpleSpan)>, Problem> {
    let mut tokens: Vec<(Token, SimpleSpan)> = Vec::new();
    let mut nesting = 0usize;
    for (token, span) in Token::lexer(source).spanned() {
        let token = token.unwrap_or(Token::Symbol(char::REPLACEMENT_CHARACTER));
        match (token, tokens.last_mut()) {
            (Token::UnclosedComment, _) => {
                return Err(Problem::new("this comment is never closed", span, "no `*/` matches this"));
            }
            (Token::Symbol('='), Some((previous, _))) => {
                if let Token::Word(name) = *previous {
                    *previous = Token::Name(name);
                    nesting = 0;
                    continue;
                }
            }
            (Token::Symbol('<'), _) => nesting += 1,
            (Token::Symbol('>'), _) => nesting = nesting.saturating_sub(1),
            _ => {}
        }
        if nesting > MAX_NESTING {
            let label = format!("the limit is {MAX_NESTING} levels");
            return Err(Problem::new("brackets are nested too deeply", span, label));
        }
        tokens.push((token, span.into()));
    }
    Ok(tokens)
}
