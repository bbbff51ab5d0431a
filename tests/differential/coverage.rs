//! The generator reaches all that it should.

use std::collections::BTreeSet;

use naga::Expression;

use crate::batch::{Case, Comparison, Scalars};
use crate::{SAMPLE, generate};

/// The names of an enum's variants.
fn variants(source: &str, name: &str) -> BTreeSet<String> {
    let body = source.split_once(&format!("pub enum {name} {{")).unwrap().1.split_once("\n}").unwrap().0;
    let lines = body.lines().map(str::trim).filter(|line| line.starts_with(char::is_uppercase));
    lines.map(|line| line.trim_end_matches(',').to_owned()).collect()
}

/// naga's definition of its IR, so that an upgrade which adds a function fails this test.
fn ir_source() -> String {
    let arguments = ["metadata", "--format-version=1", "--offline", "--filter-platform=host-tuple"];
    let metadata = crate::support::tool(env!("CARGO"), &arguments).in_folder(crate::support::root()).succeeds();
    let metadata: serde_json::Value = serde_json::from_str(&metadata).unwrap();
    let naga = metadata["packages"].as_array().unwrap().iter().rfind(|package| package["name"] == "naga").unwrap();
    let manifest = std::path::Path::new(naga["manifest_path"].as_str().unwrap());
    std::fs::read_to_string(manifest.with_file_name("src/ir/mod.rs")).unwrap()
}

#[test]
fn the_sample_has_every_function_and_operator() {
    let mut reached = BTreeSet::new();
    for seed in SAMPLE {
        let module = naga::front::wgsl::parse_str(&generate::batch(seed, Scalars::Basic).wgsl()).unwrap();
        for (_, expression) in module.functions.iter().flat_map(|(_, function)| function.expressions.iter()) {
            reached.insert(match expression {
                Expression::Math { fun, .. } => format!("{fun:?}"),
                Expression::Relational { fun, .. } => format!("{fun:?}"),
                Expression::Binary { op, .. } => format!("{op:?}"),
                Expression::Unary { op, .. } => format!("{op:?}"),
                _ => continue,
            });
        }
    }
    let source = ir_source();
    let kinds = ["MathFunction", "RelationalFunction", "BinaryOperator", "UnaryOperator"];
    let missing: Vec<_> =
        kinds.iter().flat_map(|kind| variants(&source, kind)).filter(|it| !reached.contains(it)).collect();
    // WGSL has no such functions, and its `&&` and `||` become branches.
    assert_eq!(missing, ["Inverse", "Outer", "IsInf", "IsNan", "LogicalAnd", "LogicalOr"]);
}

#[test]
fn programs_have_every_statement() {
    let text: String = (0..12).map(|seed| generate::batch(seed, Scalars::Basic).wgsl()).collect();
    let statements =
        "else if |switch |default|for (|while |loop {|continuing|break if|break;|continue;|const |_ = |++;|--;";
    for piece in statements.split('|').chain(["<<= ", "/= ", " && ", " || ", "= &", ", &", "struct ", "alias "]) {
        assert!(text.contains(piece), "{piece}");
    }
}

#[test]
fn a_wrong_word_is_noticed() {
    let mut batch = generate::batch(0, Scalars::Basic);
    let body = "return vec4(bitcast<u32>(f32(x.x % 4)), 0, 0, 0);";
    batch.cases =
        [Comparison::Exact, Comparison::Within(1e-3)].map(|comparison| Case { body: body.into(), comparison }).into();
    let mut words = batch.expected();
    assert!(batch.differences(&words).is_empty());
    let last = words.len() - 4;
    words[3] = 1;
    words[last] = (f32::from_bits(words[last]) + 0.01).to_bits();
    assert_eq!(batch.differences(&words).len(), 2);
}
