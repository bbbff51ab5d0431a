//! The keys of sorts and histograms, and their ranges.

use super::library::Library;
use super::{Choice, Range, Scalar, Type};
use crate::diagnostic::{Problem, Span};
use crate::syntax::ast::{self, Statement};

const MAX_BUCKETS: i128 = 1 << 24;
const MAX_TOP: u32 = 4096;

pub fn top(written: &ast::Spanned<ast::Integer>, library: &Library) -> Result<u32, Problem> {
    let number = library.integer(written)?;
    number.and_then(|it| u32::try_from(it).ok()).filter(|count| (1..=MAX_TOP).contains(count)).ok_or_else(|| {
        let shown = number.map_or(written.value.to_string(), |number| number.to_string());
        let label = format!("expected a whole number from 1 to {MAX_TOP}");
        let problem = Problem::new(format!("`top` can't keep {shown} keys"), written.span.clone(), label);
        if number > Some(0) { problem.help("for more, use `sort radix` with `descending`") } else { problem }
    })
}

pub fn radix(ty: &Type, statement: &Statement) -> Result<Scalar, Problem> {
    match *ty {
        Type::Scalar(key) => Ok(key),
        _ => Err(not_a_key(ty, statement, "expected `u32`, `i32`, `f32`, `f16`, `u64`, `i64` or `f64`")
            .help("compute a key from each element with `map FN`, and move the rest with `with`")),
    }
}

pub fn range(ty: &Type, written: &ast::Range, statement: &Statement, library: &Library) -> Result<Range, Problem> {
    let key = match *ty {
        Type::Scalar(key) if !key.is_float() => key,
        _ => {
            let problem = not_a_key(ty, statement, "a range needs `u32`, `i32`, `u64` or `i64`");
            return Err(problem.help("compute a key from each element with `map FN`"));
        }
    };
    let ([start, end], span) = bounds(written, library)?;
    if key.of_integer(start).and(key.of_integer(end - 1)).is_none() {
        let problem =
            Problem::new(format!("this range doesn't fit `{}`", key.word()), span, "has keys that can't occur");
        return Err(problem.also(statement.element.span.clone(), "the keys' type"));
    } else if end - start > MAX_BUCKETS {
        let label = format!("it has {} integers, and the limit is {MAX_BUCKETS}", end - start);
        return Err(Problem::new("this range is too large", span, label).help("to sort such keys, use `sort radix`"));
    }
    Ok(Range { key, start, buckets: (end - start) as u32 })
}

pub fn bits(key: Scalar, written: &ast::Range, statement: &Statement, library: &Library) -> Result<[u32; 2], Problem> {
    let (([first, end], span), name, size) = (bounds(written, library)?, key.word(), key.bytes() * 8);
    let (problem, help) = if key.is_signed() || key.is_float() {
        (
            Problem::new("`bits` needs an unsigned key", span, "compares plain bits"),
            "use `u32` or `u64`, or remove `bits`",
        )
    } else if first < 0 || end > size.into() {
        let label = format!("expected a part of 0..{size}");
        (
            Problem::new(format!("`{name}` has no such bits"), span, label),
            "bit 0 is the lowest, and the end is excluded",
        )
    } else {
        return Ok([first as u32, end as u32]);
    };
    Err(problem.also(statement.element.span.clone(), "the keys' type").help(help))
}

fn bounds(written: &ast::Range, library: &Library) -> Result<([i128; 2], Span), Problem> {
    let [start, end] = written.each_ref().map(|bound| {
        library.integer(bound)?.filter(|number| number.abs() <= 1 << 64).ok_or_else(|| {
            let message = format!("`{}` can't bound a range", bound.value.text);
            Problem::new(message, bound.span.clone(), "expected a whole number of up to 64 bits")
        })
    });
    let (bounds, span) = ([start?, end?], written[0].span.start..written[1].span.end);
    if bounds[0] >= bounds[1] {
        return Err(Problem::new("this range is empty", span, "its end is excluded, and must be above its start"));
    }
    Ok((bounds, span))
}

fn not_a_key(ty: &Type, statement: &Statement, label: &str) -> Problem {
    Problem::new(format!("`{ty}` can't be a key"), statement.element.span.clone(), label)
}
