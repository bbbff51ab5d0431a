//! Runs every row of `docs/recipes.md`.

use crate::support::{Folder, read};

/// Returns the name before each quoted text of a cell, which is empty for the first and for an option.
fn items(cell: &str) -> impl Iterator<Item = (&str, &str)> {
    cell.split("; ")
        .map(|item| item.trim_end_matches('`').split_once('`').unwrap())
        .map(|(name, text)| (name.trim(), text))
}

#[test]
fn every_recipe_gives_its_output() {
    let page = read("docs/recipes.md");
    let functions = page.split("```scan").nth(1).unwrap().split("\n```").next().unwrap();
    let (functions, _statement) = functions.rsplit_once('\n').unwrap();
    let rows = page.lines().filter(|line| line.starts_with('|') && line.ends_with("` |"));
    let rows: Vec<Vec<_>> = rows.map(|row| row.split('|').map(str::trim).collect()).collect();
    assert_eq!(rows.len(), page.matches("\n| ").count() - page.matches("\n| CUB").count());
    for row in rows {
        let (folder, statement) = (Folder::new(), row[4].trim_matches('`'));
        let mut run = folder.scangen(&["run", "--wave=8", "-e", &format!("{functions}{statement} workgroup 8")]);
        for (name, text) in items(row[5]) {
            run = match name {
                "" if text.starts_with("--") => run.arg(text),
                "" => run.input(text),
                _ => run.arg(format!("--buffer={name}={}", folder.write(name, text).display())),
            };
        }
        let outputs = || items(row[6]).map(|(name, text)| (if name.is_empty() { "output" } else { name }, text));
        outputs().fold(run, |run, (name, _)| run.arg(format!("--out={name}={name}.txt"))).succeeds();
        for (name, expected) in outputs() {
            let found = folder.text(&format!("{name}.txt"));
            assert_eq!(Vec::from_iter(found.split_whitespace()).join(" "), expected, "`{name}` of `{statement}`");
        }
    }
}
