//! Tokens to statements. `grammar/scangen.ebnf` describes the same language.

use chumsky::error::{RichPattern, RichReason};
use chumsky::input::ValueInput;
use chumsky::prelude::*;

use super::ast::{Clause, Kind, Spanned, Statement, Type, Word};
use super::token::Token;
use crate::diagnostic::{Problem, either, nearest};

const STATEMENTS: &[&str] = &["scan", "reduce"];
const CLAUSES: &[&str] = &["workgroup", "strategy", "algorithm", "packed", "in_place"];
const MODES: &[&str] = &["inclusive", "exclusive"];

const NO_EQUALS: &str = "a word followed by `=` starts a new statement; clauses take no `=`";

type Extra<'a> = extra::Err<Rich<'a, Token<'a>>>;

trait Tokens<'a>: ValueInput<'a, Token = Token<'a>, Span = SimpleSpan> {}
impl<'a, I: ValueInput<'a, Token = Token<'a>, Span = SimpleSpan>> Tokens<'a> for I {}

pub fn parse<'a>(source: &'a str, tokens: &[(Token<'a>, SimpleSpan)]) -> (Vec<Statement<'a>>, Vec<Problem>) {
    let end = tokens.last().map_or(0, |(_, span)| span.end);
    let input = chumsky::input::Stream::from_iter(tokens.to_vec()).map((end..end).into(), |pair| pair);
    let (statements, errors) = program().parse(input).into_output_errors();
    let problems = errors.iter().map(|error| explain(source, error)).collect();
    (statements.unwrap_or_default().into_iter().flatten().collect(), problems)
}

fn program<'a, I: Tokens<'a>>() -> impl Parser<'a, I, Vec<Option<Statement<'a>>>, Extra<'a>> {
    let semicolon = just(Token::Symbol(';'));
    let head = any().filter(|token| matches!(token, Token::Word(word) if STATEMENTS.contains(word)));
    let start = name().ignored().or(head.ignored());
    let boundary = choice((start, semicolon.ignored(), end()));
    let whole = statement().then_ignore(boundary.clone().rewind().labelled("the next statement"));

    let opening = name().ignored().then_ignore(head.or_not()).or(any().ignored());
    let skipped = opening.then(any().and_is(boundary.not()).repeated());
    whole.map(Some).recover_with(via_parser(skipped.to(None))).padded_by(semicolon.repeated()).repeated().collect()
}

fn statement<'a, I: Tokens<'a>>() -> impl Parser<'a, I, Statement<'a>, Extra<'a>> + Clone {
    let mode = choice((
        keyword("inclusive", MODES).to(Kind::InclusiveScan),
        keyword("exclusive", MODES).to(Kind::ExclusiveScan),
    ));
    let kind = choice((keyword("scan", STATEMENTS).ignore_then(mode), keyword("reduce", STATEMENTS).to(Kind::Reduce)));
    let operator = word().filter(|word| word.value != "over").labelled("an operator, such as `sum`");
    group((
        name().or_not(),
        spanned(kind),
        operator.then_ignore(keyword("over", &["over"])),
        element_type(),
        spanned(clause()).repeated().collect(),
    ))
    .map(|(name, kind, operator, element, clauses)| Statement { name, kind, operator, element, clauses })
    .boxed()
}

fn clause<'a, I: Tokens<'a>>() -> impl Parser<'a, I, Clause<'a>, Extra<'a>> + Clone {
    let head = |word| keyword(word, CLAUSES);
    choice((
        head("workgroup").ignore_then(number().labelled("a number of threads")).map(Clause::Workgroup),
        head("strategy").ignore_then(word().labelled("a strategy")).map(Clause::Strategy),
        head("algorithm").ignore_then(word().labelled("an algorithm")).map(Clause::Algorithm),
        head("packed").to(Clause::Packed),
        head("in_place").to(Clause::InPlace),
    ))
    .boxed()
}

fn element_type<'a, I: Tokens<'a>>() -> impl Parser<'a, I, Type<'a>, Extra<'a>> + Clone {
    recursive(|element_type| {
        let length = number().map(|Spanned { value, span }| Type { name: value, arguments: Vec::new(), span });
        let arguments = choice((element_type, length))
            .labelled("a type")
            .separated_by(just(Token::Symbol(',')))
            .at_least(1)
            .allow_trailing()
            .collect()
            .delimited_by(just(Token::Symbol('<')), just(Token::Symbol('>')));
        spanned(word().labelled("a type").then(arguments.or_not())).map(|Spanned { value: (name, arguments), span }| {
            Type { name: name.value, arguments: arguments.unwrap_or_default(), span }
        })
    })
}

/// Also accepts a misspelling that is nearer to this keyword than to its rivals, and reports it,
/// so that the rest of the statement is still checked.
fn keyword<'a, I: Tokens<'a>>(
    keyword: &'static str,
    rivals: &'static [&'static str],
) -> impl Parser<'a, I, (), Extra<'a>> + Clone {
    word()
        .filter(move |word| nearest(word.value, rivals.iter().copied()) == Some(keyword))
        .labelled(format!("`{keyword}`"))
        .validate(move |word, extra, errors| {
            if word.value != keyword {
                errors.emit(Rich::custom(extra.span(), keyword));
            }
        })
}

fn name<'a, I: Tokens<'a>>() -> impl Parser<'a, I, Word<'a>, Extra<'a>> + Clone {
    spanned(select! { Token::Name(name) => name }).labelled("`NAME =`")
}

fn word<'a, I: Tokens<'a>>() -> impl Parser<'a, I, Word<'a>, Extra<'a>> + Clone {
    spanned(select! { Token::Word(word) => word })
}

fn number<'a, I: Tokens<'a>>() -> impl Parser<'a, I, Word<'a>, Extra<'a>> + Clone {
    spanned(select! { Token::Number(digits) => digits })
}

fn spanned<'a, I: Tokens<'a>, T>(
    parser: impl Parser<'a, I, T, Extra<'a>> + Clone,
) -> impl Parser<'a, I, Spanned<T>, Extra<'a>> + Clone {
    parser.map_with(|value, extra| Spanned { value, span: SimpleSpan::into_range(extra.span()) })
}

fn explain(source: &str, error: &Rich<Token>) -> Problem {
    let span = error.span().into_range();
    let text = &source[span.clone()];
    if let RichReason::Custom(keyword) = error.reason() {
        return Problem::new(format!("unknown word `{text}`"), span, format!("did you mean `{keyword}`?"));
    }
    let expected = error.expected().filter_map(|pattern| match pattern {
        RichPattern::Label(label) => Some(label.to_string()),
        RichPattern::Token(token) => match **token {
            Token::Symbol(symbol @ ('>' | ',')) => Some(format!("`{symbol}`")),
            _ => None,
        },
        _ => None,
    });
    let label = format!("expected {}", either(expected.collect()));
    let assigned = source[..span.start].trim_end().strip_suffix('=').map(str::trim_end);
    match error.found() {
        _ if text.is_empty() => Problem::new("the program ends too soon", span, label),
        Some(Token::Name(_)) => Problem::new(format!("unexpected `{text} =`"), span, label).help(NO_EQUALS),
        _ if assigned.is_some_and(|before| CLAUSES.iter().any(|clause| before.ends_with(clause))) => {
            Problem::new(format!("unexpected `{text}`"), span, label).help(NO_EQUALS)
        }
        _ => Problem::new(format!("unexpected `{}`", text.escape_debug()), span, label),
    }
}
