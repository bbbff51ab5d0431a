//! A statement's clauses, and which go together.

use std::collections::HashMap;

use super::form::{Form, forms_with};
use super::literal::whole_number;
use super::{Algorithm, Strategy, choose, report};
use crate::diagnostic::{Problem, Span};
use crate::syntax::ast::{Argument, Clause, Range, Spanned, Statement, Type, Value, Word};

const MAX_THREADS: u32 = 1024;

#[derive(Default)]
pub struct Clauses<'a> {
    pub workgroup: Option<u32>,
    pub strategy: Option<Strategy>,
    pub algorithm: Option<Algorithm>,
    /// This many threads call a workgroup function.
    pub within: Option<u32>,
    /// These are the clauses that apply to the statement.
    admitted: HashMap<&'static str, &'a Argument<'a>>,
}

impl<'a> Clauses<'a> {
    fn get(&self, keyword: &str) -> Option<&'a Argument<'a>> {
        assert!(!forms_with(keyword).is_empty(), "there is no clause `{keyword}`");
        self.admitted.get(keyword).copied()
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.get(keyword).is_some()
    }

    pub fn word(&self, keyword: &str) -> Option<&'a Word<'a>> {
        if let Argument::Word(word) = self.get(keyword)? { Some(word) } else { None }
    }

    pub fn value(&self, keyword: &str) -> Option<&'a Spanned<Value<'a>>> {
        if let Argument::Value(value) = self.get(keyword)? { Some(value) } else { None }
    }

    pub fn ty(&self, keyword: &str) -> Option<&'a Type<'a>> {
        if let Argument::Type(ty) = self.get(keyword)? { Some(ty) } else { None }
    }

    pub fn range(&self, keyword: &str) -> Option<&'a Range<'a>> {
        if let Argument::Range(range) = self.get(keyword)? { Some(range) } else { None }
    }
}

pub fn check<'a>(statement: &'a Statement, problems: &mut Vec<Problem>) -> Clauses<'a> {
    let (mut clauses, form) = (Clauses::default(), Form::of(statement));
    for clause in &statement.clauses {
        let Clause { keyword, argument } = &clause.value;
        if let Some(first) = find(statement, keyword).filter(|first| *first != clause.span) {
            let problem = Problem::new(format!("`{keyword}` is given twice"), clause.span.clone(), "again here");
            problems.push(problem.also(first, "first here").help("remove one of them"));
        } else if report(form.admit(clause, statement), problems).is_some() {
            clauses.admitted.insert(keyword, argument);
            match (*keyword, argument) {
                ("workgroup", Argument::Word(size)) => clauses.workgroup = report(workgroup_size(size), problems),
                ("strategy", Argument::Word(word)) => clauses.strategy = report(choose(word), problems),
                ("algorithm", Argument::Word(word)) => clauses.algorithm = report(choose(word), problems),
                (_, Argument::Scope(Some(size))) => clauses.within = report(workgroup_size(size), problems),
                _ => {}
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
    if let (Form::Scan | Form::Reduce, Some(uniform), None) = (form, find(statement, "uniform"), clauses.word("map")) {
        let problem = Problem::new("`uniform` needs a `map`", uniform, "only a map's function gets this value");
        problems
            .push(problem.also(statement.kind.span.clone(), "has no `map`").help("add `map FN`, or remove `uniform`"));
    }
    if clauses.algorithm == Some(Algorithm::Lookback)
        && clauses.has("in_place")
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
    let clause = statement.clauses.iter().find(|clause| clause.value.keyword == keyword)?;
    Some(clause.span.clone())
}

fn workgroup_size(size: &Word) -> Result<u32, Problem> {
    let threads = whole_number(size.value).and_then(|threads| u32::try_from(threads).ok());
    threads.filter(|threads| (1..=MAX_THREADS).contains(threads)).ok_or_else(|| {
        let label = format!("expected a whole number from 1 to {MAX_THREADS}");
        Problem::new(format!("a workgroup can't have {} threads", size.value), size.span.clone(), label)
    })
}
