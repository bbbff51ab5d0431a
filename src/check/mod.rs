//! Statements to kernels. What comes out can't describe an invalid program.

mod canonical;
mod clauses;
mod conflicts;
mod element;
mod fold;
mod form;
mod functions;
mod invalid;
mod kernel;
mod keys;
mod laws;
mod library;
mod limits;
mod literal;
mod naga_text;
mod names;
mod probes;
mod purity;
mod reading;
pub mod reserved;
mod scalar;
mod statement;
mod tables;
mod types;
mod value;
mod zero_vectors;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use element::{Element, Leaf, Type};
pub use fold::{Builtin, Custom, Fold, FoldKind, Init, Operator};
pub use kernel::{
    Algorithm, Callback, Hints, Kernel, Keys, Operation, Order, Parts, Range, Scope, Sink, Sort, Source, Strategy,
    Values,
};
#[cfg(feature = "cli")]
pub use laws::{SCALES, scaled, small};
pub use library::PREFIX;
pub use naga_text::PREAMBLE;
pub use scalar::Scalar;
pub use tables::{Table, interned};

use crate::diagnostic::{Problem, nearest, one_of};
use crate::syntax::ast::{self, Word};
use library::Library;

/// Adds to `problems`. The kernels are complete only if none of those is an error.
pub fn check(source: &str, program: &ast::Program, problems: &mut Vec<Problem>) -> Vec<Kernel> {
    if report(limits::check(program), problems).is_none() {
        return Vec::new();
    }
    names::check(&program.kernels, problems);
    let clauses: Vec<_> = program.kernels.iter().map(|statement| clauses::check(statement, problems)).collect();
    let Some(library) = Library::new(source, &program.declarations, probes::of(program), problems) else {
        return Vec::new();
    };
    let mut checker = Checker { library: Arc::new(library), operators: BTreeMap::new(), problems };
    program.operators.iter().for_each(|statement| checker.declare(statement));
    let statements = program.kernels.iter().zip(clauses);
    let kernels: Vec<_> = statements.filter_map(|(statement, clauses)| checker.kernel(statement, clauses)).collect();
    checker.laws(program, &kernels);
    if !problems.iter().any(Problem::is_error) {
        names::check_functions(&kernels, problems);
    }
    kernels
}

struct Checker<'a> {
    library: Arc<Library>,
    /// This holds each statement, and its operator unless it has a problem.
    operators: BTreeMap<&'a str, (&'a ast::Operator<'a>, Option<Arc<Custom>>)>,
    problems: &'a mut Vec<Problem>,
}

impl<'a> Checker<'a> {
    fn declare(&mut self, statement: &'a ast::Operator) {
        let name = &statement.function;
        if let Some((first, _)) = self.operators.get(name.value) {
            let problem =
                Problem::new(format!("`{}` is already an operator", name.value), name.span.clone(), "again here");
            return self.problems.push(problem.also(first.function.span.clone(), "first here"));
        }
        let operator = report(functions::operator(statement, &self.library), self.problems);
        self.operators.insert(name.value, (statement, operator.map(Arc::new)));
    }

    /// Returns `Ok(None)` if the operator has had its problem reported already.
    fn operator(&self, word: &Word) -> Result<Option<Operator>, Problem> {
        if let Ok(builtin) = choose(word) {
            return Ok(Some(Operator::Builtin(builtin)));
        } else if let Some((_, custom)) = self.operators.get(word.value) {
            return Ok(custom.clone().map(Operator::Custom));
        }
        let known = || Builtin::WORDS.iter().map(|(word, _)| *word).chain(self.operators.keys().copied());
        let similar = match word.value {
            "add" | "plus" => Some("sum"),
            "mul" | "multiply" | "prod" | "times" => Some("product"),
            "minimum" => Some("min"),
            "maximum" => Some("max"),
            other => nearest(other, known()),
        };
        let label = match (self.library.function(word), similar) {
            (Ok(_), _) => format!("to use this function, add `operator {} identity VALUE`", word.value),
            (_, Some(similar)) => format!("did you mean `{similar}`?"),
            (_, None) => format!("expected {}", one_of(known().take(20))),
        };
        Err(Problem::new(format!("unknown operator `{}`", word.value), word.span.clone(), label))
    }
}

fn report<T>(result: Result<T, Problem>, problems: &mut Vec<Problem>) -> Option<T> {
    result.map_err(|problem| problems.push(problem)).ok()
}

/// This is a closed set of things that a program names by a word.
pub trait Choice: Copy + PartialEq + 'static {
    const NOUN: &str;
    const WORDS: &[(&str, Self)];

    fn word(self) -> &'static str {
        Self::WORDS.iter().find(|(_, choice)| *choice == self).expect("every choice has a word").0
    }
}

fn choose<T: Choice>(word: &Word) -> Result<T, Problem> {
    let words = || T::WORDS.iter().map(|(word, _)| *word);
    let found = T::WORDS.iter().find(|(known, _)| *known == word.value);
    found.map(|(_, choice)| *choice).ok_or_else(|| {
        let label = match nearest(word.value, words()) {
            Some(known) => format!("did you mean `{known}`?"),
            None => format!("expected {}", one_of(words())),
        };
        Problem::new(format!("unknown {} `{}`", T::NOUN, word.value), word.span.clone(), label)
    })
}
