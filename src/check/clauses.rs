//! A statement's clauses, and which go together.

use std::collections::HashMap;

use super::form::Form;
use super::literal::whole_number;
use super::{Algorithm, Strategy, choose, report};
use crate::diagnostic::{Problem, Span};
use crate::syntax::ast::{Clause, Range, Spanned, Statement, Type, Value, Word};

const MAX_THREADS: u32 = 1024;

#[derive(Default)]
pub struct Clauses<'a> {
    pub workgroup: Option<u32>,
    pub strategy: Option<Strategy>,
    pub algorithm: Option<Algorithm>,
    pub packed: bool,
    pub in_place: bool,
    pub reverse: bool,
    pub segmented: bool,
    pub rows: bool,
    pub deterministic: bool,
    pub init: Option<&'a Spanned<Value<'a>>>,
    pub map: Option<&'a Word<'a>>,
    pub uniform: Option<&'a Type<'a>>,
    pub with: Option<&'a Type<'a>>,
    pub range: Option<&'a Range<'a>>,
    pub bits: Option<&'a Range<'a>>,
    pub starts: bool,
    pub descending: bool,
    pub masked: bool,
    /// This many threads call a workgroup function.
    pub within: Option<u32>,
}

pub fn check<'a>(statement: &'a Statement, problems: &mut Vec<Problem>) -> Clauses<'a> {
    let (mut clauses, form) = (Clauses::default(), Form::of(statement));
    let mut firsts = HashMap::new();
    for clause in &statement.clauses {
        let keyword = clause.value.keyword();
        let first = firsts.entry(keyword).or_insert(clause.span.clone()).clone();
        if first != clause.span {
            let problem = Problem::new(format!("`{keyword}` is given twice"), clause.span.clone(), "again here");
            problems.push(problem.also(first, "first here").help("remove one of them"));
            continue;
        }
        if report(form.admit(clause, statement), problems).is_none() {
            continue;
        }
        match &clause.value {
            Clause::Workgroup(size) => clauses.workgroup = report(workgroup_size(size), problems),
            Clause::Strategy(word) => clauses.strategy = report(choose(word), problems),
            Clause::Algorithm(word) => clauses.algorithm = report(choose(word), problems),
            Clause::Packed => clauses.packed = true,
            Clause::InPlace => clauses.in_place = true,
            Clause::Reverse => clauses.reverse = true,
            Clause::Segmented => clauses.segmented = true,
            Clause::Rows => clauses.rows = true,
            Clause::Deterministic => clauses.deterministic = true,
            Clause::Init(value) => clauses.init = Some(value),
            Clause::Map(function) => clauses.map = Some(function),
            Clause::Uniform(ty) => clauses.uniform = Some(ty),
            Clause::With(ty) => clauses.with = Some(ty),
            Clause::Range(range) => clauses.range = Some(range),
            Clause::Bits(range) => clauses.bits = Some(range),
            Clause::Starts => clauses.starts = true,
            Clause::Descending => clauses.descending = true,
            Clause::Masked => clauses.masked = true,
            Clause::Within(size) => {
                clauses.within = size.as_ref().and_then(|size| report(workgroup_size(size), problems))
            }
        }
    }
    let required = match form {
        Form::CountingSort | Form::Histogram => Some(("range", "range A..B")),
        Form::Match => Some(("within", "within wave")),
        _ => None,
    };
    if let Some((keyword, clause)) = required.filter(|(keyword, _)| find(statement, keyword).is_none()) {
        let message = format!("{} needs `{keyword}`", form.noun());
        problems.push(Problem::new(message, statement.kind.span.clone(), format!("add `{clause}` after the type")));
    }
    if let (Form::RadixSort, Some(Algorithm::Blelloch | Algorithm::HillisSteele), Some(span)) =
        (form, clauses.algorithm, find(statement, "algorithm"))
    {
        let problem = Problem::new("this algorithm is only for scans", span, "expected `lookback` or `multipass`");
        problems.push(problem.also(statement.kind.span.clone(), "this is a sort"));
    }
    if let (Form::Scan | Form::Reduce, Some(uniform), None) = (form, find(statement, "uniform"), clauses.map) {
        let problem = Problem::new("`uniform` needs a `map`", uniform, "only a map's function gets this value");
        problems
            .push(problem.also(statement.kind.span.clone(), "has no `map`").help("add `map FN`, or remove `uniform`"));
    }
    if clauses.algorithm == Some(Algorithm::Lookback)
        && clauses.in_place
        && let (Some(algorithm), Some(in_place)) = (find(statement, "algorithm"), find(statement, "in_place"))
    {
        problems.push(
            Problem::new(
                "`algorithm lookback` conflicts with `in_place`",
                algorithm,
                "may read any earlier input again",
            )
            .also(in_place, "overwrites the input")
            .help("use `algorithm multipass`, or remove `in_place`"),
        );
    }
    clauses
}

pub fn find(statement: &Statement, keyword: &str) -> Option<Span> {
    let clause = statement.clauses.iter().find(|clause| clause.value.keyword() == keyword)?;
    Some(clause.span.clone())
}

fn workgroup_size(size: &Word) -> Result<u32, Problem> {
    let threads = whole_number(size.value).and_then(|threads| u32::try_from(threads).ok());
    threads.filter(|threads| (1..=MAX_THREADS).contains(threads)).ok_or_else(|| {
        let label = format!("expected a whole number from 1 to {MAX_THREADS}");
        Problem::new(format!("a workgroup can't have {} threads", size.value), size.span.clone(), label)
    })
}
