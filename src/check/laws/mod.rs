//! The law check, which runs the program's operators and maps on seeded samples.

mod caller;
mod large;
mod operator;
mod samples;

use std::collections::HashSet;

#[cfg(feature = "cli")]
pub use samples::{SCALES, scaled, small};

use super::{Checker, Custom, Element, Fold, Kernel};
use crate::diagnostic::Problem;
use crate::syntax::ast;
use caller::{Caller, Stop, of_bits};
use operator::Laws;
use samples::Source;

/// The interpreter's steps for a whole program.
const BUDGET: usize = 100_000_000;

impl Checker<'_> {
    /// Tests each operator with each map that feeds it, and on its own if no kernel names it.
    pub(super) fn laws(&mut self, program: &ast::Program, kernels: &[Kernel]) {
        let named: HashSet<_> =
            program.kernels.iter().filter_map(|statement| Some(statement.operator.as_ref()?.value)).collect();
        let unused = self.operators.keys().filter(|name| !named.contains(*name)).map(|name| (*name, None));
        let folds: Vec<_> = kernels.iter().map(Kernel::arithmetic).collect();
        let used = folds.iter().map(|fold| (fold.operator.name(), Some(&**fold)));
        let (mut seen, mut failed, mut warned, mut budget) = (HashSet::new(), HashSet::new(), HashSet::new(), BUDGET);
        for (name, fold) in used.chain(unused) {
            let map = fold.and_then(|fold| fold.map.as_ref());
            let init = fold.and_then(|fold| fold.init.as_ref()).map(|(value, _)| value);
            if !seen.insert((name, init, map.map(|map| (&map.function.name, map.takes_index)))) || failed.contains(name)
            {
                continue;
            }
            // Each test may take half of what is left, so that one slow function doesn't starve the others.
            let mut steps = budget / 2;
            budget -= steps;
            let problem = match (self.operators.get(name), fold) {
                (Some((statement, Some(custom))), _) if !statement.unchecked => {
                    check_operator(statement, custom, fold, &mut steps)
                }
                (None, Some(fold)) => check_map(fold, &mut steps),
                _ => None,
            };
            budget += steps;
            let Some(problem) = problem else { continue };
            if if problem.is_error() { &mut failed } else { &mut warned }.insert(name) {
                self.problems.push(problem);
            }
        }
    }
}

fn check_operator(
    statement: &ast::Operator,
    operator: &Custom,
    fold: Option<&Fold>,
    steps: &mut usize,
) -> Option<Problem> {
    let element = &Element::new(operator.ty.clone(), false);
    let map = fold.and_then(|fold| fold.map.as_ref());
    let source = &Source { element, identity: of_bits(element, &operator.identity), map };
    let init = fold.and_then(|fold| fold.init.as_ref()).map(|(value, _)| &value[..]);
    let (mut caller, allowed) = (Caller::new(&operator.function, *steps), *steps);
    let result = Laws { statement, operator, source, caller: &mut caller, is_large: false }.check(init);
    *steps = caller.steps_left;
    Some(match result.err()? {
        Stop::Found(problem) => problem,
        Stop::OutOfSteps => {
            let message = format!("the law check of `{}` ran out of steps", operator.function.name);
            Problem::new(message, statement.function.span.clone(), "only some of the samples were tried")
                .note(format!("it found no fault in {allowed} steps, its share of the program's {BUDGET}"))
                .help("to skip the check, add `unchecked` to the `operator` statement")
                .into_warning()
        }
    })
}

/// A built-in operator needs no check, but its map or predicate may have no result for any input.
fn check_map(fold: &Fold, steps: &mut usize) -> Option<Problem> {
    let map = fold.map.as_ref()?;
    let source = Source { element: &fold.element, identity: of_bits(&fold.element, &fold.identity()), map: Some(map) };
    let mut caller = Caller::new(&map.function, *steps);
    let result = source.small_groups(&mut caller);
    *steps = caller.steps_left;
    match result {
        Err(Stop::Found(problem)) => Some(problem),
        Ok(_) | Err(Stop::OutOfSteps) => None,
    }
}
