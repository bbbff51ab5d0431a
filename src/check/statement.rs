//! One statement to a kernel.

use std::sync::Arc;

use super::clauses::{self, Clauses};
use super::form::Form;
use super::types::{MAX_ELEMENT_BYTES, MAX_UNIFORM_BYTES};
use super::{
    Checker, Element, Fold, FoldKind, Hints, Kernel, Operation, Operator, Order, Parts, Scalar, Scope, Sink, Sort,
    Source, Type, Values, functions, keys, names, report, value,
};
use crate::diagnostic::Problem;
use crate::syntax::ast::{self, Kind, Statement, Word};

pub fn is_index(ty: &ast::Type) -> bool {
    ty.name == "index" && ty.arguments.is_empty()
}

/// Each of these gives `None` once it has reported a problem.
impl Checker<'_> {
    pub(super) fn kernel(&mut self, statement: &Statement, clauses: Clauses) -> Option<Kernel> {
        let form = Form::of(statement);
        let is_fold = matches!(form, Form::Scan | Form::Reduce | Form::WorkgroupFunction | Form::WaveFunction);
        let operator = statement.operator.as_ref().filter(|_| is_fold);
        let operator = operator.and_then(|word| report(self.operator(word), self.problems).flatten());
        let (values, uniform) = (self.values(&clauses), self.uniform(&clauses));
        let element = self.element(&statement.element, &clauses)?;
        let operation = match form {
            Form::Match => Some(Operation::Match),
            Form::Select => {
                let predicate =
                    functions::predicate(statement.operator.as_ref()?, &element, uniform.clone()?, &self.library);
                report(predicate, self.problems).map(Operation::Select)
            }
            Form::RadixSort | Form::CountingSort => self.sort(statement, &clauses, &element.ty).map(Operation::Sort),
            Form::Histogram => report(keys::range(&element.ty, clauses.range("range")?, statement), self.problems)
                .map(Operation::Histogram),
            _ => {
                let operator = check_operands(statement.operator.as_ref()?, statement, operator?, &element);
                let operator = report(operator, self.problems)?;
                self.fold(statement, &clauses, operator, &element).map(Operation::Fold)
            }
        };
        let uniform = uniform?;
        let map = clauses.word("map").map(|name| functions::map(name, &element, uniform, &self.library));
        let map = report(map.transpose(), self.problems)?;
        let source = Source {
            element: map.as_ref().map_or(&element, |map| &map.input).clone(),
            map,
            values: values?,
            reverse: clauses.has("reverse"),
        };
        if clauses.has("in_place") && source.element.stride != element.stride {
            self.problems.push(two_strides(statement, &source.element, &element)?);
        }
        let [segmented, rows, in_place, starts, masked] =
            ["segmented", "rows", "in_place", "starts", "masked"].map(|it| clauses.has(it));
        let Clauses { workgroup, strategy, algorithm, .. } = clauses;
        Some(Kernel {
            name: statement.name.as_ref().map_or_else(|| names::default_name(statement), |name| name.value.into()),
            span: statement.element.span.clone(),
            scope: match form {
                Form::WorkgroupFunction => Scope::Workgroup { threads: clauses.within? },
                Form::WaveFunction | Form::Match => Scope::Wave { masked },
                _ => Scope::Buffer,
            },
            source,
            parts: Parts { segmented, rows },
            operation: operation?,
            sink: Sink { in_place, starts },
            hints: Hints { workgroup, strategy, algorithm },
            library: Arc::clone(&self.library),
        })
    }

    fn fold(
        &mut self,
        statement: &Statement,
        clauses: &Clauses,
        operator: Operator,
        element: &Element,
    ) -> Option<Fold> {
        let init = clauses
            .value("init")
            .map(|init| Ok((value::evaluate(init, &element.ty, &self.library)?, init.value.to_string())));
        let kind = match statement.kind.value {
            Kind::InclusiveScan => FoldKind::Inclusive,
            Kind::ExclusiveScan => FoldKind::Exclusive,
            _ => FoldKind::Reduce,
        };
        let init = report(init.transpose(), self.problems)?;
        Some(Fold { kind, operator, element: element.clone(), init, deterministic: clauses.has("deterministic") })
    }

    fn sort(&mut self, statement: &Statement, clauses: &Clauses, ty: &Type) -> Option<Sort> {
        let (key, order) = if statement.kind.value == Kind::CountingSort {
            let range = report(keys::range(ty, clauses.range("range")?, statement), self.problems)?;
            (range.key, Order::Counting(range))
        } else {
            let key = report(keys::radix(ty, statement), self.problems)?;
            let bits =
                report(clauses.range("bits").map(|bits| keys::bits(key, bits, statement)).transpose(), self.problems)?;
            (key, Order::Radix(bits))
        };
        Some(Sort { key, order, descending: clauses.has("descending") })
    }

    fn values(&mut self, clauses: &Clauses) -> Option<Option<Values>> {
        Some(match clauses.ty("with") {
            Some(ty) if is_index(ty) => Some(Values { element: Element::of(Scalar::U32), is_index: true }),
            Some(ty) => Some(Values { element: self.element(ty, clauses)?, is_index: false }),
            None => None,
        })
    }

    fn uniform(&mut self, clauses: &Clauses) -> Option<Option<Type>> {
        clauses.ty("uniform").map_or(Some(None), |ty| self.resolve(ty, MAX_UNIFORM_BYTES).map(Some))
    }

    fn element(&mut self, written: &ast::Type, clauses: &Clauses) -> Option<Element> {
        Some(Element::new(self.resolve(written, MAX_ELEMENT_BYTES)?, clauses.has("packed")))
    }

    fn resolve(&mut self, written: &ast::Type, max_bytes: u32) -> Option<Type> {
        report(self.library.resolve(written, max_bytes), self.problems)?
    }
}

fn two_strides(statement: &Statement, input: &Element, output: &Element) -> Option<Problem> {
    let message =
        format!("`in_place` can't turn elements of {} bytes into elements of {}", input.stride, output.stride);
    let problem = Problem::new(message, clauses::find(statement, "in_place")?, "needs one stride");
    Some(problem.also(clauses::find(statement, "map")?, format!("reads `{input}`")).help("remove `in_place`"))
}

fn check_operands(
    word: &Word,
    statement: &Statement,
    operator: Operator,
    element: &Element,
) -> Result<Operator, Problem> {
    let (name, span, written) = (operator.name(), word.span.clone(), statement.element.span.clone());
    match (&operator, element.ty.component()) {
        (Operator::Custom(custom), _) if custom.ty != element.ty => {
            let problem = Problem::new(
                format!("`{name}` doesn't combine `{element}`"),
                span,
                format!("combines `{}`", custom.ty),
            );
            Err(problem
                .also(written, "is another type")
                .help("to read another type, add `map FN`, and scan over its result"))
        }
        (Operator::Builtin(_), None) => {
            let problem =
                Problem::new(format!("`{name}` needs a scalar or a vector"), span, "applies to each component");
            Err(problem
                .also(written, "is neither")
                .help("write a function for this type, and declare it with `operator FN identity VALUE`"))
        }
        (Operator::Builtin(builtin), Some(scalar)) if builtin.is_bitwise() && scalar.is_float() => {
            Err(Problem::new(format!("`{name}` needs integers"), span, "works on bits")
                .also(written, "holds floats, whose combined bits have no numeric meaning")
                .help("use an integer type to combine the bits, or `sum`, `product`, `min` or `max` for the values"))
        }
        _ => Ok(operator),
    }
}
