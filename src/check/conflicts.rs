//! Clauses that each suit a statement, but not together, or not alone.

use super::Algorithm;
use super::clauses::{self, Clauses};
use super::form::{Form, NO_COUNT, forms_with};
use crate::diagnostic::{Problem, Span, either};
use crate::syntax::ast::Statement;

/// A statement has at most one of these.
const CUTS: [&str; 4] = ["rows", "columns", "by offsets", "by key"];

pub fn find(statement: &Statement, clauses: &Clauses) -> Vec<Problem> {
    let given = Given { statement, clauses, form: Form::of(statement) };
    let single = [
        given.scan_algorithm_of_sort(),
        given.look_back_in_sorted_parts(),
        given.uniform_without_function(),
        given.two_cuts(),
        given.algorithm_without_parts(),
        given.numeric_without_keys(),
        given.dispatch_without_count(),
        given.look_back_in_place(),
        given.items_without_tiles(),
    ];
    single.into_iter().flatten().chain(given.values_of_unnumbered_parts()).collect()
}

struct Given<'a> {
    statement: &'a Statement<'a>,
    clauses: &'a Clauses<'a>,
    form: Form,
}

impl Given<'_> {
    /// Returns the place of a clause that the statement has, and that applies to it.
    fn span(&self, keyword: &str) -> Option<Span> {
        clauses::find(self.statement, keyword).filter(|_| self.clauses.has(keyword))
    }

    fn among(&self, keywords: &'static [&'static str]) -> impl Iterator<Item = (&'static str, Span)> {
        keywords.iter().filter_map(|&keyword| Some((keyword, self.span(keyword)?)))
    }

    fn is_tree_or_doubling(&self) -> bool {
        matches!(self.clauses.algorithm, Some(Algorithm::Blelloch | Algorithm::HillisSteele))
    }

    fn scan_algorithm_of_sort(&self) -> Option<Problem> {
        let span = self.span("algorithm").filter(|_| self.form == Form::RadixSort && self.is_tree_or_doubling())?;
        let problem = Problem::new("this algorithm is only for scans", span, "expected `lookback` or `multipass`");
        Some(problem.also(self.statement.kind.span.clone(), "this is a sort"))
    }

    fn look_back_in_sorted_parts(&self) -> Option<Problem> {
        let (cut, span) = self.among(&CUTS).next().filter(|_| self.form == Form::RadixSort)?;
        let algorithm = self.span("algorithm").filter(|_| self.clauses.algorithm == Some(Algorithm::Lookback))?;
        let problem = Problem::new(format!("this algorithm can't sort `{cut}`"), algorithm, "given here");
        Some(problem.also(span, "needs another").help("use `multipass`, or remove `algorithm`"))
    }

    fn uniform_without_function(&self) -> Option<Problem> {
        let possible = ["map", "weight", "finish"].into_iter().filter(|it| forms_with(it).contains(&self.form));
        let has_function =
            matches!(self.form, Form::Select | Form::Expand) || possible.clone().any(|it| self.clauses.has(it));
        let uniform = self.span("uniform").filter(|_| !has_function)?;
        let additions = either(possible.map(|keyword| format!("`{keyword} FN`")).collect());
        let problem =
            Problem::new("`uniform` needs a function to take it", uniform, "an operator never gets this value");
        let problem = problem.also(self.statement.kind.span.clone(), "has none");
        Some(problem.help(format!("add {additions}, or remove `uniform`")))
    }

    fn two_cuts(&self) -> Option<Problem> {
        let mut cuts = self.among(&CUTS);
        let (first, span) = cuts.next()?;
        let segments = self.among(&["segmented"]).filter(|_| first != "rows");
        let (second, other) = cuts.chain(segments).next()?;
        let problem = Problem::new(format!("`{first}` conflicts with `{second}`"), span, "cuts the buffer into parts");
        Some(problem.also(other, "cuts it in another way").help("remove one of them"))
    }

    fn algorithm_without_parts(&self) -> Option<Problem> {
        let (cut, span) = self.among(&CUTS[1..]).next().filter(|_| self.form == Form::Scan)?;
        let help = match (cut, self.clauses.algorithm?) {
            (_, Algorithm::Multipass) => return None,
            ("columns", _) => "remove `algorithm`; columns have one of their own, in which no workgroup waits",
            (_, Algorithm::Lookback) => return None,
            _ => "use `lookback` or `multipass`",
        };
        let problem = Problem::new(format!("this algorithm can't scan `{cut}`"), self.span("algorithm")?, "given here");
        Some(problem.also(span, "needs another").help(help))
    }

    fn numeric_without_keys(&self) -> Option<Problem> {
        let has_none = matches!(self.form, Form::Scan | Form::Reduce) && !self.clauses.has("by key");
        let span = self.span("numeric").filter(|_| has_none)?;
        let problem = Problem::new("`numeric` needs keys", span, "says how keys compare");
        Some(problem.help("add `by key K`, or remove `numeric`"))
    }

    fn dispatch_without_count(&self) -> Option<Problem> {
        let (span, label) = match self.form {
            Form::Reduce if !self.clauses.has("by key") => (self.statement.kind.span.clone(), "has one only `by key`"),
            Form::Top => (self.span("rows")?, "has none"),
            _ => return None,
        };
        let problem = Problem::new("`dispatch` needs a `count`", self.span("dispatch")?, "is computed from that");
        Some(problem.also(span, label).help(NO_COUNT))
    }

    fn look_back_in_place(&self) -> Option<Problem> {
        let algorithm = self.span("algorithm").filter(|_| self.clauses.algorithm == Some(Algorithm::Lookback))?;
        let message = "`algorithm lookback` conflicts with `in_place`";
        let problem = Problem::new(message, algorithm, "may read any earlier input again");
        let problem = problem.also(self.span("in_place")?, "overwrites the input");
        Some(problem.help("use `algorithm multipass`, or remove `in_place`"))
    }

    fn items_without_tiles(&self) -> Option<Problem> {
        let algorithm = self.span("algorithm").filter(|_| self.clauses.algorithm == Some(Algorithm::HillisSteele))?;
        let problem = Problem::new("`items` does nothing with this algorithm", self.span("items")?, "is ignored");
        Some(problem.also(algorithm, "gives each thread one element").help("remove one of them").into_warning())
    }

    fn values_of_unnumbered_parts(&self) -> impl Iterator<Item = Problem> {
        let init = self.span("init").filter(|_| self.clauses.has_init_buffer());
        [("init buffer", init), ("total", self.span("total"))].into_iter().filter_map(|(name, span)| {
            let (cut, other) = self.among(&["segmented", "by key"]).next()?;
            let problem = Problem::new(format!("`{name}` conflicts with `{cut}`"), span?, "has a value for each part");
            let problem = problem.also(other, "doesn't say how many parts there are");
            Some(problem.help(format!("use `rows` or `by offsets`, or remove `{name}`")))
        })
    }
}
