//! Lets several benchmarks make and check their data side by side, and use the GPU one at a time.

use std::fs::File;
use std::path::Path;

use anyhow::Context;

use crate::plan::Arguments;
use crate::verify::Executor;

/// This is a lock on a file, which is held except during [`Turns::aside`].
pub struct Turns(Option<File>);

impl Turns {
    /// Waits for the first turn. Without a file, nothing ever waits.
    pub fn take(path: Option<&Path>) -> anyhow::Result<Self> {
        let open = |path: &Path| File::open(path).with_context(|| format!("can't open {}", path.display()));
        let turns = Self(path.map(open).transpose()?);
        turns.0.iter().try_for_each(File::lock)?;
        Ok(turns)
    }

    /// Does work that doesn't need the GPU.
    pub fn aside<T>(&self, work: impl FnOnce() -> T) -> anyhow::Result<T> {
        self.between(File::unlock, work, File::lock)
    }

    fn between<T>(&self, before: Change, work: impl FnOnce() -> T, after: Change) -> anyhow::Result<T> {
        self.0.iter().try_for_each(before)?;
        let result = work();
        self.0.iter().try_for_each(after)?;
        Ok(result)
    }
}

type Change = fn(&File) -> std::io::Result<()>;

/// For use within [`Turns::aside`].
pub struct InTurn<'a, E>(pub &'a Turns, pub &'a mut E);

impl<E: Executor> Executor for InTurn<'_, E> {
    fn execute(&mut self, arguments: &Arguments, buffers: &mut [Vec<u32>]) -> anyhow::Result<()> {
        self.0.between(File::lock, || self.1.execute(arguments, buffers), File::unlock)?
    }
}
