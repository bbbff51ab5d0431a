//! Text with one element to a line.

use anyhow::{Context, anyhow, bail, ensure};

use crate::check::{Choice, Element, Scalar};

/// The components of every element, in order.
pub fn read(text: &str, element: Element) -> anyhow::Result<Vec<u32>> {
    let lines = text.lines().flat_map(|line| line.split('\r')).map(content);
    let lines = (1u64..).zip(lines).filter(|(_, line)| !line.is_empty());
    let all_on_one_line = element.components == 1 && lines.clone().nth(1).is_none();
    let mut words = Vec::new();
    for (number, line) in lines {
        let start = words.len();
        let mut read_line = || {
            for field in fields(line)? {
                ensure!(!field.is_empty(), "a value is missing between two separators");
                let is_header =
                    words.is_empty() && field.contains(char::is_alphabetic) && !field.starts_with(char::is_numeric);
                let hint = if is_header { "; if this is a header row, remove it or start it with `#`" } else { "" };
                words.push(parse(field, element.scalar).map_err(|error| anyhow!("{error}{hint}"))?);
            }
            let (found, needed) = (words.len() - start, element.components as usize);
            if found != needed && !all_on_one_line {
                let hint = if found > needed && line.contains(',') { " (a decimal comma must be a point)" } else { "" };
                bail!("`{element}` needs {needed} on each line, but this line has {found} values{hint}");
            }
            Ok(())
        };
        read_line().with_context(|| format!("line {number}"))?;
    }
    Ok(words)
}

/// Without a comment, and without the separators that spreadsheets leave for empty cells at the end.
fn content(line: &str) -> &str {
    let end = [line.find('#'), line.find("//")].into_iter().flatten().min().unwrap_or(line.len());
    line[..end].trim_end_matches(|c: char| c.is_whitespace() || c == ',' || c == ';').trim_start()
}

fn fields(line: &str) -> anyhow::Result<impl Iterator<Item = &str>> {
    let is_blank = |c: char| c == ' ' || c == '\t';
    // In `1,5 2,5` or `1,000;2,000`, a comma is part of a number and something else separates them.
    let has_other_separator = || line.split(',').any(|cell| cell.trim().contains([' ', '\t', ';']));
    if line.contains(',')
        && has_other_separator()
        && !line.contains(|c: char| c.is_alphabetic() && c != 'e' && c != 'E')
    {
        bail!("commas are mixed with other separators; write numbers without a decimal comma or thousands separator");
    }
    Ok(line.split([',', ';']).flat_map(move |cell| {
        let cell = cell.trim();
        let is_empty = cell.is_empty();
        cell.split(is_blank).filter(move |field| is_empty || !field.is_empty())
    }))
}

fn parse(field: &str, scalar: Scalar) -> anyhow::Result<u32> {
    let unquoted = field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(field);
    let shown = || field.chars().take(40).flat_map(char::escape_debug).collect::<String>();
    let not_a_number = || anyhow!("`{}` isn't a number", shown());
    let out_of_range = || anyhow!("`{}` is out of range for `{}`", shown(), scalar.word());
    if scalar == Scalar::F32 {
        let value: f32 = unquoted.parse().map_err(|_| not_a_number())?;
        let overflowed = value.is_infinite() && unquoted.contains(|c: char| c.is_ascii_digit());
        return if overflowed { Err(out_of_range()) } else { Ok(value.to_bits()) };
    }
    let value = match unquoted.strip_prefix("0x") {
        Some(hex) => i64::from_str_radix(hex, 16).map_err(|_| not_a_number())?,
        // NumPy and spreadsheets write whole numbers as `3.0` or `3.000e+00`.
        None => {
            let value: f64 = unquoted.parse().map_err(|_| not_a_number())?;
            ensure!(value.fract() == 0.0, "`{}` isn't a whole number, which `{}` needs", shown(), scalar.word());
            ensure!(
                !unquoted.ends_with(".000") || value == 0.0,
                "in `{}`, the point may be a thousands separator",
                shown()
            );
            value as i64
        }
    };
    let word = if scalar == Scalar::U32 { u32::try_from(value) } else { i32::try_from(value).map(i32::cast_unsigned) };
    word.map_err(|_| out_of_range())
}

pub fn write<'a>(elements: impl Iterator<Item = &'a [u32]>, element: Element) -> String {
    let mut text = String::new();
    for components in elements {
        for &word in components {
            text += &element.scalar.show(word);
            text.push(' ');
        }
        text.pop();
        text.push('\n');
    }
    text
}
