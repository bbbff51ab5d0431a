//! Makes a failing batch small enough to read.

use crate::batch::{Batch, Case};

/// Keeps one case, and drops every statement without which it still `fails`.
pub fn shrink(mut batch: Batch, fails: impl Fn(&Batch) -> bool) -> Batch {
    let attempt = |batch: &mut Batch, mut smaller: Batch| {
        drop_unused(&mut smaller);
        let is_better = std::panic::catch_unwind(|| smaller.expected()).is_ok() && fails(&smaller);
        if is_better {
            *batch = smaller;
        }
        is_better
    };
    // A case keeps its place, since that decides its inputs.
    let mut left = 0..batch.cases.len();
    while left.len() > 1 {
        let middle = left.start + left.len() / 2;
        let halves = [(left.start..middle, middle..left.end), (middle..left.end, left.start..middle)];
        let kept = halves.into_iter().find(|(_, dropped)| {
            let mut smaller = batch.clone();
            smaller.cases[dropped.clone()].fill(Case::blank());
            attempt(&mut batch, smaller)
        });
        let Some((kept, _)) = kept else { break };
        left = kept;
    }
    for case in left.map(Some).chain([None]) {
        let mut line = text_of(&mut batch, case).lines().count();
        while line > 0 {
            line -= 1;
            let mut smaller = batch.clone();
            let text = text_of(&mut smaller, case);
            if let Some(shorter) = without_statement(text, line) {
                *text = shorter;
                attempt(&mut batch, smaller);
            }
        }
    }
    batch
}

fn text_of(batch: &mut Batch, case: Option<usize>) -> &mut String {
    case.map_or(&mut batch.declarations, |case| &mut batch.cases[case].body)
}

/// Drops a line and the blocks that it opens. A word of a case's result becomes zero.
fn without_statement(text: &str, start: usize) -> Option<String> {
    let mut lines: Vec<_> = text.lines().collect();
    let first = *lines.get(start)?;
    let mut depth = 0;
    let len = lines[start..].iter().position(|line| {
        depth += line.matches('{').count() as i32 - line.matches('}').count() as i32;
        depth <= 0
    })?;
    let zero = first.starts_with("  ").then(|| if first.ends_with(',') { "  0u," } else { "  0u);" });
    lines.splice(start..=start + len, zero);
    (depth == 0).then(|| lines.join("\n"))
}

fn drop_unused(batch: &mut Batch) {
    loop {
        let (wgsl, mut lines) = (batch.wgsl(), batch.declarations.lines());
        let words = || wgsl.split(|c: char| !c.is_alphanumeric() && c != '_');
        let is_unused = |line: &str| {
            let name = ["fn ", "const K", "struct ", "alias "]
                .iter()
                .find(|start| line.starts_with(**start))
                .and(line.split([' ', '(']).nth(1));
            name.is_some_and(|name| words().filter(|word| *word == name).count() == 1)
        };
        let Some(shorter) = lines.position(is_unused).and_then(|line| without_statement(&batch.declarations, line))
        else {
            return;
        };
        batch.declarations = shorter;
    }
}
