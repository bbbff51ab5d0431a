//! Tests that an operator is associative, and that its identity is one.

use std::collections::HashSet;

use super::caller::{Caller, Stop, Value, of_bits, show};
use super::large::Large;
use super::samples::Sampler;
use crate::check::{Custom, Scalar};
use crate::diagnostic::Problem;
use crate::interpret::Number;
use crate::syntax::ast;

/// Two results may differ by this many roundings of the largest value met on the way to either.
const ROUNDINGS: f64 = 32.0;

/// These groups meet both laws before the rest meet either, in case the steps run out.
const FIRST_GROUPS: usize = 2;

pub struct Laws<'a, 'b> {
    pub statement: &'a ast::Operator<'a>,
    pub operator: &'a Custom,
    pub sampler: &'a Sampler<'a>,
    pub caller: &'a mut Caller<'b>,
    /// This says whether the values are large, so that the operator may not be meant for them.
    pub is_large: bool,
}

impl Laws<'_, '_> {
    /// A failure with small values is an error, and one with large values a warning.
    pub fn check(mut self, init: Option<&[u64]>) -> Result<(), Stop> {
        let groups = self.sampler.small_groups(self.caller)?;
        if groups.is_empty() {
            let message = format!("`{}` can't be checked", self.name());
            let label = "the map gave no finite values to try";
            return Err(self.found(Problem::new(message, self.statement.function.span.clone(), label)));
        }
        // Kernels also combine the identity with itself.
        let starts = [Some(self.sampler.identity.clone()), init.map(|init| of_bits(self.sampler.element, init))];
        let (first, rest) = groups.split_at(groups.len().min(FIRST_GROUPS));
        for groups in [first, rest] {
            let triples = self.triples(groups)?;
            self.associativity(&triples)?;
            self.identity(triples.iter().flatten().chain(starts.iter().flatten()))?;
        }

        // Large values cancel, which would amplify the rounding of their own type past any tolerance.
        (self.is_large, self.caller.invocation.rounds) = (true, false);
        let functions = [&self.operator.function].into_iter().chain(self.sampler.map.map(|map| &map.function));
        let triples = self.sampler.large_triples(&Large::of_functions(functions), self.caller)?;
        self.associativity(&triples)?;
        let near_identity = Large::of_value(self.sampler.element, &self.operator.identity);
        let more = self.sampler.large_triples(&near_identity, self.caller)?;
        self.identity(triples.iter().chain(&more).flatten())
    }

    /// Neighbours in a group, and the combinations of its pairs.
    fn triples(&mut self, groups: &[Vec<Value>]) -> Result<Vec<Vec<Value>>, Stop> {
        let mut triples = Vec::new();
        for group in groups {
            triples.extend(group.windows(3).map(<[_]>::to_vec));
            let pairs = group.chunks(2).map(|pair| self.combine(&pair[0], &pair[1]));
            let pairs = pairs.collect::<Result<Option<Vec<_>>, _>>()?;
            triples.extend(pairs.filter(|pairs| pairs.iter().all(|value| self.sampler.is_finite(value))));
        }
        Ok(triples)
    }

    fn associativity(&mut self, triples: &[Vec<Value>]) -> Result<(), Stop> {
        for triple in triples {
            let [a, b, c] = [0, 1, 2].map(|at| &triple[at]);
            self.caller.invocation.largest = 0.0;
            let (Some(ab), Some(bc)) = (self.combine(a, b)?, self.combine(b, c)?) else { continue };
            let (Some(left), Some(right)) = (self.combine(&ab, c)?, self.combine(a, &bc)?) else { continue };
            // An overflow on the way says nothing about the law.
            if !self.sampler.is_finite(&ab) || !self.sampler.is_finite(&bc) || self.agree(&left, &right) {
                continue;
            }
            let (f, [a, b, c, left, right]) = (self.name(), [a, b, c, &left, &right].map(|it| self.show(it)));
            let (message, label) = (format!("`{f}` isn't associative"), "a GPU groups the operands as it likes");
            let problem = Problem::new(message, self.statement.function.span.clone(), label)
                .note(format!("with a = {a}, b = {b} and c = {c},"))
                .note(format!("{f}({f}(a, b), c) is {left}, but"))
                .note(format!("{f}(a, {f}(b, c)) is {right}"));
            return Err(self.found(problem));
        }
        Ok(())
    }

    fn identity<'v>(&mut self, values: impl Iterator<Item = &'v Value>) -> Result<(), Stop> {
        let (identity, mut seen) = (&self.sampler.identity, HashSet::new());
        for value in values.filter(|value| seen.insert(*value)) {
            for (a, b) in [(identity, value), (value, identity)] {
                self.caller.invocation.largest = 0.0;
                let Some(result) = self.combine(a, b)?.filter(|result| !self.agree(result, value)) else { continue };
                let (f, [a, b, result, value]) = (self.name(), [a, b, &result, value].map(|it| self.show(it)));
                let (message, label) =
                    (format!("this isn't an identity of `{f}`"), "it must leave every value as it is");
                let problem = Problem::new(message, self.statement.identity.span.clone(), label);
                return Err(self.found(problem.note(format!("{f}({a}, {b}) is {result}, not {value}"))));
            }
        }
        Ok(())
    }

    /// Returns `None` if the values are large, and the operator has no finite result for them.
    fn combine(&mut self, earlier: &[Number], later: &[Number]) -> Result<Option<Value>, Stop> {
        let function = &self.operator.function;
        match self.caller.call(function, &[earlier, later], self.is_large)? {
            result if self.is_large => Ok(result.ok().filter(|value| self.sampler.is_finite(value))),
            Ok(value) => Ok(Some(value)),
            Err(fault) => {
                Err(Stop::Found(function.fault(&fault, &format!("{}, {}", self.show(earlier), self.show(later)))))
            }
        }
    }

    fn agree(&self, first: &[Number], second: &[Number]) -> bool {
        self.sampler.element.scalars().zip(first.iter().zip(second)).all(|(scalar, (&a, &b))| {
            let (x, y, largest) = (f64::from_bits(a), f64::from_bits(b), self.caller.invocation.largest);
            let rounding = match self.is_large {
                // The interpreter has no greater precision for an `f64`, so that gets the tolerance of an `f32`.
                true => scalar.epsilon().max(Scalar::F32.epsilon()) * largest.max(x.abs().min(y.abs())),
                false => scalar.epsilon() * largest,
            };
            a == b || scalar.is_float() && ((x - y).abs() <= ROUNDINGS * rounding || x.is_nan() && y.is_nan())
        })
    }

    fn found(&self, problem: Problem) -> Stop {
        let through = self.sampler.map.map_or(String::new(), |map| format!(" through `map {}`", map.function.name));
        let (problem, values) = match self.is_large {
            true => (problem.into_warning(), "large values and those near the program's constants"),
            false => (problem, "small values"),
        };
        let help = "if such values never occur, produce the elements with a `map`, or add `unchecked` to the `operator` statement";
        Stop::Found(problem.note(format!("this was found by testing {values}{through}")).help(help))
    }

    fn name(&self) -> &str {
        &self.operator.function.name
    }

    fn show(&self, value: &[Number]) -> String {
        show(self.sampler.element, value)
    }
}
