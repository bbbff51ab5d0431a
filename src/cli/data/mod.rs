//! The data files of `scangen run`, to and from the words of a buffer.

mod npy;
mod text;

use std::io::Read;
use std::path::Path;

use anyhow::{Context, ensure};

use crate::check::Element;
use crate::files;

enum Format {
    Npy,
    Raw,
    Text,
}

fn format(path: Option<&Path>) -> Format {
    match path.and_then(Path::extension) {
        Some(extension) if extension.eq_ignore_ascii_case("npy") => Format::Npy,
        Some(extension) if extension.eq_ignore_ascii_case("bin") => Format::Raw,
        _ => Format::Text,
    }
}

pub struct Data {
    /// As in a buffer.
    pub words: Vec<u32>,
    pub len: usize,
    /// The width of a row, if an array's shape has rows.
    pub width: Option<u32>,
}

/// Reads standard input if there is no path.
pub fn read(path: Option<&Path>, element: &Element, may_have_rows: bool) -> anyhow::Result<Data> {
    let read = || {
        let mut bytes = Vec::new();
        match path {
            Some(path) => std::fs::File::open(path)?.read_to_end(&mut bytes)?,
            None => std::io::stdin().read_to_end(&mut bytes)?,
        };
        let (mut width, stride) = (None, element.stride as usize);
        let leaves = match format(path) {
            Format::Npy => Some(npy::read(&bytes, element, may_have_rows.then_some(&mut width))?),
            Format::Text => Some(text::read(&files::decode(&bytes), element)?),
            Format::Raw => None,
        };
        if let Some(leaves) = leaves {
            bytes = vec![0; leaves.len() / element.leaves.len() * stride];
            let values = leaves.chunks(element.leaves.len());
            values.zip(bytes.chunks_mut(stride)).for_each(|(value, bytes)| element.write(value.iter().copied(), bytes));
        }
        let size = bytes.len();
        ensure!(size % stride == 0, "{size} bytes aren't a whole number of `{element}`s, which take {stride} each");
        Ok(Data { words: bytemuck::pod_collect_to_vec(&bytes), len: size / stride, width })
    };
    read().with_context(|| path.map_or("standard input".into(), |path| path.display().to_string()))
}

/// Writes to standard output if there is no path.
pub fn write(path: Option<&Path>, element: &Element, data: &Data) -> anyhow::Result<()> {
    let bytes: &[u8] = &bytemuck::cast_slice(&data.words)[..data.len * element.stride as usize];
    let bytes = match format(path) {
        Format::Npy => npy::write(bytes, element, data.width)?,
        Format::Text => text::write(bytes, element).into_bytes(),
        Format::Raw => bytes.to_vec(),
    };
    match path {
        Some(path) => Ok(files::write_all(&[(path.to_owned(), &bytes)])?),
        None => super::print(bytes),
    }
}
