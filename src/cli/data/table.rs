//! Text as lines of cells, in whichever way a person, a script or a spreadsheet separated them.

use anyhow::{Context, ensure};

/// Spreadsheets, pandas and R write these for a missing value.
const MISSING: [&str; 6] = ["", "na", "n/a", "<na>", "null", "none"];

/// This is a line that holds more than a comment.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
    pub delimiter: u8,
}

pub struct Table<'a> {
    /// These are the titles and headers before the first line that has a number.
    pub opening: Vec<Line<'a>>,
    pub lines: Vec<Line<'a>>,
    /// These are the numbers of the empty lines between the opening and the last line.
    pub gaps: Vec<usize>,
}

impl<'a> Table<'a> {
    pub fn new(text: &'a str) -> Self {
        // Spreadsheets leave empty rows at the end.
        let numbered = (1..).zip(text.trim_end_matches(is_separator).lines().flat_map(|line| line.split('\r')));
        let (mut lines, mut gaps) = (Vec::new(), Vec::new());
        for (number, text) in numbered {
            gaps.extend(text.trim().is_empty().then_some(number));
            lines.extend(Line::new(number, text));
        }
        let opening: Vec<_> = lines.drain(..opening_len(&lines)).collect();
        if opening.iter().any(|line| line.text.trim_start_matches('"').starts_with("sep=;")) {
            lines.iter_mut().for_each(|line| line.delimiter = b';');
        }
        let [after, before] = [opening.last(), lines.last()].map(|line| line.map_or(0, |line| line.number));
        gaps.retain(|&number| after < number && number < before);
        Self { opening, lines, gaps }
    }

    /// Calls `visit` with each line and its cells, and names the line in any error.
    pub fn read(&self, mut visit: impl FnMut(Line, &csv::StringRecord) -> anyhow::Result<()>) -> anyhow::Result<()> {
        let mut record = csv::StringRecord::new();
        for lines in self.lines.chunk_by(|a, b| a.delimiter == b.delimiter) {
            let text: String = lines.iter().flat_map(|line| [line.content(), "\n"]).collect();
            let text = if lines[0].delimiter == b',' { text.replace(';', ",") } else { text };
            let mut reader = reader(&text, lines[0].delimiter);
            for &line in lines {
                let mut read = || {
                    reader.read_record(&mut record)?;
                    ensure!(!record.as_slice().contains('\n'), "a quotation mark isn't closed");
                    visit(line, &record)
                };
                read().with_context(|| format!("line {}", line.number))?;
            }
        }
        Ok(())
    }
}

impl<'a> Line<'a> {
    fn new(number: usize, text: &'a str) -> Option<Self> {
        let text = Some(without_comment(text)).filter(|text| !text.trim().is_empty())?;
        let line = Self { number, text, delimiter: b'\t' };
        // Beside semicolons, a comma is a decimal point. Hexadecimal integers have none, so there both separate.
        let candidates = if text.contains("0x") { b",;" } else { b";," };
        let delimiter = candidates.iter().find(|delimiter| line.content().as_bytes().contains(delimiter));
        Some(Self { delimiter: *delimiter.unwrap_or(&line.delimiter), ..line })
    }

    /// Returns it without the empty cells at its end, unless it has no others.
    fn content(&self) -> &'a str {
        Some(self.text.trim_end_matches(is_separator)).filter(|text| !text.is_empty()).unwrap_or(self.text)
    }

    /// This is for a few lines only, since a reader is costly to set up.
    pub fn cells(&self) -> Vec<String> {
        let records = reader(self.content(), self.delimiter).into_records().flatten();
        records.flat_map(|record| record.iter().map(|cell| cell.trim().to_owned()).collect::<Vec<_>>()).collect()
    }
}

/// Returns how many lines come before the data. Text without any number has no opening, so that it is refused.
fn opening_len(lines: &[Line]) -> usize {
    let is_spaced =
        lines.last().is_some_and(|line| line.text.trim().contains(' ') && !line.text.contains([',', ';', '\t']));
    let has_number = |line: &Line| line.cells().iter().any(|cell| is_number(cell, is_spaced));
    let is_named = |line: &Line| line.cells().iter().any(|cell| !MISSING.contains(&&*cell.to_lowercase()));
    let Some(first_number) = lines.iter().position(has_number) else { return 0 };
    let Some(last_named) = lines[..first_number].iter().rposition(is_named) else { return 0 };
    // An empty row under a title is only space. Under the names of the columns, its values are missing.
    let is_title = lines[last_named].cells().len() == 1 && lines[first_number].cells().len() > 1;
    let between = lines[last_named + 1..].iter();
    last_named + 1 + between.take_while(|line| is_title && line.text.chars().all(is_separator)).count()
}

fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes())
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == ';'
}

/// A `#` before a capital or another `#` is a spreadsheet's error, such as `#N/A`, and no comment.
fn without_comment(line: &str) -> &str {
    let hash = line.find('#').filter(|&at| !line[at + 1..].starts_with(|c: char| c.is_ascii_uppercase() || c == '#'));
    &line[..[hash, line.find("//")].into_iter().flatten().min().unwrap_or(line.len())]
}

/// A damaged number counts too, so that its line is refused instead of skipped. Where spaces separate the
/// values, any word of the cell may be the number.
fn is_number(cell: &str, is_spaced: bool) -> bool {
    cell.split_whitespace().take(if is_spaced { usize::MAX } else { 1 }).any(|word| {
        let first = word.chars().find(|c| c.is_alphanumeric());
        word.starts_with('#') || first.is_some_and(char::is_numeric) || word.trim_matches('"').parse::<f64>().is_ok()
    })
}

/// The start of some text, made safe for a terminal.
pub fn excerpt(text: &str) -> String {
    text.chars().take(40).flat_map(char::escape_debug).collect()
}
