//! Lets a template appear several times in one module, by prefixing the names that it declares.

use std::collections::HashSet;

use crate::syntax::identifiers;

/// `new_name` gives the new name of each.
pub fn rename_declared(text: &str, new_name: impl Fn(&str) -> String) -> String {
    let declared: HashSet<_> = text.lines().filter_map(declared_name).collect();
    rename(text, |name| declared.contains(name).then(|| new_name(name)))
}

pub fn rename(text: &str, new_name: impl Fn(&str) -> Option<String>) -> String {
    let (mut renamed, mut copied) = (String::new(), 0);
    for span in identifiers(text) {
        if let Some(name) = new_name(&text[span.clone()]) {
            renamed.extend([&text[copied..span.start], &name]);
            copied = span.end;
        }
    }
    renamed + &text[copied..]
}

/// Templates indent every line that is inside a declaration.
pub fn declared_name(line: &str) -> Option<&str> {
    let rest = match line.split_once(' ')? {
        ("fn" | "struct" | "const" | "alias", rest) => rest,
        (first, _) if first.starts_with("var<") || first.starts_with("@group") => line.split_once("> ")?.1,
        _ => return None,
    };
    rest.split(|c: char| !c.is_alphanumeric() && c != '_').next()
}
