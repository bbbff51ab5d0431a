//! Statements to kernels. What comes out can't describe an invalid program.

mod clauses;
mod element;
mod kernel;
mod names;
mod reserved;

pub use element::{Element, Scalar};
pub use kernel::{Algorithm, Kernel, Operation, Operator, Strategy};

use crate::diagnostic::{Problem, nearest, one_of};
use crate::syntax::ast::{Kind, Statement, Word};

/// Adds to `problems`, and returns the kernels that have none.
pub fn check(statements: &[Statement], problems: &mut Vec<Problem>) -> Vec<Kernel> {
    names::check(statements, problems);
    statements.iter().filter_map(|statement| kernel(statement, problems)).collect()
}

fn kernel(statement: &Statement, problems: &mut Vec<Problem>) -> Option<Kernel> {
    let clauses = clauses::check(statement, problems);
    let operator = report(operator(&statement.operator), problems);
    let element = report(element::resolve(&statement.element, clauses.packed), problems);
    let (operator, element) = (operator?, element?);
    if operator.is_bitwise() && element.scalar == Scalar::F32 {
        problems.push(bitwise_on_floats(statement, element));
        return None;
    }
    let (operation, verb) = match statement.kind.value {
        Kind::Reduce => (Operation::Reduce, "reduce"),
        kind => {
            let exclusive = kind == Kind::ExclusiveScan;
            (Operation::Scan { exclusive, in_place: clauses.in_place, algorithm: clauses.algorithm }, "scan")
        }
    };
    let name = statement.name.as_ref().map_or_else(|| format!("{verb}_{}", operator.word()), |name| name.value.into());
    Some(Kernel { name, operation, operator, element, workgroup: clauses.workgroup, strategy: clauses.strategy })
}

fn report<T>(result: Result<T, Problem>, problems: &mut Vec<Problem>) -> Option<T> {
    result.map_err(|problem| problems.push(problem)).ok()
}

/// A closed set of things that a program names by a word.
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

fn operator(word: &Word) -> Result<Operator, Problem> {
    let synonym = match word.value {
        "add" | "plus" => "sum",
        "mul" | "multiply" | "prod" | "times" => "product",
        "minimum" => "min",
        "maximum" => "max",
        _ => return choose(word),
    };
    let label = format!("did you mean `{synonym}`?");
    Err(Problem::new(format!("unknown operator `{}`", word.value), word.span.clone(), label))
}

fn bitwise_on_floats(statement: &Statement, element: Element) -> Problem {
    let operator = &statement.operator;
    let integers = Element { scalar: Scalar::U32, ..element };
    Problem::new(format!("`{}` needs integers", operator.value), operator.span.clone(), "works on bits")
        .also(statement.element.span.clone(), "holds floats, whose combined bits have no numeric meaning")
        .help(format!("use `{integers}` to combine the bits, or `sum`, `product`, `min` or `max` for the values"))
}
