//! Problems found in a program, and how they are shown.

use std::fmt::Display;
use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic, Label, Severity};
use codespan_reporting::files::SimpleFile;
use codespan_reporting::term;

/// These are byte offsets into the program.
pub type Span = Range<usize>;

/// More than this many bury the first, which is often the cause of the rest.
pub const MAX_SHOWN: usize = 25;

/// Comparing two words takes time in proportion to the product of their lengths.
const MAX_MISSPELT_LEN: usize = 48;

#[derive(Clone, Debug)]
pub struct Problem(Diagnostic<()>);

impl Problem {
    pub fn new(message: impl Display, span: Span, label: impl Display) -> Self {
        let label = Label::primary((), span).with_message(label);
        Self(Diagnostic::error().with_message(message).with_label(label))
    }

    /// A warning doesn't stop the program from compiling.
    pub fn into_warning(self) -> Self {
        Self(Diagnostic { severity: Severity::Warning, ..self.0 })
    }

    pub fn is_error(&self) -> bool {
        self.0.severity == Severity::Error
    }

    /// Points at a second place that has a part in the problem.
    pub fn also(self, span: Span, label: impl Display) -> Self {
        Self(self.0.with_label(Label::secondary((), span).with_message(label)))
    }

    pub fn help(self, help: impl Display) -> Self {
        self.note(format!("help: {help}"))
    }

    pub fn note(self, note: impl Display) -> Self {
        Self(self.0.with_note(note))
    }

    fn start(&self) -> usize {
        self.0.labels[0].range.start
    }
}

/// Renders the problems in source order, as plain text.
pub fn render(name: &str, source: &str, mut problems: Vec<Problem>) -> String {
    problems.sort_by_key(Problem::start);
    let file = SimpleFile::new(name, source);
    let mut text = String::new();
    for Problem(diagnostic) in problems.iter().take(MAX_SHOWN) {
        term::emit_to_string(&mut text, &term::Config::default(), &file, diagnostic)
            .expect("spans lie within the source");
    }
    if problems.len() > MAX_SHOWN {
        text += &format!("and {} more errors", problems.len() - MAX_SHOWN);
    }
    // A terminal would obey control characters that are quoted from the program.
    text.trim_end().replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}

/// Returns the candidate that `word` is most likely a misspelling of, or equal to.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let lowercase = word.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| word.len() <= MAX_MISSPELT_LEN && candidate.len().abs_diff(word.len()) <= 3)
        .map(|candidate| (strsim::osa_distance(&lowercase, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, candidate)| distance <= (candidate.len() / 3).clamp(1, 3))
        .min_by_key(|&(distance, candidate)| (distance, candidate != word))
        .map(|(_, candidate)| candidate)
}

/// Returns "`a`, `b` or `c`".
pub fn one_of<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    either(words.into_iter().map(|word| format!("`{word}`")).collect())
}

/// Returns "a, b or c".
pub fn either(mut phrases: Vec<String>) -> String {
    match phrases.pop() {
        Some(last) if !phrases.is_empty() => format!("{} or {last}", phrases.join(", ")),
        last => last.unwrap_or_default(),
    }
}
