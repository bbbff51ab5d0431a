//! The lexer.

use chumsky::span::SimpleSpan;
use logos::{FilterResult, Lexer, Logos};

use super::nesting::Nesting;
use crate::diagnostic::{Problem, Span};

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"[\s\u{200e}\u{200f}]+")]
#[logos(skip(r"//[^\n\r\x0b\x0c\u{85}\u{2028}\u{2029}]*", allow_greedy = true))]
pub enum Token<'a> {
    #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
    Word(&'a str),
    /// This is a word and the `=` after it. The lexer joins them so that the parser needs no look-ahead.
    Name(&'a str),
    #[regex(r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?[0-9a-zA-Z_]*")]
    #[regex(r"0[xX][0-9a-fA-F]*\.?[0-9a-fA-F]*([pP][+-]?[0-9]+)?[0-9a-zA-Z_]*", priority = 10)]
    Number(&'a str),
    #[token("..")]
    Dots,
    /// This keeps `0..27` from being two floats. The lexer splits it into a number and dots.
    #[regex(r"[0-9][0-9a-zA-Z_]*\.\.", |lexer| lexer.slice().trim_end_matches('.'))]
    RangeStart(&'a str),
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
    let mut nesting = Nesting::default();
    for (token, span) in Token::lexer(source).spanned() {
        let token = token.unwrap_or(Token::Symbol(char::REPLACEMENT_CHARACTER));
        match (token, tokens.last_mut()) {
            (Token::RangeStart(digits), _) => {
                let dots = span.start + digits.len();
                tokens.extend([
                    (Token::Number(digits), (span.start..dots).into()),
                    (Token::Dots, (dots..span.end).into()),
                ]);
                continue;
            }
            (Token::UnclosedComment, _) => {
                return Err(Problem::new("this comment is never closed", span, "no `*/` matches this"));
            }
            (Token::Symbol('='), Some((previous, _))) => {
                if let Token::Word(name) = *previous {
                    *previous = Token::Name(name);
                    continue;
                }
            }
            _ => {}
        }
        let touches = tokens.last().is_some_and(|(_, previous)| previous.end == span.start);
        nesting.add(tokens.last().map(|(previous, _)| *previous), touches, token, &span)?;
        tokens.push((token, span.into()));
    }
    Ok(tokens)
}

/// Returns the names after each `@` in a WGSL declaration.
pub fn attributes(declaration: &str) -> Vec<Span> {
    let tokens: Vec<_> = Token::lexer(declaration).spanned().collect();
    tokens.windows(2).filter(|pair| pair[0].0 == Ok(Token::Symbol('@'))).map(|pair| pair[1].1.clone()).collect()
}

/// Returns the words of a WGSL declaration that could name a declaration: not members, nor attributes.
pub fn identifiers(declaration: &str) -> Vec<Span> {
    let tokens: Vec<_> = Token::lexer(declaration).spanned().collect();
    let is_struct = tokens.first().is_some_and(|(token, _)| *token == Ok(Token::Word("struct")));
    let symbol = |at: usize| match tokens.get(at) {
        Some(&(Ok(Token::Symbol(symbol)), _)) => symbol,
        _ => ' ',
    };
    let words = tokens.iter().enumerate().filter(|(_, (token, _))| matches!(token, Ok(Token::Word(_))));
    // What `@diagnostic(…)` and `@builtin(…)` hold are WGSL's own words.
    let in_attribute = |at: usize| {
        let opening = at.wrapping_sub(if symbol(at.wrapping_sub(1)) == ',' { 3 } else { 1 });
        let name = tokens.get(opening.wrapping_sub(1)).map(|(token, _)| token);
        symbol(opening.wrapping_sub(2)) == '@' && matches!(name, Some(Ok(Token::Word("diagnostic" | "builtin"))))
    };
    let named = words
        .filter(|&(at, _)| !in_attribute(at))
        .filter(|&(at, _)| !(matches!(symbol(at.wrapping_sub(1)), '.' | '@') || is_struct && symbol(at + 1) == ':'));
    named.map(|(_, (_, span))| span.clone()).collect()
}

/// This is `name()` or `name<parameter>()`.
pub struct EmptyCall<'a> {
    pub name: &'a str,
    pub parameter: Option<&'a str>,
    /// This is the place of the `)`.
    pub closing: usize,
}

/// Returns those of a WGSL declaration, in order.
pub fn empty_calls(declaration: &str) -> Vec<EmptyCall<'_>> {
    use Token::{Symbol, Word};
    let lexed = Token::lexer(declaration).spanned().filter_map(|(token, span)| Some((token.ok()?, span.start)));
    let (tokens, places): (Vec<_>, Vec<_>) = lexed.unzip();
    let call = |(at, closing)| match tokens[..=at] {
        [.., Word(name), Symbol('('), Symbol(')')] => Some(EmptyCall { name, parameter: None, closing }),
        [.., Word(name), Symbol('<'), Word(parameter), Symbol('>'), Symbol('('), Symbol(')')]
        | [.., Word(name), Symbol('<'), Word(parameter), Symbol(','), Symbol('>'), Symbol('('), Symbol(')')] => {
            Some(EmptyCall { name, parameter: Some(parameter), closing })
        }
        _ => None,
    };
    places.into_iter().enumerate().filter_map(call).collect()
}
