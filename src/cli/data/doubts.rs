//! What a reader of text must be told, because the text may not mean what it was read as.

use super::table::{Line, Table, excerpt};

/// Each message comes after its level. `is_column` says that each line held one value.
pub fn find(table: &Table, is_column: bool, is_csv: bool) -> Vec<(&'static str, String)> {
    let skipped = match &table.opening[..] {
        [] => None,
        [only] => Some(format!("line {}, `{}`, is skipped as a header", only.number, excerpt(only.text.trim()))),
        [first, .., last] => Some(format!("lines {} to {} are skipped as a header", first.number, last.number)),
    };
    let warnings = [gap(table).filter(|_| is_column), column_numbers(table, is_csv), spaced_thousands(table)];
    let warnings = warnings.into_iter().flatten().map(|warning| ("warning", warning));
    skipped.map(|note| ("note", note)).into_iter().chain(warnings).collect()
}

/// A table of one column has nothing else to show for an empty cell.
fn gap(table: &Table) -> Option<String> {
    let (first, others) = table.gaps.split_first()?;
    let others = if others.is_empty() { String::new() } else { format!(", like {} more", others.len()) };
    Some(format!("line {first} is empty{others}; if a value is missing there, those after it have moved up"))
}

/// pandas gives unnamed columns the header `0,1,2`.
fn column_numbers(table: &Table, is_csv: bool) -> Option<String> {
    let ([], [first, rest @ ..]) = (&table.opening[..], &table.lines[..]) else { return None };
    let is_counting = |line: &Line| {
        let numbers: Option<Vec<u32>> = line.cells().iter().map(|cell| cell.parse().ok()).collect();
        numbers.is_some_and(|numbers| numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1])))
    };
    let (cells, second) = (first.cells(), rest.first()?);
    let is_header = (is_csv || first.delimiter != b'\t') && cells.first()? == "0" && is_counting(first);
    let has_floats = || rest.iter().all(|line| line.text.contains(['.', 'e', 'n']));
    (is_header && (has_floats() || cells.len() >= 3 && !is_counting(second))).then(|| {
        format!(
            "line {} is read as data, but looks like the column numbers that pandas writes; if so, save with `header=False`",
            first.number
        )
    })
}

/// In `1 250;3`, the space may group the digits of one number.
fn spaced_thousands(table: &Table) -> Option<String> {
    let is_grouped = |cell: &str| {
        let mut groups = cell.trim_matches([' ', '"', '-']).split(' ').map(|group| group.split(['.', ',']).next());
        let is_digits = |group: &str| (1..=3).contains(&group.len()) && group.bytes().all(|byte| byte.is_ascii_digit());
        groups.next().flatten().is_some_and(is_digits)
            && groups.next().flatten().is_some_and(|group| group.len() == 3 && is_digits(group))
    };
    let mut lines = table.lines.iter().filter(|line| line.text.contains([';', '\t', '"']));
    let line = lines.find(|line| line.text.split([';', '\t']).any(is_grouped))?;
    Some(format!("in line {}, a space separates two values; if it separates thousands, remove it", line.number))
}
