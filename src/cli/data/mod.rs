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

/// Reads standard input if there is no path.
pub fn read(path: Option<&Path>, element: Element) -> anyhow::Result<Vec<u32>> {
    let read = || {
        let mut bytes = Vec::new();
        match path {
            Some(path) => std::fs::File::open(path)?.read_to_end(&mut bytes)?,
            None => std::io::stdin().read_to_end(&mut bytes)?,
        };
        match format(path) {
            Format::Npy => npy::read(&bytes, element).map(|components| pad(components, element)),
            Format::Text => text::read(&files::decode(&bytes), element).map(|components| pad(components, element)),
            Format::Raw => {
                let (size, stride) = (bytes.len(), element.stride() as usize);
                ensure!(
                    size % stride == 0,
                    "{size} bytes aren't a whole number of `{element}`s, which take {stride} each"
                );
                Ok(bytemuck::pod_collect_to_vec(&bytes))
            }
        }
    };
    read().with_context(|| path.map_or("standard input".into(), |path| path.display().to_string()))
}

/// Writes to standard output if there is no path.
pub fn write(path: Option<&Path>, element: Element, words: &[u32]) -> anyhow::Result<()> {
    let elements = words.chunks(element.words() as usize).map(|words| &words[..element.components as usize]);
    let bytes = match format(path) {
        Format::Npy => npy::write(elements, element)?,
        Format::Text => text::write(elements, element).into_bytes(),
        Format::Raw => bytemuck::cast_slice(words).to_vec(),
    };
    match path {
        Some(path) => Ok(files::write_all(&[(path.to_owned(), &bytes)])?),
        None => super::print(bytes),
    }
}

fn pad(components: Vec<u32>, element: Element) -> Vec<u32> {
    let padding = std::iter::repeat_n(0, (element.words() - element.components) as usize);
    components
        .chunks(element.components as usize)
        .flat_map(|values| values.iter().copied().chain(padding.clone()))
        .collect()
}
