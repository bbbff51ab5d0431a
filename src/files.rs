//! Reading programs, and writing outputs so that a failure leaves no damaged file.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::compile::MAX_PROGRAM_BYTES;
use crate::{Error, Output};

/// Reads UTF-8, or whatever a byte-order mark announces.
pub fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Stops once the program is certain to be too large, even at two bytes a character.
pub fn read_program(reader: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    reader.take(2 * MAX_PROGRAM_BYTES as u64 + 4).read_to_end(&mut bytes)?;
    Ok(decode(&bytes).into_owned())
}

pub fn write_into(folder: &Path, outputs: &[Output], program: Option<&Path>) -> Result<(), Error> {
    let files: Vec<_> = outputs.iter().map(|output| (folder.join(output.file_name()), output.bytes())).collect();
    write_all(&files, program)
}

/// Refuses an output that would replace the program.
pub fn protect(program: Option<&Path>, output: &Path) -> Result<(), Error> {
    match (program.map(fs::canonicalize), fs::canonicalize(output)) {
        (Some(Ok(program)), Ok(real)) if program == real => {
            Err(Error::Options { message: format!("the output {} is the program itself", output.display()) })
        }
        _ => Ok(()),
    }
}

/// Replaces the files whose contents differ, once all the new contents are safely on disk.
pub fn write_all(files: &[(PathBuf, &[u8])], program: Option<&Path>) -> Result<(), Error> {
    let mut staged = Staged(Vec::new());
    for (path, contents) in files {
        staged.add(path, contents).map_err(Error::file(path))?;
        // A path such as `new/../k.wgsl` leads anywhere only now that its folders are there.
        protect(program, path)?;
    }
    for (temporary, path) in &staged.0 {
        fs::rename(temporary, path).map_err(Error::file(path))?;
    }
    Ok(())
}

/// These are temporary files, each with the path that it will replace.
struct Staged(Vec<(PathBuf, PathBuf)>);

impl Staged {
    fn add(&mut self, path: &Path, contents: &[u8]) -> io::Result<()> {
        let existing = fs::metadata(path).ok();
        let path = match &existing {
            // A device or a pipe must be written to, not replaced.
            Some(existing) if !existing.is_file() => return fs::write(path, contents),
            Some(_) if fs::read(path).is_ok_and(|old| old == contents) => return Ok(()),
            Some(_) => fs::canonicalize(path)?,
            None => path.to_owned(),
        };
        let folder = path.parent().unwrap_or(Path::new(""));
        fs::create_dir_all(folder)?;
        let temporary = folder.join(format!(".scangen-{}-{}", std::process::id(), self.0.len()));
        self.0.push((temporary.clone(), path));
        fs::write(&temporary, contents)?;
        existing.map_or(Ok(()), |existing| fs::set_permissions(&temporary, existing.permissions()))
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        for (temporary, _) in &self.0 {
            // Those that were renamed are gone already.
            let _ = fs::remove_file(temporary);
        }
    }
}
