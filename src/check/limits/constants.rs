//! Bounds the size of constants from the text alone. naga may copy a constant in full wherever it is named, and does so
//! while it parses, so constants that each hold several of the one before would take exponential time and memory.

use std::collections::HashMap;
use std::rc::Rc;

use crate::diagnostic::{Problem, Span};
use crate::syntax::ast::Declaration;

/// All mentions of constants together may have this many values. A scalar, a vector and a matrix each count as one.
const MAX_VALUES: u64 = 1 << 22;

/// This is at least as large as a value.
#[derive(Clone, Default)]
struct Size {
    /// This is zero for anything but an array or a struct.
    values: u64,
    largest_part: Option<Rc<Size>>,
}

impl Size {
    fn of_parts(parts: Vec<Self>) -> Self {
        let values = parts.iter().fold(0u64, |sum, part| sum.saturating_add(part.values.max(1)));
        Self { values, largest_part: Some(parts.into_iter().fold(Self::default(), Self::max).into()) }
    }

    /// Covers both at every depth, since the smaller may have the larger part.
    fn max(self, other: Self) -> Self {
        let largest_part = match (self.largest_part, other.largest_part) {
            (Some(first), Some(second)) => Some(Self::max((*first).clone(), (*second).clone()).into()),
            (first, second) => first.or(second),
        };
        Self { values: self.values.max(other.values), largest_part }
    }

    fn part(self) -> Self {
        self.largest_part.map_or_else(Self::default, |part| (*part).clone())
    }
}

pub fn check_constants(source: &str, declarations: &[Declaration]) -> Result<(), Problem> {
    let texts = declarations.iter().filter_map(|it| Some((it.name.as_ref()?.value, it)));
    let texts = texts.filter(|(_, it)| matches!(it.keyword.value, "const" | "struct" | "alias")).collect();
    let mut counter = Counter { source, declarations: texts, sizes: HashMap::new(), total: 0 };
    declarations.iter().try_for_each(|declaration| counter.declaration(declaration).map(drop)).map_err(|span| {
        let label = format!("written out wherever they are named, they would exceed the limit of {MAX_VALUES} values");
        Problem::new("the constants are too large", span, label).help("compute the values in a function instead")
    })
}

struct Counter<'a> {
    source: &'a str,
    declarations: HashMap<&'a str, &'a Declaration<'a>>,
    /// By the declaration's start. A cycle counts as nothing, since naga refuses it.
    sizes: HashMap<usize, Size>,
    total: u64,
}

type Word<'a> = (&'a str, usize);

/// This holds the rest of a declaration, and the constants that it has declared so far.
struct Cursor<'a> {
    words: std::iter::Peekable<std::vec::IntoIter<Word<'a>>>,
    locals: HashMap<&'a str, Size>,
}

impl Cursor<'_> {
    fn take(&mut self, wanted: &str) -> bool {
        self.words.next_if(|&(word, _)| word == wanted).is_some()
    }
}

impl<'a> Counter<'a> {
    /// Returns the size of a constant, or of a type's zero value.
    fn declaration(&mut self, declaration: &Declaration) -> Result<Size, Span> {
        let start = declaration.span.start;
        if let Some(size) = self.sizes.get(&start) {
            return Ok(size.clone());
        }
        self.sizes.insert(start, Size::default());
        let words = words(self.source, declaration.span.clone());
        let size = if matches!(declaration.keyword.value, "struct" | "alias") {
            let named = words.windows(2).skip(2).filter(|pair| pair[1].0 != ":").map(|pair| pair[0].0);
            let named: Vec<_> = named.filter_map(|name| self.declarations.get(name).copied()).collect();
            let types = named.into_iter().filter(|it| it.keyword.value != "const");
            Size::of_parts(types.map(|it| self.declaration(it)).collect::<Result<_, _>>()?)
        } else {
            let mut cursor = Cursor { words: words.into_iter().peekable(), locals: HashMap::new() };
            let mut size = Size::default();
            while cursor.words.peek().is_some() {
                size = size.max(self.expression(&mut cursor)?);
                cursor.words.next();
            }
            size
        };
        self.sizes.insert(start, size.clone());
        Ok(size)
    }

    /// Reads up to a comma, a semicolon or a closing bracket. No operator gives more than its largest operand.
    fn expression(&mut self, cursor: &mut Cursor<'a>) -> Result<Size, Span> {
        let (mut largest, mut declared) = (Size::default(), None);
        while let Some((word, start)) = cursor.words.next_if(|(word, _)| !matches!(*word, "," | ";" | ")" | "]")) {
            if word == "const" {
                (largest, declared) = (Size::default(), cursor.words.next().map(|(name, _)| name));
                // A type has commas of its own.
                while cursor.words.next_if(|(word, _)| !matches!(*word, "=" | ";")).is_some() {}
                continue;
            }
            let mut size = self.operand(cursor, word, start)?;
            loop {
                if cursor.take("[") {
                    self.list(cursor)?;
                } else if cursor.take(".") {
                    cursor.words.next_if(|(word, _)| word.starts_with(is_in_word));
                } else {
                    break;
                }
                size = size.part();
            }
            largest = largest.max(size);
        }
        if let Some(name) = declared {
            // An inner scope's constant may hide a larger one for a while.
            let hidden = cursor.locals.remove(name).unwrap_or_default();
            cursor.locals.insert(name, hidden.max(largest.clone()));
        }
        Ok(largest)
    }

    fn operand(&mut self, cursor: &mut Cursor<'a>, word: &'a str, start: usize) -> Result<Size, Span> {
        if word == "(" || word == "[" {
            return Ok(self.list(cursor)?.into_iter().fold(Size::default(), Size::max));
        }
        let declaration = self.declarations.get(word).copied();
        let declared = declaration.map(|it| self.declaration(it)).transpose()?.unwrap_or_default();
        let mut size = cursor.locals.get(word).cloned().unwrap_or_default();
        if word == "array" || declaration.is_some_and(|it| it.keyword.value != "const") {
            if word == "array" && cursor.take("<") {
                skip_template(cursor);
            }
            if cursor.take("(") {
                if !cursor.take(")") {
                    return Ok(Size::of_parts(self.list(cursor)?));
                }
                size = declared;
            }
        } else if cursor.take("(") {
            return self.list(cursor).map(|_| Size::default());
        } else {
            size = size.max(declared);
        }
        self.total = self.total.saturating_add(size.values);
        if self.total > MAX_VALUES { Err(start..start + word.len()) } else { Ok(size) }
    }

    /// Reads the rest of something in brackets.
    fn list(&mut self, cursor: &mut Cursor<'a>) -> Result<Vec<Size>, Span> {
        let mut items = vec![self.expression(cursor)?];
        while cursor.take(",") || cursor.take(";") {
            items.push(self.expression(cursor)?);
        }
        cursor.words.next();
        Ok(items)
    }
}

fn skip_template(cursor: &mut Cursor) {
    let (mut angles, mut brackets) = (1, 0);
    while angles > 0
        && let Some((word, _)) = cursor.words.next_if(|(word, _)| !matches!(*word, ";" | "{"))
    {
        match word {
            "(" => brackets += 1,
            ")" => brackets -= 1,
            "<" if brackets == 0 => angles += 1,
            ">" if brackets == 0 => angles -= 1,
            _ => {}
        }
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Words and single symbols, with their places.
fn words(source: &str, span: Span) -> Vec<Word<'_>> {
    let (mut words, mut at, mut comment_depth) = (Vec::new(), span.start, 0);
    while let Some(first) = source[at..span.end].chars().next() {
        let rest = &source[at..span.end];
        at += if rest.starts_with("/*") {
            comment_depth += 1;
            2
        } else if comment_depth > 0 && rest.starts_with("*/") {
            comment_depth -= 1;
            2
        } else if comment_depth > 0 || first.is_whitespace() {
            first.len_utf8()
        } else if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else {
            let len =
                if is_in_word(first) { rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()) } else { first.len_utf8() };
            words.push((&rest[..len], at));
            len
        };
    }
    words
}
