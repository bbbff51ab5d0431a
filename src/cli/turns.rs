//! Lets several benchmarks get ready and check their results side by side, and use the GPU one at a time.

use std::fs::File;
use std::path::Path;

use anyhow::Context;

use crate::plan::Arguments;
use crate::verify::Executor;

/// A turn is a lock on this file. Without one, nothing ever waits.
#[derive(Default)]
pub struct Turns(Option<File>);

impl Turns {
    pub fn open(path: Option<&Path>) -> anyhow::Result<Self> {
        let open = |path: &Path| File::open(path).with_context(|| format!("can't open {}", path.display()));
        Ok(Self(path.map(open).transpose()?))
    }

    /// Waits for a turn, and does work that keeps the GPU busy.
    pub fn take<T>(&self, work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
        self.0.iter().try_for_each(File::lock)?;
        let result = work();
        self.0.iter().try_for_each(File::unlock)?;
        result
    }
}

pub struct InTurn<'a, E>(pub &'a Turns, pub &'a mut E);

impl<E: Executor> Executor for InTurn<'_, E> {
    fn execute(&mut self, arguments: &Arguments, buffers: &mut [Vec<u32>]) -> anyhow::Result<()> {
        self.0.take(|| self.1.execute(arguments, buffers))
    }
}
