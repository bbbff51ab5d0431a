//! Has naga read the program's WGSL, and finds a place for each of its errors.

use naga::Module;

use super::naga_text::NagaText;
use super::{invalid, limits, purity, zero_vectors};
use crate::interpret::{self, Code};
use crate::syntax::ast;

/// A program that naga takes only as it is, such as one that divides by `vec2u()`, must still compile.
pub fn with_zeros_written_out(source: &str, kept: &[&ast::Declaration], all: &[ast::Declaration]) -> NagaText {
    let arguments = zero_vectors::arguments(source, kept);
    let written_out = NagaText::new(source, kept, &arguments);
    let is_valid = |it: &NagaText| read(&it.text, it, all).is_ok();
    if arguments.is_empty() || is_valid(&written_out) {
        return written_out;
    }
    Some(NagaText::new(source, kept, &[])).filter(is_valid).unwrap_or(written_out)
}

/// For an error that naga gives no place, finds the first function whose body brings it about.
fn function_at_fault<'a>(
    text: &str,
    places: &NagaText,
    declarations: &'a [ast::Declaration],
) -> Option<&'a ast::Word<'a>> {
    let functions: Vec<_> = declarations.iter().filter(|it| it.keyword.value == "fn").collect();
    let reads_with_bodies = |count: &usize| {
        let mut text = text.to_owned();
        for span in functions[*count..].iter().filter_map(|it| places.naga_span(&it.span).to_range()) {
            let body = text[span.clone()].find('{').map_or(span.end - 1, |at| span.start + at + 1)..span.end - 1;
            text.replace_range(body.clone(), &" ".repeat(body.len()));
        }
        !parse(&text).is_err_and(|(_, labels, _)| labels.is_empty())
    };
    let count = Vec::from_iter(0..functions.len()).partition_point(reads_with_bodies);
    functions.get(count.checked_sub(1)?)?.name.as_ref()
}

/// This holds a message, labelled places and notes.
pub type WgslError = (String, Vec<(naga::Span, String)>, Vec<String>);

/// naga panics on some constants, such as a `select` of a vector that is built from another.
fn parse(text: &str) -> Result<Module, WgslError> {
    let parsed = std::panic::catch_unwind(|| naga::front::wgsl::parse_str(text));
    let breakdown = "naga can't compute one of the constants; write out the components of its vectors";
    parsed.map_err(|_| (breakdown.into(), Vec::new(), Vec::new()))?.map_err(|error| {
        let labels = error.labels().map(|(span, label)| (span, label.into())).collect();
        (error.message().into(), labels, error.notes().map(String::from).collect())
    })
}

pub fn read(text: &str, places: &NagaText, declarations: &[ast::Declaration]) -> Result<(Module, Code), WgslError> {
    let mut module = parse(text).map_err(|(message, labels, notes)| {
        let Some(name) = labels.is_empty().then(|| function_at_fault(text, places, declarations)).flatten() else {
            return (message, labels, notes);
        };
        let (message, label) = invalid::explain_unplaced(name.value, &message);
        (message, vec![(places.naga_span(&name.span), label)], Vec::new())
    })?;
    if let Some((ty, why)) = limits::find_oversized(&module) {
        let mut names = declarations.iter().filter_map(|it| it.name.as_ref());
        let span = match names.find(|name| Some(name.value) == module.types[ty].name.as_deref()) {
            Some(name) => places.naga_span(&name.span),
            None => limits::place_of(&module, ty),
        };
        return Err(("this type is too large".into(), vec![(span, why)], Vec::new()));
    }
    if let Some((span, what)) = purity::find_effect(&module) {
        return Err((format!("a function may not use {what}"), vec![(span, purity::WHY.into())], Vec::new()));
    }
    interpret::complete_returns(&mut module);
    let info = interpret::validate(&module).map_err(|error| {
        let (message, label) = invalid::explain(&module, error.as_inner());
        (message, vec![(error.spans().last().map(|(span, _)| *span).unwrap_or_default(), label)], Vec::new())
    })?;
    let code = Code::compile(&module, &info)
        .map_err(|fault| (fault.message, vec![(fault.span, "can't be used".into())], Vec::new()))?;
    Ok((module, code))
}
