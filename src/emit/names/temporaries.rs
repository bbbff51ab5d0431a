//! naga writes every load and every statement's result into a temporary of its own, called `_e` and a number.

use std::collections::HashMap;

use super::{is_boundary, map_words};

/// For a function's placeholder and a temporary in it, this holds the placeholder of the name that the value has.
pub type Named = HashMap<(String, String), String>;

pub fn tidy(text: &str, named: &Named) -> String {
    let functions = text.split_inclusive("\n}\n").map(|piece| {
        // The function is the last thing that starts at the margin.
        let signature = piece.lines().rev().filter(|line| !line.starts_with(' ')).find_map(|line| line.split_once('('));
        let function = signature.and_then(|(start, _)| start.rsplit(' ').next()).unwrap_or_default();
        let name =
            |word: &str| is_temporary(word).then(|| named.get(&(function.to_owned(), word.to_owned()))).flatten();
        map_words(&with_loads_in_place(piece), |word| name(word).map_or(word, String::as_str))
    });
    functions.collect()
}

fn is_temporary(word: &str) -> bool {
    word.strip_prefix("_e").is_some_and(|number| number.parse::<u32>().is_ok())
}

/// Moves each load into the next statement, if that is its only use. Nothing can change in between.
fn with_loads_in_place(function: &str) -> String {
    let mut uses: HashMap<&str, usize> = HashMap::new();
    function.split(is_boundary).filter(|word| is_temporary(word)).for_each(|word| *uses.entry(word).or_default() += 1);
    let mut lines: Vec<String> = Vec::new();
    for line in function.split_inclusive('\n').rev() {
        match (load(line).filter(|(temporary, _)| uses[temporary] == 2), lines.last_mut()) {
            (Some((temporary, place)), Some(next)) if next.split(is_boundary).any(|word| word == temporary) => {
                *next = map_words(next, |word| if word == temporary { place } else { word });
            }
            _ => lines.push(line.to_owned()),
        }
    }
    lines.into_iter().rev().collect()
}

/// Returns the temporary and the place, if the line only loads a variable or a part of one.
fn load(line: &str) -> Option<(&str, &str)> {
    let (declaration, place) = line.strip_suffix(";\n")?.split_once(" = ")?;
    let temporary = declaration.rsplit(' ').next().filter(|word| is_temporary(word) && !declaration.contains(';'))?;
    let mut depth = 0;
    let mut outside_indices = place.strip_prefix("(*").unwrap_or(place).chars().filter(|&c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth == 0
    });
    let is_place = outside_indices.all(|c| !is_boundary(c) || matches!(c, '.' | ']' | ')'));
    (is_place && declaration.trim_start() != temporary).then_some((temporary, place))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_load_moves_only_to_its_one_use_in_the_next_statement() {
        let moved = with_loads_in_place("let _e1 = a;\nlet _e2 = (*p)[(_e1 + 1u)].x;\nuint _e3 = b;\nf(_e2 + _e3);\n");
        assert_eq!(moved, "f((*p)[(a + 1u)].x + b);\n");
        for kept in [
            "let _e1 = a;\na = b;\nb = _e1;\n",
            "let _e1 = a;\nb = _e1;\nc = _e1;\n",
            "let _e1 = f(a);\nb = _e1;\n",
            "let _e1 = -a;\nb = -_e1;\n",
        ] {
            assert_eq!(with_loads_in_place(kept), kept);
        }
    }
}
