//! Tokens to statements. `grammar/scangen.ebnf` describes the same language.

use std::sync::LazyLock;

use chumsky::error::{RichPattern, RichReason};
use chumsky::input::ValueInput;
use chumsky::prelude::*;

use super::ast::{
    Argument, Clause, Declaration, Integer, Kind, Operator, Program, Spanned, Statement, Type, Value, Word,
};
use super::token::Token;
use crate::diagnostic::{Problem, either, nearest};

const STATEMENTS: &[&str] =
    &["scan", "reduce", "select", "sort", "histogram", "unique", "expand", "top", "match", "operator"];
/// These are WGSL's declarations: those that end with a closing brace, and those that end with `;`.
const BRACED: &[&str] = &["struct", "fn"];
const UNBRACED: &[&str] = &["const", "alias", "const_assert", "enable", "var", "override"];
/// Each clause has a keyword, of one or two words, and takes something after it.
const CLAUSES: &[(&str, Takes)] = &[
    ("workgroup", Takes::Integer("a number of threads")),
    ("strategy", Takes::Word("a strategy")),
    ("algorithm", Takes::Word("an algorithm")),
    ("packed", Takes::Nothing),
    ("in_place", Takes::Nothing),
    ("init", Takes::Value),
    ("reverse", Takes::Nothing),
    ("segmented", Takes::Nothing),
    ("rows", Takes::Nothing),
    ("map", Takes::Word("a function")),
    ("uniform", Takes::Type),
    ("deterministic", Takes::Nothing),
    ("range", Takes::Range),
    ("with", Takes::Type),
    ("starts", Takes::Nothing),
    ("descending", Takes::Nothing),
    ("bits", Takes::Range),
    ("within", Takes::Scope),
    ("masked", Takes::Nothing),
    ("weight", Takes::Word("a function")),
    ("finish", Takes::Word("a function")),
    ("total", Takes::Nothing),
    ("rest", Takes::Nothing),
    ("needed", Takes::Nothing),
    ("dispatch", Takes::Integer("a number of threads")),
    ("columns", Takes::Nothing),
    ("by offsets", Takes::Nothing),
    ("by key", Takes::Type),
    ("numeric", Takes::Nothing),
    ("lengths", Takes::Nothing),
    ("inverse", Takes::Nothing),
    ("smallest", Takes::Nothing),
    ("capacity", Takes::Integer("a number of elements")),
    ("items", Takes::Integer("a number of elements")),
];
static CLAUSE_WORDS: LazyLock<Vec<&str>> =
    LazyLock::new(|| CLAUSES.iter().filter_map(|(words, _)| words.split(' ').next()).collect());
const AFTER_BY: &[&str] = &["offsets", "key"];
/// Users write each of these words in the place of a clause.
const MISTAKES: &[(&str, &str)] =
    &[("offsets", "by offsets"), ("key", "by key K"), ("keys", "by key K"), ("counts", "lengths")];
const SORTS: &[&str] = &["radix", "counting"];
const SCOPES: &[&str] = &["workgroup", "wave"];
const MODES: &[&str] = &["inclusive", "exclusive"];

const NO_EQUALS: &str = "a word followed by `=` starts a new statement; clauses take no `=`";

type Extra<'a> = extra::Err<Rich<'a, Token<'a>>>;

trait Tokens<'a>: ValueInput<'a, Token = Token<'a>, Span = SimpleSpan> {}
impl<'a, I: ValueInput<'a, Token = Token<'a>, Span = SimpleSpan>> Tokens<'a> for I {}

#[derive(Clone)]
enum Item<'a> {
    Kernel(Statement<'a>),
    Operator(Operator<'a>),
    Declaration(Declaration<'a>),
    Unreadable,
}

pub fn parse<'a>(source: &'a str, tokens: &[(Token<'a>, SimpleSpan)]) -> (Program<'a>, Vec<Problem>) {
    let end = tokens.last().map_or(0, |(_, span)| span.end);
    let input = chumsky::input::Stream::from_iter(tokens.to_vec()).map((end..end).into(), |pair| pair);
    let (items, errors) = items().parse(input).into_output_errors();
    let mut program = Program::default();
    for item in items.unwrap_or_default() {
        match item {
            Item::Kernel(kernel) => program.kernels.push(kernel),
            Item::Operator(operator) => program.operators.push(operator),
            Item::Declaration(declaration) => program.declarations.push(declaration),
            Item::Unreadable => {}
        }
    }
    (program, errors.iter().map(|error| explain(source, error)).collect())
}

#[derive(Clone, Copy)]
enum Takes {
    Nothing,
    /// An error calls the integer, or the word, this.
    Integer(&'static str),
    Word(&'static str),
    Value,
    Type,
    Range,
    Scope,
}

fn items<'a, I: Tokens<'a>>() -> impl Parser<'a, I, Vec<Item<'a>>, Extra<'a>> {
    let head = among(STATEMENTS).ignored();
    let wgsl = among(BRACED).or(among(UNBRACED)).ignored().or(symbol('@'));
    let boundary = choice((name().ignored(), head.clone(), wgsl.clone(), symbol(';'), end()));
    let statement = choice((statement().map(Item::Kernel), operator().map(Item::Operator)))
        .then_ignore(boundary.clone().rewind().labelled("the next statement"));

    // A declaration can only fail by never ending, so nothing after it can be read.
    let unended = wgsl.then(any().repeated()).ignored();
    let opening = name().ignored().then_ignore(head.or_not()).or(any().ignored());
    let skipped = opening.then(any().and_is(boundary.not()).repeated()).ignored();
    choice((statement, declaration().map(Item::Declaration)))
        .recover_with(via_parser(unended.or(skipped).to(Item::Unreadable)))
        .padded_by(symbol(';').repeated())
        .repeated()
        .collect()
}

fn declaration<'a, I: Tokens<'a>>() -> impl Parser<'a, I, Declaration<'a>, Extra<'a>> + Clone {
    let other_than = |symbols: &'static str| {
        any().filter(move |token| !matches!(token, Token::Symbol(it) if symbols.contains(*it))).ignored()
    };
    let braces = recursive(|braces| braces.or(other_than("{}")).repeated().delimited_by(symbol('{'), symbol('}')));
    let attributes = symbol('@').then(any().and_is(among(BRACED).or(among(UNBRACED)).not()).repeated());
    let declared = word().or(name()).or_not();
    let braced = among(BRACED).then(declared.clone()).then_ignore(other_than("{").repeated().then(braces));
    let address_space = symbol('<').then(other_than(">;").repeated()).then(symbol('>')).or_not();
    let unbraced = among(UNBRACED)
        .then_ignore(address_space)
        .then(declared)
        .then_ignore(other_than(";").repeated().then(symbol(';')));
    spanned(attributes.or_not().ignore_then(braced.or(unbraced)))
        .map(|Spanned { value: (keyword, name), span }| Declaration { keyword, name, span })
        .labelled("a WGSL declaration")
        .as_context()
        .boxed()
}

fn operator<'a, I: Tokens<'a>>() -> impl Parser<'a, I, Operator<'a>, Extra<'a>> + Clone {
    group((
        keyword("operator", STATEMENTS).ignore_then(word().labelled("a function")),
        keyword("identity", &["identity"]).ignore_then(value()),
        keyword("unchecked", &["unchecked"]).or_not(),
    ))
    .map(|(function, identity, unchecked)| Operator { function, identity, unchecked: unchecked.is_some() })
    .boxed()
}

fn value<'a, I: Tokens<'a>>() -> impl Parser<'a, I, Spanned<Value<'a>>, Extra<'a>> + Clone {
    recursive(|value| {
        let magnitude = number().or(among(&["inf"])).labelled("a number");
        let number = symbol('-').or_not().then(magnitude);
        let number = number.map(|(sign, text)| Value::Number { negative: sign.is_some(), text: text.value });
        let arguments =
            value.separated_by(symbol(',')).allow_trailing().collect().delimited_by(symbol('('), symbol(')'));
        let constructor = element_type().then(arguments.or_not()).map(|(ty, arguments)| match arguments {
            Some(arguments) => Value::Constructor(ty, arguments),
            None => Value::Name(ty),
        });
        spanned(number.or(constructor)).labelled("a number, `inf` or a constructor")
    })
}

fn statement<'a, I: Tokens<'a>>() -> impl Parser<'a, I, Statement<'a>, Extra<'a>> + Clone {
    let mode = choice((
        keyword("inclusive", MODES).to(Kind::InclusiveScan),
        keyword("exclusive", MODES).to(Kind::ExclusiveScan),
    ));
    let head = |word| keyword(word, STATEMENTS);
    let fold = choice((head("scan").ignore_then(mode), head("reduce").to(Kind::Reduce)));
    let sort = choice((keyword("radix", SORTS).to(Kind::RadixSort), keyword("counting", SORTS).to(Kind::CountingSort)));
    let plain = choice((
        head("sort").ignore_then(sort),
        head("histogram").to(Kind::Histogram),
        head("unique").to(Kind::Unique),
        head("match").to(Kind::Match),
    ));
    let function = |label| word().filter(|word| word.value != "over").labelled(label).map(Some);
    let opening = choice((
        spanned(fold).then(function("an operator, such as `sum`")),
        spanned(head("select").to(Kind::Select)).then(function("a function that returns a `bool`")),
        spanned(head("expand").to(Kind::Expand)).then(function("a function that returns a `u32`")),
        spanned(plain).map(|kind| (kind, None)),
    ));
    let top = spanned(head("top").to(Kind::Top)).then(integer("a number of keys"));
    let opening =
        opening.map(|(kind, operator)| (kind, operator, None)).or(top.map(|(kind, count)| (kind, None, Some(count))));
    group((
        name().or_not(),
        opening.then_ignore(keyword("over", &["over"])),
        element_type(),
        spanned(clause()).repeated().collect(),
    ))
    .map(|(name, (kind, operator, count), element, clauses)| Statement {
        name,
        kind,
        operator,
        count,
        element,
        clauses,
    })
    .boxed()
}

fn integer<'a, I: Tokens<'a>>(label: &'static str) -> impl Parser<'a, I, Spanned<Integer<'a>>, Extra<'a>> + Clone {
    let signed = symbol('-').or_not().then(number().or(word().filter(|word| word.value != "over")));
    spanned(signed.map(|(sign, text)| Integer { negative: sign.is_some(), text: text.value })).labelled(label)
}

fn clause<'a, I: Tokens<'a>>() -> impl Parser<'a, I, Clause<'a>, Extra<'a>> + Clone {
    let (threads, bound) = (integer("a number of threads"), integer("a whole number"));
    let range = bound.clone().then_ignore(just(Token::Dots).labelled("`..`")).then(bound).map(<[_; 2]>::from);
    let scope = choice((keyword("workgroup", SCOPES).ignore_then(threads).map(Some), keyword("wave", SCOPES).to(None)));
    let clause = |&(word, takes): &(&'static str, Takes)| {
        let argument = match takes {
            Takes::Nothing => empty().to(Argument::None).boxed(),
            Takes::Integer(label) => integer(label).map(Argument::Integer).boxed(),
            Takes::Word(label) => self::word().labelled(label).map(Argument::Word).boxed(),
            Takes::Value => value().map(Argument::Value).boxed(),
            Takes::Type => element_type().map(Argument::Type).boxed(),
            Takes::Range => range.clone().map(Argument::Range).boxed(),
            Takes::Scope => scope.clone().map(Argument::Scope).boxed(),
        };
        let words = match word.split_once(' ') {
            Some((first, second)) => keyword(first, &CLAUSE_WORDS).then_ignore(keyword(second, AFTER_BY)).boxed(),
            None => keyword(word, &CLAUSE_WORDS).boxed(),
        };
        words.ignore_then(argument).map(move |argument| Clause { keyword: word, argument })
    };
    let starts_item = choice((among(STATEMENTS), among(BRACED), among(UNBRACED)));
    starts_item.not().ignore_then(choice(CLAUSES.iter().map(clause).collect::<Vec<_>>())).boxed()
}

fn element_type<'a, I: Tokens<'a>>() -> impl Parser<'a, I, Type<'a>, Extra<'a>> + Clone {
    recursive(|element_type| {
        let length = number().map(|Spanned { value, span }| Type { name: value, arguments: Vec::new(), span });
        let arguments = choice((element_type, length))
            .labelled("a type")
            .separated_by(symbol(','))
            .at_least(1)
            .allow_trailing()
            .collect()
            .delimited_by(symbol('<'), symbol('>'));
        spanned(word().labelled("a type").then(arguments.or_not())).map(|Spanned { value: (name, arguments), span }| {
            Type { name: name.value, arguments: arguments.unwrap_or_default(), span }
        })
    })
}

/// It also accepts a misspelling that is nearer to this keyword than to its rivals, and reports it,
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

fn among<'a, I: Tokens<'a>>(words: &'static [&'static str]) -> impl Parser<'a, I, Word<'a>, Extra<'a>> + Clone {
    word().filter(move |word| words.contains(&word.value))
}

fn symbol<'a, I: Tokens<'a>>(symbol: char) -> impl Parser<'a, I, (), Extra<'a>> + Clone {
    just(Token::Symbol(symbol)).ignored()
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

/// The nearest keyword, or a list of all, would mislead about these.
const ADVICE: [(&str, &str); 3] = [
    ("ascending", "a sort is ascending unless it has `descending`; for `top`, use `smallest`"),
    ("largest", "`top` keeps the largest unless it has `smallest`; for a sort, use `descending`"),
    ("^", "write the number in digits, or name a `const`, such as `const N = 1 << 20;`"),
];

fn explain(source: &str, error: &Rich<Token>) -> Problem {
    let span = error.span().into_range();
    let text = &source[span.clone()];
    if let Some((_, advice)) = ADVICE.iter().find(|(word, _)| *word == text) {
        return Problem::new(format!("unexpected `{text}`"), span, *advice);
    }
    if let RichReason::Custom(keyword) = error.reason() {
        return Problem::new(format!("unknown word `{text}`"), span, format!("did you mean `{keyword}`?"));
    }
    let expected = error.expected().filter_map(|pattern| match pattern {
        RichPattern::Label(label) => Some(label.to_string()),
        RichPattern::Token(token) => match **token {
            Token::Symbol(symbol @ ('>' | ',' | '(' | ')' | '{' | '}' | ';')) => Some(format!("`{symbol}`")),
            _ => None,
        },
        _ => None,
    });
    let label = format!("expected {}", either(expected.collect()));
    let assigned = source[..span.start].trim_end().strip_suffix('=').map(str::trim_end);
    match error.found() {
        _ if text.is_empty() => {
            let starts = error.contexts().map(|(_, within)| within.start..within.start);
            starts.fold(Problem::new("the program ends too soon", span, label), |problem, start| {
                problem.also(start, "this declaration isn't finished")
            })
        }
        Some(Token::Name(_)) => Problem::new(format!("unexpected `{text} =`"), span, label).help(NO_EQUALS),
        _ if assigned.is_some_and(|before| CLAUSE_WORDS.iter().any(|clause| before.ends_with(clause))) => {
            Problem::new(format!("unexpected `{text}`"), span, label).help(NO_EQUALS)
        }
        _ => {
            let meant = MISTAKES.iter().find(|(word, _)| *word == text && label.contains("`workgroup`"));
            let label = meant.map_or(label, |(_, clause)| format!("did you mean `{clause}`?"));
            Problem::new(format!("unexpected `{}`", text.escape_debug()), span, label)
        }
    }
}
