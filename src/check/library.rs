//! The WGSL that a program declares, as naga reads it and as kernels include it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use naga::{Expression, Handle, Module};

use super::literal::whole_number;
use super::naga_text::NagaText;
use super::probes::{Findings, Probe};
use super::reading::{read, with_zeros_written_out};
use super::{Table, Type, limits, purity, tables, types};
use crate::diagnostic::{MAX_SHOWN, Problem, Span, nearest};
use crate::interpret::{Code, Fault};
use crate::syntax::{ast, identifiers};

/// This goes before each of the user's names where it meets the templates.
pub const PREFIX: &str = "user_";

#[derive(Debug)]
pub struct Library {
    pub module: Module,
    pub code: Code,
    /// This holds the text of each declaration, by its name.
    declarations: HashMap<String, String>,
    naga_text: NagaText,
    findings: Findings,
    pub tables: Vec<Table>,
    /// This holds the variables that each function reaches.
    reach: Vec<BTreeSet<Handle<naga::GlobalVariable>>>,
}

/// This is one of the user's functions.
#[derive(Clone, Debug)]
pub struct Function {
    pub library: Arc<Library>,
    pub handle: Handle<naga::Function>,
    pub name: String,
}

impl Library {
    /// naga reads the declarations, and after them the probes.
    pub fn new(
        source: &str,
        declarations: &[ast::Declaration],
        wanted: Vec<Probe>,
        problems: &mut Vec<Problem>,
    ) -> Option<Self> {
        let names: Vec<_> = declarations.iter().filter_map(|it| Some(it.name.as_ref()?.value)).collect();
        let is_constant = |name| {
            declarations
                .iter()
                .any(|it| it.keyword.value == "const" && it.name.as_ref().is_some_and(|it| it.value == name))
        };
        let (mut probes, mut seen, earlier) = (Vec::new(), HashSet::new(), problems.len());
        for probe in wanted {
            let is_known = match probe {
                Probe::Type(ty) => types::check_names(ty, &names).map(|()| true),
                Probe::Constant(constant) => Ok(is_constant(constant.value.text)),
            };
            match is_known {
                Ok(is_known) => probes.extend((is_known && seen.insert(probe.declaration(""))).then_some(probe)),
                // Each takes a search for similar names, and no more would be shown.
                Err(_) if problems.len() - earlier > MAX_SHOWN => return None,
                Err(problem) => problems.push(problem),
            }
        }
        let refused: Vec<_> =
            declarations.iter().filter_map(|it| purity::check_declaration(source, it).err()).collect();
        if !refused.is_empty() {
            problems.extend(refused);
            return None;
        }
        if let Err(problem) = limits::check_constants(source, declarations) {
            problems.push(problem);
            return None;
        }
        let kept: Vec<_> = declarations.iter().filter(|it| it.keyword.value != "enable").collect();
        let naga_text = with_zeros_written_out(source, &kept, declarations);
        let taken: HashSet<usize> =
            source.split("probe").filter_map(|rest| rest.split_once('x')?.0.parse().ok()).collect();
        let stem = format!("probe{}x", (0..=taken.len()).find(|number| !taken.contains(number))?);

        // Reading again without a bad type finds the next.
        for _ in 0..MAX_SHOWN {
            let lines: Vec<_> = probes
                .iter()
                .enumerate()
                .map(|(at, probe)| format!("\n{}", probe.declaration(&format!("{stem}{at}"))))
                .collect();
            let text = naga_text.text.clone() + &lines.concat();
            let (message, labels, notes) = match read(&text, &naga_text, declarations) {
                Ok((module, code)) => {
                    let tables = super::report(tables::declared(&module, declarations), problems)?;
                    let (findings, reach) = (Findings::new(&module, &stem, &probes), tables::reach(&module));
                    let named = kept.iter().filter(|it| it.keyword.value != "const_assert");
                    let texts =
                        named.filter_map(|it| Some((it.name.as_ref()?.value.into(), naga_text.of(&it.span).into())));
                    let declarations = texts.collect();
                    return Some(Self { findings, tables, reach, declarations, naga_text, module, code });
                }
                Err(error) => error,
            };
            let last =
                labels.iter().filter_map(|(span, _)| span.to_range()).map(|range| range.start).max().unwrap_or(0);
            let first_probe = naga_text.text.len();
            if last >= first_probe {
                problems.extend(probes.remove(text[first_probe..=last].matches('\n').count() - 1).failure(message));
                continue;
            }
            let mut labels = labels.into_iter().map(|(span, label)| (naga_text.source_span(span), label));
            let (span, label) = labels.next().unwrap_or_default();
            let problem =
                labels.fold(Problem::new(message, span, label), |problem, (span, label)| problem.also(span, label));
            problems.push(notes.into_iter().fold(problem, Problem::note));
            return None;
        }
        let first =
            probes.iter().find_map(|it| if let Probe::Constant(it) = it { Some(it.span.clone()) } else { None });
        problems
            .extend(first.map(|span| Problem::new("too many of these constants aren't integers", span, "the first")));
        None
    }

    /// Returns `Ok(None)` if the type has had its problem reported already.
    pub fn resolve(&self, written: &ast::Type, max_bytes: u32) -> Result<Option<Type>, Problem> {
        let resolved =
            self.findings.types.get(&written.to_string()).map(|&ty| types::from_naga(&self.module, ty, max_bytes));
        resolved
            .transpose()
            .map_err(|why| Problem::new(format!("`{written}` can't be in a buffer"), written.span.clone(), why))
    }

    /// Returns `Ok(None)` for a literal that isn't a whole number.
    pub fn integer(&self, written: &ast::Spanned<ast::Integer>) -> Result<Option<i128>, Problem> {
        let ast::Integer { negative, text } = written.value;
        let number = match self.findings.integers.get(text) {
            _ if !written.value.is_name() => whole_number(text),
            Some(&number) => Some(number),
            None => {
                let label = match nearest(text, self.declarations.keys().map(String::as_str)) {
                    Some(known) if known != text => format!("did you mean `{known}`?"),
                    _ => "expected a whole number, or a `const` that is one".into(),
                };
                return Err(Problem::new(format!("`{text}` isn't a constant integer"), written.span.clone(), label));
            }
        };
        Ok(number.map(|number| if negative { -number } else { number }))
    }

    pub fn function(self: &Arc<Self>, name: &ast::Word) -> Result<Function, Problem> {
        let declared =
            self.module.functions.iter().filter_map(|(handle, function)| Some((handle, function.name.as_deref()?)));
        let declared: Vec<_> = declared.filter(|(_, name)| self.declarations.contains_key(*name)).collect();
        match declared.iter().find(|(_, known)| *known == name.value) {
            Some(&(handle, _)) => Ok(Function { library: Arc::clone(self), handle, name: name.value.into() }),
            None => {
                let known = nearest(name.value, declared.iter().map(|(_, name)| *name));
                let label = known
                    .map_or("the program declares no `fn` of this name".into(), |it| format!("did you mean `{it}`?"));
                Err(Problem::new(format!("unknown function `{}`", name.value), name.span.clone(), label))
            }
        }
    }

    /// Returns the declarations that `roots` need, with every declared name prefixed.
    pub fn text<'a>(&'a self, roots: impl IntoIterator<Item = &'a str>) -> String {
        let mut needed = BTreeSet::new();
        let mut waiting: Vec<&str> = roots.into_iter().collect();
        while let Some(name) = waiting.pop() {
            if let Some(text) = self.declarations.get(name).filter(|_| needed.insert(name)) {
                waiting.extend(identifiers(text).into_iter().map(|span| &text[span]));
            }
        }
        // Lowering replaces a table's variable, which until then needs a binding to be valid.
        let binding = |name| if self.tables.iter().any(|it| it.name == name) { "@group(0) @binding(0) " } else { "" };
        needed
            .into_iter()
            .map(|name| format!("{}{}\n", binding(name), self.prefixed(&self.declarations[name])))
            .collect()
    }

    /// It also prefixes names that start with the prefix, so that no two names become one.
    pub fn prefixed(&self, text: &str) -> String {
        let (mut prefixed, mut copied) = (String::new(), 0);
        for span in identifiers(text) {
            if self.declarations.contains_key(&text[span.clone()]) || text[span.clone()].starts_with(PREFIX) {
                prefixed.extend([&text[copied..span.start], PREFIX]);
                copied = span.start;
            }
        }
        prefixed + &text[copied..]
    }
}

impl Function {
    pub fn naga(&self) -> &naga::Function {
        &self.library.module.functions[self.handle]
    }

    /// Returns the declared buffers that it reaches.
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.library.tables.iter().filter(|table| self.library.reach[self.handle.index()].contains(&table.variable))
    }

    /// Returns roughly how much it computes: the operations in it and in what it calls, with a loop's counted once.
    pub fn operations(&self) -> u32 {
        let mut counts: Vec<u32> = Vec::new();
        // A function comes after those that it calls.
        for (_, function) in self.library.module.functions.iter().take(self.handle.index() + 1) {
            let each = function.expressions.iter().map(|(_, expression)| match expression {
                Expression::CallResult(callee) => counts[callee.index()],
                Expression::Unary { .. }
                | Expression::Binary { .. }
                | Expression::Select { .. }
                | Expression::Math { .. } => 1,
                _ => 0,
            });
            counts.push(each.fold(0, u32::saturating_add));
        }
        counts[self.handle.index()]
    }

    /// The span is from `fn` to the end of the name.
    pub fn span(&self) -> Span {
        let start = self.library.naga_text.source_span(self.library.module.functions.get_span(self.handle)).start;
        let text = &self.library.declarations[&self.name];
        let after_fn = &text[text.find("fn").unwrap_or(0)..];
        start..start + after_fn.find('(').unwrap_or(0)
    }

    pub fn fault(&self, fault: &Fault, arguments: &str) -> Problem {
        let message = format!("`{}({arguments})` can't be evaluated", self.name);
        Problem::new(message, self.library.naga_text.source_span(fault.span), &fault.message)
            .also(self.span(), "called by the checks")
    }
}
