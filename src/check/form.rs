//! The kinds of statement, and which clauses each may have.

use crate::diagnostic::{Problem, either};
use crate::syntax::ast::{Argument, Clause, Kind, Spanned, Statement};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Scan,
    Reduce,
    Select,
    RadixSort,
    CountingSort,
    Histogram,
    Unique,
    Expand,
    Top,
    WorkgroupFunction,
    WaveFunction,
    Match,
}

use Form::*;

const KERNELS: &[Form] = &[Scan, Reduce, Select, RadixSort, CountingSort, Histogram, Unique, Expand, Top];

pub const NO_COUNT: &str = "remove it; only a kernel that writes a `count` can size a dispatch";

impl Form {
    pub fn of(statement: &Statement) -> Self {
        let scope = statement.clauses.iter().find_map(|clause| match &clause.value.argument {
            Argument::Scope(Some(_)) => Some(WorkgroupFunction),
            Argument::Scope(None) => Some(WaveFunction),
            _ => None,
        });
        match statement.kind.value {
            Kind::InclusiveScan | Kind::ExclusiveScan => scope.unwrap_or(Scan),
            Kind::Reduce => scope.unwrap_or(Reduce),
            Kind::Select => Select,
            Kind::RadixSort => RadixSort,
            Kind::CountingSort => CountingSort,
            Kind::Histogram => Histogram,
            Kind::Unique => Unique,
            Kind::Expand => Expand,
            Kind::Top => Top,
            Kind::Match => Match,
        }
    }

    pub fn is_function(self) -> bool {
        !KERNELS.contains(&self)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Scan => "a scan kernel",
            Reduce => "a reduction",
            Select => "a selection",
            RadixSort => "a radix sort",
            CountingSort => "a counting sort",
            Histogram => "a histogram",
            Unique => "`unique`",
            Expand => "an expansion",
            Top => "`top`",
            WorkgroupFunction => "a workgroup function",
            WaveFunction => "a wave function",
            Match => "a match",
        }
    }

    pub fn admit(self, clause: &Spanned<Clause>, statement: &Statement) -> Result<(), Problem> {
        let Clause { keyword, argument } = &clause.value;
        let forms = forms_with(keyword);
        if forms.contains(&self) && !matches!((self, argument), (Match, Argument::Scope(Some(_)))) {
            return Ok(());
        }
        let label = match argument {
            Argument::Scope(Some(_)) => "only for `scan` and `reduce`".into(),
            Argument::Scope(None) => "only for `scan`, `reduce` and `match`".into(),
            _ if *keyword == "masked" => "only for a scan or a reduction `within wave`".into(),
            _ if forms.len() >= KERNELS.len() => "not for this kind of function".into(),
            _ => format!("only for {}", either(forms.iter().map(|form| form.noun().into()).collect())),
        };
        let within = super::clauses::find(statement, "within").filter(|_| self.is_function() && self != Match);
        Err(Problem::new(format!("`{keyword}` doesn't apply to {}", self.noun()), clause.span.clone(), label)
            .also(within.unwrap_or(statement.kind.span.clone()), format!("this is {}", self.noun()))
            .help(self.advice(keyword)))
    }

    fn advice(self, keyword: &str) -> &'static str {
        match (keyword, self) {
            ("algorithm", Reduce) => "remove it; with `strategy shared`, a reduction never waits",
            ("algorithm", CountingSort) => "remove it; with `strategy shared`, a counting sort never waits",
            ("in_place", Reduce) => "remove it; a reduction writes one element to a buffer of its own",
            ("in_place", RadixSort | CountingSort) => {
                "remove it; a sort leaves its result in its input, unless it has a `map`"
            }
            ("reverse", Reduce) => "remove it, and swap the operator's arguments if their order matters",
            ("reverse", RadixSort | CountingSort) => "use `descending`",
            ("descending", Scan) => "use `reverse`",
            ("segmented", Reduce) => "use `rows`, `by offsets` or `by key`",
            ("segmented" | "by key", RadixSort) => "use `rows` or `by offsets`",
            ("columns", RadixSort | Top) => "transpose the buffer, and use `rows`",
            ("by offsets" | "by key" | "segmented", Top) => "use `rows`, or `sort radix` with `by offsets descending`",
            ("descending", Top) => "remove it; the largest come first, unless you add `smallest`",
            ("smallest", RadixSort | CountingSort) => "remove it; the smallest come first, unless you add `descending`",
            ("rows" | "by offsets", CountingSort) => "use `sort radix`, or remove it",
            ("map", Expand) => "use `finish` to compute each output",
            ("segmented", WaveFunction) => "use `masked`",
            ("range" | "starts", RadixSort) => "use `sort counting`, or remove it",
            ("bits", CountingSort) => "use `sort radix`, or remove it",
            ("masked", Scan | Reduce | WorkgroupFunction) => "use `within wave`, or remove it",
            ("within", Match) => "use `within wave`",
            ("workgroup", WorkgroupFunction) => "remove it; `within workgroup` gives the size",
            ("map", WorkgroupFunction | WaveFunction) => "remove it, and apply the map to the argument",
            ("map", Select) => "use `finish` to change the elements that are kept",
            ("finish", WorkgroupFunction | WaveFunction) => "remove it, and apply the function to the result",
            ("finish", RadixSort | CountingSort | Top | Unique) => "use `map` to compute the keys, or remove it",
            ("finish", Histogram) => "use `weight` to change what is added, or remove it",
            ("weight", Scan | Reduce) => "use `map`",
            ("total", Reduce) => "remove it; a reduction's output is the total",
            ("total", WorkgroupFunction) => "remove it; a workgroup scan comes with a function that gives the total",
            ("total", Select | Unique | Expand) => "remove it; this kernel always writes its `count`",
            ("dispatch", _) => NO_COUNT,
            ("init", WorkgroupFunction | WaveFunction) => "remove it, and combine the value with the result",
            ("deterministic", WorkgroupFunction) => "remove it; with `strategy shared`, it is so already",
            _ => "remove it",
        }
    }
}

pub fn forms_with(keyword: &str) -> &'static [Form] {
    match keyword {
        "workgroup" | "capacity" | "items" | "packed" | "uniform" => KERNELS,
        "strategy" => {
            &[Scan, Reduce, Select, RadixSort, CountingSort, Histogram, Unique, Expand, Top, WorkgroupFunction]
        }
        "algorithm" => &[Scan, RadixSort],
        "in_place" | "reverse" | "segmented" | "total" => &[Scan],
        "init" | "columns" | "by key" | "deterministic" => &[Scan, Reduce],
        "rows" => &[Scan, Reduce, RadixSort, Top],
        "by offsets" => &[Scan, Reduce, RadixSort],
        "numeric" => &[Scan, Reduce, RadixSort, Unique, Top],
        "map" => &[Scan, Reduce, RadixSort, CountingSort, Histogram, Unique, Top],
        "weight" => &[Histogram],
        "finish" => &[Scan, Reduce, Select, Expand],
        "rest" => &[Select],
        "needed" => &[Select, Expand],
        "dispatch" => &[Reduce, Select, Unique, Expand, Top],
        "with" => &[Select, RadixSort, CountingSort, Unique, Expand, Top],
        "starts" => &[CountingSort, Unique],
        "lengths" | "inverse" => &[Unique],
        "smallest" => &[Top],
        "descending" => &[RadixSort, CountingSort],
        "bits" => &[RadixSort],
        "range" => &[CountingSort, Histogram],
        "within" => &[WorkgroupFunction, WaveFunction, Match],
        "masked" => &[WaveFunction],
        _ => &[],
    }
}
