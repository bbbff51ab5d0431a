//! The program as naga reads it, and the way from a place in one to the same place in the other.

use crate::diagnostic::Span;
use crate::syntax::ast::Declaration;

/// naga reads this before the user's text.
pub const PREAMBLE: &str = "enable f16, wgpu_f64;\n";

/// All but the declarations is blanked.
#[derive(Debug)]
pub struct NagaText {
    pub text: String,
    /// Each is a place in the program, and the same in the text. From there on, the two keep in step until the next.
    anchors: Vec<(usize, usize)>,
}

impl NagaText {
    /// Each addition goes in at its place. They are in order.
    pub fn new(source: &str, declarations: &[&Declaration], additions: &[(usize, &str)]) -> Self {
        let mut blanked = " ".repeat(source.len());
        for Declaration { span, .. } in declarations {
            blanked.replace_range(span.clone(), &source[span.clone()]);
        }
        let (mut text, mut anchors, mut copied) = (PREAMBLE.to_owned(), vec![(0, PREAMBLE.len())], 0);
        for &(place, addition) in additions {
            text.extend([&blanked[copied..place], addition]);
            anchors.push((place, text.len()));
            copied = place;
        }
        Self { text: text + &blanked[copied..], anchors }
    }

    /// Returns what stands for a span of the program.
    pub fn of(&self, span: &Span) -> &str {
        &self.text.as_str()[self.naga_span(span)]
    }

    pub fn naga_span(&self, span: &Span) -> naga::Span {
        let moved = |place| {
            let (from, to) = self.anchors[self.anchors.partition_point(|&(from, _)| from <= place) - 1];
            to + (place - from)
        };
        (moved(span.start)..moved(span.end)).into()
    }

    /// A place within added text gives the place where that was added.
    pub fn source_span(&self, span: naga::Span) -> Span {
        let moved = |place| {
            let next = self.anchors.partition_point(|&(_, from)| from <= place);
            let within = self.anchors[..next].last().map_or(0, |&(to, from)| to + (place - from));
            self.anchors.get(next).map_or(within, |&(limit, _)| within.min(limit))
        };
        let Span { start, end } = span.to_range().unwrap_or_default();
        moved(start)..moved(end)
    }
}
