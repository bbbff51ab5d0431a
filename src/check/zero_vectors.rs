//! naga takes a `vec3f()` within a constant vector for one component. It then folds `vec4(vec3f(), 1).y` to 1, and
//! writes invalid SPIR-V. It has no such fault with `vec3f(0)`.

use std::collections::HashMap;

use crate::syntax::ast::Declaration;
use crate::syntax::{empty_calls, identifiers};

/// This ends a cycle of aliases, which naga reports.
const LONGEST_ALIAS_CHAIN: usize = 64;

/// A type's name, and its first parameter.
type Spelling<'a> = (&'a str, Option<&'a str>);

/// Returns the place of each zero vector's `)`, in order, with an argument that leaves its value as it is.
pub fn arguments(source: &str, declarations: &[&Declaration]) -> Vec<(usize, &'static str)> {
    let declared: HashMap<_, _> =
        declarations.iter().filter_map(|it| Some((it.name.as_ref()?.value, aliased(source, it)))).collect();
    let built_in = |written| {
        let chain = std::iter::successors(Some(written), |(name, _): &Spelling| *declared.get(name)?);
        chain.take(LONGEST_ALIAS_CHAIN).last().filter(|(name, _)| !declared.contains_key(name))
    };
    let mut found = Vec::new();
    for Declaration { span, .. } in declarations {
        found.extend(empty_calls(&source[span.clone()]).into_iter().filter_map(|call| {
            let (_, scalar) = built_in((call.name, call.parameter)).filter(|(name, _)| is_vector(name))?;
            let is_bool = matches!(scalar.and_then(|name| built_in((name, None))), Some(("bool", _)));
            Some((span.start + call.closing, if is_bool { "false" } else { "0" }))
        }));
    }
    found
}

fn aliased<'a>(source: &'a str, declaration: &Declaration) -> Option<Spelling<'a>> {
    let text = (declaration.keyword.value == "alias").then(|| &source[declaration.span.clone()])?;
    let mut words = identifiers(text).into_iter().skip(2).map(|span| &text[span]);
    Some((words.next()?, words.next()))
}

fn is_vector(name: &str) -> bool {
    let rest = name.strip_prefix("vec").and_then(|rest| rest.strip_prefix(['2', '3', '4']));
    matches!(rest, Some("" | "i" | "u" | "f" | "h"))
}
